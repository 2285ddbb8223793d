#!/usr/bin/env bash
# Each finding in dynamic_shared.cu comes at its line and names its cause, and its correct programs get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/dynamic_shared.cu
check_marks "$program"
words=$(said "$program" two_arrays_as_if_apart)
contains "$words" "writing \`fractions\` overwrote \`numbers\`"
contains "$words" "\`fractions\` is declared here"
