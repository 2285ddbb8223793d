#define WARPBOOK_CHECKER 1
#include "checker.h"

void add_scaled(float *y, const float *x, float a, int n);

namespace checker {

// Elements, blocks, and threads in each.
const Cases cases = {
    Case("1,000 elements, 3 blocks of 32", 1000, 3, 32).part("small grids"),
    Case("7 elements, one thread", 7, 1, 1).part("small grids"),
    Case("5,003 elements, 7 blocks of 33", 5003, 7, 33).part("small grids").weight(2),
    Case("257 elements, 4 blocks of 128", 257, 4, 128).part("large grids"),
    Case("no elements, 2 blocks of 64", 0, 2, 64).part("large grids"),
};

struct Problem {
    int n = size(0), blocks = size(1), threads = size(2);
    float a = Random("a").between(2.0, 9.0);
    Input<float> x{"x", n, uniform(1.0, 999.0)};
    InOut<float> y{"y", n, uniform(-999.0, 999.0)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { launch_kernel(add_scaled, {dim3(p.blocks), dim3(p.threads)}, p.y, p.x, p.a, p.n); });
}

#else

void judge() {
    Problem p;
    expect_sums(
        p.y, [=] __device__(int i) { return Sum() + p.y.before(i) + p.a * p.x[i]; },
        "does exactly one thread take this element?");
    // Unbroken stretches, rounded up, may leave the last few threads idle.
    int grid = p.blocks * p.threads;
    if (p.n > 10 * grid) expect_parallel(p.y, grid * 3 / 4);
}

#endif

} // namespace checker
