#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <limits.h>

cudaError_t measure_depths(const int *heights, int *depths, int *peak, int rows, int columns);

namespace checker {

const Cases cases = {Case("one point", 1, 1), Case("5 rows of 257", 5, 257), Case("67 rows of 61", 67, 61)};

struct Problem {
    int rows = size(0), columns = size(1);
    Input<int> heights{"heights", {rows, columns}, uniform(0, INT_MAX)};
    Output<int> depths{"depths", {rows, columns}}, peak{"peak", 1};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return measure_depths(p.heights, p.depths, p.peak, p.rows, p.columns); });
}

#else

void judge() {
    Problem p;
    int *peak = device_scratch<int>(1);
    for_each(p.heights.count, [=] __device__(int i) { atomicMax(peak, p.heights[i]); });
    expect_success();
    expect_equal(p.peak, peak);
    expect_equal(
        p.depths, [=] __device__(int i) { return *peak - p.heights[i]; },
        "had every row been searched when the peak was read?");
    expect_own_kernels();
    expect_children_wrote(p.depths);
    expect_parallel(p.depths);

    if (!can_check("the host launches only one kernel")) return;
    int from_host = 0;
    for (const Launch &launch : launches()) from_host += launch.parent < 0;
    expect_value("the number of launches from the host", from_host, 1, "a kernel can queue what must come after it");
}

#endif

} // namespace checker
