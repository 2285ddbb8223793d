// The headers that learners' programs include most.
#include <algorithm>
#include <chrono>
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda_fp16.h>
#include <iostream>
#include <random>
#include <vector>

constexpr int THREADS = 64;

__global__ void add_up(float *values) {
    using Reduce = cub::BlockReduce<float, THREADS>;
    __shared__ Reduce::TempStorage storage;
    float total = Reduce(storage).Sum(values[threadIdx.x]);
    if (threadIdx.x == 0) values[0] = total;
}
