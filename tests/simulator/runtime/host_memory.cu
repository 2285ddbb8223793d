// Findings about the host's side of a copy, marked as in findings.cu.
#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <sys/mman.h>
#include <thread>
#include <vector>

#include "cases.cuh"

constexpr int COUNT = 100;
constexpr size_t BYTES = COUNT * sizeof(int);
constexpr auto UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

__device__ int pool[2 * COUNT];
__constant__ int table[COUNT];

template <typename T> __global__ void fill(T *to, T value) {
    to[threadIdx.x] = value;
}

// Device memory that is all written, and that need not be freed.
static int *zeros() {
    void *pointer;
    cudaGetSymbolAddress(&pointer, pool);
    return (int *)pointer;
}

// Copies out COUNT elements, of which only the first few are written.
template <typename T> void download(T *host, int written, T value = 1) {
    T *device = on_device<T>(COUNT);
    fill<<<1, written>>>(device, value);
    cudaMemcpy(host, device, COUNT * sizeof(T), DOWN);
    cudaFree(device);
}

// Overruns

CASE(overrun_heap) {
    int *first = (int *)malloc(BYTES), *second = new int[COUNT](), *third = (int *)calloc(COUNT, sizeof(int));
    std::vector<int> vector(COUNT, 7), neighbour(COUNT, 7);
    cudaMemcpy(first, zeros(), BYTES + 1, DOWN);          // finds: error out-of-bounds
    cudaMemcpy(zeros(), second, 2 * BYTES, UP);           // finds: error out-of-bounds
    cudaMemcpyAsync(zeros(), third + 1, BYTES, UP);       // finds: error out-of-bounds
    cudaMemcpy(third + COUNT, zeros(), 4, DOWN);          // finds: error out-of-bounds
    cudaMemcpy(vector.data(), zeros(), 2 * BYTES, DOWN);  // finds: error out-of-bounds
    cudaMemcpyToSymbol(table, realloc(first, 40), BYTES); // finds: error out-of-bounds
    if (vector[COUNT - 1] != 0 || neighbour[0] != 7) abort();
}

CASE(overrun_far) {
    int *device = on_device(1 << 20), *host = new int[4]();
    cudaMemcpy(device, host, 4 << 20, UP);   // finds: error out-of-bounds
    cudaMemcpy(host, device, 4 << 20, DOWN); // finds: error out-of-bounds
    cudaFree(device);
}

CASE(overrun_rows) {
    std::vector<int> host(COUNT);
    REQUIRE(cudaMemcpy2D(host.data(), 44, zeros(), 40, 4, 10, DOWN) == cudaSuccess);
    cudaMemcpy2D(host.data(), 44, zeros(), 40, 8, 10, DOWN); // finds: error out-of-bounds
}

int global[COUNT];
CASE(overrun_globals) {
    static int kept[COUNT];
    static const int weights[] = {1, 2, 1};
    cudaMemcpy(global, zeros(), BYTES + 4, DOWN); // finds: error out-of-bounds
    cudaMemcpy(kept + 1, zeros(), BYTES, DOWN);   // finds: error out-of-bounds
    cudaMemcpyToSymbol(table, weights, 16);       // finds: error out-of-bounds
}

static void fetch_all(int *host) {
    cudaMemcpy(host, zeros(), BYTES, DOWN);
}

static void fetch_too_much(int *host);
CASE(overrun_stack) {
    int before = 7, array[COUNT - 1], total, after = 7;
    std::array<int, 4> four = {};
    cudaMemcpy(array, zeros(), BYTES, DOWN);  // finds: error out-of-bounds
    cudaMemcpy(&total, zeros(), 8, DOWN);     // finds: error out-of-bounds
    cudaMemcpy(zeros(), four.data(), 20, UP); // finds: error out-of-bounds
    fetch_too_much(array);
    std::thread([] {
        int own[2];
        cudaMemcpy(own, zeros(), 12, DOWN); // finds: error out-of-bounds
    }).join();
    if (before != 7 || after != 7) abort();
}
static void fetch_too_much(int *host) {
    cudaMemcpy(host, zeros(), BYTES, DOWN); // finds: error out-of-bounds
}

CASE(address_of_a_pointer) {
    int *host = new int[COUNT];
    cudaMemcpy(&host, zeros(), BYTES, DOWN); // finds: error out-of-bounds
}

CASE(overrun_array_of_variable_length) {
    volatile int count = 4;
    int array[count];
    cudaMemcpy(array, zeros(), 20, DOWN); // finds: error out-of-bounds
}

CASE(overrun_frame) {
    cudaMemcpy(alloca(16), zeros(), 2 * BYTES, DOWN); // finds: error out-of-bounds
}

CASE(one_past_shared_memory) {
    int *shared = managed(COUNT), *locked = pinned(COUNT);
    int3 *triples = (int3 *)pinned(COUNT), triple = {};
    for (int i = 0; i < COUNT; i++) shared[i] = locked[i];
    triples[COUNT / 3 - 1] = triple;
    for (int i = 0; i <= COUNT; i++) shared[i] = i; // finds: error out-of-bounds
    printf("%d\n", locked[COUNT]);                  // finds: error out-of-bounds
    triples[COUNT / 3] = triple;                    // finds: error out-of-bounds
    cudaFree(shared);
    cudaFreeHost(locked);
    cudaFreeHost(triples);
}

