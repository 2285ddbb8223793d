// Buffers that are larger than 4 GiB, or large enough for their pages to be treated in bulk.
// A comment `finds: SEVERITY CODE` marks the line of each finding that its case must get.
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <vector>

#include "cases.cuh"

constexpr size_t MIB = 1 << 20, FOUR_GIB = 1024 * MIB; // in ints
constexpr size_t HUGE_COUNT = FOUR_GIB + MIB, LARGE_COUNT = 4 * MIB + 3;

static size_t peak_mib() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

__global__ void put(int *data, size_t index, int value) {
    data[index + threadIdx.x] = value + threadIdx.x;
}

// Offsets that were cut to 32 bits would make these collide.
__global__ void put_apart(int *data) {
    data[threadIdx.x * FOUR_GIB + 5] = 100 + threadIdx.x;
}

CASE(both_ends_cost_little) {
    int *data = on_device(HUGE_COUNT), seven = 7;
    put<<<1, 32>>>(data, HUGE_COUNT - 32, 1);
    put_apart<<<1, 2>>>(data);
    cudaMemcpy(data + FOUR_GIB + 6, &seven, sizeof seven, cudaMemcpyHostToDevice);
    cudaMemset(data + FOUR_GIB + 7, 1, 3 * 4096);
    cudaMemcpy(data + 6, data + FOUR_GIB + 6, 3 * 4096, cudaMemcpyDeviceToDevice);
    REQUIRE(fetch(data + HUGE_COUNT - 1) == 32);
    REQUIRE(fetch(data + 5) == 100 && fetch(data + FOUR_GIB + 5) == 101);
    REQUIRE(fetch(data + 6) == 7 && fetch(data + 2000) == 0x01010101);
    cudaFree(data);
    REQUIRE(peak_mib() < 200);
}

__global__ void put_bytes(char *data) {
    data[threadIdx.x] = 7;
}

// A stamp for each of its bytes would be 48 GiB.
CASE(single_bytes_cost_little) {
    int *data = on_device(HUGE_COUNT);
    put_bytes<<<1, 32>>>((char *)(data + HUGE_COUNT) - 32);
    REQUIRE(fetch(data + HUGE_COUNT - 1) == 0x07070707);
    cudaFree(data);
    REQUIRE(peak_mib() < 200);
}

__global__ void show(const int *data, size_t index);
CASE(unwritten_beyond_4_gib) {
    int *data = on_device(HUGE_COUNT);
    put<<<1, 32>>>(data, 0, 1);
    show<<<1, 1>>>(data, FOUR_GIB + 3);
    cudaDeviceSynchronize();
    cudaFree(data);
}

__global__ void show(const int *data, size_t index) {
    if (data[index] > 0) printf("positive\n"); // finds: error uninitialized
}

__global__ void collide(int *data, size_t index);
CASE(race_beyond_4_gib) {
    int *data = on_device(HUGE_COUNT);
    collide<<<2, 1>>>(data, FOUR_GIB + 9);
    cudaFree(data);
}

__global__ void collide(int *data, size_t index) {
    data[index] = blockIdx.x; // finds: error race
}

__global__ void overrun(int *data);
CASE(overrun_beyond_4_gib) {
    int *data = on_device(HUGE_COUNT);
    overrun<<<1, 1>>>(data);
    cudaFree(data);
}

__global__ void overrun(int *data) {
    data[HUGE_COUNT] = 1; // finds: error out-of-bounds
}

