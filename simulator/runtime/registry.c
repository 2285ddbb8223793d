#include "simulator/runtime/registry.h"

#include "base/map.h"
#include "simulator/findings/describe.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/session.h"
#include "simulator/runtime/threads.h"

// Names are looked up on first use, so that registering costs a program next to nothing.
typedef struct {
    const char *symbol;
    Kernel *kernel;
} Function;

typedef struct {
    const char *symbol;
    const char *shadow; // on the host; NULL for a managed variable
    size_t size;
    void **managed; // the pointer through which host code reaches a managed variable
} Variable;

static Map functions;
static VEC(Variable) variables;

// The device code comes from the PTX files, so a module's handle need not lead anywhere.
static void *module;

static Buffer *buffer_of(const Variable *variable) {
    Buffer *buffer = machine_variable(variable->symbol);
    if (!buffer) session_unsupported(NO_PLACE, "the simulator was given no PTX for the variable %s", variable->symbol);
    return buffer;
}

CudaError registry_kernel(const void *function, Kernel **kernel) {
    const MapValue *entry = map_find(&functions, (uintptr_t)function);
    if (!entry)
        return call_refuse(CUDA_INVALID_HANDLE, "Pass the name of a __global__ function.",
                           "the function that it was given is not a kernel");
    Function *known = entry->pointer;
    if (!known->kernel) known->kernel = executable_kernel(&executable, known->symbol);
    if (!known->kernel)
        session_unsupported(call_place(), "the simulator was given no PTX for the kernel %s", known->symbol);
    *kernel = known->kernel;
    return CUDA_OK;
}

Buffer *registry_shadowed(const void *address) {
    VEC_EACH(variable, &variables)
        if (variable->shadow && (uintptr_t)address - (uintptr_t)variable->shadow < variable->size)
            return buffer_of(variable);
    return NULL;
}

static CudaError refuse_symbol(const void *symbol) {
    const Buffer *meant = registry_shadowed(symbol);
    if (meant)
        return call_refuse(CUDA_INVALID_SYMBOL, "Pass the variable itself, and the distance in bytes as the offset.",
                           "its symbol is an address inside %s, not the variable", describe_buffer(meant).text);
    if (buffer_near((uintptr_t)symbol))
        return call_refuse(CUDA_INVALID_SYMBOL, "Use cudaMemcpy for a pointer to device memory.",
                           "its symbol is a device pointer, not a __device__ or __constant__ variable");
    return call_refuse(CUDA_INVALID_SYMBOL,
                       "Pass the variable by its bare name: "
                       "`&name` and \"name\" are other values, which live on the host.",
                       "its symbol is not a __device__ or __constant__ variable");
}

CudaError registry_variable(const void *symbol, Buffer **buffer) {
    VEC_EACH(variable, &variables) {
        if (!symbol || symbol != (variable->managed ? *variable->managed : variable->shadow)) continue;
        *buffer = buffer_of(variable);
        return CUDA_OK;
    }
    return refuse_symbol(symbol);
}

static void add_variable(Variable variable) {
    runtime_lock();
    VEC_PUSH(&variables, variable);
    runtime_unlock();
}

// nvcc passes more arguments than some of these take, which the calling convention allows.
EXPORT void **__cudaRegisterFatBinary(void);
EXPORT void __cudaRegisterFatBinaryEnd(void);
EXPORT void __cudaUnregisterFatBinary(void);
EXPORT void __cudaRegisterFunction(void **handle, const void *function, const char *symbol);
EXPORT void __cudaRegisterVar(void **handle, const char *shadow, const char *symbol, const char *name, int external,
                              size_t size);
EXPORT void __cudaRegisterManagedVar(void **handle, void **pointer, const char *symbol);
EXPORT void __cudaRegisterHostVar(void);
EXPORT char __cudaInitModule(void);
EXPORT void warpbook_sim_register_linked(void (*register_all)(void **handle));

void **__cudaRegisterFatBinary(void) {
    return &module;
}

void __cudaRegisterFatBinaryEnd(void) {}

void __cudaUnregisterFatBinary(void) {}

void __cudaRegisterHostVar(void) {}

void __cudaRegisterFunction(void **handle, const void *function, const char *symbol) {
    (void)handle;
    Function *known = xmalloc(sizeof *known);
    *known = (Function){.symbol = symbol};
    runtime_lock();
    MapValue *entry = map_at(&functions, (uintptr_t)function);
    free(entry->pointer); // Each file that uses a template registers it.
    entry->pointer = known;
    runtime_unlock();
}

void __cudaRegisterVar(void **handle, const char *shadow, const char *symbol, const char *name, int external,
                       size_t size) {
    (void)handle, (void)name, (void)external;
    add_variable((Variable){.symbol = symbol, .shadow = shadow, .size = size});
}

void __cudaRegisterManagedVar(void **handle, void **pointer, const char *symbol) {
    (void)handle;
    add_variable((Variable){.symbol = symbol, .managed = pointer});
}

// Called before host code first uses a managed variable.
char __cudaInitModule(void) {
    runtime_lock();
    session_start();
    VEC_EACH(variable, &variables)
        if (variable->managed) *variable->managed = (void *)buffer_of(variable)->address;
    runtime_unlock();
    return 1;
}

void warpbook_sim_register_linked(void (*register_all)(void **handle)) {
    register_all(&module);
}
