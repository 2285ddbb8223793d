// Mistakes that only one order of taking a lock would show, and correct programs in which the order is not free.
#include <cuda/atomic>

#include "common.cuh"

// LATE is the block that comes late to the lock.
__device__ void dawdle() {
    if (B == LATE) __nanosleep(100000);
}

__device__ void take(int *lock) {
    dawdle();
    while (atomicCAS(lock, 0, 1)) continue;
}

__device__ void lock(int *word) {
    take(word);
    __threadfence();
}

__device__ void unlock(int *word) {
    __threadfence();
    atomicExch(word, 0);
}

// Accesses outside the lock

ON_ZEROS(all_under_the_lock, 2, 1, REQUIRE(fetch(data + 1) == 2)) {
    lock(data);
    data[1]++;
    unlock(data);
    data[2 + B] = 1;
}

ON_ZEROS(write_after_the_release, 2, 1) {
    lock(data);
    data[2 + B] = data[1]; // finds: error race
    unlock(data);
    if (B == 0) data[1] = 7;
}

ON_ZEROS(read_after_the_release, 2, 1) {
    lock(data);
    data[1] += B + 1;
    unlock(data);
    if (B == 0) data[2] = data[1]; // finds: error race
}

ON_ZEROS(branch_after_the_release, 2, 1) {
    if (data[100 + B]) return;
    lock(data);
    data[1] += B + 1;
    unlock(data);
    if (B == 0 && data[1] == 3) data[2] = 1; // finds: error race
}

ON_ZEROS(volatile_write_after_the_release, 2, 1) {
    volatile int *shared = data;
    lock(data);
    data[2] = shared[1]; // finds: error race
    unlock(data);
    if (B == 0) shared[1] = 7;
}

ON_ZEROS(write_before_the_take, 2, 1) {
    if (B == 0) data[1] = 7;
    lock(data);
    data[2 + B] = data[1]; // finds: error race
    unlock(data);
}

ON_ZEROS(read_after_a_blocks_release, 2, 64) {
    if (T == 0) lock(data);
    __syncthreads();
    data[1 + T] += B + 1;
    __syncthreads();
    if (T == 0) unlock(data);
    __syncthreads();
    if (B == 0) data[100 + T] = data[1 + T]; // finds: error race
}

ON_ZEROS(read_after_a_release_store, 2, 1) {
    cuda::atomic_ref<int, cuda::thread_scope_device> word(*data);
    dawdle();
    while (word.exchange(1, cuda::memory_order_acquire)) continue;
    data[1] += B + 1;
    word.store(0, cuda::memory_order_release);
    if (B == 0) data[2] = data[1]; // finds: error race
}

ON_ZEROS(much_work_before_the_lock, 2, 32) {
    int sum = 1;
    for (int i = T; i < 100000; i += 32) sum += data[100 + i % 8000];
    if (T) return;
    lock(data);
    data[1] += sum;
    unlock(data);
    if (B == 0) data[2] = data[1]; // finds: error race
}

ON_ZEROS(length_of_a_queue_after_the_release, 2, 1) {
    lock(data);
    data[10 + data[1]] = B + 1;
    data[1]++;
    unlock(data);
    if (B == 0) data[2] = data[1]; // finds: error race
}

ON_ZEROS(neighbouring_bytes, 2, 1) {
    char *bytes = (char *)(data + 1);
    lock(data);
    bytes[B] = 1;
    unlock(data);
    bytes[B] = 2;
}

// One thread lacks a fence

ON_ZEROS(one_does_not_acquire, 2, 1) {
    take(data);
    if (B == 0) __threadfence();
    data[1]++; // finds: warning missing-fence
    unlock(data);
}

ON_ZEROS(one_acquires_for_its_block, 2, 1) {
    take(data);
    B ? __threadfence() : __threadfence_block();
    *(volatile int *)(data + 1) = B + 1; // finds: warning missing-fence
    unlock(data);
}

ON_ZEROS(one_releases_for_its_block, 2, 1) {
    lock(data);
    data[1] = B + 1; // finds: error race
    B ? __threadfence() : __threadfence_block();
    atomicExch(data, 0);
}

// The order is not free, or decides what the threads do

