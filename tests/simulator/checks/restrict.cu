// One buffer given to a kernel twice, with and without __restrict__.
#include "common.cuh"

__global__ void add(const int *__restrict__ a, const int *__restrict__ b, int *__restrict__ sum) {
    sum[I] += a[I] + b[I];
}

CASE(separate_buffers) {
    add<<<2, 32>>>(zeros(64), zeros(64), zeros(64));
    finish();
}

CASE(one_input_twice) {
    int *input = zeros(64);
    add<<<2, 32>>>(input, input, zeros(64));
    finish();
}

CASE(parts_of_one_buffer) {
    int *data = zeros(15);
    add<<<1, 5>>>(data, data + 10, data + 5);
    add<<<1, 5>>>(data + 5, data + 10, data);
    finish();
}

__global__ void odd_from_even(const char *__restrict__ from, char *__restrict__ to) {
    to[2 * I + 1] = from[2 * I];
}

CASE(interleaved_bytes) {
    char *data = zeros<char>(128);
    odd_from_even<<<2, 32>>>(data, data);
    finish();
}

__global__ void twice(const int *from, int *to) {
    to[I] = 2 * from[I];
}

__global__ void twice_with_ldg(const int *from, int *to) {
    to[I] = 2 * __ldg(from + I);
}

CASE(in_place_without_restrict) {
    int *data = zeros(64);
    twice<<<2, 32>>>(data, data);
    twice_with_ldg<<<2, 32>>>(data, data);
    finish();
}

__global__ void scale(const float *__restrict__ from, float *__restrict__ to, size_t count);

CASE(in_place) {
    float *data = zeros<float>(200);
    scale<<<2, 32>>>(data, data, 200);
    finish();
}

__global__ void scale(const float *__restrict__ from, float *__restrict__ to, size_t count) {
    for (size_t i = I; i < count; i += 64) {
        float value = from[i]; // finds: warning aliasing
        to[i] = 2 * value;
    }
}

template <typename Item> __global__ void running_sum(Item *__restrict__ to, Item *__restrict__ from);

CASE(overlap_at_an_offset) {
    int *data = zeros(9);
    running_sum<<<1, 1>>>(data + 1, data);
    finish();
}

template <typename Item> __device__ Item item_at(const Item *items, int index) {
    return items[index]; // finds: warning aliasing
}

template <typename Item> __global__ void running_sum(Item *__restrict__ to, Item *__restrict__ from) {
    for (int i = 0; i < 8; i++) to[i] += item_at(from, i);
}

__global__ void count(const int *__restrict__ keys, int *__restrict__ counts);

CASE(written_by_an_atomic) {
    int *data = zeros(1);
    count<<<1, 1>>>(data, data);
    finish();
}

__global__ void count(const int *__restrict__ keys, int *__restrict__ counts) {
    atomicAdd(counts + *keys, 1); // finds: warning aliasing
}
