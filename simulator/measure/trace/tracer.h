// What the tracers share. Each fills a Trace, which owns copies of its strings, and hands it to trace_write.
#pragma once

#include "protocol/traces.h"
#include "simulator/measure/trace/trace.h"

typedef struct {
    Observer observer;
    void (*flush)(void); // writes its records and forgets them
} Tracer;

extern const Tracer elements_tracer, blocks_tracer, race_tracer, traffic_tracer, pools_tracer;

bool trace_is_on(PictureKind picture);

// A resident block's NOTE_TRACE.
typedef struct {
    uint32_t barriers; // that it has passed
    uint32_t span;     // for blocks.c: from 1, or 0 when it is not followed
} BlockTrace;

static inline BlockTrace *trace_of_block(const Block *block) {
    return block->notes[NOTE_TRACE];
}

CodeLocation trace_location(Place place);
KernelLaunch trace_launch(const Task *task);
BufferLabel trace_buffer_label(const Buffer *buffer);

static inline Dimensions trace_dimensions(Dim3 size) {
    return (Dimensions){size.x, size.y, size.z};
}

// Writes it as a record of the current case, and frees what it owns.
void trace_write(Trace trace);
