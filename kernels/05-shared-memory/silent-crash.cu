#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t window_sums(const int *in, int *sums, int n);

namespace checker {

const int RADIUS = 4;
// The errors are scored apart, so there a tile that is still too small does not count.
constexpr char FAULTS[] = "host-pointer out-of-bounds uninitialized api-error";

const Cases cases = {
    Case("one element", 1).part("sums"), Case("255 elements", 255).part("sums"), Case("257 elements", 257).part("sums"),
    Case("5,003 elements", 5003).part("sums"), Case("a good pointer", 300).part("errors").provokes(FAULTS),
    Case("a bad pointer", 300, true).part("errors").weight(2).provokes(FAULTS),
    // grading-only: begin
    Case("1,024 elements", 1024).part("sums").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0), bad_pointer = size(1);
    Input<int> in{"in", n, uniform(-999999, 999999)};
    Output<int> sums{"sums", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    const int *nowhere = reinterpret_cast<const int *>(0x1000);
    call([&] { return window_sums(p.bad_pointer ? nowhere : p.in, p.sums, p.n); });
}

#else

void judge() {
    Problem p;
    if (in_part("errors")) {
        auto status = returned<cudaError_t>();
        if (p.bad_pointer || device_error() != cudaSuccess)
            expect(status != cudaSuccess,
                   "its kernel could not run to the end, and the function still returned cudaSuccess",
                   "a kernel faults after its launch has succeeded. Which call can know how it ended?");
        else
            expect_success("nothing went wrong in this case");
        return;
    }
    expect_success();
    expect_equal(p.sums, [=] __device__(int i) {
        int sum = 0;
        for (int j = max(i - RADIUS, 0); j <= min(i + RADIUS, p.n - 1); j++) sum += p.in[j];
        return sum;
    });
    expect_parallel(p.sums);
    expect_uses(&Launch::shared_loads, p.n / 4, "loads from shared memory", "mend the tile, and do not remove it");
}

#endif

} // namespace checker
