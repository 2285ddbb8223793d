#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t sparse_product(const int *starts, const int *columns, const float *values, const float *x, float *y,
                           int rows);

namespace checker {

// The rows, and the length of every 32nd one.
const Cases cases = {
    Case("one row", 1, 1), Case("255 short rows", 255, 5), Case("33 rows, two of them longer", 33, 33),
    Case("1,031 rows", 1031, 70), Case("67 uneven rows", 67, 1500).part("uneven rows"),
    Case("the cost", 512, 2000).part("uneven rows").weight(3).measured().on_gpu(65536, 2000),
    // grading-only: begin
    Case("256 rows", 256, 64).grading_only(),
    // grading-only: end
};

// Row 1 is always empty.
auto row_starts(int longest) {
    return [longest, start = 0](int row, Random &random) mutable {
        int length = row % 32 == 0 ? longest : row == 1 ? 0 : random.between(0, 8);
        start += length;
        return start - length;
    };
}

struct Problem {
    int rows = size(0), width = 4099;
    Input<int> starts{"starts", rows + 1, row_starts(size(1))};
    Input<int> columns{"columns", starts[rows], uniform(0, width - 1)};
    Input<float> values{"values", columns.count, uniform(-9.0, 9.0)};
    Input<float> x{"x", width, uniform(-99.0, 99.0)};
    Output<float> y{"y", rows};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_read(p.starts);
    call([&] { return sparse_product(p.starts, p.columns, p.values, p.x, p.y, p.rows); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_sums(p.y, [=] __device__(int row) {
        Sum sum;
        for (int k = p.starts[row]; k < p.starts[row + 1]; k++) sum += p.values[k] * p.x[p.columns[k]];
        return sum;
    });
    expect_own_kernels();
    expect_parallel(p.y);
    if (this_case().is_measured)
        expect_budget("requests to global memory", total(&Launch::global_requests), p.values.count,
                      "what are a warp's other lanes doing while one works through a long row?");
}

#endif

} // namespace checker
