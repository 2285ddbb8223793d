// launch-config and pending-launch-limit: the GPU refused a launch, so the kernel never ran.
#pragma once

#include "simulator/findings/finding.h"

typedef struct LaunchCheck LaunchCheck;

// The machine owns the result.
LaunchCheck *launch_check_start(FindingLog *findings);

// The runtime calls these for the host. `returns_error` is false for <<< >>>, whose failure only cudaGetLastError
// shows.
void launch_check_refused(LaunchCheck *check, Place place, const Launch *launch, CudaError error, const char *why,
                          bool returns_error);
// The calling thread got this from cudaGetLastError or cudaPeekAtLastError.
void launch_check_error_read(LaunchCheck *check, CudaError error);
