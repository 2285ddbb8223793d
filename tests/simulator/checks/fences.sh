#!/usr/bin/env bash
# Each finding in fences.cu comes at its line under every seed, and its correct programs get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/fences.cu
for seed in ${SEEDS:-1 2 3}; do check_marks "$program" --seed "$seed"; done

words=$(said "$program" reader_without_fence)
contains "$words" "with no fence between them"
contains "$words" "the flag is read, or the lock taken, here"
contains "$(said "$program" reader_fences_for_its_block)" "covers only its own block"
