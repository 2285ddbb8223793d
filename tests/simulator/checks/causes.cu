// Mistakes whose finding must name a cause that lies on another line.
#include "common.cuh"

__global__ void look_up(int *data, int count);

CASE(return_before_a_barrier) {
    look_up<<<1, 64>>>(zeros(64), 40);
    finish();
}

__global__ void look_up(int *data, int count) {
    __shared__ int table[64];
    if (T >= count) return;
    table[T] = T;
    __syncthreads();
    data[T] = table[63 - T] + 1; // finds: error uninitialized
}

struct Shape {
    __host__ __device__ virtual int sides() const {
        return 3;
    }
};

__global__ void count_sides(const Shape *shape, int *data);

CASE(virtual_call_on_a_host_object) {
    Shape shape, *copy = on_device<Shape>(1);
    cudaMemcpy((void *)copy, (void *)&shape, sizeof shape, cudaMemcpyHostToDevice);
    count_sides<<<1, 1>>>(copy, zeros(1));
    finish();
}

__global__ void count_sides(const Shape *shape, int *data) {
    *data = shape->sides(); // finds: error host-pointer
}

template <typename Body> __global__ void for_each(Body body) {
    body(T);
}

struct Ramp {
    int *data, slope;
    void fill_through_this(), fill_through_a_copy();
};

CASE(lambda_captures_this) {
    Ramp{zeros(32), 3}.fill_through_this();
    finish();
}

void Ramp::fill_through_this() {
    for_each<<<1, 32>>>([=] __device__(int k) { data[k] = slope * k; }); // finds: error host-pointer
    cudaDeviceSynchronize();
}

CASE(lambda_captures_a_copy) {
    Ramp{zeros(32), 3}.fill_through_a_copy();
    finish();
}

void Ramp::fill_through_a_copy() {
    for_each<<<1, 32>>>([*this] __device__(int k) { data[k] = slope * k; });
}

__global__ void gather(const int *indices, int *data);

CASE(unwritten_index_and_then_an_overrun) {
    int *data = zeros(4), *indices = on_device(1), past_the_end = 4;
    gather<<<1, 1>>>(indices, data);
    cudaDeviceReset();
    data = zeros(4), indices = on_device(1);
    cudaMemcpy(indices, &past_the_end, sizeof(int), cudaMemcpyHostToDevice);
    gather<<<1, 1>>>(indices, data);
    finish();
}

__global__ void gather(const int *indices, int *data) {
    data[*indices & 7] = 1; // finds: error out-of-bounds // finds: error uninitialized
}
