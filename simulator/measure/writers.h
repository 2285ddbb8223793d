// Who last wrote each word of global memory, so that a checker can tell how the work was done.
#pragma once

#include "simulator/include/warpbook_sim.h"
#include "simulator/machine/machine.h"

enum { KEPT_RESULTS = 8 };

typedef struct Writers Writers;

// All that kernels have left in one buffer: the bytes from the first that they wrote to the last.
typedef struct {
    Writers *writers;
    size_t offset, size;
    uint64_t hash;
} KernelResult;

typedef struct {
    NoteKey key;
    bool is_wanted;                   // nothing is followed until a checker sets this
    KernelResult freed[KEPT_RESULTS]; // the latest, in a ring
    size_t freed_count;
} LastWriters;

// The machine owns the result.
LastWriters *writers_start(Machine *machine);

// A hash of a thread. Memory that no thread wrote has 0.
typedef uint32_t Writer;
// For stores that had no event.
Writer writers_thread(const Grid *grid, uint64_t block, unsigned thread);
void writers_note(const LastWriters *last, Buffer *buffer, size_t offset, size_t bytes, Writer writer);

// If the host filled these bytes with all that kernels left in another buffer, they get that buffer's writers.
void writers_trace_relay(const LastWriters *last, const Machine *machine, Buffer *buffer, size_t offset, size_t size);
void writers_forget_freed(LastWriters *last);

typedef struct {
    WarpbookSimWriters writers;
    Map threads;
} WriterTally;

// Adds one element, which is known to have been written.
void writers_count(const LastWriters *last, WriterTally *tally, const Buffer *buffer, size_t offset, size_t size);
// Frees the tally.
WarpbookSimWriters writers_total(WriterTally *tally);
void writers_forget(const LastWriters *last, Buffer *buffer, size_t offset, size_t bytes);
