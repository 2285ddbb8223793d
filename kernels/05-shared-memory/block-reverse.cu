#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t reverse_chunks(int *values, int n);

namespace checker {

const int CHUNK = 256;

const Cases cases = {
    Case("256 values", 256).part("whole chunks"), Case("1,792 values", 1792).part("whole chunks"),
    Case("255 values", 255).part("short chunk"), Case("257 values", 257).part("short chunk"),
    Case("5,003 values", 5003).part("short chunk"),
    // grading-only: begin
    Case("2 values", 2).part("short chunk").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size();
    InOut<int> values{"values", n, [](int i, Random &random) { return random.between(1, 99) * 10000 + i; }};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return reverse_chunks(p.values, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.values, [=] __device__(int i) {
        int first = i - i % CHUNK, last = min(first + CHUNK, p.n) - 1;
        return p.values.before(last - i % CHUNK);
    });
    // A chunk needs several threads.
    expect_parallel(p.values, p.n / 64);
    expect_uses(&Launch::shared_loads, p.n / 4, "loads from shared memory",
                "pass the values through a __shared__ array");
}

#endif

} // namespace checker
