// Correct kernels, from which `mutants CASE` deletes the one statement that the environment's DROP numbers.
// SIZE varies the problem. Each `needed` comment names the finding that the loss of its statement must give.
#include "common.cuh"

__constant__ int dropped;
#define KEEP(number) (dropped != (number))

static int prepare() {
    int drop = atoi(getenv("DROP"));
    cudaMemcpyToSymbol(dropped, &drop, sizeof drop);
    return 257 + atoi(getenv("SIZE")) % 50 * 2;
}

constexpr int THREADS = 64, TILE = 8;

static int blocks_for(int count, int threads) {
    return (count + threads - 1) / threads;
}

__global__ void sum(const int *values, int count, int *partial, unsigned *finished, int *total) {
    __shared__ int tile[THREADS];
    __shared__ bool is_last;
    tile[T] = I < count || !KEEP(1) ? values[I] + 1 : 0; // needed: 1 sum out-of-bounds
    if (KEEP(2)) __syncthreads();                        // needed: 2 sum race
    for (int step = THREADS / 2; step; step /= 2) {
        if (T < step) tile[T] += tile[T + step];
        if (KEEP(3)) __syncthreads(); // needed: 3 sum race
    }
    if (T == 0) {
        partial[B] = tile[0];
        if (KEEP(4)) __threadfence(); // needed: 4 sum race
        is_last = atomicInc(finished, gridDim.x) == gridDim.x - 1;
        __threadfence();
    }
    if (KEEP(5)) __syncthreads(); // needed: 5 sum race
    if (is_last && T < (int)gridDim.x) atomicAdd(total, partial[T]);
}

CASE(sum) {
    int count = prepare(), blocks = blocks_for(count, THREADS), *total = zeros(1);
    sum<<<blocks, THREADS>>>(zeros(count), count, on_device(blocks), zeros<unsigned>(1), total);
    REQUIRE(fetch(total) == count);
    finish();
}

__global__ void square(const int *in, int *out, int size) {
    __shared__ int left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y, total = 0;
    for (int start = 0; start < size; start += TILE) {
        bool has_row = row < size || !KEEP(6); // needed: 6 square out-of-bounds
        left[y][x] = has_row && start + x < size ? in[row * size + start + x] + 1 : 0;
        right[y][x] = column < size && start + y < size ? in[(start + y) * size + column] + 1 : 0;
        if (KEEP(7)) __syncthreads(); // needed: 7 square race
        for (int k = 0; k < TILE; k++) total += left[y][k] * right[k][x];
        if (KEEP(8)) __syncthreads(); // needed: 8 square race
    }
    if (column < size && (row < size || !KEEP(9))) out[row * size + column] = total; // needed: 9 square out-of-bounds
}

CASE(square) {
    int size = prepare() % 16 + TILE + 2, tiles = blocks_for(size, TILE), *out = on_device(size * size);
    square<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(zeros(size * size), out, size);
    REQUIRE(fetch(out) == size);
    finish();
}

__global__ void scan(int *out) {
    __shared__ int tile[32];
    tile[T] = 1;
    for (int step = 1; step < 32; step *= 2) {
        if (KEEP(10)) __syncwarp();                               // needed: 10 scan race
        int before = T >= step || !KEEP(11) ? tile[T - step] : 0; // needed: 11 scan out-of-bounds
        if (KEEP(12)) __syncwarp();                               // needed: 12 scan race
        tile[T] += before;
    }
    out[I] = tile[T];
}

CASE(scan) {
    int blocks = prepare() % 5 + 1, *out = on_device(32 * blocks);
    scan<<<blocks, 32>>>(out);
    REQUIRE(fetch(out + 31) == 32);
    finish();
}

__global__ void count_under_lock(int *lock, int *count) {
    if (T) return;
    while (atomicCAS(lock, 0, 1)) continue;
    __threadfence();
    ++*count;
    if (KEEP(13)) __threadfence();     // needed: 13 lock race
    if (KEEP(14)) atomicExch(lock, 0); // needed: 14 lock deadlock
}

CASE(lock) {
    int blocks = prepare() % 30 + 2, *count = zeros(1);
    count_under_lock<<<blocks, 32>>>(zeros(1), count);
    REQUIRE(fetch(count) == blocks);
    finish();
}

__global__ void mirror(int *data, int *out, int *arrived) {
    data[I] = I;
    if (KEEP(15)) __syncthreads(); // needed: 15 grid_barrier race
    if (T == 0) {
        if (KEEP(16)) __threadfence(); // needed: 16 grid_barrier race
        atomicAdd(arrived, 1);
        while (*(volatile int *)arrived < (int)gridDim.x) continue;
        __threadfence();
    }
    if (KEEP(17)) __syncthreads(); // needed: 17 grid_barrier race
    out[I] = data[gridDim.x * THREADS - 1 - I];
}

CASE(grid_barrier) {
    int blocks = prepare() % 12 + 2, *out = on_device(blocks * THREADS);
    mirror<<<blocks, THREADS>>>(zeros(blocks * THREADS), out, zeros(1));
    REQUIRE(fetch(out) == blocks * THREADS - 1);
    finish();
}
