// Builds the programs of a check: the learner's own, or the checker's driver and judge, for each target.
#pragma once

#include "runner/check/state.h"

// False when there is nothing to run. The report's findings then say why; they also get the compiler's warnings.
bool programs_build(Check *check);
