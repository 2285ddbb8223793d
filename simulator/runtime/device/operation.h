// The operations that the host has issued, as a graph: it tells which of them a wait covers.
//
// An operation lasts at least until the next one is made. Whoever needs it for longer, or lets go of the lock, holds
// it. The rest are freed once they are awaited, and until then are merged, so that a loop without a wait does not grow.
#pragma once

#include "simulator/machine/schedule/task.h"

typedef struct StreamOperation StreamOperation;
typedef VEC(StreamOperation *) OperationList;

struct StreamOperation {
    Task *task;
    size_t work; // what it leaves the host to wait for: 0 for a marker, like the record of an event; more after merging
    size_t holders;
    bool awaited;
    OperationList earlier; // what it directly follows; emptied once it is awaited

    // For a sweep.
    bool is_pinned;
    size_t unvisited_followers;
    struct VectorClock *covered_by; // the pinned operations that it comes before
    StreamOperation *merged_into;
};

typedef struct {
    OperationList all;
    size_t kept; // by the last sweep
} Operations;

// Takes over the caller's reference to the task.
StreamOperation *operation_new(Operations *operations, Task *task, size_t work);

// Makes a variable hold this operation in place of the one before. Either may be NULL.
static inline void operation_set(StreamOperation **variable, StreamOperation *operation) {
    if (operation) operation->holders++;
    if (*variable) (*variable)->holders--;
    *variable = operation;
}

// Marks it, and all before it, as awaited. Returns the work of those that were not.
size_t operation_mark_awaited(StreamOperation *operation);
// Whether this or anything before it, other than a marker, has yet to run.
bool operation_is_pending(StreamOperation *operation);
