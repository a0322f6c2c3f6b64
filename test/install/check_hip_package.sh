#!/usr/bin/env bash
# Usage: check_hip_package.sh
# Makes a HIP package with hipcc. Then example/standalone must build against it with clang, and be
# told in one sentence that g++ will not do. It needs the GPU's compilers, so .ci/run calls it.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake -S "$source" -B package -DCMAKE_CXX_COMPILER=hipcc -DWAVETILE_BACKEND=hip \
    -DGPU_TARGETS=gfx90a -DWAVETILE_BUILD_{PROGRAMS,EXAMPLES}=OFF >/dev/null
cmake --install package --prefix prefix >/dev/null

# configure_with COMPILER
configure_with() {
    cmake -S "$source/example/standalone" -B "$1" -DCMAKE_CXX_COMPILER="$1" \
        -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
}

configure_with clang++-22
cmake --build clang++-22 >/dev/null
"$source/test/toolchain/check_code_objects.sh" gfx90a clang++-22/standalone

if complaint=$(configure_with g++ 2>&1) || [[ $complaint != *"wavetile's HIP kernels"* ]]; then
    echo "g++ should be refused for HIP kernels, but CMake said: $complaint" >&2
    exit 1
fi
