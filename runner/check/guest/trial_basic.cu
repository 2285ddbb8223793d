// nvcc puts CUDA's headers and the C library's before this, and that is where a mismatch between them shows.
#include <cstdio>

__global__ void greet() {
    printf("%f\n", sinpif(0.5f));
}

int main() {
    greet<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
