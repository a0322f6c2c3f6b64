#!/usr/bin/env bash
# Usage: check_compile_time.sh SECONDS FILE COMPILER [OPTION...]
# Checks that the file compiles for gfx90a within the limit.
set -euo pipefail

limit=$1
file=$2
compiler=("${@:3}")
here=$(dirname "$0")
object=$(mktemp --suffix=.o)
trap 'rm -f "$object"' EXIT

milliseconds() { date +%s%3N; }

# Other work on the machine only ever adds time, so one try within the limit settles it.
for try in 1 2 3 4 5; do
    start=$(milliseconds)
    "${compiler[@]}" -std=c++20 -O3 --offload-arch=gfx90a -DWAVETILE_TARGETS=gfx90a \
        -I"$here/../../include" -c "$file" -o "$object"
    elapsed=$(($(milliseconds) - start))
    printf '%s by %s, try %d: %d.%03d s (limit %d s)\n' \
        "${file##*/}" "${compiler[0]}" "$try" $((elapsed / 1000)) $((elapsed % 1000)) "$limit"
    if ((elapsed <= limit * 1000)); then
        # A file would also be quick if it held no kernel.
        grep -q StagedGemm "$object" && exit
        echo "${file##*/} holds no StagedGemm kernel" >&2
        exit 1
    fi
done
echo "${file##*/} takes more than $limit s to compile" >&2
exit 1
