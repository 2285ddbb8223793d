#!/usr/bin/env bash
# Each finding in causes.cu comes at its line and names its cause, and its correct programs get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/causes.cu
check_marks "$program"
words=$(said "$program" return_before_a_barrier)
contains "$words" "24 threads of the block had returned before this barrier"
contains "$words" "if (T >= count) return;"
contains "$(said "$program" virtual_call_on_a_host_object)" "a virtual call on an object that the host constructed"
contains "$(said "$program" lambda_captures_this)" "it captured \`this\`"
