// The process that stands between the caller and a program. Only process.c uses it.
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "runner/os/process/process.h"

// Asks the supervisor to stop the program as a time limit would.
enum { SUPERVISOR_INTERRUPT = SIGUSR1 };

typedef struct {
    const ProcessSpec *spec;
    pid_t caller;
    int input;             // the program's stdin
    int captured[2];       // files that receive its stdout and stderr
    ProcessResult *result; // in memory shared with the caller; its texts are left alone
} Supervision;

// Call in a fresh fork with all signals blocked.
_Noreturn void supervisor_main(const Supervision *supervision);
