#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t expand_runs(const int *starts, const int *colours, int *pixels, int runs);

namespace checker {

// Runs, and the least and greatest length of one.
const Cases cases = {
    Case("one pixel", 1, 1, 1),
    Case("37 short runs", 37, 1, 200),
    Case("one long run", 1, 33013, 33013).part("awkward runs"),
    Case("131 runs, some of them empty", 131, 0, 3).part("awkward runs"),
};

struct Problem {
    int runs = size(0), n = 0;
    Input<int> starts{"starts", runs + 1,
                      [this](int r, Random &random) { return n += r ? random.between(size(1), size(2)) : 0; }};
    Input<int> colours{"colours", runs, uniform(1, 999)};
    Output<int> pixels{"pixels", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_read(p.starts);
    call([&] { return expand_runs(p.starts, p.colours, p.pixels, p.runs); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.pixels, [=] __device__(int i) {
        int r = 0;
        while (p.starts[r + 1] <= i) r++;
        return p.colours[r];
    });
    expect_children_wrote(p.pixels);
    expect_parallel(p.pixels);
}

#endif

} // namespace checker
