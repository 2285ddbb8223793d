// Spares the repeats of a benchmark's loop. A launch that had no finding, made again with the same arguments on the
// same input, does the same again; so its output is put back, and only its order with other work is checked.
#pragma once

#include "simulator/speculation/speculation.h"

typedef struct Repeats Repeats;

// The machine owns the result.
Repeats *repeats_start(Machine *machine, const Observers *observers);
// Call before any block of the grid has run. Returns whether they have all been dealt with.
bool repeats_replay(Repeats *repeats, Grid *grid);
// For a grid whose blocks were all committed.
void repeats_record(Repeats *repeats, const Grid *grid, const Footprints *footprints, uint64_t steps);
