#include "simulator/runtime/api/pool.h"

#include "simulator/checks/host.h"
#include "simulator/runtime/runtime.h"

enum { LOCATION_DEVICE = 1 };

// The start of cudaMemPoolProps.
typedef struct {
    int allocation_type, handle_types, location_type, device;
} PoolProperties;

static CudaError check_pool(Runtime *runtime, const MemoryPool *pool) {
    if (pool == &runtime->pools.default_pool) return CUDA_OK;
    VEC_EACH(known, &runtime->pools.created)
        if (*known == pool) return CUDA_OK;
    return REFUSE(CUDA_INVALID_VALUE, "Get one from cudaDeviceGetDefaultMemPool or cudaMemPoolCreate.",
                  "its pool does not exist");
}

static void set_use(MemoryPool *pool, uint64_t bytes) {
    uint64_t *attributes = pool->attributes;
    attributes[POOL_USED] = attributes[POOL_RESERVED] = bytes;
    if (bytes > attributes[POOL_USED_HIGH]) attributes[POOL_USED_HIGH] = bytes;
    if (bytes > attributes[POOL_RESERVED_HIGH]) attributes[POOL_RESERVED_HIGH] = bytes;
}

static void note_free(Runtime *runtime, const Buffer *buffer) {
    MemoryPool *pool = allocation_of(runtime, buffer)->pool;
    if (pool) set_use(pool, pool->attributes[POOL_USED] - buffer->size);
}

static void check_and_free(Runtime *runtime, Buffer *buffer, HostCall call, const Task *task) {
    early_free_check(runtime->findings, runtime->simulation.conflicts, call, task, buffer);
    allocation_free(runtime, buffer, call.place);
}

void pool_free_at_once(Runtime *runtime, Buffer *buffer) {
    note_free(runtime, buffer);
    check_and_free(runtime, buffer, (HostCall){this_thread.call.name, call_place(runtime)}, NULL);
}

static CudaError allocate_in_stream(Runtime *runtime, void **pointer, size_t size, MemoryPool *pool, void *handle) {
    Stream *stream;
    TRY(check_pool(runtime, pool));
    TRY(stream_find(runtime, handle, &stream));
    TRY(allocation_new(runtime, BUFFER_DEVICE, size, 0, pointer));
    if (!size) return CUDA_OK;
    allocation_of(runtime, allocation_holding(runtime, *pointer))->pool = pool;
    set_use(pool, pool->attributes[POOL_USED] + size);
    return CUDA_OK;
}

typedef struct {
    Runtime *runtime;
    Buffer *buffer;
} PendingFree;

static void run_free(Task *task, void *context, bool cancelled) {
    PendingFree *pending = context;
    if (!cancelled) check_and_free(pending->runtime, pending->buffer, (HostCall){task->what, task->place}, task);
    free(pending);
}

static CudaError free_in_stream(Runtime *runtime, const void *pointer, void *handle) {
    Stream *stream;
    Buffer *buffer;
    TRY(stream_find(runtime, handle, &stream));
    if (!pointer) return CUDA_OK;
    TRY(allocation_check_free(runtime, pointer, false, &buffer));
    if (buffer->kind == BUFFER_MANAGED)
        return REFUSE(CUDA_NOT_SUPPORTED, "Free it with cudaFree.", "it cannot free managed memory");
    Allocation *allocation = allocation_of(runtime, buffer);
    allocation->free_issued = true;
    allocation->free_issued_at = call_place(runtime);
    note_free(runtime, buffer);
    PendingFree *pending = xmalloc(sizeof *pending);
    *pending = (PendingFree){runtime, buffer};
    stream_issue(runtime, stream, task_new_action(runtime->machine, run_free, pending));
    return CUDA_OK;
}

STREAM_API(cudaMallocAsync, (void **pointer, size_t size, void *stream),
           allocate_in_stream(runtime, pointer, size, runtime->pools.current, stream));
STREAM_API(cudaMallocFromPoolAsync, (void **pointer, size_t size, void *pool, void *stream),
           allocate_in_stream(runtime, pointer, size, pool, stream));
STREAM_API(cudaFreeAsync, (void *pointer, void *stream), free_in_stream(runtime, pointer, stream));

