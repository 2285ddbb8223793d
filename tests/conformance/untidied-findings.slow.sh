#!/usr/bin/env bash
# The checks' test programs get the same findings with and without the decoder's tidying passes.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc

build=$(dirname "$WARPBOOK") checks=$root/tests/simulator/checks
mkdir untidied
cp "$WARPBOOK" "$build/data-folder" "$build/tests/conformance/untidied/libwarpbook-sim.so" untidied

# findings_of WARPBOOK FILE ARGUMENT...
findings_of() {
    rm -f report.json
    "$1" run --device sim --seed 1 --report report.json "$2" -- "${@:3}" >/dev/null 2>&1 </dev/null || true
    jq -c '[.verdict, ([.findings[] | [.line, .severity, .code]] | sort)]' report.json
}

runs=0 different=0
compare() {
    local tidied untidied
    tidied=$(findings_of "$WARPBOOK" "$@")
    untidied=$(findings_of untidied/warpbook "$@")
    runs=$((runs + 1))
    [[ $tidied != "$untidied" ]] || return 0
    echo "${*#"$checks/"}${DROP:+ without statement $DROP}: $tidied when tidied, and $untidied when not"
    different=$((different + 1))
}

for program in "$checks"/{memory,ordering}.cu; do
    while read -r name; do
        # The machine can skip a wait's tries only if their bound is computed outside the loop, where tidying puts it.
        [[ $name == counted_wait_ends_exactly ]] || compare "$program" "$name"
    done < <(sed -nE 's/^(CASE|ON_ZEROS)\((\w+).*/\2/p' "$program")
done
while read -r number name _; do
    for drop in 0 "$number"; do DROP=$drop SIZE=1 compare "$checks/mutants.cu" "$name"; done
done < <(sed -n 's|.*// needed: ||p' "$checks/mutants.cu")
for program in "$checks"/cases/*.cu; do compare "$program"; done

echo "$different of $runs runs differ"
((runs > 100 && different == 0)) || fail "tidying changes the findings"
