// Runs the submitted tasks. There is one machine, and the caller sees to it that one thread uses it at a time.
#pragma once

#include <signal.h>

#include "base/text.h"
#include "simulator/machine/schedule/task.h"

typedef struct {
    uint64_t seed;
    uint64_t max_steps; // warp instructions
} MachineSettings;

void machine_start(MachineSettings settings);

extern Executable executable;
bool machine_link(Error *error);
void machine_reset_variables(void);
Buffer *machine_variable(const char *name);

typedef enum {
    RUN_DONE,
    RUN_STALLED, // every thread waits for memory to change: only the host can help
    RUN_PAUSED,  // the steps that were asked for are used up
    RUN_HALTED,  // the run cannot go on, and observers have been told why
} RunResult;

// Runs all that is ready until `goal` is done, or with NULL until everything is; `steps` of 0 sets no bound.
// With a bound, the caller is only looking, so a wait on the clock is RUN_STALLED after a short jump of the clock.
// A fault ends every task at once, which is RUN_DONE.
RunResult machine_run(const Task *goal, uint64_t steps);
// After RUN_STALLED, when the host is not going to help: tells observers who waits for what.
void machine_report_stall(void);

// The sticky error of a kernel's fault, or CUDA_OK.
CudaError machine_fault(void);
// Cancels what is left and clears the fault.
void machine_reset(void);

uint64_t machine_now_ns(void);
// Those that are running count too.
size_t machine_unfinished_tasks(void);

// A signal handler sets this to end a machine_run in progress as a time-out, with RUN_HALTED.
extern volatile sig_atomic_t machine_interrupted;

// What kernels have printed and the host has not yet taken. The caller writes it out and clears it.
typedef struct {
    Text text;
    Text asserts;      // for stderr
    size_t calls;      // that fitted in the buffer
    Place first_place; // of the earliest of them
    Task *first_task;
} DeviceOutput;

extern DeviceOutput device_output;
