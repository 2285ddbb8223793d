#define WARPBOOK_CHECKER 1
#include "checker.h"

void to_volts(const short *readings, float *volts, int n);

namespace checker {

// Small enough that copying back twice too much still lands in the guard zone.
const Cases cases = {
    Case("257 readings", 257),
    Case("one reading", 1),
    Case("2,003 readings", 2003),
};

struct Problem {
    int n = size();
    Input<short> readings{"readings", n, uniform(-32768, 32767), Place::Host};
    Output<float> volts{"volts", n, Place::Host};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_only_copy(p.readings);
    call([&] { to_volts(p.readings, p.volts, p.n); });
}

#else

void judge() {
    Problem p;
    expect_equal(
        p.volts, [=] __device__(int i) { return p.readings[i] / 1024.0f; },
        "did this reading get to the device, and did its result get back?");
    expect_parallel_reads(p.n);
}

#endif

} // namespace checker
