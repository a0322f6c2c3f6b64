#!/usr/bin/env bash
# Usage: check_include_order.sh INCLUDE_DIRECTORY
# Checks that each folder of the library includes only what it may.
set -euo pipefail

# A folder may include itself and those before it.
layers=(core tensor emulator arch tile kernel runtime problem op tune graph)
declare -A allowed
before=''
for layer in "${layers[@]}"; do
    before+="${before:+|}$layer/.*"
    allowed[$layer]=$before
done
allowed[picture]='(core|tensor|picture)/.*'
# A reference that shared code with the kernels could share a fault with them.
allowed[reference]='(core|problem|reference)/.*|runtime/status\.hpp'

# Online compilers have no standard or vendor headers.
device_layers='core|tensor|tile|kernel'

# fault FOLDER HEADER: prints why a file of the folder may not include the header, if it may not.
fault() {
    local folder=$1 header=$2
    if [[ ! -v allowed[$folder] ]]; then
        echo "$folder/ is not a layer"
    elif [[ $header == *..* || ($header == \"* && $header != \"wavetile/*) ]]; then
        echo 'the path must start at wavetile/'
    elif [[ $header != ?wavetile/* ]]; then
        [[ ! $folder =~ ^($device_layers)$ ]] || echo "$folder/ includes only wavetile's headers"
    elif [[ ! $header =~ ^.wavetile/(${allowed[$folder]}).$ ]]; then
        echo "$folder/ may not depend on it"
    fi
}

cd "$1/wavetile"
includes=$(grep -rnE '^\s*#\s*include' -- */)
status=0
while IFS=: read -r file line text; do
    [[ $text =~ include[[:space:]]*([^[:space:]]+) ]]
    header=${BASH_REMATCH[1]}
    reason=$(fault "${file%%/*}" "$header")
    if [[ -n $reason ]]; then
        echo "$file:$line includes $header, but $reason" >&2
        status=1
    fi
done <<<"$includes"
exit "$status"
