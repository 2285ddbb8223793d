#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t spread_heat(int *heat, int rings, int cells, int steps);

namespace checker {

// Rings, cells and steps.
const Cases cases = {
    Case("2 rings of 512, 9 steps", 2, 512, 9), Case("5 rings of 33, 20 steps", 5, 33, 20),
    Case("3 rings of 257, one step", 3, 257, 1), Case("one ring of 3, 2 steps", 1, 3, 2),
    Case("3 rings of one cell, 2 steps", 3, 1, 2),
    // grading-only: begin
    Case("2 rings of 97, no steps", 2, 97, 0).grading_only(),
    // grading-only: end
};

struct Problem {
    int rings = size(0), cells = size(1), steps = size(2);
    InOut<int> heat{"heat", {rings, cells}, uniform(0, 9999999)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return spread_heat(p.heat, p.rings, p.cells, p.steps); });
}

#else

void judge() {
    Problem p;
    expect_success();
    int n = p.heat.count, cells = p.cells;
    int *now = device_scratch<int>(n);
    for_each(n, [=] __device__(int i) { now[i] = p.heat.before(i); });
    for (int step = 0; step < p.steps; step++) {
        int *next = device_scratch<int>(n);
        for_each(n, [=] __device__(int i) {
            const int *ring = now + i - i % cells;
            next[i] = (ring[(i + cells - 1) % cells] + 2 * now[i] + ring[(i + 1) % cells]) / 4;
        });
        now = next;
    }
    expect_equal(p.heat, now);
    expect_parallel(p.heat);
    expect_uses(&Launch::shared_loads, n * p.steps / 4, "loads from shared memory", "keep the ring in shared memory");
}

#endif

} // namespace checker
