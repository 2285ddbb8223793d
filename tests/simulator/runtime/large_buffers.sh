#!/usr/bin/env bash
# A buffer may pass 4 GiB and costs what is touched, and bugs are found all through large buffers.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/runtime/large_buffers.cu
export WARPBOOK_SIM_MEMORY=$((5 << 30))
check_marks "$program"
for name in both_ends_cost_little single_bytes_cost_little registered_beyond_4_gib kernels_see_a_memset \
    managed_memory_changes_hands; do
    expect 0 warpbook run --device sim "$program" -- "$name"
done

contains "$(said "$program" unwritten_beyond_4_gib)" "read element 1073741827 of the buffer"
contains "$(said "$program" race_beyond_4_gib)" "element 1073741833 of the buffer"
contains "$(said "$program" overrun_beyond_4_gib)" "element 1074790400 of the 1074790400-element buffer"
