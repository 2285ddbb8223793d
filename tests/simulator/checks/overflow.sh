#!/usr/bin/env bash
# Each overflow in overflow.cu is named at its line, and harmless arithmetic is not, even in a run that fails.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/overflow.cu
check_marks "$program" --seed 1

contains "$(said "$program" upper_half_of_a_pair)" "finite values first became an infinity here, in a half"
contains "$(said "$program" mean_of_nothing)" "finite values first became a NaN here"
contains "$(said "$program" share_of_a_range)" "22 * 100000000 does not fit in an int, and wrapped to -2094967296"
