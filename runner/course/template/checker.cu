#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t square_all(const int *values, int *squares, int n); // the learner's

namespace checker {

// Each case has a name, and the number that size() gives.
const Cases cases = {
    Case("one element", 1), Case("255 elements", 255), Case("257 elements", 257),
    // grading-only: begin
    Case("5,003 elements", 5003).grading_only(),
    // grading-only: end
};

// Made in both halves, from the same seed.
struct Problem {
    int n = size();
    Input<int> values{"values", n, uniform(-999, 999)};
    Output<int> squares{"squares", n};
};

#ifdef WARPBOOK_DRIVER

// This half is linked with the learner's file, and calls it.
void drive() {
    Problem p;
    call([&] { return square_all(p.values, p.squares, p.n); });
}

#else

// This half runs afterwards, in a process of its own, and decides.
void judge() {
    Problem p;
    expect_success();
    expect_equal(p.squares, [=] __device__(int i) { return p.values[i] * p.values[i]; });
    expect_parallel(p.squares);
    expect_finished();
}

#endif

} // namespace checker
