// Turns the outcome of a build into findings, and decides whose fault a failure is.
#pragma once

#include "runner/check/state.h"

// Adds to the report's findings. True when all the artifacts were built.
bool build_findings_add(Check *check, const Artifacts *artifacts);
