// What nvcc's start-up code says about the program: which host address stands for which kernel or variable.
// The caller holds the lock.
#pragma once

#include "simulator/machine/card/cuda_error.h"
#include "simulator/machine/machine.h"

// These refuse the call in progress when the address stands for nothing.
CudaError registry_kernel(const void *function, Kernel **kernel);
CudaError registry_variable(const void *symbol, Buffer **buffer);

// The variable whose host-side stand-in holds this address, or NULL.
Buffer *registry_shadowed(const void *address);
