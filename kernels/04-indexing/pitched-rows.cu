#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t brighten(float *image, size_t pitch, int width, int height, float gain);
cudaError_t download(float *pixels, const float *image, size_t pitch, int width, int height);

namespace checker {

// Width, height, and the pitch in floats. Some pitches are those of a window, which no rounding of the width gives.
const Cases cases = {
    Case("brighten 100 x 17, pitch 512", 100, 17, 128).part("brighten"),
    Case("brighten 33 x 41, pitch 188", 33, 41, 47).part("brighten"),
    Case("brighten 1 x 9, pitch 1,024", 1, 9, 256).part("brighten"),
    Case("download 100 x 17, pitch 512", 100, 17, 128).part("download"),
    Case("download 33 x 41, pitch 188", 33, 41, 47).part("download"),
    // grading-only: begin
    Case("brighten 64 x 7, pitch 256", 64, 7, 64).part("brighten").grading_only(),
    // grading-only: end
};

struct Problem {
    int width = size(0), height = size(1), stride = size(2);
    float gain = Random("gain").between(1.1, 9.0);
    InOut<float> image{"image", {height, stride}, uniform(1.0, 99999.0)};
    Output<float> pixels{"pixels", {height, width}, Place::Host};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    size_t pitch = p.stride * sizeof(float);
    if (in_part("brighten"))
        call([&] { return brighten(p.image, pitch, p.width, p.height, p.gain); });
    else
        call([&] { return download(p.pixels, p.image, pitch, p.width, p.height); });
}

#else

void judge() {
    Problem p;
    expect_success();
    float gain = in_part("brighten") ? p.gain : 1;
    expect_equal(
        p.image, [=] __device__(int i) { return p.image.before(i) * (i % p.stride < p.width ? gain : 1); },
        "the columns from `width` on are padding, and must stay as they were. Where does each row start?");
    if (in_part("brighten"))
        expect_parallel(p.image);
    else
        expect_equal(p.pixels, [=] __device__(int i) { return p.image[i / p.width * p.stride + i % p.width]; });
}

#endif

} // namespace checker
