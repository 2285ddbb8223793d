#define WARPBOOK_CHECKER 1
#include "checker.h"

void daily_totals(const int *sales, int days, int per_day, int *totals);

namespace checker {

// One day needs no second turn of the loop, and so shows the other mistake alone.
const Cases cases = {
    Case("one day of 257 sales", 1, 257).part("one day"),
    Case("2 days of one sale", 2, 1).part("many days"),
    Case("7 days of 1,031 sales", 7, 1031).part("many days"),
};

struct Problem {
    int days = size(0), per_day = size(1);
    Input<int> sales{"sales", {days, per_day}, uniform(1, 9999), Place::Host};
    Output<int> totals{"totals", days, Place::Host};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_only_copy(p.sales);
    call([&] { daily_totals(p.sales, p.days, p.per_day, p.totals); });
}

#else

void judge() {
    Problem p;
    int *sums = device_scratch<int>(p.days);
    for_each(p.sales.count, [=] __device__(int i) { atomicAdd(&sums[i / p.per_day], p.sales[i]); });
    expect_equal(p.totals, sums, "whose sales were in the buffer when this day's kernel ran?");
    expect_own_kernels();
    expect_parallel_reads(p.sales.count);
}

#endif

} // namespace checker
