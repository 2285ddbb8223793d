#define WARPBOOK_CHECKER 1
#include "checker.h"

struct Gauge {
    int count;
    int *readings;
};

Gauge *copy_to_device(const Gauge *gauges, int n);
void free_on_device(Gauge *copy, int n);
void add_up(const Gauge *gauges, int *totals, int n);

namespace checker {

const int MOST = 40; // readings of one gauge
const Cases cases = {Case("3 gauges", 3), Case("one gauge", 1), Case("67 gauges", 67)};

struct Problem {
    int n = size();
    Input<int> counts{"counts", n, [](int i, Random &random) { return i % 7 == 1 ? 0 : random.between(1, MOST); }};
    Input<int> readings{"readings", {n, MOST}, uniform(1, 999999)};
    Output<int> totals{"totals", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    int *readings = scratch<int>(p.n * MOST);
    Gauge *gauges = scratch<Gauge>(p.n), *original = scratch<Gauge>(p.n), *copy = nullptr;
    for (int i = 0; i < p.n * MOST; i++) readings[i] = p.readings[i];
    for (int i = 0; i < p.n; i++) gauges[i] = {p.counts[i], readings + i * MOST};
    memcpy(original, gauges, p.n * sizeof *gauges);

    call([&] { copy = copy_to_device(gauges, p.n); });
    keep("unchanged", memcmp(gauges, original, p.n * sizeof *gauges) == 0);

    // Some GPUs can reach the host's memory, where a shallow copy must then find nothing.
    memset(readings, 0, p.n * MOST * sizeof *readings);
    call([&] { launch_kernel(add_up, {dim3((p.n + 31) / 32), 32}, copy, p.totals, p.n); });
    call([&] { free_on_device(copy, p.n); });
}

#else

void judge() {
    Problem p;
    expect(kept<bool>("unchanged"), "copy_to_device changed the caller's gauges", "stage the structs in a copy");
    auto total = [=] __device__(int i) {
        int sum = 0;
        for (int k = 0; k < p.counts[i]; k++) sum += p.readings[i * MOST + k];
        return sum;
    };
    expect_equal(p.totals, total, "does this gauge's copy lead to a device copy of all its readings?");
}

#endif

} // namespace checker
