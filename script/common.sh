# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_root=$(realpath -m "${WAVETILE_BUILD_DIR:-$root/build}")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
cuda_home=${CUDA_PATH:-/usr/local/cuda}
missing_packages=()
# For CMake, if provide_hip_compiler passes over hipcc.
hip_options=()
# shellcheck disable=SC2034 # The scripts that source this file use them.
{
    amd_targets=(gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201)
    # script/cmake/KernelSources.cmake says why.
    clang_as_hip=(-x hip -nogpulib -D__AMDGCN_WAVEFRONT_SIZE=64)
    header_warnings=(-Wall -Wextra -Werror)
}

say() { printf '==> %s\n' "$*"; }

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

# --- Installing. Probes look for the thing itself, so that it may come from anywhere.

has_command() { command -v "$1" >/dev/null; }

# Whether a directory of CMAKE_PREFIX_PATH holds a file that matches the pattern.
has_in_prefix() {
    local prefixes prefix
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
    for prefix in "${prefixes[@]}"; do
        compgen -G "$prefix/$1" >/dev/null && return
    done
    return 1
}

has_header() {
    has_in_prefix "include/$1" ||
        printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
        "${CXX:-c++}" -x c++ -E - &>/dev/null
}

has_library() {
    has_in_prefix "lib*/lib$1.*" || has_in_prefix "lib/*/lib$1.*" ||
        [[ $("${CXX:-c++}" -print-file-name="lib$1.so" 2>/dev/null) == /* ]]
}

# want PACKAGE PROBE...: notes a Debian package for install_missing, unless the probe succeeds.
want() { "${@:2}" || missing_packages+=("$1"); }

install_missing() {
    ((${#missing_packages[@]} > 0)) || return 0
    local packages=("${missing_packages[@]}")
    local advice="Install these Debian packages, or their equivalents: ${packages[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    missing_packages=()

    has_command apt-get || die "there is no apt-get here. $advice"
    if ((EUID != 0)); then
        has_command sudo || die "installing needs root, and there is no sudo here. $advice"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing ${packages[*]}"
    # One unreachable repository fails the update, though the others may have all that is wanted.
    "${apt[@]}" update || true
    "${apt[@]}" install --yes --no-install-recommends "${packages[@]}" >/dev/null ||
        die "the installation failed. $advice"
}

has_pip() { python3 -m pip --version &>/dev/null; }

# install_wheels DIRECTORY PIP_ARGUMENT...: installs Python packages there, once.
install_wheels() {
    local directory=$1 requirements=("${@:2}")
    [[ $(cat "$directory/requirements" 2>/dev/null) != "${requirements[*]}" ]] || return 0
    want python3-pip has_pip
    install_missing
    say "Installing ${requirements[*]} in $directory"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
        --upgrade --target "$directory" "${requirements[@]}" ||
        die "pip could not install ${requirements[*]}"
    echo "${requirements[*]}" >"$directory/requirements"
}

# Puts nvcc on the PATH. Without a toolkit it takes NVIDIA's wheels, since Debian's is too old.
provide_nvcc() {
    PATH+=:$cuda_home/bin
    has_command nvcc && return
    # cuRAND is for clang-tidy, whose CUDA mode includes one of its headers.
    install_wheels "$build_root/cuda-toolkit" \
        'cuda-toolkit[cccl,crt,cudart,curand,nvcc,nvrtc,nvvm]==13.0.2'
    local toolkit=$build_root/cuda-toolkit/nvidia/cu13
    # Wheels cannot hold the links that nvcc and CMake look for.
    ln -sfn lib "$toolkit/lib64"
    ln -sf libcudart.so.13 "$toolkit/lib/libcudart.so"
    PATH=$toolkit/bin:$PATH
    export WAVETILE_NVRTC=$toolkit/lib/libnvrtc.so.13
}

want_clang() {
    want clang-22 has_command clang++-22
    want clang-tools-22 has_command clang-offload-bundler-22
    want lld-22 has_command ld.lld-22
}

# Whether hipcc is at least clang $oldest_hip_clang, and knows the GPUs that are present.
oldest_hip_clang=15
hipcc_suits() {
    local gpus
    mapfile -t gpus < <("$root/script/detect-gpu" | grep ^gfx)
    printf '#if __clang_major__ < %d\n#error\n#endif\n' "$oldest_hip_clang" |
        hipcc -x hip -fsyntax-only --offload-arch=gfx908 "${gpus[@]/#/--offload-arch=}" - &>/dev/null
}

# Takes hipcc, or clang 22 where that is too old, unless $CXX names a compiler.
provide_hip_compiler() {
    PATH+=:${ROCM_PATH:-/opt/rocm}/bin
    want hipcc has_command hipcc
    install_missing
    [[ -n ${CXX:-} ]] || hipcc_suits && return
    want_clang
    hip_options=(-DCMAKE_CXX_COMPILER=clang++-22)
}

# Prints $WAVETILE_BACKEND, or else the backend for the GPU that is present.
chosen_backend() {
    if [[ ${WAVETILE_BACKEND:-auto} != auto ]]; then
        echo "$WAVETILE_BACKEND"
        return
    fi
    case $("$root/script/detect-gpu") in
        gfx*) echo hip ;;
        sm_*) echo cuda ;;
        *) echo emulator ;;
    esac
}

# want_backend BACKEND: what it takes to build the programs for it.
want_backend() {
    want g++ has_command "${CXX:-c++}"
    want cmake has_command cmake
    has_command make || want ninja-build has_command ninja
    want libcli11-dev has_header CLI/CLI.hpp
    want libfmt-dev has_header fmt/format.h
    want nlohmann-json3-dev has_header nlohmann/json.hpp
    case $1 in
        emulator) want libboost-context-dev has_library boost_context ;;
        cuda) provide_nvcc ;;
        hip) provide_hip_compiler ;;
        *) die "WAVETILE_BACKEND is \"$1\", but must be auto, hip, cuda or emulator" ;;
    esac
}

# What the tests need besides a backend.
want_test_tools() {
    want libgmock-dev has_header gmock/gmock.h
    # One test, which only the emulator's build has, fetches the project by git.
    [[ $(chosen_backend) != emulator ]] || want git has_command git
}

want_google_benchmark() { want libbenchmark-dev has_header benchmark/benchmark.h; }

# provide_peer VARIABLE HEADER WHEEL FOLDER: the benchmark finds a library of NVIDIA's through the
# variable if it is not beside the toolkit. FOLDER is the library's root within the wheel.
provide_peer() {
    [[ -n ${!1:-} || -f $cuda_home/include/$2 ]] || has_header "$2" && return
    local directory=$build_root/${2%.h}
    install_wheels "$directory" --no-deps "$3"
    export "$1=$directory/$4"
}

# The benchmark as it is built for CUDA, with its peers.
want_benchmark() {
    want_google_benchmark
    provide_peer CUDNN_ROOT cudnn.h nvidia-cudnn-cu13==9.19.0.56 nvidia/cudnn
    provide_peer CUBLAS_ROOT cublasLt.h nvidia-cublas==13.1.0.3 nvidia/cu13
}

# --- Building. Each build has a name, which is its directory under $build_root.

# configure NAME CMAKE_OPTION...
configure() {
    # Ninja overlaps the compilation of targets that depend on each other. Naming it in the
    # environment leaves an existing directory with the generator that it has.
    local generator='Unix Makefiles'
    has_command ninja && generator=Ninja
    local options=("${@:2}")
    [[ $* != *-DWAVETILE_BACKEND=hip* ]] || options=("${hip_options[@]}" "${options[@]}")
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-$generator} cmake -S "$root" -B "$build_root/$1" \
        -DCMAKE_REQUIRE_FIND_PACKAGE_{CLI11,fmt}=ON \
        -DWAVETILE_WARNINGS_AS_ERRORS="${WAVETILE_WARNINGS_AS_ERRORS:-OFF}" "${options[@]}"
}

# configure_tests NAME BACKEND CMAKE_OPTION...: the emulator gets the targets in $emulated_targets.
emulated_targets='gfx908;sm_90a'
configure_tests() {
    local options=(-DWAVETILE_BACKEND="$2" -DBUILD_TESTING=ON -DCMAKE_REQUIRE_FIND_PACKAGE_GTest=ON)
    [[ $2 != emulator ]] || options+=(-DGPU_TARGETS="$emulated_targets")
    configure "$1" "${options[@]}" "${@:3}"
}

# build NAME [TARGET...]
build() {
    local targets=("${@:2}")
    cmake --build "$build_root/$1" --parallel "$jobs" --target "${targets[@]:-all}"
}

# run_tests NAME CTEST_OPTION...
run_tests() {
    ctest --test-dir "$build_root/$1" --parallel "$jobs" --output-on-failure --no-tests=error \
        "${@:2}"
}
