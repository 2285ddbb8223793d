// A cudaMemcpy from pageable memory may return before its bytes have arrived, so later work can conflict with it.
// Nearly all later work follows it anyway, and stamps cost three times the bytes that they stand for. So an upload is
// stamped only when a task starts that may not follow it.
#pragma once

#include "simulator/ordering/conflicts.h"

// Start it after the finder. The machine owns its state.
void uploads_start(ConflictFinder *finder);
