#define WARPBOOK_CHECKER 1
#include "checker.h"

void vector_add(const float *a, const float *b, float *sum, int n);

namespace checker {

// Multiples of 256, as the lesson promises: the ragged end is the next exercise.
const Cases cases = {
    Case("256 elements", 256).part("one block"),
    Case("768 elements", 768).part("many blocks"),
    Case("4,864 elements", 4864).part("many blocks").weight(2),
};

struct Problem {
    int n = size();
    Input<float> a{"a", n, uniform(-999.0, 999.0), Place::Managed};
    Input<float> b{"b", n, uniform(-999.0, 999.0), Place::Managed};
    Output<float> sum{"sum", n, Place::Managed};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { vector_add(p.a, p.b, p.sum, p.n); });
}

#else

void judge() {
    Problem p;
    expect_equal(
        p.sum, [=] __device__(int i) { return p.a[i] + p.b[i]; }, "which thread of which block takes this element?");
    expect_own_kernels(Library::None);
    expect_parallel(p.sum);
    expect_finished();
}

#endif

} // namespace checker
