#!/usr/bin/env bash
# A Latin-1 byte in a comment leaves the file's UTF-8 as it is, on every path to nvcc.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

# It compiles only if the string keeps its bytes. nvcc itself refuses the Latin-1 byte of the second string.
{
    printf '// sim: pass\n// gpu: pass\nstatic_assert(sizeof "3 µs" == 6, "decoded twice"); // caf\xe9\n'
    printf 'static_assert(sizeof "caf\xe9" == 6, "not UTF-8");\n'
    sed 's/"got /"3 µs /' right.cu
} >mixed.cu

expect 0 warpbook run mixed.cu --device sim
equals "$out" "3 µs 0 2 4 6"

warpbook init learner --course course >/dev/null
cp mixed.cu learner/work/again.cu
"$WARPBOOK" watch again --workspace learner --device sim </dev/null >watch.log &
at_exit "kill $!"
wait_until grep -q " points" watch.log
contains "$(<watch.log)" "passed: 10 of 10 points"
expect 0 warpbook check again --workspace learner --device sim

put mixed.cu class/ann/again.cu
expect 0 warpbook grade class --db marks.db --course course --device sim
marks marks.db
scores_are "ann=10"

put mixed.cu course/attempts/again/mixed.cu
expect 0 warpbook author verify again --course course --device sim --seeds 1
contains "$out" mixed
