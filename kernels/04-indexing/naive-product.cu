#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t multiply(const float *a, const float *b, float *c, int rows, int inner, int columns);

namespace checker {

// Rows, inner and columns.
const Cases cases = {
    Case("17 x 17 by 17 x 17", 17, 17, 17).part("square"), Case("1 x 1 by 1 x 1", 1, 1, 1).part("square"),
    Case("15 x 23 by 23 x 67", 15, 23, 67).part("any shape"), Case("65 x 7 by 7 x 19", 65, 7, 19).part("any shape"),
    Case("1 x 101 by 101 x 1", 1, 101, 1).part("any shape"),
    // grading-only: begin
    Case("33 x 1 by 1 x 31", 33, 1, 31).part("any shape").grading_only(),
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
    expect_finished();
}

#endif

} // namespace checker
