// The simulator's life inside the learner's program: set up from the environment, and ended with the `end` record.
// simulator/README.md lists the variables and the records. The caller holds the lock.
#pragma once

#include "simulator/findings/finding.h"

enum { SESSION_STOPPED_STATUS = 70 };

// Loads the PTX and starts the machine, on the first call only: a program pays for nothing until it uses CUDA.
void session_start(void);
// Gives the card its default limits again.
void session_select_gpu(void);
// The architecture that the PTX was written for, such as 80.
int session_ptx_target(void);

// For a run that cannot go on. The finding that says why must have been published.
void session_write_last_records(void);
// Does that and exits.
_Noreturn void session_stop(void);
_Noreturn void session_unsupported(Place place, const char *format, ...) PRINTF_LIKE(2);
// For when the runner's time is up and the machine is not running.
_Noreturn void session_time_out(void);
