// What `author verify --mutate` prints.
#pragma once

#include "runner/check/mutation/mutation.h"
#include "runner/cli/command.h"

// Runs the mutation, and shows its results as text or JSON.
ExitStatus mutating_run(Mutation *mutation, bool json);
