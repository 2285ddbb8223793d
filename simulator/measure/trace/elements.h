// Who touched each element of a buffer. elements.c gathers that, and elements_record.c sums it up.
#pragma once

#include "base/map.h"
#include "simulator/measure/trace/trace.h"

// These are written into records as they are.
enum {
    MARK_READ = 1,
    MARK_WRITTEN = 2,
    MARK_ATOMIC = 4,
    MARK_DOUBLED = 8, // two threads of one grid wrote it, with no barrier between
    MARK_MISSED = 16, // the kernel wrote other elements, but not this
    MARK_OUTSIDE = 32,
    MARK_READERS = 64, // more than one thread read it
};

// A thread is its block's number times MAX_BLOCK_THREADS, plus its own.
typedef struct {
    uint32_t reader, writer; // the lowest of each
    uint32_t last_writer;
    uint16_t moment; // a hash of that write's grid and the byte within the element
    uint8_t barriers, marks;
} Element;

// The threads of block 0 whose first elements show how long a row is.
enum { PROBE_ORIGIN, PROBE_RIGHT, PROBE_BELOW, PROBE_COUNT };

typedef struct {
    Buffer buffer;    // a copy, since a shared array goes with its block
    const Task *task; // the first grid that touched it; of a shared array only that grid's block 0 is followed
    bool was_ignored; // an output that no kernel touched
    uint32_t element_size;
    size_t count, traced; // elements; only the first `traced` are followed
    Element *elements;
    Map outside;                // from an index, which may be below zero, to an Element
    size_t probes[PROBE_COUNT]; // from 1
} TracedBuffer;

// Adds an object to the array that is open.
void elements_record(Record *record, TracedBuffer *traced);
