// What the tracers share.
#pragma once

#include "simulator/measure/trace/trace.h"

typedef struct {
    size_t state_size; // it starts zeroed, apart from its Tracer
    Observer observer;
    void (*flush)(void *state); // writes its records and forgets them
} TracerKind;

extern const TracerKind elements_tracer, blocks_tracer, race_tracer, traffic_tracer, pools_tracer;

// A tracer's note on a block is a number, which starts as 0.
static inline uintptr_t trace_number(const Tracer *tracer, const Block *block) {
    return (uintptr_t)note_get(&block->notes, tracer->key);
}

static inline void trace_set_number(const Tracer *tracer, Block *block, uintptr_t number) {
    note_set(&block->notes, tracer->key, (void *)number);
}

// These copy their strings, for a trace to own.
CodeLocation trace_location(Place place);
KernelLaunch trace_launch(const Task *task);
BufferLabel trace_buffer_label(const Buffer *buffer);
// Adds the case's name, writes the trace and frees it.
void trace_write(const Tracer *tracer, Trace trace);
