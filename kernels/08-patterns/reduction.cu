#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t sum_all(const unsigned *values, int n, unsigned long long *total);

namespace checker {

const Cases cases = {
    Case("one value", 1).part("sum"), Case("no values", 0).part("sum"), Case("255 values", 255).part("sum"),
    Case("4,097 values", 4097).part("sum"), Case("70,001 values", 70001).part("cost"),
    Case("the cost", 65536).part("cost").weight(3).measured().on_gpu(1 << 24),
    // grading-only: begin
    Case("1,024 values", 1024).part("sum").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size();
    Input<unsigned> values{"values", n, [](int, Random &random) { return random.bits(); }};
    Output<unsigned long long> total{"total", 1};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return sum_all(p.values, p.n, p.total); });
}

#else

void judge() {
    Problem p;
    expect_success();
    auto *sum = device_scratch<unsigned long long>(1);
    for_each(p.n, [=] __device__(int i) { atomicAdd(sum, p.values[i]); });
    expect_equal(p.total, sum, "does the total start at 0, and is every partial sum 64 bits wide?");
    expect_own_kernels();
    // One value needs no adding, so a copy will do.
    if (p.n > 1) expect_device_wrote(p.total);
    expect_parallel_reads(p.n);
    if (p.n > 65536) expect_combined(p.values);
    if (!this_case().is_measured) return;
    expect_budget("atomics", total(&Launch::atomics), p.n / 64, "could a block combine its values first?");
    expect_budget("requests to memory", total(&Launch::global_requests) + total(&Launch::shared_requests), p.n * 2 / 5,
                  "a request costs the same for one lane as for 32. Where do only a few lanes work?");
}

#endif

} // namespace checker
