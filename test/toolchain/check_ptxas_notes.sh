#!/usr/bin/env bash
# Usage: check_ptxas_notes.sh NVCC ARGUMENT...
# Runs a compilation, and fails it if ptxas dropped setmaxnreg (C7504) or serialised wgmma (C7508 to
# C7515). Both cost much of a kernel's speed, but ptxas reports them as information, which no option
# makes an error.
set -euo pipefail

status=0
output=$("$@" 2>&1) || status=$?
[[ -z $output ]] || printf '%s\n' "$output" >&2
if grep -qE '\(C75(04|0[89]|1[0-5])\)' <<<"$output"; then
    echo "error: ptxas gave up setmaxnreg or asynchronous wgmma; see its note above" >&2
    exit 1
fi
exit "$status"
