// The host's signals: touches of guarded memory, device pointers used on the host, crashes, and the runner's SIGTERM.
#pragma once

#include "simulator/runtime/call.h"

// Call on the main thread.
void signals_start(Runtime *runtime);
