#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t upload(const short *samples, float *signal, int n, float *staging, int room, cudaStream_t stream);

namespace checker {

// Samples, and the room in the staging buffer.
const Cases cases = {
    Case("one sample", 1, 64),
    Case("one more than there is room for", 257, 256),
    Case("5,003 samples, with room for 301", 5003, 301),
    Case("7 samples, with room for 2", 7, 2),
};

struct Problem {
    int n = size(0), room = size(1);
    Input<short> samples{"samples", n, uniform(-32768, 32767), Place::Host};
    Output<float> signal{"signal", n}, staging{"staging", room, Place::Pinned};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    cudaStream_t stream = new_stream();
    call([&] { return upload(p.samples, p.signal, p.n, p.staging, p.room, stream); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(
        p.signal, [=] __device__(int i) { return p.samples[i] / 32768.0f; },
        "what does `staging` hold by the time that the copy runs?");
    expect_finished("when has the last copy arrived?");

    if (!can_check("the samples go by asynchronous copies in the stream")) return;
    long long queued = 0;
    for (const Copy &copy : copies())
        if (copy.kind == cudaMemcpyHostToDevice && copy.asynchronous && copy.stream != 0) queued += copy.bytes;
    expect(queued >= p.n * static_cast<long long>(sizeof(float)),
           "the samples did not all go by asynchronous copies from pinned memory in `stream`",
           "the signal is right, but the task is to keep cudaMemcpyAsync and make it safe");
}

#endif

} // namespace checker
