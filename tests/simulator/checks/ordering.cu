// Races, barriers and masks.
#include <cooperative_groups.h>
#include <cuda/atomic>

#include "common.cuh"

namespace cg = cooperative_groups;

// Barriers

ON_ZEROS(reverse, 3, 128) {
    __shared__ int tile[128];
    tile[T] = T;
    __syncthreads();
    data[I] = tile[127 - T];
}

ON_ZEROS(reverse_without_barrier, 3, 128) {
    __shared__ int tile[128];
    tile[T] = T;
    data[I] = tile[127 - T]; // finds: error race
}

ON_ZEROS(reuse_with_equal_values, 1, 64) {
    __shared__ int tile[64];
    for (int pass = 0; pass < 2; pass++) {
        tile[T] = 1;
        __syncthreads();
        data[T] += tile[63 - T]; // finds: error race
    }
}

ON_ZEROS(hoisted_load, 2, 64) {
    __shared__ int value;
    if (T == 0) value = data[B];
    if (T == 0) data[B] = value + 1;
}

ON_ZEROS(neighbouring_bytes, 2, 64) {
    __shared__ char bytes[64];
    bytes[T] = (char)T;
    ((char *)data)[I] = bytes[T];
    ((short *)data)[1024 + I] = 1;
}

ON_ZEROS(word_over_a_byte, 1, 64) {
    if (T == 1) ((char *)data)[2] = 1;
    if (T == 40) data[100] = data[0]; // finds: error race
}

ON_ZEROS(between_blocks, 2, 32) {
    data[I] = 1;
    __syncthreads();
    data[100 + I] = data[63 - I]; // finds: error race
}

ON_ZEROS(one_reader_among_many, 8, 64) {
    int seen = data[0]; // finds: error race
    __syncthreads();
    if (I == 0) data[0] = seen + 1;
}

ON_ZEROS(exited_threads, 1, 96) {
    __shared__ int tile[40];
    if (T >= 40) return;
    tile[T] = T;
    __syncthreads();
    data[T] = tile[39 - T];
}

ON_ZEROS(unrolled_barriers, 1, 64) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
        if (T % 2) data[T] += i;
        __syncthreads();
    }
}

ON_ZEROS(uniform_branch, 2, 64) {
    if (B == 0) {
        __syncthreads();
    } else {
        data[I] = __syncthreads_count(T < 5);
    }
}

ON_ZEROS(barrier_on_each_side, 1, 64) {
    if (T < 7) {
        __syncthreads(); // finds: error barrier-divergence
    } else {
        __syncthreads();
    }
}

__device__ void wait_for_all() {
    __syncthreads();
}

ON_ZEROS(helper_from_each_side, 1, 64) {
    if (T < 32) {
        wait_for_all(); // finds: error barrier-divergence
    } else {
        wait_for_all();
    }
}

ON_ZEROS(uneven_loop, 1, 64) {
    for (int i = T; i < 100; i += 64) __syncthreads(); // finds: error barrier-divergence
    __syncthreads();
}