struct Halves {
    int first[COUNT / 2], second[COUNT / 2];
};

static void fetch_into(Halves &&temporary) {
    fetch_all(temporary.first);
}

CASE(exact_fits) {
    volatile int count = COUNT;
    int array[COUNT], rows[10][10], varying[count];
    alignas(256) int aligned[COUNT];
    Halves halves;
    std::vector<int> grown(1);
    grown.resize(COUNT);
    void *mapped = mmap(nullptr, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (void *host :
         std::initializer_list<void *>{array, rows[0], varying, aligned, halves.first, global, grown.data(), mapped,
                                       realloc(malloc(4), BYTES), aligned_alloc(16, BYTES), valloc(BYTES)})
        fetch_all((int *)host);
    cudaMemcpy(array + COUNT - 1, zeros(), 4, DOWN);
    cudaMemcpy(array + COUNT, zeros(), 0, DOWN);
    cudaMemcpy(zeros(), "literal", 8, UP);
    std::thread(fetch_all, array).join();
}

// A macro puts all its statements on one line.
#define FETCH_TWICE(count) \
    { \
        int rows[2][count]; \
        cudaMemcpy(rows, zeros(), sizeof rows, DOWN); \
        int flat[2 * count]; \
        cudaMemcpy(flat, zeros(), sizeof flat, DOWN); \
    }

CASE(arrays_that_grow_in_a_loop) {
    for (int count = 4; count <= 32; count *= 2) FETCH_TWICE(count)
}

CASE(slots_that_are_shared) {
    {
        int small[COUNT / 2];
        cudaMemcpy(small, zeros(), sizeof small, DOWN);
    }
    {
        int large[COUNT];
        fetch_all(large);
    }
    {
        int later[COUNT / 2];
        fetch_into(Halves());
        cudaMemcpy(later, zeros(), sizeof later, DOWN);
    }
}

// Unwritten values

CASE(read_unwritten) {
    std::vector<float> host(COUNT);
    download(host.data(), COUNT - 1);
    float sum = 0;
    for (int i = 0; i < COUNT; i++) sum += host[i]; // finds: error uninitialized
    printf("%f %f\n", sum, host[COUNT - 1]);
}

CASE(print_unwritten_scalar) {
    double total, *device = on_device<double>(1);
    cudaMemcpy(&total, device, sizeof total, DOWN);
    printf("%f\n", total); // finds: error uninitialized
    cudaFree(device);
}

CASE(library_reads_unwritten) {
    download(global, 64);
    printf("%d\n", *std::max_element(global, global + COUNT)); // finds: error uninitialized
}

CASE(compare_unwritten) {
    std::vector<int> host(COUNT), expected(COUNT, 1);
    download(host.data(), 64);
    printf("%d\n", host == expected); // finds: error uninitialized
}

CASE(read_unwritten_bytes) {
    unsigned char host[COUNT];
    download(host, 64);
    printf("%d\n", std::accumulate(host, host + COUNT, 0)); // finds: error uninitialized
}

CASE(read_unwritten_vector) {
    std::vector<float3> host(COUNT);
    download(host.data(), 64, float3{1, 2, 3});
    for (float3 point : host) printf("%f\n", point.y); // finds: error uninitialized
}

CASE(read_unwritten_pinned) {
    int *host = pinned(COUNT);
    download(host, 64);
    REQUIRE(host[63] == 1);
    printf("%d\n", host[64]); // finds: error uninitialized
    cudaFreeHost(host);
}

CASE(read_unwritten_managed) {
    int *memory;
    cudaMallocManaged(&memory, BYTES);
    fill<<<1, 64>>>(memory, 1);
    cudaDeviceSynchronize();
    memory[64] = 1;
    REQUIRE(memory[63] + memory[64] == 2);
    printf("%d\n", memory[65]); // finds: error uninitialized
    cudaFree(memory);
}

CASE(read_unwritten_rows) {
    int host[2][4], *device = on_device(16);
    fill<<<1, 11>>>(device, 1);
    cudaMemcpy2D(host, 16, device, 32, 16, 2, DOWN);
    REQUIRE(host[0][3] + host[1][2] == 2);
    printf("%d\n", host[1][3]); // finds: error uninitialized
    cudaFree(device);
}

CASE(fail_on_a_moved_value) {
    std::vector<int> host(COUNT);
    download(host.data(), 64);
    std::vector<int> copy = host;
    REQUIRE(copy[64] == 1); // finds: error uninitialized
}

CASE(save_unwritten) {
    std::vector<int> host(COUNT);
    download(host.data(), 64);
    fwrite(host.data(), 1, BYTES, fopen("/dev/null", "w")); // finds: warning uninitialized
}

__global__ void count_ones(const int *values, int *count);
CASE(upload_unwritten_again) {
    int host[COUNT], *device = on_device(COUNT);
    download(host, 64);
    cudaMemcpy(device, host, BYTES, UP);
    count_ones<<<1, 65>>>(device, zeros());
    cudaFree(device);
}
__global__ void count_ones(const int *values, int *count) {
    if (values[threadIdx.x] == 1) atomicAdd(count, 1); // finds: error uninitialized
}

CASE(use_only_what_is_written) {
    std::vector<int> host(COUNT), expected(64, 1);
    download(host.data(), 64);
    std::vector<int> copy = host;
    copy.resize(10 * COUNT);
    REQUIRE(std::accumulate(copy.begin(), copy.begin() + 64, 0) == 64);
    REQUIRE(std::equal(expected.begin(), expected.end(), host.begin()));
    fwrite(host.data(), 4, 64, fopen("/dev/null", "w"));
    char text[COUNT];
    download(text, 3, 'a');
    text[3] = 0;
    REQUIRE(std::string(text) == "aaa");
    cudaMemcpy(zeros(), host.data(), BYTES, UP);
    count_ones<<<1, 64>>>(zeros(), zeros() + COUNT);
    cudaDeviceSynchronize();
}

struct Point {
    float x = 0, y = 0, z = 0;
};

CASE(containers_move_what_is_unwritten) {
    std::vector<Point> points(COUNT);
    download(points.data(), 64, Point{1, 2, 3});
    points.emplace_back();
    std::vector<int> host(COUNT);
    download(host.data(), 64);
    std::vector<double> wide(host.begin(), host.end());
    std::reverse(host.begin(), host.end());
    REQUIRE(points[63].y == 2 && wide[63] == 1 && host.back() == 1);
}

CASE(read_after_a_container_has_copied) {
    std::vector<int> host(COUNT);
    download(host.data(), 64);
    std::vector<double> wide(host.begin(), host.end()); // finds: error uninitialized
    printf("%f\n", wide[0]);
    printf("%d\n", host[64]); // finds: error uninitialized
}

CASE(overwrite_what_is_unwritten) {
    int host[COUNT];
    download(host, 1);
    host[1] = 1;
    memset(host + 2, 0, 8);
    cudaMemcpy(host + 4, zeros(), BYTES - 16, DOWN);
    REQUIRE(std::accumulate(host, host + COUNT, 0) == 2);
    // Every value of a byte, so one is the poison's.
    unsigned char bytes[COUNT];
    download(bytes, 1);
    for (int value = 0; value < 256; value++) {
        bytes[8] = value;
        REQUIRE(((volatile unsigned char *)bytes)[8] == value);
    }
}

CASE(free_what_is_unwritten) {
    int *host = new int[COUNT];
    download(host, 1);
    delete[] host;
    // This reads each new word before it sets a bit of it.
    std::vector<bool> bits;
    bits.reserve(BYTES * 8);
    for (size_t i = 0; i < BYTES * 8; i++) bits.push_back(true);
}

struct Padded {
    char tag;
    double value;
    int count, items[4];
};
struct Pair {
    int spare, used;
};

__global__ void fill_members(Padded *padded, Pair *pair) {
    padded->tag = 'a';
    padded->value = 2;
    padded->count = padded->items[0] = pair->used = 1;
}

CASE(copy_partly_written_structs) {
    Padded padded[1], *device_padded = on_device<Padded>(1);
    Pair pairs[1], *device_pair = on_device<Pair>(1);
    fill_members<<<1, 1>>>(device_padded, device_pair);
    cudaMemcpy(padded, device_padded, sizeof padded, DOWN);
    cudaMemcpy(pairs, device_pair, sizeof pairs, DOWN);
    for (Padded copy : padded) REQUIRE(copy.tag == 'a' && copy.value == 2 && copy.items[copy.count - 1] == 1);
    for (Pair copy : pairs) REQUIRE(copy.used == 1);
    cudaFree(device_padded);
    cudaFree(device_pair);
}

// An optimiser would like to load `spare` before it knows that it is needed.
CASE(read_only_if_found) {
    Pair pair, *device = on_device<Pair>(1);
    fill<<<1, 1>>>(&device->used, 0);
    cudaMemcpy(&pair, device, sizeof pair, DOWN);
    cudaFree(device);
    int sum = 0;
    for (int i = 0; i < COUNT; i++)
        if (global[i]) sum += pair.spare * i;
    Pair copy = pair;
    cudaDeviceSynchronize();
    REQUIRE(sum == 0 && (!copy.used || copy.spare == 1));
}

CASE(write_the_poison_on_purpose) {
    unsigned host[COUNT];
    download(host, 64, 0xfff5a3c7);
    REQUIRE(host[63] == 0xfff5a3c7);
}

CASE(upload_the_poison_on_purpose) {
    std::vector<int> partly_written(COUNT), own(COUNT, 0xfff5a3c7);
    download(partly_written.data(), 64);
    cudaMemcpy(zeros(), own.data(), BYTES, UP);
    count_ones<<<1, COUNT>>>(zeros(), zeros() + COUNT);
    cudaDeviceSynchronize();
}
