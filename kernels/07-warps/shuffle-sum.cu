#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t row_sums(const float *matrix, float *sums, int rows, int columns);

namespace checker {

const Cases cases = {
    Case("9 rows of 32", 9, 32).part("short rows"), Case("one element", 1, 1).part("short rows"),
    Case("41 rows of 19", 41, 19).part("short rows"), Case("7 rows of 33", 7, 33).part("long rows"),
    Case("67 rows of 301", 67, 301).part("long rows"),
    // grading-only: begin
    Case("16 rows of 128", 16, 128).part("long rows").grading_only(),
    // grading-only: end
};

struct Problem {
    int rows = size(0), columns = size(1);
    Input<float> matrix{"matrix", {rows, columns}, uniform(-99.0, 99.0)};
    Output<float> sums{"sums", rows};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return row_sums(p.matrix, p.sums, p.rows, p.columns); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_sums(p.sums, [=] __device__(int row) {
        Sum sum;
        for (int column = 0; column < p.columns; column++) sum += p.matrix[row * p.columns + column];
        return sum;
    });
    expect_own_kernels();
    expect_device_wrote(p.sums);
    expect_parallel_reads(p.matrix.count);
    if (p.columns > 1) expect_uses(&Launch::warp_exchanges, p.rows, "shuffles", "let a warp's lanes share each row");
    if (can_check("the lanes talk only by shuffles"))
        expect(total(&Launch::atomics) + total(&Launch::shared_stores) == 0,
               "the sums are right, but the kernel used shared memory or atomics",
               "a shuffle can bring another lane's sum straight from its registers");
}

#endif

} // namespace checker
