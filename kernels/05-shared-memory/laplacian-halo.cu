#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t laplacian(const int *in, int *out, int width, int height);

namespace checker {

// Width and height.
const Cases cases = {
    Case("32 x 32", 32, 32).part("values"), Case("one pixel", 1, 1).part("values"),
    Case("47 wide, 17 high", 47, 17).part("values"), Case("15 wide, 67 high", 15, 67).part("values"),
    Case("65 wide, 37 high", 65, 37).part("tile"),
    Case("a large image", 127, 95).part("tile").weight(3).measured().on_gpu(2047, 1531),
    // grading-only: begin
    Case("257 wide, 1 high", 257, 1).part("values").grading_only(),
    // grading-only: end
};

struct Problem {
    int width = size(0), height = size(1);
    Input<int> in{"in", {height, width}, uniform(-99999999, 99999999)};
    Output<int> out{"out", {height, width}};

    __device__ int at(int x, int y) const {
        return x >= 0 && x < width && y >= 0 && y < height ? in[y * width + x] : 0;
    }
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return laplacian(p.in, p.out, p.width, p.height); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.out, [=] __device__(int i) {
        int x = i % p.width, y = i / p.width;
        return p.at(x, y - 1) + p.at(x, y + 1) + p.at(x - 1, y) + p.at(x + 1, y) - 4 * p.at(x, y);
    });
    expect_parallel(p.out);
    if (this_case().is_measured)
        expect_budget("loads from global memory", total(&Launch::global_loads), 2 * p.out.count,
                      "how many threads load each pixel?");
    else if (in_part("tile"))
        expect_uses(&Launch::shared_loads, p.out.count / 4, "loads from shared memory",
                    "take the neighbours from a tile");
}

#endif

} // namespace checker
