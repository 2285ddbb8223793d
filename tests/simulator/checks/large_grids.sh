#!/usr/bin/env bash
# Large grids get the same findings whether they are speculated or observed, and the same report on any number of threads.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/large_grids.cu
check_marks "$program" --seed 1
WARPBOOK_SIM_LARGE_GRID=$((1 << 40)) check_marks "$program" --seed 1

# everything SEED THREADS: what all the cases print, and all that warpbook says of them.
everything() { WARPBOOK_SIM_THREADS=$2 warpbook run --device sim --seed "$1" "$program" 2>&1 </dev/null || true; }
alone=$(everything 2 1)
contains "$alone" "thread 102400"
contains "$alone" "a thread of another block"
for threads in 2 7; do equals "$(everything 2 $threads)" "$alone"; done

sum() { warpbook run --device sim --seed "$1" "$program" -- float_sum 2>/dev/null; }
(($(for seed in 1 2 3 4; do sum $seed; done | sort -u | wc -l) > 1)) || fail "the seed does not change the order of blocks"
