#!/usr/bin/env bash
# Each finding in stack.cu comes at its line and names its cause, and its correct programs get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/stack.cu
check_marks "$program"
# With this seed, the way back from the recursion lasts many rounds in which nothing else happens.
expect 0 warpbook run --device sim --seed 114055555 "$program" -- recursion_that_becomes_a_loop
contains "$(said "$program" recursion_too_deep)" "need more than the 1024 bytes of stack"
