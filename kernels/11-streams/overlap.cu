#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t stir_all(const unsigned *in, unsigned *out, unsigned *workspace, int n, int rounds);

namespace checker {

// Elements and rounds. The order of work is known only in an ordinary case, so the measured one is just for its time.
const Cases cases = {
    Case("one element", 1, 3),
    Case("1,031 elements", 1031, 3),
    Case("100,003 elements", 100003, 1).part("overlap").weight(4),
    Case("a timed run", 4099, 2).on_gpu(8000009, 400).part("overlap").weight(2).measured(),
};

struct Problem {
    int n = size(0), rounds = size(1);
    Input<unsigned> in{"in", n, uniform(0, 999999), Place::Pinned};
    Output<unsigned> out{"out", n, Place::Pinned}, workspace{"workspace", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_only_copy(p.in);
    call([&] { return stir_all(p.in, p.out, p.workspace, p.n, p.rounds); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_finished("an asynchronous copy is only queued. What makes the host wait for every stream?");
    expect_equal(p.out, [=] __device__(int i) {
        unsigned value = p.in[i];
        for (int round = 0; round < p.rounds; round++) value = (value ^ value >> 15) * 2654435761u + 1;
        return value;
    });

    if (in_part("overlap"))
        expect(outcome().last_error != cudaErrorInvalidResourceHandle,
               "a call was given a stream or an event that does not exist, and its error was left for the caller",
               "was each one that you use or destroy created first?");
    if (!in_part("overlap") || this_case().is_measured || !can_check("the copies can overlap the kernels")) return;
    expect_parallel(p.out);
    long long bytes = p.n * sizeof(unsigned), stores = max(total(&Launch::global_stores), 1LL), unhidden = 0;
    expect(bytes_copied(cudaMemcpyHostToDevice) >= bytes && bytes_copied(cudaMemcpyDeviceToHost) >= bytes,
           "the data was not all copied to the device and back");
    for (const Copy &copy : copies()) {
        long long cover = bytes * copy.concurrent_stores / stores;
        if (copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToHost)
            unhidden += max(static_cast<long long>(copy.bytes) - cover, 0LL);
    }
    expect_budget("bytes copied while no kernel can run", unhidden, 2 * bytes * 40 / 100,
                  "what puts one chunk's copies in order with the other chunks' kernels?");
}

#endif

} // namespace checker
