// The host's events. Their times come from the simulated clock. The caller holds the lock.
#pragma once

#include "simulator/runtime/call.h"

// Destroys every event that the program made.
void events_reset(Runtime *runtime);
