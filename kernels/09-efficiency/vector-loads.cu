#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t amplify(float *samples, int n, float gain);

namespace checker {

// The samples, and how many floats into the buffer they start.
const Cases cases = {
    Case("one sample", 1).part("aligned"), Case("1,023 samples", 1023).part("aligned"),
    Case("4,102 samples", 4102).part("aligned"), Case("the cost", 32768).part("aligned").measured().on_gpu(1 << 24),
    Case("2 samples, from float 1", 2, 1).part("any start"),
    Case("1,025 samples, from float 2", 1025, 2).part("any start"),
    Case("3,001 samples, from float 3", 3001, 3).part("any start"),
    Case("the cost, from float 1", 32768, 1).part("any start").measured().on_gpu(1 << 24, 1),
    // grading-only: begin
    Case("6 samples, from float 1", 6, 1).part("any start").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0), start = size(1);
    float gain = Random("gain").between(1.1, 9.0);
    InOut<float> buffer{"buffer", start + n, uniform(-9999.0, 9999.0)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return amplify(p.buffer.data() + p.start, p.n, p.gain); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.buffer, [=] __device__(int i) { return p.buffer.before(i) * (i < p.start ? 1 : p.gain); });
    expect_own_kernels(Library::None);
    expect_parallel(p.buffer);
    if (!this_case().is_measured) return;
    expect_budget("requests to global memory", total(&Launch::global_requests), 3 * p.n / 128,
                  "how many bytes does a lane move in one instruction?");
    expect_budget("sectors", total(&Launch::sectors), 3 * p.n / 8, "do neighbouring lanes take neighbouring vectors?");
}

#endif

} // namespace checker
