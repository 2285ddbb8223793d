#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t convolve(const float *in, float *out, int width, int height, const float *weights, int radius);

namespace checker {

const Cases cases = {
    Case("one pixel, radius 3", 1, 1, 3), Case("15 x 17, radius 1", 15, 17, 1), Case("33 x 5, radius 0", 33, 5, 0),
    Case("37 x 50, radius 2", 37, 50, 2), Case("67 x 35, radius 3", 67, 35, 3).part("loads"),
    Case("the cost", 128, 96, 3).part("loads").weight(3).measured().on_gpu(2048, 2048, 3),
    // grading-only: begin
    Case("32 x 64, radius 3", 32, 64, 3).grading_only(),
    // grading-only: end
};

struct Problem {
    int width = size(0), height = size(1), radius = size(2), side = 2 * radius + 1;
    Input<float> in{"in", {height, width}, uniform(0.0, 255.0)};
    Input<float> weights{"weights", {side, side}, uniform(-9.0, 9.0), Place::Host};
    Output<float> out{"out", {height, width}};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return convolve(p.in, p.out, p.width, p.height, p.weights, p.radius); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_sums(p.out, [=] __device__(int i) {
        Sum sum;
        for (int k = 0; k < p.side * p.side; k++) {
            int y = min(max(i / p.width + k / p.side - p.radius, 0), p.height - 1);
            int x = min(max(i % p.width + k % p.side - p.radius, 0), p.width - 1);
            sum += p.weights[k] * p.in[y * p.width + x];
        }
        return sum;
    });
    expect_parallel(p.out);
    if (this_case().is_measured)
        expect_budget("loads from global memory", total(&Launch::global_loads), 4 * p.out.count,
                      "how many threads of a block load the same pixel, or the same weight?");
}

#endif

} // namespace checker
