// Streams, and the operations issued to them. This is where CUDA's ordering rules become edges between the machine's
// tasks, and where the runtime remembers what the host has waited for. Streams and operations are never freed.
#pragma once

#include "base/map.h"
#include "simulator/machine/schedule/task.h"
#include "simulator/runtime/call.h"

typedef struct StreamOperation {
    Task *task;
    bool is_marker; // it leaves the host no work to wait for, like the record of an event
    bool awaited;
    VEC(struct StreamOperation *) earlier; // what it directly follows; emptied once it is awaited
} StreamOperation;

typedef struct {
    uint32_t number; // 0 for the legacy default stream
    unsigned flags;
    int priority;
    bool destroyed;
    Place destroyed_at;
    StreamOperation *last; // or NULL
    Place host_function;   // where the latest was queued
} Stream;

typedef struct {
    Stream legacy;
    Map by_handle;
    uint32_t created;          // how many the program has ever had
    VEC(Stream *) busy;        // includes every other stream whose last operation has not been awaited
    size_t unawaited;          // operations, not counting markers
    VEC(const Task *) pollers; // launches of kernels that loop on a flag
} Streams;

enum { STREAM_NON_BLOCKING = 1 };

// A stream's handle is its address.
Stream *stream_new(Runtime *runtime, unsigned flags, int priority);
// Also takes the handles of the default streams. Refuses the call in progress when there is no such stream.
CudaError stream_find(Runtime *runtime, void *handle, Stream **stream);
// Destroys every stream that the program made.
void streams_reset(Runtime *runtime);

// Submits the task for the call in progress, after what the stream must follow.
// The task keeps a `place` and `what` that are already set.
StreamOperation *stream_issue(Runtime *runtime, Stream *stream, Task *task);
// Submits a marker, which also follows `dependency` unless that is NULL.
StreamOperation *stream_mark(Runtime *runtime, Stream *stream, StreamOperation *dependency);

typedef VEC(StreamOperation *) OperationList;
// The last operations that a wait for this stream (NULL: for the device) covers. The caller frees the list.
OperationList stream_tails(Runtime *runtime, const Stream *stream);

// Records that the host knows this operation, and all before it, to be done.
void operation_await(Runtime *runtime, StreamOperation *operation);
// The same for all before a finished operation, which itself becomes a marker.
void operation_await_earlier(Runtime *runtime, StreamOperation *operation);
// Whether this or anything before it, other than a marker, has yet to run.
bool operation_is_pending(StreamOperation *operation);
// Whether an unfinished kernel looks as if it could be waiting for the host.
bool streams_may_poll_host(Streams *streams);
