#include "simulator/runtime/device/stream.h"

#include "simulator/program/program.h"
#include "simulator/runtime/runtime.h"

enum { HANDLE_LEGACY = 1, HANDLE_PER_THREAD = 2 };

static Stream *make_stream(Runtime *runtime, unsigned flags, int priority) {
    Stream *stream = machine_alloc(runtime->machine, sizeof *stream);
    *stream = (Stream){.number = ++runtime->streams.created, .flags = flags, .priority = priority};
    return stream;
}

Stream *stream_new(Runtime *runtime, unsigned flags, int priority) {
    Stream *stream = make_stream(runtime, flags, priority);
    map_at(&runtime->streams.by_handle, (uintptr_t)stream)->pointer = stream;
    return stream;
}

CudaError stream_find(Runtime *runtime, void *handle, Stream **stream) {
    uintptr_t number = (uintptr_t)handle;
    if (!number) number = this_thread.call.kind == CALL_PER_THREAD ? HANDLE_PER_THREAD : HANDLE_LEGACY;
    *stream = &runtime->streams.legacy;
    if (number == HANDLE_LEGACY) return CUDA_OK;
    if (number == HANDLE_PER_THREAD) {
        if (!this_thread.default_stream) this_thread.default_stream = make_stream(runtime, 0, 0);
        *stream = this_thread.default_stream;
        return CUDA_OK;
    }
    if (!map_find(&runtime->streams.by_handle, number))
        return REFUSE(CUDA_INVALID_HANDLE, "Create it with cudaStreamCreate first.", "its stream was never created");
    *stream = handle;
    if (!(*stream)->destroyed) return CUDA_OK;
    return REFUSE(CUDA_INVALID_HANDLE, "Destroy a stream only after its last use.",
                  "its stream was destroyed at line %u", place_line((*stream)->destroyed_at));
}

void streams_reset(Runtime *runtime) {
    const Map *all = &runtime->streams.by_handle;
    for (size_t i = 0; i < all->capacity; i++) {
        Stream *stream = all->entries[i].used ? all->entries[i].value.pointer : NULL;
        if (!stream || stream->destroyed) continue;
        stream->destroyed = true;
        stream->destroyed_at = call_place(runtime);
    }
}

static bool is_outstanding(const StreamOperation *operation) {
    return operation && !operation->awaited;
}

OperationList stream_tails(Runtime *runtime, const Stream *stream) {
    OperationList tails = {0};
    const Stream *own = stream ? stream : &runtime->streams.legacy;
    if (is_outstanding(own->last)) VEC_PUSH(&tails, own->last);
    if (own != &runtime->streams.legacy) return tails;

    size_t kept = 0;
    VEC_EACH(other, &runtime->streams.busy) {
        if (!is_outstanding((*other)->last)) {
            (*other)->last = NULL;
            continue;
        }
        if (!stream || !((*other)->flags & STREAM_NON_BLOCKING)) VEC_PUSH(&tails, (*other)->last);
        runtime->streams.busy.items[kept++] = *other;
    }
    runtime->streams.busy.count = kept;
    return tails;
}

// What the host has awaited needs no edge: every new task follows it anyway.
static void follow(StreamOperation *operation, StreamOperation *earlier) {
    if (!is_outstanding(earlier)) return;
    task_follow(operation->task, earlier->task);
    VEC_PUSH(&operation->earlier, earlier);
}

static StreamOperation *submit(Runtime *runtime, Stream *stream, Task *task, StreamOperation *dependency,
                               bool is_marker) {
    Streams *streams = &runtime->streams;
    StreamOperation *operation = machine_alloc(runtime->machine, sizeof *operation);
    *operation = (StreamOperation){.task = task, .is_marker = is_marker};
    if (!task->place) task->place = call_place(runtime);
    if (!task->what) task->what = this_thread.call.name;
    task->stream = stream->number;
    task->earlier_host_function = stream->host_function;
    task->from_checker = runtime->findings->in_checker_work;

    SCOPED_FREE OperationList tails = stream_tails(runtime, stream);
    VEC_EACH(tail, &tails) follow(operation, *tail);
    if (stream != &streams->legacy && !(stream->flags & STREAM_NON_BLOCKING)) follow(operation, streams->legacy.last);
    if (dependency != stream->last) follow(operation, dependency);

    if (stream != &streams->legacy && !stream->last) VEC_PUSH(&streams->busy, stream);
    stream->last = operation;
    task_submit(task);
    return operation;
}

static bool polls_a_flag(const Program *program) {
    VEC_EACH(loop, &program->loops)
        if (loop->polls) return true;
    return false;
}

StreamOperation *stream_issue(Runtime *runtime, Stream *stream, Task *task) {
    StreamOperation *operation = submit(runtime, stream, task, NULL, false);
    runtime->streams.unawaited++;
    if (task->launch.kernel && polls_a_flag(kernel_program(task->launch.kernel)))
        VEC_PUSH(&runtime->streams.pollers, task);
    guard_close(runtime);
    queue_note_issue(runtime);
    return operation;
}

StreamOperation *stream_mark(Runtime *runtime, Stream *stream, StreamOperation *dependency) {
    return submit(runtime, stream, task_new_action(runtime->machine, NULL, NULL), dependency, true);
}

void operation_await(Runtime *runtime, StreamOperation *operation) {
    if (operation->awaited) return;
    task_await(operation->task);
    SCOPED_FREE OperationList to_visit = {0};
    VEC_PUSH(&to_visit, operation);
    while (to_visit.count) {
        StreamOperation *done = to_visit.items[--to_visit.count];
        if (done->awaited) continue;
        done->awaited = true;
        runtime->streams.unawaited -= !done->is_marker;
        VEC_EACH(earlier, &done->earlier) VEC_PUSH(&to_visit, *earlier);
        VEC_FREE(&done->earlier);
    }
    if (!runtime->streams.unawaited) guard_open_all(&runtime->guard);
}

void operation_await_earlier(Runtime *runtime, StreamOperation *operation) {
    if (operation->awaited) return;
    VEC_EACH(earlier, &operation->earlier) operation_await(runtime, *earlier);
    operation->is_marker = true;
    if (!--runtime->streams.unawaited) guard_open_all(&runtime->guard);
}

bool operation_is_pending(StreamOperation *operation) {
    SCOPED(map_free) Map seen = {0};
    SCOPED_FREE OperationList to_visit = {0};
    VEC_PUSH(&to_visit, operation);
    bool pending = false;
    while (to_visit.count && !pending) {
        const StreamOperation *next = to_visit.items[--to_visit.count];
        if (next->task->state == TASK_DONE || map_at(&seen, (uintptr_t)next)->number++) continue;
        pending = !next->is_marker;
        VEC_EACH(earlier, &next->earlier) VEC_PUSH(&to_visit, *earlier);
    }
    return pending;
}

bool streams_may_poll_host(Streams *streams) {
    while (streams->pollers.count && VEC_LAST(&streams->pollers)->state == TASK_DONE) streams->pollers.count--;
    return streams->pollers.count > 0;
}
