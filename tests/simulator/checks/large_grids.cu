// Grids that are large enough to be speculated, with a mistake that only a late block or a late launch makes.
#include "common.cuh"

constexpr int BLOCKS = 512, THREADS = 256, N = BLOCKS * THREADS, LATE = 400;

#define ON_LARGE(name, ...) \
    __global__ void name(int *in, int *out); \
    CASE(name) { \
        int *in = zeros(N), *out = zeros(N); \
        name<<<BLOCKS, THREADS>>>(in, out); \
        __VA_ARGS__; \
        finish(); \
    } \
    __global__ void name(int *in, int *out)

ON_LARGE(last_thread_overruns) {
    out[I] = in[I + 1]; // finds: error out-of-bounds
}

ON_LARGE(late_block_writes_an_early_ones_element) {
    out[B == LATE ? T : I] = I + 1; // finds: error race
}

ON_LARGE(late_block_reads_an_early_ones_element) {
    out[I] = I + 1;
    if (B == LATE) in[T] = out[T]; // finds: error race
}

ON_LARGE(late_block_skips_a_barrier) {
    __shared__ int tile[THREADS];
    tile[T] = I;
    if (B != LATE) __syncthreads();
    out[I] = tile[THREADS - 1 - T]; // finds: error race
}

ON_LARGE(late_block_leaves_a_cell_unwritten) {
    __shared__ int tile[THREADS];
    if (B != LATE || T != 5) tile[T] = I;
    __syncthreads();
    if (tile[THREADS - 1 - T] > 7) out[I] = 1; // finds: error uninitialized
}

ON_LARGE(late_block_reads_a_total) {
    atomicAdd(out, 1);
    if (I == LATE * THREADS) in[0] = out[0]; // finds: error race
}

ON_LARGE(late_block_leaves_its_row) {
    __shared__ int tile[16][16];
    tile[T / 16][T % 16] = I;
    __syncthreads();
    out[I] = tile[T % 8][B == LATE ? 16 : 3]; // finds: warning out-of-bounds
}

ON_LARGE(late_thread_leaves_a_local_unwritten, printf("%d\n", fetch(out + N - 1) > 0)) { // finds: error uninitialized
    int local[4];
    for (int k = 0; k < (I == N - 1 ? 3 : 4); k++) local[k] = I;
    out[I] = local[in[I] + 3]; // finds: error uninitialized
}

ON_LARGE(atomics_keep_their_order, REQUIRE(fetch(out) == 5 * N && fetch(out + 1) == N + 3 && fetch(in + N - 1) == 4)) {
    for (int k = 0; k < 5; k++) {
        atomicAdd(out, 1);
        atomicMax(out + 1, I + k);
        atomicAdd(in + I, 2);
        if (k == 2) atomicAnd(in + I, 0);
    }
}

__device__ int *on_heap;

__global__ void fill_heap() {
    on_heap = new int[THREADS]();
}

__global__ void free_in_last_block(int *out);

CASE(last_block_frees_what_others_read) {
    fill_heap<<<1, 1>>>();
    free_in_last_block<<<BLOCKS, THREADS>>>(zeros(N));
    finish();
}

__global__ void free_in_last_block(int *out) {
    if (B < BLOCKS - 1) out[I] = on_heap[T]; // finds: error use-after-free
    if (I == N - THREADS) delete[] on_heap;
}

ON_LARGE(late_block_prints, cudaDeviceSynchronize()) {
    out[I] = I;
    if (I == LATE * THREADS) printf("thread %d\n", out[I]);
}

__global__ void gather(const int *indices, int *out);

CASE(index_changes_between_repeats) {
    int *indices = zeros(N), *out = zeros(N), beyond = N;
    for (int i = 0; i < 20; i++) {
        if (i == 15) cudaMemcpy(indices + N - 1, &beyond, sizeof beyond, cudaMemcpyHostToDevice);
        gather<<<BLOCKS, THREADS>>>(indices, out);
    }
    finish();
}

__global__ void gather(const int *indices, int *out) {
    out[I] = indices[indices[I]]; // finds: error out-of-bounds
}

__global__ void twice(const int *in, int *out);

CASE(repeats_follow_their_input) {
    int *in = managed(N), *out = zeros(N);
    for (int i = 0; i < 40; i++) {
        if (i % 9 == 0) in[N - 1] = i;
        if (i % 7 == 0) cudaMemset(out, 1, N * sizeof(int));
        twice<<<BLOCKS, THREADS>>>(in, out);
        REQUIRE(fetch(out + N - 1) == i / 9 * 18);
        cudaDeviceSynchronize();
    }
    finish();
}

CASE(repeat_in_another_stream) {
    int *in = zeros(N), *out = zeros(N), *last = zeros(N);
    for (int i = 0; i < 5; i++) twice<<<BLOCKS, THREADS>>>(out, last);
    cudaDeviceSynchronize();
    twice<<<BLOCKS, THREADS, 0, new_stream()>>>(in, out);
    twice<<<BLOCKS, THREADS, 0, new_stream()>>>(out, last);
    finish();
}

__global__ void twice(const int *in, int *out) {
    out[I] = 2 * in[I]; // finds: error missing-sync
}

// How a sum of floats is rounded depends on the order of the blocks, and so shows that order.
ON_LARGE(float_sum, printf("%a\n", fetch((float *)out))) {
    atomicAdd((float *)out, 1.0f / (in[I] + I % 1000 + 1));
}
