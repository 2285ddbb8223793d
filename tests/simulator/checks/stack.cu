// Recursion that overflows the stack, and the right programs that look like it.
#include "common.cuh"

__device__ __noinline__ int depth_of(const int *data, int depth) {
    return depth ? (depth_of(data, depth - 1) * 3 ^ data[100 + depth % 8]) % 1009 : 1;
}

__global__ void recurse(int *data, int depth);

CASE(recursion_too_deep) {
    recurse<<<1, 2>>>(zeros(256), 1000);
    finish();
}

__device__ __noinline__ int walk_down(const int *data, int depth) {
    if (!depth) return 1;
    int below = walk_down(data, depth - 1); // finds: error stack-overflow
    return (below * 3 ^ data[100 + depth % 8]) % 1009;
}

__global__ void recurse(int *data, int depth) {
    data[T] = walk_down(data, depth);
}

CASE(recursion_with_a_larger_stack) {
    cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10);
    recurse<<<1, 2>>>(zeros(256), 1000);
    finish();
}

ON_ZEROS(shallow_recursion, 1, 32) {
    data[T] = depth_of(data, 12);
}

__device__ __noinline__ int padded(const int *data, int depth);

// Each call takes about 64 bytes.
ON_ZEROS(deep_enough_to_fill_most_of_the_stack, 1, 32) {
    data[T] = padded(data, 11);
}

ON_ZEROS(a_little_too_deep, 1, 32) {
    data[T] = padded(data, 17);
}

__device__ __noinline__ int padded(const int *data, int depth) {
    volatile int pad[8];
    pad[depth & 7] = depth;
    if (!depth) return 1;
    int below = padded(data, depth - 1); // finds: warning stack-overflow
    return (below * 3 ^ pad[depth & 7]) % 1009 + data[100];
}

__device__ int count_up(const int *data, int left, int total) {
    return left ? count_up(data, left - 1, total + data[100]) : total;
}

__device__ int add_down(const int *data, int left) {
    return left ? data[100] + add_down(data, left - 1) : 0;
}

ON_ZEROS(recursion_that_becomes_a_loop, 1, 2) {
    data[T] = count_up(data, 2000 + T, 0) + add_down(data, 2000 + T);
}

__device__ void visit(int *data, int left, int right) {
    if (left < 0 || right < 0) return;
    data[T]++;
    visit(data, left - 1, 0);
    visit(data, 0, right - 1);
}

ON_ZEROS(deep_only_on_the_side_that_becomes_a_loop, 1, 2) {
    visit(data, 2 + T, 1000);
}

ON_ZEROS(deeper_than_the_simulator_can_follow, 1, 1) {
    struct List {
        __device__ static int last(const int *data, int left) {
            return left ? last(data, left - 1 + data[100]) : 7; // finds: error unsupported
        }
    };
    data[T] = List::last(data, 100000);
}

ON_ZEROS(no_base_case, 1, 1) {
    struct Endless {
        __device__ static int down(const int *data, int n) {
            return n == -5 ? 0 : down(data, n + 1) % 1009 ^ data[100]; // finds: error stack-overflow
        }
    };
    data[T] = Endless::down(data, data[100]);
}
