// Running the learner's own main, with no judge.
#pragma once

#include "runner/check/state.h"

// Adds to the target's findings, and gives the report the program's output and exit status. Only with `echo` do
// they pass through to the caller's. False when the program exited with a status other than 0.
bool own_main_run(Check *check, TargetDevice *target, bool echo);
// Runs the optimised build on the simulator, and gives the report its counts.
void own_main_profile(Check *check, const TargetDevice *target);
