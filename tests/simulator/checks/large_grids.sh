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

# everything THREADS: what each case prints, and all that warpbook says of it.
everything() {
    local name
    while read -r name; do
        WARPBOOK_SIM_THREADS=$1 warpbook run --device sim --seed 2 "$program" -- "$name" 2>&1 </dev/null || true
    done < <(awk -F '[(),]' '/^(CASE|ON_LARGE)\(/ { print $2 }' "$program")
}
alone=$(everything 1)
contains "$alone" "thread 102400"
contains "$alone" "a thread of another block"
for threads in 2 7; do equals "$(everything $threads)" "$alone"; done

sum() { warpbook run --device sim --seed "$1" "$program" -- float_sum 2>/dev/null; }
(($(for seed in 1 2 3 4; do sum $seed; done | sort -u | wc -l) > 1)) || fail "the seed does not change the order of blocks"
