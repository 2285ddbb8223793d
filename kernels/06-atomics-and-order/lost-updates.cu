#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t count_floods(const int *levels, int n, int line, int *count);
cudaError_t find_peak(const int *levels, int n, int *peak);

namespace checker {

// Levels, and what the result starts as.
const Cases cases = {
    Case("count in 255 levels", 255, 0).part("count"),
    Case("count on from 17, in 5,003 levels", 5003, 17).part("count"),
    Case("peak of 257 levels", 257, -99999).part("peak"), Case("peak of 5,003 levels", 5003, 0).part("peak").weight(2),
    Case("an earlier peak that stands", 33, 100000).part("peak"),
    // grading-only: begin
    Case("count in one level", 1, 3).part("count").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0), line = Random("line").between(-999, 999);
    Input<int> levels{"levels", n,
                      [=](int i, Random &random) { return i == 7 ? line : random.between(-99999, 99999); }};
    InOut<int> result{in_part("count") ? "count" : "peak", 1, constant(size(1))};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] {
        return in_part("count") ? count_floods(p.levels, p.n, p.line, p.result) : find_peak(p.levels, p.n, p.result);
    });
}

#else

void judge() {
    Problem p;
    expect_success();
    int expected = p.result.before(0);
    for (int i = 0; i < p.n; i++)
        expected = in_part("count") ? expected + (p.levels[i] > p.line) : max(expected, p.levels[i]);
    expect_value(in_part("count") ? "*count" : "*peak", p.result[0], expected);
    expect_own_kernels();
    expect_parallel_reads(p.n);
}

#endif

} // namespace checker
