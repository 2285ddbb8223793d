#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t to_grey(const unsigned char *rgb, unsigned char *grey, int width, int height);

namespace checker {

// Width and height.
const Cases cases = {
    Case("32 x 32", 32, 32), Case("one pixel", 1, 1), Case("97 wide, 15 high", 97, 15),
    Case("17 wide, 67 high", 17, 67),
    // grading-only: begin
    Case("1 wide, 257 high", 1, 257).grading_only(),
    // grading-only: end
};

struct Problem {
    int width = size(0), height = size(1), pixels = width * height;
    Input<unsigned char> rgb{"rgb", 3 * pixels, uniform(0, 255)};
    Output<unsigned char> grey{"grey", {height, width}};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return to_grey(p.rgb, p.grey, p.width, p.height); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(
        p.grey,
        [=] __device__(int i) { return (77 * p.rgb[3 * i] + 150 * p.rgb[3 * i + 1] + 29 * p.rgb[3 * i + 2]) / 256; },
        "every pixel of `grey` starts as 205, so one that is still 205 was probably never written");
    expect_own_kernels(Library::None);
    expect_parallel(p.grey);
}

#endif

} // namespace checker
