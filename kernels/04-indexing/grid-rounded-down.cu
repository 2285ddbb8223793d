#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t negative(const unsigned char *in, unsigned char *out, int width, int height);

namespace checker {

// Width and height. Every case has a remainder, so that the starter earns nothing.
const Cases cases = {
    Case("48 wide, 40 high", 48, 40), Case("97 wide, 16 high", 97, 16), Case("31 wide, 67 high", 31, 67),
    Case("one pixel", 1, 1),
    // grading-only: begin
    Case("257 wide, 3 high", 257, 3).grading_only(),
    // grading-only: end
};

struct Problem {
    int width = size(0), height = size(1);
    Input<unsigned char> in{"in", {height, width}, uniform(0, 255)};
    Output<unsigned char> out{"out", {height, width}};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return negative(p.in, p.out, p.width, p.height); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(
        p.out, [=] __device__(int i) { return 255 - p.in[i]; },
        "every pixel of `out` starts as 205, so one that is still 205 was probably never written");
    expect_own_kernels(Library::None);
    expect_parallel(p.out);
}

#endif

} // namespace checker
