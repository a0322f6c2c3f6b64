#!/usr/bin/env bash
# Usage: check_code_objects.sh [--resources-only] TARGET[,TARGET...] FILE...
# Checks the AMD code in each program, object file or bare code object: every target has MFMA or WMMA
# instructions, and no kernel uses scratch memory, spills a register or calls a function.
# --resources-only does not ask for the instructions.
set -euo pipefail

wanted='matrix instructions, '
if [[ $1 == --resources-only ]]; then
    wanted=''
    shift
fi
IFS=, read -ra targets <<<"$1"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# Prints what is wrong with the kernels of these code objects.
faults() {
    llvm-readelf-22 --notes "$@" | awk '
        $1 == ".name:" { kernel = $2 }
        $1 ~ /^\.(private_segment_fixed_size|[sv]gpr_spill_count):$/ && $2 != 0 {
            print kernel, "has", substr($1, 2), $2
        }'
    llvm-objdump-22 --disassemble "$@" | awk -v wanted="$wanted" '
        /^[0-9a-f]+ <.*>:$/ { kernel = substr($2, 2, length($2) - 3) }
        $1 ~ /^s_swappc/ && !seen[kernel]++ { print kernel, "calls a function" }
        $1 ~ /^v_(mfma|wmma)/ { has_matrix_instruction = 1 }
        END { if (wanted && !has_matrix_instruction) print "no kernel has a matrix instruction" }'
}

for file in "${@:2}"; do
    # llvm-objdump puts the code objects beside its input.
    copy=$(mktemp -p "$work")
    cp "$file" "$copy"
    if [[ $(llvm-readelf-22 --notes "$copy") =~ amdhsa--(gfx[0-9a-f]+) ]]; then
        mv "$copy" "$copy.bare-${BASH_REMATCH[1]}"
    else
        llvm-objdump-22 --offloading "$copy" >/dev/null
    fi

    for target in "${targets[@]}"; do
        objects=("$copy".*-"$target"*)
        found='there is no code for this target'
        [[ ! -e ${objects[0]} ]] || found=$(faults "${objects[@]}")
        if [[ -z $found ]]; then
            echo "${file##*/}, $target: ${wanted}no scratch, no spills, no calls"
        else
            printf '%s, %s:\n%s\n' "${file##*/}" "$target" "$(c++filt <<<"$found")" >&2
            status=1
        fi
    done
done
exit "$status"
