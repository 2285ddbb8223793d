// How the learner's host code is compiled, so that findings can be about it too.
#pragma once

#include "runner/check/state.h"

// Takes back the watching of loads, for code that cannot be linked with it.
#define HOST_FLAG_UNWATCHED "-Xcompiler=-fno-sanitize=thread"

// Whether its loads are to call guest/loads.cpp, which the program then needs.
bool host_flags_watch_loads(const Check *check, const TargetDevice *target);
void host_flags_add(const Check *check, const TargetDevice *target, Strings *flags);
