// The checks of what the host does. The machine has no events for that, so the runtime calls these directly.
#pragma once

#include "simulator/findings/finding.h"
#include "simulator/simulation/simulation.h"

// As finding_at, counting one, but NULL outside `check` mode.
static inline Finding *host_finding(FindingCode code, Place place, uint64_t variant) {
    return checks_mode() == MODE_CHECK ? finding_at(code, place, variant, 1) : NULL;
}

typedef struct {
    const char *name; // such as "cudaMemcpy"
    Place place;
} HostCall;

// `why` is a clause about the call, and `help` a sentence.
void api_error_report(HostCall call, CudaError error, const char *why, const char *help);
// The latest copy or memset to fail; its name is NULL if none has.
HostCall api_error_failed_transfer(void);

// `returns_error` is false for <<< >>>, whose failure only cudaGetLastError shows.
void launch_config_report(Place place, const Launch *launch, CudaError error, const char *why, bool returns_error);
// The calling thread got this from cudaGetLastError or cudaPeekAtLastError.
void refusals_read_on_host(CudaError error);

// Bytes of a copy or memset that are not all inside a live buffer.
typedef struct {
    const Buffer *buffer;
    uint64_t address;
    size_t bytes;
    bool writes;
} HostRange;

// `task` is NULL at the call, and the copy's own if the buffer was freed before its turn.
void host_range_report(HostCall call, const Task *task, HostRange range);
void double_free_report(HostCall call, const Buffer *buffer, Place first_free);

// A signal that the program cannot survive.
typedef struct {
    int signal;
    bool has_address, writes, out_of_stack;
    uint64_t address;
    HostCall call; // its name is NULL outside CUDA's functions
} HostFault;

// Both findings end the run. The first is false, and reports nothing, unless the address is in or near CUDA's memory.
bool device_pointer_report(const HostFault *fault);
void crash_report(const HostFault *fault);

// The simulator cannot go on, even in the checker's own work.
void unsupported_report(Place place, const char *message);

// At exit.
void leak_report(void);
void printf_lost_report(void);
