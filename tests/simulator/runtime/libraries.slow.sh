#!/usr/bin/env bash
# The cases of libraries.cu get the findings that are marked there.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/runtime/libraries.cu
check_marks "$program"

contains "$(said "$program" raw_pointer_given_to_thrust)" "Pass thrust::device as the first argument"
contains "$(said "$program" raw_pointer_on_the_host)" "Only kernels can follow a device pointer"