ON_ZEROS(block_works_under_one_threads_lock, 2, 64, REQUIRE(fetch(data + 1) == 2)) {
    if (T == 0) lock(data);
    __syncthreads();
    data[1 + (T + B) % 64]++;
    __syncthreads();
    if (T == 0) unlock(data);
}

ON_ZEROS(last_holder_reads_the_total, 2, 1, REQUIRE(fetch(data + 3) == 10)) {
    lock(data);
    data[1] += 5;
    int count = ++data[2];
    unlock(data);
    if (count == 2) data[3] = data[1];
}

ON_ZEROS(count_passes_through_memory, 2, 64, REQUIRE(fetch(data + 100) == 10)) {
    __shared__ int counts[64];
    if (T == 0) {
        lock(data);
        data[1] += 5;
        counts[data[200]] = ++data[2];
        unlock(data);
    }
    __syncthreads();
    if (counts[0] == 2) data[100 + T] = data[1];
}

ON_ZEROS(count_passes_through_a_local_array, 2, 1, REQUIRE(fetch(data + 3) == 10)) {
    int counts[2] = {};
    lock(data);
    data[1] += 5;
    counts[T] = ++data[2];
    unlock(data);
    if (counts[0] == 2) data[3] = data[1];
}

ON_ZEROS(slot_drawn_under_the_lock, 2, 1) {
    lock(data);
    int slot = data[1]++;
    data[10 + slot + 1] = B + 1;
    unlock(data);
    data[10 + slot] = 9;
}

ON_ZEROS(earlier_entry_of_a_queue, 4, 1) {
    lock(data);
    data[11 + data[1]] = B + 1;
    int slot = data[1]++;
    unlock(data);
    data[100 + B] = data[10 + slot];
}

ON_ZEROS(first_entry_of_a_queue, 4, 1) {
    lock(data);
    data[10 + data[1]] = B + 1;
    data[1]++;
    unlock(data);
    data[100 + B] = data[10];
}

ON_ZEROS(closed_under_the_lock, 2, 1) {
    lock(data);
    if (B == 0) data[2] = 1;
    if (B == 1 && !data[2]) data[1] = 1;
    unlock(data);
    if (B == 0) data[1] = 2;
}

ON_ZEROS(flag_raised_under_the_lock, 2, 1, REQUIRE(fetch(data + 3) == 5)) {
    while (B == 0 && !atomicAdd(data + 2, 0)) continue;
    lock(data);
    if (B == 1) {
        atomicExch(data + 2, 1);
        data[1] = 5;
    }
    unlock(data);
    if (B == 0) data[3] = data[1];
}

ON_ZEROS(barrier_while_held, 1, 64, REQUIRE(fetch(data + 2) == 5)) {
    if (T == 0) lock(data);
    __syncthreads();
    if (T == 0) data[1] = 5;
    if (T == 32) lock(data);
    if (T % 32 == 0) unlock(data);
    if (T == 32) data[2] = data[1];
}

ON_ZEROS(vote_decides_the_order, 1, 32, REQUIRE(fetch(data + 2) == 2)) {
    for (int turn = 0; turn < 2; turn++) {
        if (T == turn) {
            lock(data);
            data[1]++;
            unlock(data);
        }
        data[100 + T] = __any_sync(ALL, T);
    }
    if (T == 1) data[2] = data[1];
}

ON_ZEROS(turns, 2, 1, REQUIRE(fetch(data + 2) == 2)) {
    dawdle();
    while (atomicCAS(data, B, -1) != B) continue;
    __threadfence();
    data[1]++;
    __threadfence();
    atomicExch(data, B + 1);
    if (B == 1) data[2] = data[1];
}

ON_ZEROS(semaphore, 2, 1, REQUIRE(fetch(data + 2) == 5)) {
    dawdle();
    if (B == 0) {
        data[1] = 5;
        __threadfence();
        atomicExch(data, 1);
    } else {
        while (!atomicExch(data, 0)) continue;
        __threadfence();
        data[2] = data[1];
    }
}

ON_ZEROS(second_to_arrive_goes_on, 2, 1, REQUIRE(fetch(data + 3) == 3)) {
    data[1 + B] = B + 1;
    __threadfence();
    if (!atomicExch(data, 1)) return;
    __threadfence();
    data[3] = data[1] + data[2];
}
