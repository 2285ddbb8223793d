// Streams, and the work issued to them. This is where CUDA's ordering rules become edges between the machine's tasks,
// and where the runtime remembers what the host has waited for. Streams and work last for the whole run.
#pragma once

#include "simulator/machine/schedule/task.h"

typedef struct Work {
    Task *task;
    bool is_point; // it only marks a place in its stream
    bool awaited;
    VEC(struct Work *) earlier; // emptied once it is awaited
} Work;

typedef struct {
    uint32_t number; // 0 for the legacy default stream
    unsigned flags;
    int priority;
    bool destroyed;
    Place destroyed_at;
    Work *last; // or NULL
} Stream;

enum { STREAM_NON_BLOCKING = 1 };

// A stream's handle is its address.
Stream *stream_new(unsigned flags, int priority);
// Also takes the handles of the default streams. Refuses the call in progress when there is no such stream.
CudaError stream_find(void *handle, Stream **stream);
// Destroys every stream that the program made.
void streams_reset(void);

// Submits the task for the call in progress, after what the stream must follow.
// The task keeps a `place` and `what` that are already set.
Work *stream_issue(Stream *stream, Task *task);
// Likewise for a mere point in the stream, which follows `also` too, unless that is NULL.
Work *stream_mark(Stream *stream, Work *also);

typedef VEC(Work *) WorkList;
// The latest work that a wait for this stream covers, or with NULL a wait for the device. The caller frees the list.
WorkList stream_ends(const Stream *stream);

// The host has learnt that this finished work is done.
void work_await(Work *work);
// Whether this or anything before it, other than a point, has yet to run.
bool work_is_ahead(Work *work);
// How much work, other than points, nothing has waited for.
size_t work_unawaited(void);
// Whether an unfinished kernel looks as if it could be waiting for the host.
bool work_may_poll(void);

// How many streams the program has ever had.
uint32_t stream_count_made(void);
