#!/usr/bin/env bash
# Usage: check_install.sh CMAKE SOURCE_DIRECTORY BUILD_DIRECTORY CMAKE_OPTION...
# Installs the build and moves the result. Then builds and runs, outside the source tree, programs
# that know only the packages, and the example plugin.
set -euo pipefail
cmake=$1 source=$2 build=$3 options=("${@:4}")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export WAVETILE_CACHE_DIR=$scratch/cache

fail() {
    echo "$*" >&2
    exit 1
}

"$cmake" --install "$build" --prefix "$scratch/first" >/dev/null
mv first moved
prefix=$scratch/moved
# The build's settings only say where to look first for a compiler, which may lie anywhere.
if grep -rIlF --exclude=build_settings.hpp -e "$source" -e "$build" -e "$scratch/first" "$prefix"; then
    fail 'those installed files name the source tree, the build or the first prefix'
fi

cp -r "$source/test/install/client" "$source/example/plugin" .
# configure PROJECT PREFIX CMAKE_OPTION...
configure() {
    "$cmake" -S "$1" -B "$1/build" -DCMAKE_PREFIX_PATH="$2" "${options[@]}" "${@:3}" \
        -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'
}

configure client "$prefix" >/dev/null 2>&1 || true
if grep "^hipdnn_frontend_DIR.*$prefix" client/build/CMakeCache.txt; then
    fail 'the prefix alone shadows the real hipdnn_frontend'
fi
configure client "$prefix/lib/wavetile/compat" -Uhipdnn_frontend_DIR >/dev/null
configure plugin "$prefix" >/dev/null
"$cmake" --build plugin/build

# In the processor's time, since other tests run beside this one.
TIMEFORMAT='%0U + %0S'
{ time "$cmake" --build client/build --target hipdnn_client 2>&1; } 2>seconds
seconds=$(($(<seconds)))
echo "hipdnn_client took $seconds s to build"
((seconds < 20)) || fail 'that must be under 20 s'
"$cmake" --build client/build

WAVETILE_PLUGIN_PATH=$scratch/plugin/build client/build/hipdnn_client
client/build/cudnn_client
client/build/templates_client

# alone COMMAND...: runs it with the source tree and the build hidden, where the system allows that.
alone() {
    if unshare --map-root-user --mount true 2>/dev/null; then
        # shellcheck disable=SC2016 # The inner shell expands them.
        unshare --map-root-user --mount sh -c \
            'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"' \
            alone "$build" "$source" "$@"
    else
        echo "the source tree cannot be hidden here, so ${1##*/} runs beside it"
        "$@"
    fi
}

# Each verifies its result, and the profiler compiles a kernel.
if [[ -x $build/bin/wavetile-profiler ]]; then
    echo 'MIOpenDriver convfp16 -n 1 -c 8 -H 5 -W 5 -k 8 -y 3 -x 3 -F 1' >problems.txt
    alone "$prefix/bin/wavetile-profiler" run problems.txt --untuned
fi
if [[ -x $build/host/driver_offline/gemm_driver_offline ]]; then
    alone "$prefix/bin/gemm_driver_offline" 0 0 1 5 0 1 64 32 48
fi