CASE(registered_beyond_4_gib) {
    int *host = (int *)mmap(nullptr, HUGE_COUNT * sizeof(int), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(cudaHostRegister(host, HUGE_COUNT * sizeof(int), cudaHostRegisterDefault) == cudaSuccess);
    put_apart<<<1, 2>>>(host);
    cudaDeviceSynchronize();
    REQUIRE(host[5] == 100 && host[FOUR_GIB + 5] == 101);
    cudaHostUnregister(host);
}

// Each lane lands in a page of its own, which a memset has left blank.
__global__ void add_far_apart(int *data) {
    data[threadIdx.x * 3000] += threadIdx.x;
}

CASE(kernels_see_a_memset) {
    int *data = on_device(LARGE_COUNT);
    cudaMemset(data, 2, LARGE_COUNT * sizeof(int));
    add_far_apart<<<1, 29>>>(data);
    std::vector<int> host(100000);
    cudaMemcpy(host.data(), data, host.size() * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < (int)host.size(); i++)
        REQUIRE(host[i] == 0x02020202 + (i % 3000 || i / 3000 >= 29 ? 0 : i / 3000));
    cudaFree(data);
}

CASE(managed_memory_changes_hands) {
    constexpr size_t COUNT = 32 * MIB;
    int *data = managed(COUNT);
    for (int round = 1; round < 5; round++) {
        add_far_apart<<<1, 2>>>(data + COUNT - 3001);
        if (round % 2) data[COUNT / 2] += 2; // which the kernel leaves alone
        cudaDeviceSynchronize();
        REQUIRE(data[COUNT - 1] == 2 * round - 1);
        data[COUNT - 1]++;
        REQUIRE(getrandom(data + round * MIB, 4, 0) == 4); // a system call needs its page open
    }
    REQUIRE(data[COUNT / 2] == 4);
    cudaFree(data);
}

CASE(large_managed_memory_is_guarded) {
    int *data = managed(LARGE_COUNT);
    put<<<1, 1>>>(data, 0, 1);
    cudaDeviceSynchronize();
    put<<<1, 1>>>(data, LARGE_COUNT - 1, 1);
    printf("%d\n", data[LARGE_COUNT - 1]); // finds: error missing-sync
    cudaFree(data);
}

CASE(each_unwritten_download_is_found) {
    constexpr size_t COUNT = 4096;
    int *first = on_device(COUNT), *second, *host = (int *)aligned_alloc(4096, COUNT * sizeof(int));
    cudaMalloc(&second, COUNT * sizeof(int)); // The buffers of one line share a finding.
    unsigned sum = 0;
    cudaMemcpy(host, first, COUNT * sizeof(int), cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < COUNT; i++) sum += host[i]; // finds: error uninitialized
    cudaMemcpy(host + COUNT - 8, second, 8 * sizeof(int), cudaMemcpyDeviceToHost);
    printf("%u %d\n", sum, host[COUNT - 1]); // finds: error uninitialized
    cudaDeviceReset();
}

CASE(two_downloads_in_one_page) {
    int *first = on_device(1024), *second, *host = (int *)aligned_alloc(4096, 4096);
    cudaMalloc(&second, 4096);
    cudaMemcpy(host, first, 2048, cudaMemcpyDeviceToHost);
    cudaMemcpy(host + 512, second, 2048, cudaMemcpyDeviceToHost);
    printf("%d\n", host[0]);   // finds: error uninitialized
    printf("%d\n", host[600]); // finds: error uninitialized
    cudaDeviceReset();
}

__global__ void show_both(const int *data);
CASE(unwritten_pages_come_back_so) {
    constexpr size_t COUNT = 8192;
    int *from = on_device(COUNT), *to = on_device(COUNT);
    std::vector<int> host(COUNT);
    cudaMemcpy(host.data(), from, COUNT * sizeof(int), cudaMemcpyDeviceToHost);
    host[5000] = 1;
    cudaMemcpy(to, host.data(), COUNT * sizeof(int), cudaMemcpyHostToDevice);
    show_both<<<1, 1>>>(to);
    cudaDeviceSynchronize();
    cudaDeviceReset();
}

__global__ void show_both(const int *data) {
    if (data[5000] > 1) printf("more\n");
    if (data[3000] > 1) printf("more\n"); // finds: error uninitialized
}
