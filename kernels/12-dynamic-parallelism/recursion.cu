#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t sort_values(int *values, int *spare, int n);

namespace checker {

// Values, and whether they may be any int.
const Cases cases = {
    Case("one value", 1).part("one leaf"),
    Case("128 values", 128).part("one leaf"),
    Case("129 values", 129).part("splitting").weight(2),
    Case("1,031 values of any size", 1031, true).part("splitting").weight(2),
    Case("5,000 values", 5000).part("splitting").weight(2),
};

struct Problem {
    int n = size();
    InOut<int> values{"values", n, size(1) ? uniform(INT_MIN, INT_MAX) : uniform(-999, 999)};
    Output<int> spare{"spare", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return sort_values(p.values, p.spare, p.n); });
}

#else

int depth_of(const Launch &launch) {
    return launch.parent < 0 ? 0 : 1 + depth_of(launches()[launch.parent]);
}

void judge() {
    Problem p;
    expect_success();
    expect_each(p.values, "be no less than the value before it",
                [=] __device__(int i) { return i == 0 || p.values[i - 1] <= p.values[i]; });
    expect_unordered(p.values, [=] __device__(int i) { return p.values.before(i); });
    expect_own_kernels();
    expect_children_wrote(p.values);
    expect_parallel(p.values);

    if (p.n < 1000 || !can_check("the sort is recursive")) return;
    int deepest = 0;
    for (const Launch &launch : launches()) deepest = max(deepest, depth_of(launch));
    expect(deepest >= 2, "no child grid launched a grid of its own", "the values are sorted, but not by recursion");
}

#endif

} // namespace checker
