// Who touched each element of a buffer. elements.c gathers that, and elements_summary.c sums it up.
#pragma once

#include "base/map.h"
#include "simulator/measure/trace/tracer.h"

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

BufferTrace elements_summarise(TracedBuffer *traced);
