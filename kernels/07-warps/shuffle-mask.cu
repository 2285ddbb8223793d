#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <limits.h>

cudaError_t group_peaks(const int *readings, int *peaks, int n);

namespace checker {

// The count, and the range of the readings.
const Cases cases = {
    Case("256 readings", 256, -999, 999), Case("100 cold readings", 100, -99, -18), Case("one reading", 1, -99, -18),
    Case("287 readings", 287, -999, 999), Case("2,003 very low readings", 2003, INT_MIN, INT_MIN + 9999),
    Case("1,031 readings of any size", 1031, INT_MIN, INT_MAX), Case("96 readings", 96, -999, 999),
    // grading-only: begin
    Case("49 cold readings", 49, -9999, -1).grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0);
    Input<int> readings{"readings", n, uniform(size(1), size(2))};
    Output<int> peaks{"peaks", (n + 31) / 32};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return group_peaks(p.readings, p.peaks, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.peaks, [=] __device__(int group) {
        int peak = INT_MIN;
        for (int i = 32 * group; i < min(32 * group + 32, p.n); i++) peak = max(peak, p.readings[i]);
        return peak;
    });
    expect_own_kernels();
    expect_device_wrote(p.peaks);
    expect_uses(&Launch::warp_exchanges, p.n / 32, "calls of warp functions",
                "mend the shuffles, and do not remove them");
}

#endif

} // namespace checker
