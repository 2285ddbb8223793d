#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <limits.h>

cudaError_t exclusive_scan(const int *in, int *out, int n);

namespace checker {

// Elements, and whether they are as large as their sums allow, and of both signs.
const Cases cases = {
    Case("one element", 1).part("one block"), Case("37 large elements", 37, true).part("one block"),
    Case("256 elements", 256).part("one block"), Case("257 elements", 257).part("many blocks"),
    Case("33,301 elements", 33301).part("many blocks"), Case("65,536 large elements", 65536, true).part("many blocks"),
    Case("2,003 elements", 2003).part("cost"), Case("the cost", 65536).part("cost").measured(),
    // grading-only: begin
    Case("1,024 elements", 1024).part("many blocks").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size();
    Input<int> in{"in", n, uniform(size(1) ? -INT_MAX / n / 8 : 1, size(1) ? INT_MAX / n : 999)};
    Output<int> out{"out", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return exclusive_scan(p.in, p.out, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success();
    int *sums = scratch<int>(p.n);
    for (int i = 1; i < p.n; i++) sums[i] = sums[i - 1] + p.in[i - 1];
    expect_equal(p.out, sums);
    expect_own_kernels();
    expect_parallel(p.out);
    if (this_case().is_measured)
        expect_budget("loads", total(&Launch::global_loads) + total(&Launch::shared_loads), 48 * p.n,
                      "does each thread add up earlier elements one by one? Doubling covers 256 of them in 8 steps");
}

#endif

} // namespace checker
