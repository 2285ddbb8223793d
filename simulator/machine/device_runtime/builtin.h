// The functions that PTX declares and the driver supplies: printf, assert, malloc and the device runtime.
#pragma once

#include "simulator/machine/machine.h"

// One thread's call. A dim3 takes three arguments.
typedef struct ThreadCall {
    Machine *machine;
    Step step;
    unsigned lane;
    uint64_t arguments[MAX_BUILTIN_ARGUMENTS];
} ThreadCall;

// NULL for a name that we do not supply.
const Builtin *builtin_named(const char *name);

// Ends with an empty entry.
extern const Builtin DEVICE_RUNTIME[];

void device_runtime_free(DeviceRuntime *runtime);

uint64_t builtin_malloc(const ThreadCall *call, size_t bytes);
void builtin_free(const ThreadCall *call, uint64_t address);
