// Compilers and the simulator name the copy of a file that was built. This gives findings the learner's own paths.
#pragma once

#include "runner/check/state.h"

// Also fills in the excerpts.
void places_resolve(const Check *check, Findings *findings);
// The same for every "file" in a record, at any depth.
void places_resolve_record(const Check *check, json_t *record);
// Whether a path that a compiler recorded is the learner's file, or a header beside it.
bool places_is_learners(const Check *check, const char *file);
