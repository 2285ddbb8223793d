#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t update_records(const int *stations, const float *degrees, int n, float *warmest);

namespace checker {

// Readings, stations, and the lowest and highest temperature.
const Cases cases = {
    Case("one reading", 1, 1, 5, 40).part("above zero"),
    Case("2,003 warm readings", 2003, 61, 5, 40).part("above zero"),
    Case("129 cold readings", 129, 7, -60, -5).part("below zero"),
    Case("1,009 mixed readings", 1009, 211, -30, 10).part("below zero"),
    // grading-only: begin
    Case("127 readings from one station", 127, 1, -9, 9).part("below zero").grading_only(),
    // grading-only: end
};

// A station's readings lie side by side, so that a warp's threads contend. Every fifth record is too high to beat.
struct Problem {
    int n = size(0), count = size(1);
    double low = size(2), high = size(3);
    Input<int> stations{"stations", n, [=](int i, Random &) { return i / 4 % count; }};
    Input<float> degrees{"degrees", n, uniform(low, high)};
    InOut<float> warmest{"warmest", count, [=](int s, Random &) { return s % 5 == 4 ? high + 1 : low - 1; }};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return update_records(p.stations, p.degrees, p.n, p.warmest); });
}

#else

void judge() {
    Problem p;
    expect_success();
    float *expected = scratch<float>(p.count);
    for (int s = 0; s < p.count; s++) expected[s] = p.warmest.before(s);
    for (int i = 0; i < p.n; i++) expected[p.stations[i]] = max(expected[p.stations[i]], p.degrees[i]);
    expect_equal(p.warmest, expected);
    expect_own_kernels();
    expect_device_wrote(p.warmest);
    expect_parallel_reads(p.n);
}

#endif

} // namespace checker
