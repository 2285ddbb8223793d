#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t fill_table(const double *starts, double *table, double *sums, int n);

namespace checker {

const int WIDTH = 13;

// The rows number size(0) times the device's limit on pending launches, plus size(1).
const Cases cases = {
    Case("257 rows", 0, 257).fresh(),
    Case("thousands of rows", 3, 17).fresh(),
};

// Too fine for a float, and coarse enough that sums of doubles are exact.
inline double start(int, Random &random) {
    return random.between(1, 1000000) + random.between(0, 999999) * 0x1p-20;
}

struct Problem {
    int n = size(0) * static_cast<int>(device_limit(cudaLimitDevRuntimePendingLaunchCount)) + size(1);
    Input<double> starts{"starts", n, start};
    Output<double> table{"table", {n, WIDTH}};
    Output<double> sums{"sums", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return fill_table(p.starts, p.table, p.sums, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success();
    int unfilled = count_if(p.n, [=] __device__(int r) { return p.table[r * WIDTH] == untouched<double>(); });
    expect(unfilled == 0, text("%d of the %d rows of `table` were never written", unfilled, p.n),
           "each row needs a child grid that really runs. Who would know if one did not?");
    expect_equal(p.table, [=] __device__(int i) { return p.starts[i / WIDTH] + i % WIDTH; });
    expect_equal(p.sums, [=] __device__(int r) { return WIDTH * p.starts[r] + WIDTH * (WIDTH - 1) / 2; });
    expect_children_wrote(p.table);
}

#endif

} // namespace checker
