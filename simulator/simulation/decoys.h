// Tells whether a result came from the inputs on the device. The host is shown a decoy in place of each input, however
// it looks, and kernels see the real thing, however it reaches them. So a program whose host only moves its inputs, and
// reads what kernels made of them, gives the same result as ever; one whose host works on them does not.
// Unlike every other observer, this one changes memory. It has a run to itself: see kernels/support/README.md.
#pragma once

#include "simulator/machine/machine.h"

typedef struct Decoys Decoys;

// The machine owns the result.
Decoys *decoys_start(Machine *machine);
// The device must be idle. `bytes` are those of `buffer`, which is NULL for pageable memory.
// Values too much alike to be recognised again get no decoy.
void decoys_add(Decoys *decoys, const Buffer *buffer, uint8_t *bytes, size_t count, size_t element_size);
void decoys_clear(Decoys *decoys);
