#!/usr/bin/env bash
# Copies that overrun the host's memory, and unwritten values that the host reads, are found at their line.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/runtime/host_memory.cu
check_marks "$program"
# The optimiser inlines functions, and lets their variables share the stack.
for name in exact_fits slots_that_are_shared use_only_what_is_written overwrite_what_is_unwritten \
    copy_partly_written_structs containers_move_what_is_unwritten read_only_if_found; do
    expect 0 warpbook run --device sim --nvcc-flag -O3 "$program" -- "$name"
done
contains "$(said "$program" overrun_stack --nvcc-flag -O3)" "the host's \`array\`, which holds 396"
contains "$(said "$program" read_unwritten --nvcc-flag -O3)" "error[uninitialized]"

contains "$(said "$program" overrun_heap)" "cudaMemcpy writes 401 bytes of a host allocation that holds 400"
contains "$(said "$program" overrun_globals)" "writes 400 bytes from byte 4 of the host's \`kept\`, which holds 400"
contains "$(said "$program" overrun_stack)" "writes 8 bytes of the host's \`total\`, which holds 4"
contains "$(said "$program" read_unwritten)" "host code read element 99 of the buffer from line"
