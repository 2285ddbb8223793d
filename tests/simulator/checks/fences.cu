// Flags and locks whose writer fences: whether the reader acquires.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/semaphore>

#include "common.cuh"

namespace cg = cooperative_groups;
using DeviceFlag = cuda::atomic_ref<int, cuda::thread_scope_device>;
using BlockFlag = cuda::atomic_ref<int, cuda::thread_scope_block>;

__device__ void publish(int *flag) {
    __threadfence();
    atomicExch(flag, 1);
}

__device__ void await(int *flag) {
    while (!atomicAdd(flag, 0)) continue;
}

// Block 0 sets data[1] and raises data[0]. Returns whether this is another block.
__device__ bool is_reader(int *data) {
    if (I == 0) {
        data[1] = 5;
        publish(data);
    }
    return B != 0;
}

// Flags

ON_ZEROS(fence_on_both_sides, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    __threadfence();
    data[2] = data[1];
}

ON_ZEROS(reader_without_fence, 2, 1) {
    if (!is_reader(data)) return;
    while (!*(volatile int *)data) continue;
    data[2] = data[1]; // finds: warning missing-fence
    data[3] = data[1];
}

ON_ZEROS(fence_before_the_last_poll, 2, 1) {
    if (!is_reader(data)) return;
    __threadfence();
    await(data);
    data[2] = data[1]; // finds: warning missing-fence
}

ON_ZEROS(reader_fences_for_its_block, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    __threadfence_block();
    data[2] = data[1]; // finds: warning missing-fence
}

ON_ZEROS(overwrites_without_fence, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    data[1] = 6; // finds: warning missing-fence
}

ON_ZEROS(data_read_past_the_cache, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    data[2] = *(volatile int *)(data + 1) + __ldcg(data + 1) + atomicAdd(data + 1, 0);
    data[1] = 0;
}

ON_ZEROS(reader_lowers_the_flag, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    *data = 0;
}

ON_ZEROS(one_acquires_for_its_block, 3, 64) {
    if (!is_reader(data)) return;
    if (T == 0) {
        await(data);
        __threadfence();
    }
    __syncthreads();
    data[I] = data[1];
}

ON_ZEROS(all_fence_after_the_barrier, 3, 64) {
    if (!is_reader(data)) return;
    if (T == 0) await(data);
    __syncthreads();
    __threadfence();
    data[I] = data[1];
}

ON_ZEROS(barrier_in_place_of_a_fence, 3, 64) {
    if (!is_reader(data)) return;
    if (T == 0) await(data);
    __syncthreads();
    data[I] = data[1]; // finds: warning missing-fence
}

ON_ZEROS(one_acquires_for_its_warp, 2, 32) {
    if (!is_reader(data)) return;
    if (T == 0)
        while (!DeviceFlag(*data).load(cuda::memory_order_acquire)) continue;
    __syncwarp();
    data[I] = data[1];
}

ON_ZEROS(handed_on_within_a_block, 2, 64) {
    if (!is_reader(data)) return;
    if (T == 0) {
        await(data);
        __threadfence();
        BlockFlag(data[2]).store(1, cuda::memory_order_release);
    } else if (T == 32) {
        while (!BlockFlag(data[2]).load(cuda::memory_order_acquire)) continue;
        data[3] = data[1];
    }
}

// Memory orders

ON_ZEROS(relaxed_load, 2, 1) {
    if (!is_reader(data)) return;
    while (!DeviceFlag(*data).load(cuda::memory_order_relaxed)) continue;
    data[2] = data[1]; // finds: warning missing-fence
}

ON_ZEROS(relaxed_load_and_fence, 2, 1) {
    if (!is_reader(data)) return;
    while (!DeviceFlag(*data).load(cuda::memory_order_relaxed)) continue;
    cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
    data[2] = data[1];
}

ON_ZEROS(relaxed_load_after_an_acquire, 2, 1) {
    if (!is_reader(data)) return;
    DeviceFlag(*data).wait(0);
    if (DeviceFlag(*data).load(cuda::memory_order_relaxed)) data[2] = data[1];
}

ON_ZEROS(release_does_not_acquire, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    DeviceFlag(data[3]).store(1, cuda::memory_order_release);
    data[2] = data[1]; // finds: warning missing-fence
}

ON_ZEROS(acquire_of_another_flag, 2, 1) {
    if (!is_reader(data)) return;
    await(data);
    if (!DeviceFlag(data[3]).load(cuda::memory_order_acquire)) data[2] = data[1]; // finds: warning missing-fence
}

ON_ZEROS(tiles_of_several_warps, 2, 128, REQUIRE(fetch(data) == 64)) {
    __shared__ int values[128];
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    values[T] = 1;
    tile.sync();
    int sum = cg::reduce(tile, values[T ^ 63], cg::plus<int>());
    data[I] = cg::reduce(tile, sum, cg::greater<int>());
}

// Locks

ON_ZEROS(lock_without_acquire, 3, 32) {
    while (atomicCAS(data, 0, 1)) continue;
    data[1]++; // finds: warning missing-fence
    data[2] = I;
    __threadfence();
    atomicExch(data, 0);
}

ON_ZEROS(lock_acquired_for_one_block, 3, 32) {
    while (atomicExch(data, 1)) continue;
    __threadfence_block();
    data[1]++; // finds: warning missing-fence
    __threadfence();
    atomicExch(data, 0);
}

ON_ZEROS(shared_lock_without_acquire, 1, 64) {
    __shared__ int lock, count;
    if (T == 0) lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) continue;
    count++; // finds: warning missing-fence
    __threadfence_block();
    atomicExch(&lock, 0);
}

ON_ZEROS(volatile_store_under_a_lock, 2, 1) {
    while (atomicCAS(data, 0, 1)) continue;
    *(volatile int *)(data + 1) = B + 1; // finds: warning missing-fence
    __threadfence();
    atomicExch(data, 0);
}

ON_ZEROS(lock_with_memory_orders, 3, 32, REQUIRE(fetch(data + 1) == 96)) {
    while (DeviceFlag(*data).exchange(1, cuda::memory_order_acquire)) continue;
    data[1]++;
    DeviceFlag(*data).store(0, cuda::memory_order_release);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

ON_ZEROS(library_lock, 4, 2, REQUIRE(fetch(data) == 8)) {
    semaphore.acquire();
    ++*data;
    semaphore.release();
}

// The last block

template <typename Part> __device__ bool is_last_block(int *counter, Part *parts) {
    __shared__ bool is_last;
    if (T == 0) {
        parts[B] = 1;
        __threadfence();
        is_last = atomicAdd(counter, 1) == (int)gridDim.x - 1;
    }
    __syncthreads();
    return is_last;
}

ON_ZEROS(last_block_reads_volatile_parts, 8, 32, REQUIRE(fetch(data + 1) == 8)) {
    volatile int *parts = data + 1;
    if (!is_last_block(data, parts)) return;
    int total = __reduce_add_sync(ALL, T < 8 ? parts[T] : 0);
    if (T == 0) {
        parts[0] = total;
        *data = 0;
    }
}

ON_ZEROS(last_block_reads_plain_parts, 8, 32) {
    if (is_last_block(data, data + 1) && T < 8) data[100 + T] = data[1 + T]; // finds: warning missing-fence
}

ON_ZEROS(last_block_reads_an_atomic_sum, 8, 1) {
    atomicAdd(data + 1, 1);
    __threadfence();
    if (atomicAdd(data, 1) == 7) data[2] = data[1]; // finds: warning missing-fence
}
