#define WARPBOOK_CHECKER 1
#include "checker.h"

void change_volume(float *samples, int n, float gain);

namespace checker {

const Cases cases = {
    Case("1,000 samples", 1000), Case("one sample", 1),       Case("255 samples", 255),
    Case("512 samples", 512),    Case("5,003 samples", 5003),
};

struct Problem {
    int n = size();
    float gain = Random("gain").between(0.1, 0.9);
    InOut<float> samples{"samples", n, uniform(-9999.0, 9999.0), Place::Managed};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { change_volume(p.samples, p.n, p.gain); });
}

#else

void judge() {
    Problem p;
    expect_equal(
        p.samples, [=] __device__(int i) { return p.samples.before(i) * p.gain; },
        "does exactly one thread take this sample?");
    expect_own_kernels(Library::None);
    expect_parallel(p.samples);
    expect_finished();
}

#endif

} // namespace checker
