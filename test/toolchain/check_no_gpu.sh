#!/usr/bin/env bash
# Usage: check_no_gpu.sh AMD|NVIDIA DRIVER...
# Checks that each driver, given a valid problem and no GPU, says so and fails without a signal.
set -euo pipefail

expected="no $1 GPU"
for driver in "${@:2}"; do
    case ${driver##*/} in
        gemm_*) problem=(0 0 0 0 0 1 64 64 64) ;;
        *_online) problem=(1 3 0 0 0 1 1 8 8 3 3 8 8 1 1 1 1 1 1 1 1) ;;
        *) problem=(1 1 0 0 0 1 1 8 8 3 3 8 8 1 1 1 1 1 1 1 1) ;;
    esac
    status=0
    output=$(HIP_VISIBLE_DEVICES=-1 CUDA_VISIBLE_DEVICES=-1 "$driver" "${problem[@]}" 2>&1) ||
        status=$?
    # The shell reports its own failures, and signals, as 126 and above.
    if ((status == 0 || status >= 126)) || [[ $output != *"$expected"* ]]; then
        printf '%s should fail with "%s", but exited with %d and said:\n%s\n' \
            "$driver" "$expected" "$status" "$output" >&2
        exit 1
    fi
    echo "${driver##*/}: reports $expected"
done
