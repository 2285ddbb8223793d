// The checks of what the host does. The machine has no events for that, so the runtime calls these directly.
#pragma once

#include "simulator/findings/finding.h"

// `why` is a clause about the call, and `help` a sentence.
void api_error_report(FindingLog *findings, HostCall call, CudaError error, const char *why, const char *help);

// Bytes of a copy or memset that are not all inside a live buffer.
typedef struct {
    const Buffer *buffer;
    uint64_t address;
    size_t bytes;
    bool writes;
} HostRange;

// `task` is NULL at the call, and the copy's own if the buffer was freed before its turn.
void host_range_report(FindingLog *findings, HostCall call, const Task *task, HostRange range);
void double_free_report(FindingLog *findings, HostCall call, const Buffer *buffer, Place first_free);

// A signal that the program cannot survive.
typedef struct {
    int signal;
    bool has_address, writes, out_of_stack;
    uint64_t address;
    HostCall call; // its name is NULL outside CUDA's functions
} HostFault;

// Both findings end the run. The first is false, and reports nothing, unless the address is in or near CUDA's memory.
bool device_pointer_report(FindingLog *findings, const HostFault *fault);
void crash_report(FindingLog *findings, const HostFault *fault);

// The simulator cannot go on, even in the checker's own work.
void unsupported_report(FindingLog *findings, Place place, const char *message);

// At exit.
void leak_report(FindingLog *findings);
void printf_lost_report(FindingLog *findings);