static CudaError create_pool(Runtime *runtime, MemoryPool **handle, const PoolProperties *properties) {
    if (!handle || !properties) return call_refuse_null(runtime);
    if (properties->location_type != LOCATION_DEVICE)
        UNSUPPORTED("the program makes a memory pool off the device, which is not simulated");
    TRY(call_check_device(runtime, properties->device));
    MemoryPool *pool = xmalloc(sizeof *pool);
    *pool = (MemoryPool){.attributes = POOL_DEFAULTS};
    VEC_PUSH(&runtime->pools.created, pool);
    *handle = pool;
    return CUDA_OK;
}

// The record stays, since its allocations may outlive it.
static CudaError destroy_pool(Runtime *runtime, MemoryPool *pool) {
    if (pool == &runtime->pools.default_pool)
        return REFUSE(CUDA_INVALID_VALUE, "Destroy only the pools that you create.",
                      "the default pool cannot be destroyed");
    CudaError error = check_pool(runtime, pool);
    VEC_EACH(known, &runtime->pools.created)
        if (*known == pool) *known = runtime->pools.created.items[--runtime->pools.created.count];
    if (pool == runtime->pools.current) runtime->pools.current = &runtime->pools.default_pool;
    return error;
}

static CudaError get_pool(Runtime *runtime, MemoryPool **handle, int device, MemoryPool *pool) {
    TRY(call_check_device(runtime, device));
    return ANSWER(handle, pool);
}

static CudaError choose_pool(Runtime *runtime, int device, MemoryPool *pool) {
    TRY(call_check_device(runtime, device));
    TRY(check_pool(runtime, pool));
    runtime->pools.current = pool;
    return CUDA_OK;
}

static CudaError check_attribute(Runtime *runtime, const MemoryPool *pool, int attribute, const void *value) {
    if (!value) return call_refuse_null(runtime);
    if (attribute >= POOL_FOLLOW_EVENTS && attribute < POOL_ATTRIBUTE_COUNT) return check_pool(runtime, pool);
    return REFUSE(CUDA_INVALID_VALUE, "Pass a cudaMemPoolAttr constant.", "%d is not an attribute", attribute);
}

static CudaError get_attribute(Runtime *runtime, const MemoryPool *pool, int attribute, void *value) {
    TRY(check_attribute(runtime, pool, attribute, value));
    if (attribute < POOL_RELEASE_THRESHOLD)
        *(int *)value = (int)pool->attributes[attribute];
    else
        *(uint64_t *)value = pool->attributes[attribute];
    return CUDA_OK;
}

static CudaError set_attribute(Runtime *runtime, MemoryPool *pool, int attribute, const void *value) {
    TRY(check_attribute(runtime, pool, attribute, value));
    if (attribute == POOL_RESERVED || attribute == POOL_USED)
        return REFUSE(CUDA_INVALID_VALUE, "Read it with cudaMemPoolGetAttribute.", "that attribute cannot be set");
    pool->attributes[attribute] =
        attribute < POOL_RELEASE_THRESHOLD ? *(const int *)value != 0 : *(const uint64_t *)value;
    set_use(pool, pool->attributes[POOL_USED]);
    return CUDA_OK;
}

API(cudaMemPoolCreate, (MemoryPool * *handle, const void *properties), create_pool(runtime, handle, properties));
API(cudaMemPoolDestroy, (void *pool), destroy_pool(runtime, pool));
API(cudaDeviceGetDefaultMemPool, (MemoryPool * *handle, int device),
    get_pool(runtime, handle, device, &runtime->pools.default_pool));
API(cudaDeviceGetMemPool, (MemoryPool * *handle, int device),
    get_pool(runtime, handle, device, runtime->pools.current));
API(cudaDeviceSetMemPool, (int device, void *pool), choose_pool(runtime, device, pool));
API(cudaMemPoolGetAttribute, (void *pool, int attribute, void *value), get_attribute(runtime, pool, attribute, value));
API(cudaMemPoolSetAttribute, (void *pool, int attribute, void *value), set_attribute(runtime, pool, attribute, value));
API(cudaMemPoolTrimTo, (void *pool), check_pool(runtime, pool));
API(cudaMemPoolSetAccess, (void *pool), check_pool(runtime, pool));
