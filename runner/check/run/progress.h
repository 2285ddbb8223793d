// Turns the simulator's `progress` records into a line for a person. Times are seconds since the run began.
#pragma once

#include "base/text.h"
#include "protocol/records.h"

// A zeroed one has heard nothing.
typedef struct {
    DeviceProgress latest;  // that named a kernel
    bool has_ended;         // that kernel
    double heard, advanced; // when a record last named it, and last had more blocks done
    double first_heard;     // of this launch, when `first_done` were done
    long long first_done;
} RunProgress;

void run_progress_take(RunProgress *progress, const DeviceProgress *record, double now);
// Such as "[12 s] `direct`: 1200 of 4096 blocks, about 29 s left".
void run_progress_describe(const RunProgress *progress, double now, Text *text);
void run_progress_free(RunProgress *progress);
