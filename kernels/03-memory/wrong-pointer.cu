#define WARPBOOK_CHECKER 1
#include "checker.h"

int count_above(const float *values, int n, float limit);

namespace checker {

const Cases cases = {
    Case("257 values", 257),
    Case("one value", 1),
    Case("5,003 values", 5003),
};

struct Problem {
    int n = size();
    float limit = Random("limit").between(0.0, 30.0);
    Input<float> values{"values", n, [this](int, Random &random) { return next_value(random); }, Place::Host};

    // Some values equal the limit, and some miss it by very little.
    float next_value(Random &random) const {
        return random.one_in(4) ? limit + 1e-5f * random.between(-2, 2) : random.between(-10.0, 45.0);
    }
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_only_copy(p.values);
    call([&] { return count_above(p.values, p.n, p.limit); });
}

#else

void judge() {
    Problem p;
    int above = count_if(p.n, [=] __device__(int i) { return p.values[i] > p.limit; });
    expect_value("the count", returned<int>(), above, "how does the kernel's count get back to the host?");
    expect_own_kernels();
    expect_parallel_reads(p.n);
}

#endif

} // namespace checker
