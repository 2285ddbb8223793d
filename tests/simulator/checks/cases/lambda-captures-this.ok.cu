// kind: host-pointer
#include <cstdio>

constexpr int N = 64;

template <class Body> __global__ void forEach(Body body) {
    body(threadIdx.x);
}

struct Ramp {
    int *data;
    int slope;
    void fill() {
        forEach<<<1, N>>>([=, *this] __device__(int k) { data[k] = slope * k; });
    }
};

int main() {
    int out[N] = {};
    Ramp ramp{nullptr, 3};
    cudaMalloc(&ramp.data, sizeof out);
    ramp.fill();
    cudaMemcpy(out, ramp.data, sizeof out, cudaMemcpyDeviceToHost);
    int wrong = 0;
    for (int k = 0; k < N; k++) wrong += out[k] != 3 * k;
    printf("wrong elements: %d\n", wrong);
    cudaFree(ramp.data);
    return wrong != 0;
}
