// A launch from a kernel needs -rdc, the device linker and the device runtime's library.
__global__ void child() {}

__global__ void parent() {
    child<<<1, 1>>>();
}

int main() {
    parent<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
