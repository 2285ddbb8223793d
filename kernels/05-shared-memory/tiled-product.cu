#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t multiply(const float *a, const float *b, float *c, int rows, int inner, int columns);

namespace checker {

// Rows, inner and columns.
const Cases cases = {
    Case("32 x 32 by 32 x 32", 32, 32, 32).part("product"), Case("1 x 1 by 1 x 1", 1, 1, 1).part("product"),
    Case("15 x 37 by 37 x 35", 15, 37, 35).part("product"), Case("33 x 7 by 7 x 17", 33, 7, 17).part("product"),
    Case("31 x 67 by 67 x 33", 31, 67, 33).part("tiles"),
    Case("large matrices", 63, 95, 61).part("tiles").weight(3).measured().on_gpu(1023, 1025, 1021),
    // grading-only: begin
    Case("1 x 101 by 101 x 1", 1, 101, 1).part("product").grading_only(),
    // grading-only: end
};

struct Problem {
    int rows = size(0), inner = size(1), columns = size(2);
    Input<float> a{"a", {rows, inner}, uniform(-9.0, 9.0)};
    Input<float> b{"b", {inner, columns}, uniform(-9.0, 9.0)};
    Output<float> c{"c", {rows, columns}};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return multiply(p.a, p.b, p.c, p.rows, p.inner, p.columns); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_sums(p.c, [=] __device__(int i) {
        Sum sum;
        for (int k = 0; k < p.inner; k++) sum += p.a[i / p.columns * p.inner + k] * p.b[k * p.columns + i % p.columns];
        return sum;
    });
    expect_parallel(p.c);
    long long plain_loads = 2LL * p.rows * p.inner * p.columns;
    if (this_case().is_measured)
        expect_budget("loads from global memory", total(&Launch::global_loads), plain_loads / 4,
                      "does the innermost loop read only shared memory?");
    else if (in_part("tiles"))
        expect_uses(&Launch::shared_loads, (p.a.count + p.b.count) / 4, "loads from shared memory",
                    "multiply from tiles");
}

#endif

} // namespace checker
