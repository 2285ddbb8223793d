// Who last wrote each word of global memory, so that a checker can tell how the work was done.
#pragma once

#include "base/map.h"
#include "simulator/simulation/simulation.h"

typedef struct {
    WarpbookSimWriters writers;
    Map threads;
} WriterTally;

// Adds one element, which is known to have been written.
void writers_count(WriterTally *tally, const Buffer *buffer, size_t offset, size_t size);
// Frees the tally.
WarpbookSimWriters writers_total(WriterTally *tally);
void writers_forget(Buffer *buffer, size_t offset, size_t bytes);
