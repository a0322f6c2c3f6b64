#!/usr/bin/env bash
# Usage: check_mistakes.sh COMPILER [OPTION...]
# Each mistake in mistakes/ is under a line such as `#if defined(MACRO)  // some words`. Checks that
# with the macro the compiler's first error has those words, and that with none the file compiles.
set -euo pipefail

here=$(dirname "$0")
compiler=("$@" -std=c++20 -I"$here/../../include" -c -o /dev/null)

status=0
for source in "$here"/mistakes/*.cpp; do
    "${compiler[@]}" "$source"
    mistakes=$(sed -nE 's|^#(el)?if defined\((\w+)\) *(// )?|\2 |p' "$source")
    while read -r macro words; do
        first_error=$("${compiler[@]}" -D"$macro" "$source" 2>&1 | grep -m 1 'error' || true)
        if [[ -n $words && $first_error == *"$words"* ]]; then
            echo "$macro: $words"
        else
            echo "$macro should say \"$words\", but gives: ${first_error:-no error}" >&2
            status=1
        fi
    done <<<"$mistakes"
done
exit "$status"
