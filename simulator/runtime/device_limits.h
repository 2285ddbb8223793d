// The device's limits, some of which are settled by the first launch that depends on them.
#pragma once

#include "simulator/machine/card/gpu.h"

// Refuses the call in progress when the limit is unknown, or can no longer change.
CudaError limits_set(int limit, size_t value);
CudaError limits_get(int limit, size_t *value);
void limits_note_launch(Kernel *kernel, Place place);
void limits_reset(void);
