// What nvcc's start-up code says about the program: which host address stands for which kernel or variable.
// The caller holds the lock.
#pragma once

#include "base/map.h"
#include "simulator/machine/machine.h"
#include "simulator/runtime/call.h"

typedef struct {
    const char *symbol;
    const char *host_address; // of its stand-in; NULL for a managed variable
    size_t size;
    void **managed; // the pointer through which host code reaches a managed variable
} RegisteredVariable;

typedef struct {
    Map kernels; // by the address of the host function
    VEC(RegisteredVariable) variables;
    void *module; // its address is every module's handle, since the device code comes from the PTX files
} Registry;

// These refuse the call in progress when the address stands for nothing.
CudaError registry_kernel(Runtime *runtime, const void *function, Kernel **kernel);
CudaError registry_variable(Runtime *runtime, const void *symbol, Buffer **buffer);

// The variable whose host-side stand-in holds this address, or NULL.
Buffer *registry_variable_at(Runtime *runtime, const void *address);
