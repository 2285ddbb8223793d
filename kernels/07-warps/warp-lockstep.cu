#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t spread_heat(int *cells, int rings, int steps);

namespace checker {

const Cases cases = {
    Case("one ring, one step", 1, 1), Case("3 rings, no steps", 3, 0), Case("5 rings, 2 steps", 5, 2),
    Case("37 rings, 9 steps", 37, 9),
    // grading-only: begin
    Case("8 rings, 20 steps", 8, 20).grading_only(),
    // grading-only: end
};

struct Problem {
    int rings = size(0), steps = size(1);
    InOut<int> cells{"cells", {rings, 32}, uniform(0, 100000)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return spread_heat(p.cells, p.rings, p.steps); });
}

#else

void judge() {
    Problem p;
    expect_success();
    int n = p.cells.count, *heat = device_scratch<int>(n);
    for_each(n, [=] __device__(int i) { heat[i] = p.cells.before(i); });
    for (int step = 0; step < p.steps; step++) {
        int *next = device_scratch<int>(n);
        for_each(n, [=] __device__(int i) {
            const int *ring = heat + i / 32 * 32;
            next[i] = (ring[(i + 31) % 32] + 2 * heat[i] + ring[(i + 1) % 32]) / 4;
        });
        heat = next;
    }
    expect_equal(p.cells, heat);
    expect_parallel(p.cells, p.steps > 0 ? n / 8 : 0);
    if (can_check("no warp waits for another"))
        expect(total(&Launch::barriers) == 0, "the result is right, but whole blocks waited at barriers",
               "only the lanes of one warp share a ring. Is there a barrier for them alone?");
}

#endif

} // namespace checker
