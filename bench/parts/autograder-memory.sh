#!/usr/bin/env bash
# autograder-memory: the most memory that a Gradescope autograder of the whole course holds, in set-up and in grading.
# It sums the resident memory of all its processes 20 times a second, so what they share counts more than once.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../tests/lib.sh"

# peak NAME SCRIPT
peak() {
    local session
    setsid "$2" >log 2>&1 &
    session=$!
    while ps -o rss=,comm= --sort rss --sid $session; do echo end && sleep 0.05; done | awk -v name="$1" '
        /^end/ { if (sum > most) { most = sum; largest = last } sum = 0; next }
        { sum += $1; last = $2 }
        END { printf "%-14s %4d MB, most of it in %s\n", name, most * 1.024 / 1000, largest }' &
    wait $session || fail "$(<log)"
    wait
}

{ echo '[exercises]' && basename -s .cu "$root"/solutions/*/*.cu | sed 's/$/ = 1/'; } >all.ini
warpbook gradescope --assignment all.ini >/dev/null
export AUTOGRADER_ROOT=$scratch/autograder
mkdir -p autograder/{source,submission,results}
unzip -q autograder.zip -d autograder/source
peak set-up autograder/source/setup.sh

# submit NAME SCORE LINE...: a solution that has not been compiled yet, with those lines before it.
submit() {
    printf '%s\n' "${@:3}" | cat - "$root"/solutions/*/reduction.cu >autograder/submission/reduction.cu
    peak "$1" autograder/source/run_autograder
    equals "$(jq .score autograder/results/results.json)" "$2"
}
libraries=('#include <cub/cub.cuh>' '#include <thrust/sort.h>')
submit passes 1 '// new'
submit typo 0 typo
submit cub 1 "${libraries[@]}"
submit cub-and-typo 0 "${libraries[@]}" "int typo = absent;"
