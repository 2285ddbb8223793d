#!/usr/bin/env bash
# What the simulator knows of finished work goes once nothing can refer to it, and no sooner.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/runtime/long_loops.cu
check_marks "$program"

while read -r name; do
    expect 0 warpbook run --device sim "$program" -- "$name"
done < <(sed -n 's/^CASE(\(.*\)) {/\1/p' "$program" | grep -vE '^(race|handles)_')

contains "$(said "$program" race_with_an_early_launch)" "\`early\`"
line=$(grep -n '^    cudaStreamDestroy(stream);' "$program" | cut -d: -f1)
contains "$(said "$program" handles_destroyed_long_ago)" "its stream was destroyed at line $line"
