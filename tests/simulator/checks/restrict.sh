#!/usr/bin/env bash
# A broken promise of __restrict__ gets a warning at its line, and other ways of sharing a buffer get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/restrict.cu
check_marks "$program"
contains "$(said "$program" overlap_at_an_offset)" "through parameter 2 and writes it through another"