ON_ZEROS(producer_and_consumer, 1, 96) {
    __shared__ int tile[32];
    if (T < 32) {
        tile[T] = T;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (T < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        data[T] = tile[63 - T];
    }
}

// As in a pipeline, nobody waits for the last arrival. There are more blocks than fit at once.
ON_ZEROS(last_arrival_ends_with_its_block, 200, 64, REQUIRE(fetch(data + 199 * 32) == 199)) {
    __shared__ int tile[32];
    if (T < 32) {
        tile[T] = B;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
        asm volatile("bar.sync 2, 64;" ::: "memory");
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        data[B * 32 + T - 32] = tile[T - 32];
        asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
}

// Lanes

ON_ZEROS(warp_sum, 1, 32, REQUIRE(fetch(data) == 496)) {
    __shared__ int tile[32];
    tile[T] = T;
    for (int step = 16; step; step /= 2) {
        __syncwarp();
        if (T < step) tile[T] += tile[T + step];
    }
    if (T == 0) *data = tile[0];
}

ON_ZEROS(volatile_warp_sum, 1, 32) {
    __shared__ volatile int tile[64];
    tile[T] = tile[T + 32] = T;
    __syncthreads();
    for (int step = 16; step; step /= 2) tile[T] += tile[T + step]; // finds: error race
}

ON_ZEROS(unrolled_volatile_warp_sum, 2, 32) {
    __shared__ volatile int tile[64];
    tile[T] = tile[T + 32] = T;
    __syncthreads();
    tile[T] += tile[T + 4]; // finds: error race
    tile[T] += tile[T + 2];
    tile[T] += tile[T + 1];
}

ON_ZEROS(half_warps, 1, 64) {
    __shared__ int tile[64];
    auto half = cg::tiled_partition<16>(cg::this_thread_block());
    tile[T] = T;
    half.sync();
    data[T] = tile[T ^ 15];
}

ON_ZEROS(across_half_warps, 1, 32) {
    __shared__ int tile[32];
    tile[T] = T;
    __syncwarp(T < 16 ? 0xffff : 0xffff0000);
    data[T] = tile[T ^ 16]; // finds: error race
}

ON_ZEROS(shuffle_from_both_sides, 1, 32, REQUIRE(fetch(data) == 31)) {
    if (T < 16)
        data[T] = __shfl_sync(ALL, T, 31);
    else
        data[T] = __shfl_sync(ALL, T, 0);
}

ON_ZEROS(left_out_of_its_mask, 1, 32) {
    data[T] = __any_sync(0xffff, T); // finds: error warp-mask
}

ON_ZEROS(mask_names_lanes_that_go_past, 1, 32) {
    if (T < 16) data[T] = __shfl_xor_sync(ALL, T, 1); // finds: error warp-mask
    __syncthreads();
}

ON_ZEROS(value_from_an_exited_lane, 1, 20) {
    int sum = 1;
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(ALL, sum, step); // finds: error warp-mask
    if (T == 0) *data = sum;
}

ON_ZEROS(unused_value_from_an_exited_lane, 1, 20, REQUIRE(fetch(data) == 20)) {
    int sum = 1;
    for (int step = 16; step; step /= 2) {
        int other = __shfl_down_sync(ALL, sum, step);
        sum += T + step < 20 ? other : 0;
    }
    if (T == 0) *data = sum;
}

// Atomics, and stores of one value

ON_ZEROS(counting, 4, 128, REQUIRE(fetch(data) == 512)) {
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    atomicAdd_block(&count, 1);
    __syncthreads();
    if (T == 0) atomicAdd(data, count);
}

ON_ZEROS(lost_update, 2, 64) {
    *data += 1; // finds: error race
}

ON_ZEROS(cleared_in_the_kernel, 2, 64) {
    if (I == 0) *data = 0; // finds: error race
    __syncthreads();
    atomicAdd(data, 1);
}

ON_ZEROS(block_scope_across_blocks, 2, 32) {
    atomicAdd_block(data, 1); // finds: error race
}

ON_ZEROS(volatile_store_over_an_atomic, 2, 1) {
    if (B == 0) *(volatile int *)data = 2; // finds: error race
    if (B == 1) atomicAdd(data, 1);
}

ON_ZEROS(volatile_store_over_a_block_atomic, 1, 64) {
    if (T == 0) *(volatile int *)data = 2; // finds: error race
    if (T == 32) atomicExch_block(data, 1);
}

ON_ZEROS(plain_store_over_a_block_atomic, 1, 64) {
    if (T == 0) *data = 2; // finds: error race
    if (T == 32) atomicAdd_block(data, 1);
}

ON_ZEROS(block_atomic_beside_a_device_atomic, 1, 64, REQUIRE(fetch(data) == 64)) {
    if (T < 32) atomicAdd(data, 1);
    if (T >= 32) atomicAdd_block(data, 1);
}

ON_ZEROS(count_read_without_barrier, 1, 64) {
    data[1 + atomicAdd(data, 1)] = T;
    if (T == 63) data[100] = *data; // finds: error race
}

ON_ZEROS(same_value, 4, 64) {
    if (T % 3) *data = 7; // finds: warning same-value-race
}

ON_ZEROS(same_value_read_back, 2, 64) {
    __shared__ int size;
    size = (int)blockDim.x; // finds: warning same-value-race
    data[I] = size + 1;
}

ON_ZEROS(same_value_only_in_the_end, 2, 1) {
    for (int value = B; value < 2; value++) *data = value; // finds: error race
}

ON_ZEROS(different_values, 1, 64) {
    *data = T / 32 + 1; // finds: error race
}

// Fences and flags

ON_ZEROS(lock_in_every_thread, 3, 64, REQUIRE(fetch(data + 1) == 192)) {
    while (atomicCAS(data, 0, 1)) continue;
    __threadfence();
    data[1]++;
    __threadfence();
    atomicExch(data, 0);
}

ON_ZEROS(lock_with_block_fences, 3, 32) {
    if (T) return;
    while (atomicCAS(data, 0, 1)) continue;
    data[1]++; // finds: error race
    __threadfence_block();
    atomicExch(data, 0);
}

ON_ZEROS(lock_in_shared_memory, 2, 96, REQUIRE(fetch(data) == 96)) {
    __shared__ int lock, count;
    if (T == 0) lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) continue;
    __threadfence_block();
    count++;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    if (T == 0) data[B] = count;
}

ON_ZEROS(volatile_flag, 2, 64, REQUIRE(fetch(data + 300) == 1)) {
    volatile int *flag = data + 1000;
    if (B == 0) {
        data[T] = 1;
        __threadfence();
        __syncthreads();
        if (T == 0) *flag = 1;
    } else {
        if (T == 0) {
            while (!*flag) continue;
            __threadfence();
        }
        __syncthreads();
        data[300 + T] = data[63 - T];
    }
}

ON_ZEROS(written_after_the_fence, 2, 1) {
    if (B == 0) {
        __threadfence();
        data[1] = 5;
        atomicExch(data, 1);
    } else {
        while (!atomicAdd(data, 0)) continue;
        data[2] = data[1]; // finds: error race
    }
}

ON_ZEROS(volatile_data_without_fence, 2, 1) {
    volatile int *shared = data;
    if (B == 0) {
        shared[1] = 5;
        shared[0] = 1;
    } else {
        while (!shared[0]) continue;
        data[2] = shared[1]; // finds: error race
    }
}

ON_ZEROS(volatile_unlock, 4, 1, REQUIRE(fetch(data + 1) == 4)) {
    while (atomicCAS(data, 0, 1)) continue;
    __threadfence();
    data[1]++;
    __threadfence();
    *(volatile int *)data = 0;
}

ON_ZEROS(last_block_resets_the_counter, 40, 64, REQUIRE(fetch(data) == 0)) {
    __shared__ bool is_last;
    if (T == 0) is_last = atomicAdd(data, 1) == 39;
    __syncthreads();
    if (is_last && T == 33) *data = 0;
}

ON_ZEROS(ticket_parked_in_an_array, 8, 32, REQUIRE(fetch(data) == 0)) {
    __shared__ int tile[33];
    if (T == 0) tile[blockDim.x] = atomicAdd(data, 1);
    __syncthreads();
    if (tile[blockDim.x] == 7 && T == 0) *data = 0;
}

ON_ZEROS(ticket_from_an_atomic_ref, 8, 1, REQUIRE(fetch(data) == 0)) {
    if (cuda::atomic_ref<int, cuda::thread_scope_device>(*data).fetch_add(1, cuda::memory_order_acq_rel) == 7)
        *data = 0;
}

ON_ZEROS(waiter_resets_the_counter, 4, 32, REQUIRE(fetch(data) == 0)) {
    atomicAdd(data, 1);
    if (I) return;
    while (*(volatile int *)data < 128) continue;
    *data = 0;
}

ON_ZEROS(any_block_resets_the_counter, 4, 1) {
    if (atomicAdd(data, 1) == 1) *data = 0; // finds: error race
}

ON_ZEROS(volatile_parts_without_fence, 4, 1) {
    __shared__ int total;
    volatile int *parts = data + 1;
    parts[B] = 1;
    if (atomicAdd(data, 1) < 3) return;
    total = 0;
    for (int i = 0; i < 4; i++) total += parts[i]; // finds: error race
    data[100] = total;
}

ON_ZEROS(plain_flag, 2, 1) {
    if (B == 0) *data = 1;
    while (!*data) continue; // finds: error race
}

ON_ZEROS(release_and_acquire, 2, 1, REQUIRE(fetch(data + 2) == 5)) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(*data);
    if (B == 0) {
        data[1] = 5;
        flag.store(1, cuda::memory_order_release);
    } else {
        while (!flag.load(cuda::memory_order_acquire)) continue;
        data[2] = data[1];
    }
}

