// Calls that return before their work is complete, and waits that CUDA cannot see. Marked as in findings.cu.
#include <atomic>
#include <thread>
#include <vector>

#include "cases.cuh"

constexpr int COUNT = 64;
constexpr size_t BYTES = COUNT * sizeof(int);
constexpr auto UP = cudaMemcpyHostToDevice;

__device__ int first[COUNT], second[COUNT], result[COUNT];
const std::vector<int> ones(COUNT, 1);

static int *address_of(const int (&variable)[COUNT]) {
    void *pointer;
    cudaGetSymbolAddress(&pointer, variable);
    return (int *)pointer;
}

__global__ void twice(int *to, const int *from) {
    to[threadIdx.x] = 2 * from[threadIdx.x];
}

static void use(const int *from, cudaStream_t stream) {
    twice<<<1, COUNT, 0, stream>>>(address_of(result), from);
    cudaStreamSynchronize(stream);
}

// Uploads

__global__ void read_first();
CASE(upload_then_another_stream) {
    cudaMemcpyToSymbol(first, ones.data(), BYTES);
    twice<<<1, COUNT>>>(address_of(second), address_of(first));
    read_first<<<1, COUNT, 0, new_stream(cudaStreamNonBlocking)>>>();
    cudaDeviceSynchronize();
}
__global__ void read_first() {
    result[threadIdx.x] = first[threadIdx.x]; // finds: error missing-sync
}

CASE(upload_rows_then_a_copy) {
    int host[COUNT];
    cudaStream_t apart = new_stream(cudaStreamNonBlocking);
    cudaMemcpy2D(address_of(first), 32, ones.data(), 16, 16, 4, UP);
    cudaMemcpyAsync(host, address_of(first) + 4, 16, cudaMemcpyDefault, apart);
    cudaMemcpyAsync(host, address_of(first) + 8, 16, cudaMemcpyDefault, apart); // finds: error missing-sync
}

CASE(uploads_that_are_followed) {
    int *data = address_of(first), *locked = pinned(COUNT), *shared = managed(COUNT);
    cudaStream_t apart = new_stream(cudaStreamNonBlocking);
    cudaEvent_t event = new_event();
    auto upload = [=] { cudaMemcpy(data, ones.data(), BYTES, UP); };
    upload();
    use(data, new_stream());
    upload();
    use(data, cudaStreamPerThread);
    upload();
    cudaEventRecord(event);
    cudaStreamWaitEvent(apart, event);
    use(data, apart);
    upload();
    while (cudaStreamQuery(0) != cudaSuccess) continue;
    use(data, apart);
    upload();
    cudaFree(on_device(1));
    use(data, apart);
    upload();
    fetch(address_of(second));
    use(data, apart);
    // The next upload waits for this one, and the kernel needs nothing of the next.
    upload();
    cudaMemcpyToSymbol(second, ones.data(), BYTES);
    use(data, apart);
    // These two are complete when they return.
    cudaMemcpy(data, locked, BYTES, UP);
    use(data, apart);
    cudaMemcpy(shared, ones.data(), BYTES, UP);
    use(shared, apart);
    cudaFreeHost(locked);
    cudaFree(shared);
}

CASE(upload_waits_for_its_stream) {
    int *shared = managed(COUNT);
    twice<<<1, COUNT>>>(shared, address_of(first));
    cudaMemcpyToSymbol(second, ones.data(), BYTES);
    REQUIRE(shared[0] == 0);
    cudaFree(shared);
}

// Stream-ordered memory

static int *from_pool(cudaStream_t stream) {
    int *memory;
    cudaMallocAsync(&memory, BYTES, stream);
    return memory;
}

__global__ void store_pending(int *to);
CASE(free_before_the_kernel_runs) {
    cudaStream_t stream = new_stream();
    int *memory = from_pool(stream);
    store_pending<<<1, COUNT, 0, stream>>>(memory);
    cudaFree(memory);
    cudaDeviceSynchronize();
}
__global__ void store_pending(int *to) {
    to[threadIdx.x] = 1; // finds: error use-after-free
}

