// A refused launch is an error while the program does not know of it, and a warning once every thread that was refused
// has read the failure. This module keeps the count, and sets the finding's severity.
#pragma once

#include "simulator/findings/finding.h"
#include "simulator/machine/events.h"

// For the calling host thread, and for the device thread that the failure names. The finding may be NULL.
void refusal_on_host(Finding *finding, CudaError error);
void refusal_on_device(Finding *finding, const DeviceError *failure);