__global__ void rotate(int *data) {
    for (int pass = 0; pass < 3; pass++) {
        int next = data[(I + 100) % 512];
        cg::this_grid().sync();
        data[I] = next + 1;
        cg::this_grid().sync();
    }
}

CASE(grid_sync) {
    int *data = zeros(512);
    void *arguments[] = {&data};
    cudaLaunchCooperativeKernel((void *)rotate, 8, 64, arguments);
    REQUIRE(fetch(data) == 3);
    finish();
}

__device__ bool is_raised_in_time(int *flag, int expected) {
    long long start = clock64();
    while (atomicAdd(flag, 0) != expected)
        if (clock64() - start > 1000000000) return false;
    return true;
}

// Block 0 passes thousands of flags without changing memory, and is not waiting meanwhile.
ON_ZEROS(timed_wait_for_each_of_many_flags, 2, 1, REQUIRE(fetch(data + 1) == 1)) {
    if (B == 1) {
        data[1] = is_raised_in_time(data, 1);
        return;
    }
    for (int i = 2; i < 4096; i++)
        if (!is_raised_in_time(data + i, 0)) return;
    atomicExch(data, 1);
}

// Streams

__global__ void copy(const int *from, int *to) {
    to[I] = from[I];
}

CASE(streams_share_an_input) {
    int *data = zeros(256);
    for (int i = 1; i < 4; i++) copy<<<1, 64, 0, new_stream()>>>(data, data + 64 * i);
    copy<<<1, 64>>>(data + 64, data);
    finish();
}

