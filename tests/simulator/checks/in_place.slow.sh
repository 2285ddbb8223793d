#!/usr/bin/env bash
# Thrust's in-place algorithms get no finding, but ranges that must not overlap still get theirs.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

for seed in ${SEEDS:-1 2 3}; do check_marks "$root/tests/simulator/checks/in_place.cu" --seed "$seed"; done
