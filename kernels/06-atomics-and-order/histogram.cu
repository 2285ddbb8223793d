#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t histogram(const int *values, int n, int low, int width, unsigned *counts, int bins);

namespace checker {

const int MILLION = 1000000;

// Values, bins, their width, and how far the values stray beyond them.
const Cases cases = {
    Case("255 values in 7 bins", 255, 7, 10).part("counts").weight(3),
    Case("5,003 values in 37 bins", 5003, 37, 3).part("counts").weight(4),
    Case("33 values in 1,031 bins", 33, 1031, 1).part("counts").weight(2),
    Case("values outside the bins", 1009, 5, 8, 20).part("edges"), Case("no values", 0, 9, 2).part("edges"),
    Case("140,009 values in 2 bins", 140009, 2, 999).part("counts"),
    Case("bins 41 wide, up to a million", 1009, 211, 41, 50).part("edges"),
    Case("bins 1,771 wide, from minus a million", 1009, 1129, 1771, 200).part("edges"),
    Case("two bins a million wide", 257, 2, MILLION).part("edges"),
    Case("100,003 bins", 131, 100003, 19, 5).part("edges"),
    // grading-only: begin
    Case("257 values and one bin", 257, 1, 5, 3).part("edges").grading_only(),
    Case("a million bins", 33, MILLION, 2).part("edges").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0), bins = size(1), width = size(2), stray = size(3), low = lowest();
    Input<int> values{"values", n, [this](int, Random &random) { return next_value(random); }};
    Output<unsigned> counts{"counts", bins};

    // The values and the bins' edges stay within a million of zero.
    int lowest() const {
        int span = bins * width;
        return span > MILLION / 2 ? stray - MILLION
               : span > 2000      ? MILLION - stray - span
                                  : Random("low").between(-99, -1);
    }
    // Half of them are the first or the last of a bin, where an inexact division goes wrong.
    int next_value(Random &random) const {
        if (random.one_in(2)) return random.between(low - stray, low + bins * width - 1 + stray);
        return low + random.between(0, bins - 1) * width + random.between(0, 1) * (width - 1);
    }
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return histogram(p.values, p.n, p.low, p.width, p.counts, p.bins); });
}

#else

void judge() {
    Problem p;
    expect_success();
    unsigned *counts = device_scratch<unsigned>(p.bins);
    for_each(p.n, [=] __device__(int i) {
        int offset = p.values[i] - p.low;
        if (offset >= 0 && offset < p.bins * p.width) atomicAdd(&counts[offset / p.width], 1);
    });
    expect_equal(p.counts, counts);
    expect_own_kernels();
    expect_parallel_reads(p.n);
    if (p.n > 65536) expect_combined(p.values);
    expect_finished();
}

#endif

} // namespace checker
