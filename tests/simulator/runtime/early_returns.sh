#!/usr/bin/env bash
# A call is a wait only as far as CUDA promises, and a host function is one for whichever thread it tells.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/runtime/early_returns.cu
check_marks "$program"

contains "$(said "$program" free_before_the_kernel_runs)" "cudaFree does not wait"
contains "$(said "$program" upload_then_another_stream)" "a copy from pageable memory may return"
contains "$(said "$program" free_after_the_kernel_happened_to_run)" "cudaFree does not wait"
