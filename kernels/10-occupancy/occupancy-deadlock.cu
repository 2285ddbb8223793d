#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t count_equals(const int *values, int *equals, int n, int bins, int threads);

namespace checker {

// Threads, bins, and elements. With no elements given, there are half as many again as the device has threads.
const Cases cases = {
    Case("one element", 64, 10, 1), Case("blocks of 256 threads", 256, 100), Case("blocks of 32 threads", 32, 61),
    Case("blocks of 256 threads with 40,000 bytes of shared memory", 256, 10000),
    Case("blocks of one thread, and one bin", 1, 1, 131),
    Case("blocks of 1,024 threads with 48,000 bytes of shared memory", 1024, 12000),
    // grading-only: begin
    Case("blocks of 768 threads", 768, 1021).grading_only(),
    // grading-only: end
};

inline int device_threads() {
    return device_attribute(cudaDevAttrMultiProcessorCount) * device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
}

struct Problem {
    int threads = size(0), bins = size(1), n = size(2) ? size(2) : device_threads() * 3 / 2 + 37;
    Input<int> values{"values", n, uniform(0, bins - 1)};
    Output<int> equals{"equals", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return count_equals(p.values, p.equals, p.n, p.bins, p.threads); });
}

#else

void judge() {
    Problem p;
    int unfinished = count_if(p.n, [=] __device__(int i) { return p.equals[i] == untouched<int>(); });
    expect(returned<cudaError_t>() != cudaErrorTimeout,
           text("the barrier gave up waiting, and %d of %d elements were left undone", unfinished, p.n),
           "can all the blocks that it waits for be running at the same time?", "deadlock");
    expect_success();

    int *counts = device_scratch<int>(p.bins);
    for_each(p.n, [=] __device__(int i) { atomicAdd(&counts[p.values[i]], 1); });
    expect_equal(p.equals, [=] __device__(int i) { return counts[p.values[i]]; });
    expect_own_kernels();
    expect_parallel(p.equals);

    if (p.n < device_threads() || !can_check("the launch uses at least half of the GPU")) return;
    const Launch &counting = busiest(&Launch::atomics);
    long long room = counting.blocks_per_sm * device_attribute(cudaDevAttrMultiProcessorCount);
    expect(block_size(counting) == p.threads,
           text("the blocks have %lld threads, but should have %d", block_size(counting), p.threads));
    expect(2 * block_count(counting) >= room,
           text("the launch has %s, where the GPU can hold %lld", counted(block_count(counting), "block").chars, room),
           "a small grid avoids the hang by leaving most of the GPU idle. Ask the device what fits");
}

#endif

} // namespace checker
