// Who last wrote each word of global memory, so that a checker can tell how the work was done.
#pragma once

#include "simulator/include/warpbook_sim.h"
#include "simulator/machine/machine.h"

typedef struct {
    NoteKey key;
    bool is_wanted; // nothing is followed until a checker sets this
} LastWriters;

// The machine owns the result.
LastWriters *writers_start(Machine *machine);

typedef struct {
    WarpbookSimWriters writers;
    Map threads;
} WriterTally;

// Adds one element, which is known to have been written.
void writers_count(const LastWriters *last, WriterTally *tally, const Buffer *buffer, size_t offset, size_t size);
// Frees the tally.
WarpbookSimWriters writers_total(WriterTally *tally);
void writers_forget(const LastWriters *last, Buffer *buffer, size_t offset, size_t bytes);
