#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t average_readings(const int *readings, const int *starts, int *totals, int *means, int sensors);

namespace checker {

// Sensors, and about how many readings most of them have. Sensor 0 has 3, and sensor 5 has none.
const Cases cases = {
    Case("one sensor", 1),
    Case("3 sensors", 3, 33),
    Case("8 sensors, one of them silent", 8, 2003).on_gpu(8, 200003),
};

inline int readings_of(int sensor, Random &random) {
    return sensor == 0 ? 3 : sensor == 5 ? 0 : size(1) + random.between(0, 40);
}

struct Problem {
    int sensors = size(0), n = 0;
    Input<int> starts{"starts", sensors + 1,
                      [this](int s, Random &random) { return n += s ? readings_of(s - 1, random) : 0; }};
    Input<int> readings{"readings", n, uniform(1, 999)};
    Output<int> totals{"totals", sensors}, means{"means", sensors};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return average_readings(p.readings, p.starts, p.totals, p.means, p.sensors); });
}

#else

void judge() {
    Problem p;
    int *totals = device_scratch<int>(p.sensors);
    for_each(p.n, [=] __device__(int i) {
        int s = 0;
        while (p.starts[s + 1] <= i) s++;
        atomicAdd(&totals[s], p.readings[i]);
    });
    expect_success();
    expect_equal(p.totals, totals);
    auto mean = [=] __device__(int s) {
        return totals[s] ? totals[s] / (p.starts[s + 1] - p.starts[s]) : untouched<int>();
    };
    expect_equal(p.means, mean, "what did the child find in `totals` when it ran?");
    expect_own_kernels();
    expect_children_wrote(p.means);
    expect_parallel_reads(p.n);
}

#endif

} // namespace checker
