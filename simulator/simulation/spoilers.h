// Tells whether the host had a result before any kernel did, as when a kernel changes an input, so that no decoy stands
// in for it, and the host does the rest. The result is known from an earlier run. If the host hands it to a kernel, it
// is spoiled on the way, which matters only to a program whose kernels do not work it out for themselves.
// This observer changes memory, and shares the run of decoys.h.
#pragma once

#include "simulator/machine/machine.h"

typedef struct Spoilers Spoilers;

// The machine owns the result.
Spoilers *spoilers_start(Machine *machine);
// The device must be idle. Values so much alike that they could be a starting state are left alone.
void spoilers_add(Spoilers *spoilers, const uint8_t *bytes, size_t count, size_t element_size);
void spoilers_clear(Spoilers *spoilers);