// Touching memory that the host shares with the device lets the kernel run, but is no wait for it.
__global__ void store_unawaited(int *to);
CASE(free_after_the_kernel_happened_to_run) {
    int *unrelated = pinned(1), *memory = from_pool(0);
    store_unawaited<<<1, COUNT>>>(memory);
    REQUIRE(*unrelated == 0);
    cudaFree(memory);
    cudaFreeHost(unrelated);
}
__global__ void store_unawaited(int *to) {
    to[threadIdx.x] = 1; // finds: error use-after-free
}

__global__ void store_elsewhere(int *to);
CASE(free_in_another_stream) {
    cudaStream_t stream = new_stream();
    int *unrelated = pinned(1), *memory = from_pool(stream);
    store_elsewhere<<<1, COUNT, 0, stream>>>(memory);
    REQUIRE(*unrelated == 0);
    cudaFreeAsync(memory, new_stream());
    cudaFreeHost(unrelated);
}
__global__ void store_elsewhere(int *to) {
    to[threadIdx.x] = 1; // finds: error use-after-free
}

CASE(free_is_no_wait) {
    int *shared = managed(COUNT), *memory = from_pool(0);
    twice<<<1, COUNT>>>(shared, address_of(first));
    cudaFree(memory);
    printf("%d\n", shared[0]); // finds: error missing-sync
    cudaFree(shared);
}

CASE(frees_that_follow_the_last_use) {
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaEvent_t event = new_event();
    int *one = from_pool(stream), *two = from_pool(stream);
    twice<<<1, COUNT, 0, stream>>>(one, address_of(first));
    cudaStreamSynchronize(stream);
    twice<<<1, COUNT, 0, stream>>>(two, address_of(first));
    cudaFree(one);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(other, event);
    cudaFreeAsync(two, other);
    cudaDeviceSynchronize();
}

// Host functions

static std::atomic<bool> told, released;
static void tell(void *) {
    told = true;
}
static void wait_until(const std::atomic<bool> &flag) {
    while (!flag) std::this_thread::yield();
}

CASE(own_touch_runs_the_host_function) {
    int *unrelated = pinned(1), *results = pinned(COUNT);
    twice<<<1, COUNT>>>(results, address_of(first));
    cudaLaunchHostFunc(0, tell, nullptr);
    *unrelated = 1;
    wait_until(told);
    REQUIRE(results[0] == 0);
    cudaFreeHost(unrelated);
    cudaFreeHost(results);
}

CASE(another_touch_runs_the_host_function) {
    int *unrelated = pinned(1);
    twice<<<1, COUNT>>>(address_of(second), address_of(first));
    cudaLaunchHostFunc(0, tell, nullptr);
    std::thread worker([] {
        wait_until(told);
        use(address_of(second), new_stream(cudaStreamNonBlocking));
    });
    *unrelated = 1;
    worker.join();
    cudaFreeHost(unrelated);
}

CASE(host_function_waits_for_the_input) {
    int *input = pinned(COUNT);
    cudaLaunchHostFunc(
        0,
        [](void *) {
            tell(nullptr);
            wait_until(released);
        },
        nullptr);
    twice<<<1, COUNT>>>(address_of(result), input);
    wait_until(told);
    input[0] = 4;
    released = true;
    REQUIRE(fetch(address_of(result)) == 8);
    cudaFreeHost(input);
}

CASE(host_function_waits_for_the_thread_that_touches) {
    int *input = pinned(COUNT);
    cudaLaunchHostFunc(
        0, [](void *) { wait_until(released); }, nullptr);
    twice<<<1, COUNT>>>(address_of(result), input);
    input[0] = 4;
    released = true;
    REQUIRE(fetch(address_of(result)) == 8);
    cudaFreeHost(input);
}

CASE(host_function_is_not_waited_for) {
    int *results = pinned(COUNT);
    twice<<<1, COUNT>>>(results, address_of(first));
    cudaLaunchHostFunc(0, tell, nullptr);
    printf("%d\n", results[0]); // finds: error missing-sync
    cudaFreeHost(results);
}

CASE(host_function_comes_too_soon) {
    int *results = pinned(COUNT);
    cudaLaunchHostFunc(
        0,
        [](void *) {
            wait_until(released);
            tell(nullptr);
            usleep(20000);
        },
        nullptr);
    twice<<<1, COUNT>>>(results, address_of(first));
    released = true;
    wait_until(told);
    printf("%d\n", results[0]); // finds: error missing-sync
    cudaFreeHost(results);
}
