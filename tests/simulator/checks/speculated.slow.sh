#!/usr/bin/env bash
# The small kernels of the other tests here get the same findings when even they are speculated.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

export WARPBOOK_SIM_LARGE_GRID=1
for name in dynamic_shared locals memory ordering overflow restrict; do
    check_marks "$root/tests/simulator/checks/$name.cu" --seed 1
done
