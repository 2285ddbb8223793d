// Disk space for a check. On a full disk, compilers and programs fail in ways that look like the learner's mistakes.
#pragma once

#include "runner/check/state.h"

// Whether the disk that holds this folder of the cache has enough free.
bool disk_space_suffices(const char *folder, Error *error);
// After a check: if it did not pass and the disk has filled meanwhile, puts that in place of its findings and runs.
void disk_space_review(Check *check);
