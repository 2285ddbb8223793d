#!/usr/bin/env bash
# The demanding but correct kernels of textbook.cu get no finding.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

check_marks "$root/tests/simulator/checks/textbook.cu"
