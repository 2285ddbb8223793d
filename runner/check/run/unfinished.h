// A program's own main that was stopped while still at work has done nothing wrong: it could not be checked.
#pragma once

#include "runner/check/run/execution.h"

// Rewords the finding that ended the run, if that is what happened, and has the report say what went unchecked.
void unfinished_explain(Check *check, Execution *execution, Finding *ending);
