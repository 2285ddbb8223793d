#!/usr/bin/env bash
# Each finding in locks.cu comes at its line whichever block takes the lock first, and its correct programs get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/locks.cu
for late in 0 1; do check_marks "$program" --nvcc-flag "-DLATE=$late" --seed $((late + 1)); done

contains "$(said "$program" write_after_the_release --nvcc-flag -DLATE=0)" "only if both threads hold it"
contains "$(said "$program" one_releases_for_its_block --nvcc-flag -DLATE=0)" "frees it with no fence that reaches"