__global__ void announce(int *data, volatile int *flag) {
    *data = 7;
    __threadfence_system();
    *flag = 1;
}

CASE(host_reads_a_flag_after_the_next_kernel_started) {
    int *data = pinned(1), *other = zeros(2);
    volatile int *flag = pinned(1);
    announce<<<1, 1>>>(data, flag);
    copy<<<1, 1>>>(other, other + 1);
    while (!*flag) {
    }
    REQUIRE(*data == 7);
    finish();
}

__global__ void copy_when_announced(const int *from, int *to, volatile int *flag) {
    while (!*flag) {
    }
    __threadfence();
    *to = *from;
}

CASE(flag_outlives_its_kernel) {
    int *data = zeros(5);
    cudaStream_t first = new_stream(), second = new_stream();
    announce<<<1, 1, 0, first>>>(data, data + 1);
    copy<<<1, 1, 0, second>>>(data + 3, data + 4);
    copy_when_announced<<<1, 1, 0, second>>>(data, data + 2, data + 1);
    REQUIRE(fetch(data + 2) == 7);
    finish();
}

__global__ void overwrite(int *data);

CASE(one_reader_is_not_awaited) {
    int *data = zeros(256);
    cudaStream_t streams[] = {new_stream(), new_stream(), new_stream()};
    for (int i = 0; i < 3; i++) copy<<<1, 64, 0, streams[i]>>>(data, data + 64 * (i + 1));
    cudaStreamSynchronize(streams[0]);
    overwrite<<<1, 64, 0, streams[2]>>>(data);
    finish();
}

__global__ void overwrite(int *data) {
    data[I] = 1; // finds: error missing-sync
}
