// A benchmark's loop: one launch, over and over. Usage: PROGRAM TIMES
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void add(const float *a, const float *b, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] + b[i];
}

int main(int argc, char **argv) {
    if (argc != 2) return puts("usage: TIMES"), 2;
    const int n = 1 << 23;
    std::vector<float> ones(n, 1);
    float *a, *b, *out, first;
    for (float **buffer : {&a, &b, &out}) {
        cudaMalloc(buffer, n * sizeof(float));
        cudaMemcpy(*buffer, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    }
    for (int k = atoi(argv[1]); k > 0; k--) add<<<n / 256, 256>>>(a, b, out, n);
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    printf("%.3f\n", first);
    for (float *buffer : {a, b, out}) cudaFree(buffer);
}
