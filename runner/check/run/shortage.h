// Telling that the machine ran out of memory, which says nothing about the learner's code.
#pragma once

#include "runner/check/run/execution.h"

#define SHORTAGE_HELP \
    "This says nothing about your code. Close other programs, or raise the limit on memory (`ulimit -v`, or the " \
    "container's or the job's), and check again. With `grade`, use fewer --jobs."

// Whether that, and not one of our limits, ended the run.
bool shortage_ended(const Execution *execution);
// Adds the finding for such a run. `who` is "the program" or the like.
Finding *shortage_report(const Execution *execution, const char *who, Findings *findings);
