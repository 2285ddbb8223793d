#define WARPBOOK_CHECKER 1
#include "checker.h"

using Key = unsigned char;
cudaError_t count_keys(const Key *keys, int n, int *counts, cudaStream_t stream);
cudaError_t find_starts(const int *counts, int *starts, cudaStream_t stream);
cudaError_t write_runs(const int *starts, Key *sorted, cudaStream_t stream);
cudaError_t sort_bytes(Key *host_keys, int n, cudaStream_t stream);

namespace checker {

// Keys, and the least of them.
const Cases cases = {
    Case("counting one key", 1, 255).part("count_keys"),
    Case("counting 5,003 keys", 5003).part("count_keys"),
    Case("the starts of 100,003 keys", 100003).part("find_starts").weight(2),
    Case("the runs of 1,031 keys", 1031).part("write_runs"),
    Case("the runs of 70,001 keys with 2 values", 70001, 254).part("write_runs"),
    Case("sorting 257 keys", 257).part("sort_bytes"),
    Case("sorting 4,099 keys with 2 values", 4099, 254).part("sort_bytes"),
};

// Each stage is given right inputs, so that it earns its points whatever the others do.
struct Problem {
    int n = size(0), *tally = scratch<int>(257), sum = 0;
    Input<Key> keys{"keys", n, [this](int, Random &random) { return note(random.between(size(1), 255)); }};
    Input<int> counts{"counts", 256, copy_of(tally)};
    Input<int> starts{"starts", 257, [this](int v, Random &) { return sum += v ? tally[v - 1] : 0; }};
    Output<int> new_counts{"the new counts", 256}, new_starts{"the new starts", 257};
    Output<Key> sorted{"sorted", n};
    InOut<Key> host_keys{"host_keys", n, [this](int i, Random &) { return keys[i]; }, Place::Pinned};

    int note(int key) {
        return tally[key]++, key;
    }
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    cudaStream_t stream = new_stream();
    // These two stages are not given the keys, which would otherwise count as their main input.
    if (in_part("find_starts") || in_part("write_runs")) host_may_read(p.keys);
    if (in_part("sort_bytes")) host_may_only_copy(p.host_keys);
    if (in_part("count_keys")) call([&] { return count_keys(p.keys, p.n, p.new_counts, stream); });
    if (in_part("find_starts")) call([&] { return find_starts(p.counts, p.new_starts, stream); });
    if (in_part("write_runs")) call([&] { return write_runs(p.starts, p.sorted, stream); });
    if (in_part("sort_bytes")) call([&] { return sort_bytes(p.host_keys, p.n, stream); });
}

#else

void judge() {
    Problem p;
    Key *in_order = scratch<Key>(p.n);
    for (int v = 0; v < 256; v++) memset(in_order + p.starts[v], v, p.counts[v]);
    expect_success();
    expect_own_kernels();
    if (in_part("count_keys") && expect_equal(p.new_counts, p.counts.data())) expect_parallel_reads(p.n);
    if (in_part("find_starts") && expect_equal(p.new_starts, p.starts.data())) expect_device_wrote(p.new_starts);
    if (in_part("write_runs") && expect_equal(p.sorted, in_order) && expect_parallel(p.sorted))
        expect_children_wrote(p.sorted);
    if (in_part("sort_bytes") && expect_finished() && expect_equal(p.host_keys, in_order)) expect_parallel_reads(p.n);
}

#endif

} // namespace checker
