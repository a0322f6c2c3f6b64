#!/usr/bin/env bash
# Usage: check_standalone.sh SOURCE_DIRECTORY CXX_COMPILER
# Builds and runs example/standalone on the emulator, with wavetile taken in each way, and with none
# of the dependencies of wavetile's own programs and tests. With CMake, the user's warnings must find
# nothing in wavetile.
set -euo pipefail
source=$1
export CXX=$2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir checkout
cp -r "$source"/{CMakeLists.txt,LICENSE,include,script,example,profiler,test} checkout
cp -r "$source/example/standalone" .
options=(--no-warn-unused-cli -DWAVETILE_BACKEND=emulator
    -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,CLI11,fmt,nlohmann_json,benchmark}"=ON")

# try WAY CMAKE_OPTION...
try() {
    cmake -S standalone -B "$1" "${options[@]}" -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' "${@:2}" \
        >/dev/null
    cmake --build "$1" >/dev/null
    local objects verdict
    objects=$(find "$1" -name '*.cpp.o' | wc -l)
    ((objects == 1)) || {
        echo "$1 compiled $objects files, and not only its own" >&2
        exit 1
    }
    verdict=$("$1/standalone")
    echo "$1: $verdict"
}

"$CXX" -std=c++20 -I checkout/include standalone/main.cpp -lboost_context -o bare
./bare
try subdirectory -DWAVETILE_CHECKOUT="$scratch/checkout"

git -C checkout init --quiet --initial-branch=main
git -C checkout add --all
git -C checkout -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit --quiet --message=Test
try fetched -DWAVETILE_GIT_URL="file://$scratch/checkout"

cmake -S checkout -B headers "${options[@]}" -D{BUILD_TESTING,WAVETILE_BUILD_{PROGRAMS,EXAMPLES}}=OFF \
    >/dev/null
cmake --install headers --prefix prefix >/dev/null
cpack --config headers/CPackConfig.cmake -B archive >/dev/null
tar -xf archive/wavetile-*.tar.gz
rm -rf checkout headers archive
try installed -DCMAKE_PREFIX_PATH="$scratch/prefix"
try unpacked -DCMAKE_PREFIX_PATH="$(echo "$scratch"/wavetile-*)"
