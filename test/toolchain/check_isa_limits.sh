#!/usr/bin/env bash
# Usage: check_isa_limits.sh
# Compiles isa_limits.cpp for gfx90a and gfx942, and holds its kernels to the limits in
# isa_limits.py.
set -euo pipefail
# shellcheck source=script/common.sh
source "$(dirname "$0")/../../script/common.sh"

here=$(dirname "$0")
bundle=$(mktemp --suffix=.o)
trap 'rm -f "$bundle"' EXIT

# As a user would build it: with no -mllvm option. Without -fgpu-rdc, -c links the device code.
clang++-22 "${clang_as_hip[@]}" --cuda-device-only -std=c++20 -O3 \
    --offload-arch={gfx90a,gfx942} -DWAVETILE_TARGETS=gfx90a,gfx942 -I"$here/../../include" \
    -c "$here/isa_limits.cpp" -o "$bundle"
PYTHONPATH=$here/../../script python3 -B "$here/isa_limits.py" "$bundle"
