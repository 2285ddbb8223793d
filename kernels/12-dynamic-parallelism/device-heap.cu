#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t blur_frame(const int *frame, int *blurred, int rows, int width);

namespace checker {

// Frames, rows and width. The second case's rows would take twice the default heap at their greatest width.
const Cases cases = {
    Case("one row of 8,192 pixels", 1, 1, 8192).fresh(), Case("17 frames", 17, 31, 37).fresh(),
    Case("32 rows of one pixel", 2, 32, 1).fresh(),
    // grading-only: begin
    Case("32 rows of 8,192 pixels", 1, 32, 8192).fresh().grading_only(),
    // grading-only: end
};

struct Problem {
    int frames = size(0), rows = size(1), width = size(2);
    Input<int> frame{"frame", {frames * rows, width}, uniform(0, 9999)};
    Output<int> blurred{"blurred", {frames * rows, width}};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] {
        cudaError_t status = cudaSuccess;
        for (int first = 0; first < p.frame.count && status == cudaSuccess; first += p.rows * p.width)
            status = blur_frame(p.frame.data() + first, p.blurred.data() + first, p.rows, p.width);
        return status;
    });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.blurred, [=] __device__(int i) {
        int last = i / p.width * p.width + p.width - 1;
        int middle = p.frame[min(i + 1, last)];
        return ((p.frame[i] + middle) / 2 + (middle + p.frame[min(i + 2, last)]) / 2) / 2;
    });
    expect_children_wrote(p.blurred);
    expect_parallel(p.blurred);
}

#endif

} // namespace checker
