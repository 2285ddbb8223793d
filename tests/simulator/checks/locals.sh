#!/usr/bin/env bash
# Each finding in locals.cu comes at its line and names its cause, and its correct programs get none.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/simulator/runtime/marks.bash
source "$root/tests/simulator/runtime/marks.bash"
need_nvcc

program=$root/tests/simulator/checks/locals.cu
check_marks "$program"

contains "$(said "$program" sum_never_cleared)" "\`sum\` is declared here, without a value"
words=$(said "$program" counter_declared_beside_it)
contains "$words" "\`total\` is declared here"
[[ $words != *"\`k\` is declared"* ]] || fail "a counter that the loop sets is blamed: $words"
contains "$(said "$program" array_filled_in_part)" "32 threads read element 7 of a local array"
contains "$(said "$program" into_the_next_local_array)" "1 thread wrote element 4 of a local array"
contains "$(said "$program" into_the_next_shared_row)" "read column 7 of \`tile\`, whose rows have 7 elements"

# Plain nvcc folds this use away, so its warning is all that is left of it. That is the cause only if the run fails.
cat >folded.cu <<'CU'
__managed__ float total = 1;
__global__ void add() {
    float sum;
    sum += total;
    total = sum;
}
int main(int count, char **) {
    add<<<1, 1>>>();
    cudaDeviceSynchronize();
    return count > 1 && total != 1;
}
CU
export WARPBOOK_PLAIN_NVCC=1
expect 1 warpbook run --device sim --report report.json folded.cu -- compare
equals "$(jq -c '[.findings[] | [.code, .line]]' report.json)" '[["uninitialized",4]]'
expect 0 warpbook run --device sim --report report.json folded.cu
equals "$(jq -c '[.findings[].code]' report.json)" '["compile-warning"]'
unset WARPBOOK_PLAIN_NVCC

# A constant expression may not run the `asm` that marks an array. That must not cost the program its build.
cat >constant.cu <<'CU'
__managed__ int result;
__global__ void pick() {
    auto second = [] { int pair[2] = {1, 2}; return pair[1]; };
    static_assert(second() == 2);
    result = second();
}
int main() {
    pick<<<1, 1>>>();
    cudaDeviceSynchronize();
    return result != 2;
}
CU
expect 0 warpbook run --device sim constant.cu
