#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t make_negative(unsigned char *pixels, int n);

namespace checker {

// The large image has just more pixels than 1,024 blocks of 1,024 threads.
const Cases cases = {
    Case("257 pixels", 257).part("photographs"),
    Case("1,048,583 pixels", 1048583).part("photographs").weight(2),
    Case("no pixels", 0).part("empty selections"),
    Case("one pixel", 1).part("empty selections"),
};

struct Problem {
    int n = size();
    InOut<unsigned char> pixels{"pixels", n, uniform(0, 255)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return make_negative(p.pixels, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success("what are the two numbers in the launch, for this many pixels?");
    expect_equal(
        p.pixels, [=] __device__(int i) { return 255 - p.pixels.before(i); }, "does any thread take this pixel?");
    expect_own_kernels(Library::None);
    expect_parallel(p.pixels);
    expect_finished();
}

#endif

} // namespace checker
