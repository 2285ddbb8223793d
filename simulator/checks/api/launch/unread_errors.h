// A refused launch is an error while the program does not know of it, and a warning once every thread that was refused
// has read the failure. This module keeps the count, and sets the finding's severity.
#pragma once

#include "simulator/findings/finding.h"

typedef struct {
    Machine *machine;
    Map by_thread;     // lists of findings and their errors
    Map thread_counts; // how many threads have yet to read it, for each finding
} UnreadErrors;

// `thread` is any number that tells threads apart. The finding may be NULL.
void unread_errors_add(UnreadErrors *errors, uint64_t thread, Finding *finding, CudaError error);
// One look at the last error covers all the thread's earlier failures of that kind, as after a loop of launches.
void unread_errors_read(UnreadErrors *errors, uint64_t thread, CudaError error);
void unread_errors_free(UnreadErrors *errors);
