// NVIDIA's compute-sanitizer, run on the learner's own main, with its reports turned into findings.
#pragma once

#include "runner/check/state.h"

// Runs each of its tools, and adds to the target's findings. What cannot be run becomes a note.
void sanitizer_run(Check *check, TargetDevice *target);
// Findings from one tool's log, placed on the innermost line in the file called `name`.
void sanitizer_parse(const char *log, const char *name, Findings *findings);
