#!/usr/bin/env bash
# cores: how much sooner the simulator finishes large grids on all cores than on one, with all checks on.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../tests/lib.sh"
# shellcheck source=bench/lib.sh
source "$root/bench/lib.sh"

for run in "direct 1024" "tiled 1024" "waves 16777216" "sum 67108864" "add 67108864"; do
    one=$(WARPBOOK_SIM_THREADS=1 simulate 3 everyday.cu "${run% *}" "${run#* }")
    all=$(simulate 3 everyday.cu "${run% *}" "${run#* }")
    awk -v cores="$(nproc)" '{ printf "%-6s %8d: %.2f s on one core, %.2f s on %d, %.1f times as fast\n",
        $1, $2, $4, $7, cores, $4 / $7 }' <<<"$run $one $all"
done
