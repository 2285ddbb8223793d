// What only the source and the compiler can add to findings about variables. PTX keeps neither a local variable's name
// nor the line of any declaration.
#pragma once

#include "runner/check/judge/locations.h"

// Relates the declarations of the unset or `extern` variables that a finding's line uses. Its location must be
// resolved.
void declarations_relate(const Check *check, Findings *findings);
// For a run that failed. nvcc folds away a use of a variable that it can see is unset, so only its warning shows that
// mistake. Each such warning becomes `uninitialized`, unless the run has found a cause of its own.
void declarations_blame_unset(Findings *compilers, const Findings *runs);
