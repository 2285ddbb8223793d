#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <limits.h>

cudaError_t sort_keys(int *keys, int n);

namespace checker {

// Keys, and whether they may be any int.
const Cases cases = {
    Case("one key", 1), Case("2 keys", 2), Case("256 keys", 256), Case("512 keys of any size", 512, true),
    Case("4,096 keys", 4096),
    // grading-only: begin
    Case("1,024 keys", 1024).grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size();
    InOut<int> keys{"keys", n, size(1) ? uniform(INT_MIN, INT_MAX) : uniform(-5000, 5000)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return sort_keys(p.keys, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_each(p.keys, "be no less than the key before it",
                [=] __device__(int i) { return i == 0 || p.keys[i - 1] <= p.keys[i]; });
    expect_unordered(p.keys, [=] __device__(int i) { return p.keys.before(i); });
    expect_own_kernels();
    expect_parallel(p.keys);
}

#endif

} // namespace checker
