// Builds checkers and starters into the cache while the learner reads or edits, so that a first check is as quick as
// the later ones. A zeroed WarmUp has nothing to do.
#pragma once

#include "runner/workbook/background.h"

typedef struct {
    BackgroundCheck check;
    const Exercise *exercises[2]; // still to build, the first first; NULL for none
} WarmUp;

// Replaces what was planned. Either may be NULL.
void warm_up_plan(WarmUp *warm_up, const Exercise *current, const Exercise *next);
// Call it now and then while nothing else runs. It never waits.
void warm_up_continue(WarmUp *warm_up, const CheckRequest *settings);
// Makes way for an activity. What was being built is begun again later.
void warm_up_pause(WarmUp *warm_up);
