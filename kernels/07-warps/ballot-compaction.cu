#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t keep_above(const int *values, int n, int limit, int *kept, int *count);

namespace checker {

// The count, and the limit. Values run from -99 to 99.
const Cases cases = {
    Case("one value, kept", 1, -100), Case("255 values, all kept", 255, -100), Case("257 values, none kept", 257, 99),
    Case("3,001 values, a few kept", 3001, 90), Case("1,013 values, half kept", 1013, -5).part("atomics"),
    Case("the cost", 16384, 0).part("atomics").weight(3).measured().on_gpu(1 << 20, 0),
    // grading-only: begin
    Case("512 values", 512, 30).grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0), limit = size(1);
    Input<int> values{"values", n, uniform(-99, 99)};
    Output<int> kept{"kept", n};
    Output<int> count{"count", 1};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return keep_above(p.values, p.n, p.limit, p.kept, p.count); });
}

#else

void judge() {
    Problem p;
    expect_success();
    int *wanted = device_scratch<int>(p.n), *next = device_scratch<int>(1);
    for_each(p.n, [=] __device__(int i) {
        if (p.values[i] > p.limit) wanted[atomicAdd(next, 1)] = p.values[i];
    });
    int count = *to_host(next, 1);
    expect_equal(p.count, next);
    expect_unordered(p.kept.first(count), wanted);
    expect_each(p.kept, "be left alone", [=] __device__(int i) { return i < count || p.kept[i] == untouched<int>(); });
    expect_own_kernels();
    expect_device_wrote(p.kept);
    expect_parallel_reads(p.n);
    if (!this_case().is_measured) return;
    expect_budget("atomics", total(&Launch::atomics), p.n / 16, "could one lane reserve room for its whole warp?");
    expect_uses(&Launch::warp_exchanges, p.n / 1024, "calls of warp functions", "let the lanes vote on what to keep");
}

#endif

} // namespace checker
