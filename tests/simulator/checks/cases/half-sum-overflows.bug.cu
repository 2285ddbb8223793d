// kind: precision
#include <cstdio>
#include <cuda_fp16.h>
#include <vector>

__global__ void total(const __half *values, int n, float *out) {
    using Sum = __half; // BUG
    Sum sum = 0.0f;
    for (int k = threadIdx.x; k < n; k += 32) sum += Sum(values[k]);
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffffu, sum, step); // BUG shows here
    if (threadIdx.x == 0) *out = sum;
}

int main() {
    const int n = 4096;
    std::vector<__half> values(n, __float2half(25.0f));
    __half *dValues;
    float sum = 0, *dSum;
    cudaMalloc(&dValues, n * sizeof(__half));
    cudaMalloc(&dSum, sizeof sum);
    cudaMemcpy(dValues, values.data(), n * sizeof(__half), cudaMemcpyHostToDevice);
    total<<<1, 32>>>(dValues, n, dSum);
    cudaMemcpy(&sum, dSum, sizeof sum, cudaMemcpyDeviceToHost);
    printf("sum %.0f, expected %d\n", sum, 25 * n);
    cudaFree(dValues);
    cudaFree(dSum);
    return sum != 25.0f * n;
}
