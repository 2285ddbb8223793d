// How the learner's code did its work, from the simulator's record. A GPU keeps no such record: there the lists are
// empty, the counts are 0, and each check passes with a note that says what went unchecked.
#pragma once

#include "common/buffer.h"
#include "warpbook_sim.h"

namespace checker {

using Launch = WarpbookSimLaunch;
using Copy = WarpbookSimCopy;

// Guards a check of your own: true on the simulator while the case stands. `claim` finishes the sentence "only the
// simulator can check that ...".
bool can_check(const char *claim);

template <class T> struct List {
    const T *items;
    int count;

    const T *begin() const {
        return items;
    }
    const T *end() const {
        return items + count;
    }
    const T &operator[](int index) const {
        return items[index];
    }
};

// In order of issue. Launches include child grids, and copies include memsets.
List<Launch> launches();
List<Copy> copies();

long long block_count(const Launch &launch);
long long block_size(const Launch &launch);
long long thread_count(const Launch &launch);

// One count over all launches, as in total(&Launch::atomics), and the launch with most of it (zeros if there was none).
long long total(uint64_t Launch::*counter);
const Launch &busiest(uint64_t Launch::*counter);

long long bytes_copied(cudaMemcpyKind kind);
// Distinct streams among the host's launches and copies.
int streams_used();
// Times that the host waited for the device, blocking copies included.
int host_waits();

// The learner's function left no launch or copy that nothing had waited for.
bool expect_finished(const char *help = nullptr);

// Kernels computed the buffer, and the host did not. A memset may have cleared parts of it. This and the next three
// also ask that the case's results came from its inputs on the device: see host_may_read.
bool expect_device_wrote(const Buffer *buffer);
// The same, by at least `threads` threads; 0 asks only for clearly more than one, once there are enough elements.
bool expect_parallel(const Buffer *buffer, int threads);
// The same, by child grids.
bool expect_children_wrote(const Buffer *buffer);

template <class T> bool expect_device_wrote(const Array<T> &array) {
    return expect_device_wrote(array.buffer);
}

template <class T> bool expect_parallel(const Array<T> &array, int threads = 0) {
    return expect_parallel(array.buffer, threads);
}

template <class T> bool expect_children_wrote(const Array<T> &array) {
    return expect_children_wrote(array.buffer);
}

// For a result that is small, or is on the host: kernels loaded enough to have read this many elements, and many
// threads shared the loading.
bool expect_parallel_reads(int elements);

// For a sum or a count: kernels did more than store a value for each element, for the host to fetch and combine.
bool expect_combined(const Buffer *input);

template <class T> bool expect_combined(const Array<T> &input) {
    return expect_combined(input.buffer);
}

// Which kernels of Thrust and CUB may run: none, or those that only apply a function to each element.
enum class Library { None, Loops };
// No others did. What they offer for use inside a kernel, such as cub::BlockScan, is always allowed.
bool expect_own_kernels(Library allowed = Library::Loops);

// The kernels' `counter` adds up to at least `least`. `what` names it in the plural: "loads from shared memory".
bool expect_uses(uint64_t Launch::*counter, long long least, const char *what, const char *help = nullptr);

// Gives `over-budget` if `value` is above `most`, and reports both either way. Use it in a measured() case.
bool expect_budget(const char *what, long long value, long long most, const char *help = nullptr);

} // namespace checker
