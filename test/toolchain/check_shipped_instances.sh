#!/usr/bin/env bash
# Usage: check_shipped_instances.sh [--target NAME] [{default,offered,depthwise,layer}:TYPE]...
# Compiles those instances for that AMD target or for all, and checks that none uses scratch memory,
# spills or calls. By default it checks every list for every type.
set -euo pipefail
# shellcheck source=script/common.sh
source "$(dirname "$0")/../../script/common.sh"

want_clang
want llvm-22 has_command llvm-objdump-22
want libamdhip64-dev has_header hip/hip_runtime_api.h
install_missing

# check COMPILER_OPTION... TARGET LIST:TYPE
check() {
    local options=("${@:1:$#-2}")
    shift ${#options[@]}
    local object=$work/$2-$1.o
    clang++-22 "${options[@]}" --cuda-device-only -std=c++20 -O3 \
        --no-gpu-bundle-output --offload-arch="$1" -DWAVETILE_TARGETS="$1" -DELEMENT="${2#*:}" \
        -I"$root/include" -c "$root/test/toolchain/${2%:*}_instances.cpp" -o "$object" &&
        "$root/test/toolchain/check_code_objects.sh" --resources-only "$1" "$object"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export root work
export -f check

if [[ ${1:-} == --target ]]; then
    amd_targets=("${2:?--target needs a name}")
    shift 2
fi
(($# > 0)) || set -- layer:{f16,bf16,f32} \
    {default,offered,depthwise}:{f16,bf16,f32,tf32,f64,i8,e4m3,e5m2,e4m3_fnuz,e5m2_fnuz}
for instances; do
    printf "%s $instances\n" "${amd_targets[@]}"
done | xargs -n 2 -P "$jobs" bash -c 'check "$@"' check "${clang_as_hip[@]}"
