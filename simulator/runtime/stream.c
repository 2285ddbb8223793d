#include "simulator/runtime/stream.h"

#include "base/map.h"
#include "simulator/findings/finding.h"
#include "simulator/program/program.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/guard.h"
#include "simulator/runtime/progress.h"
#include "simulator/runtime/threads.h"

enum { HANDLE_LEGACY = 1, HANDLE_PER_THREAD = 2 };

static Stream legacy;
static THREAD_LOCAL Stream *per_thread;
static Map by_handle;
static uint32_t streams_made;
static VEC(Stream *) busy; // the others whose last work has not been awaited, and perhaps some more
static size_t unawaited;
static VEC(const Task *) pollers;

static Stream *make_stream(unsigned flags, int priority) {
    Stream *stream = xmalloc(sizeof *stream);
    *stream = (Stream){.number = ++streams_made, .flags = flags, .priority = priority};
    return stream;
}

Stream *stream_new(unsigned flags, int priority) {
    Stream *stream = make_stream(flags, priority);
    map_at(&by_handle, (uintptr_t)stream)->pointer = stream;
    return stream;
}

CudaError stream_find(void *handle, Stream **stream) {
    uintptr_t number = (uintptr_t)handle;
    if (!number) number = call_is_per_thread() ? HANDLE_PER_THREAD : HANDLE_LEGACY;
    *stream = &legacy;
    if (number == HANDLE_LEGACY) return CUDA_OK;
    if (number == HANDLE_PER_THREAD) {
        if (!per_thread) per_thread = make_stream(0, 0);
        *stream = per_thread;
        return CUDA_OK;
    }
    if (!map_find(&by_handle, number))
        return call_refuse(CUDA_INVALID_HANDLE, "Create it with cudaStreamCreate first.",
                           "its stream was never created");
    *stream = handle;
    if (!(*stream)->destroyed) return CUDA_OK;
    return call_refuse(CUDA_INVALID_HANDLE, "Destroy a stream only after its last use.",
                       "its stream was destroyed at line %u", place_line((*stream)->destroyed_at));
}

void streams_reset(void) {
    for (size_t i = 0; i < by_handle.capacity; i++) {
        Stream *stream = by_handle.entries[i].used ? by_handle.entries[i].value.pointer : NULL;
        if (!stream || stream->destroyed) continue;
        stream->destroyed = true;
        stream->destroyed_at = call_place();
    }
}

static bool is_outstanding(const Work *work) {
    return work && !work->awaited;
}

WorkList stream_ends(const Stream *stream) {
    WorkList ends = {0};
    const Stream *own = stream ? stream : &legacy;
    if (is_outstanding(own->last)) VEC_PUSH(&ends, own->last);
    if (own != &legacy) return ends;

    size_t kept = 0;
    VEC_EACH(other, &busy) {
        if (!is_outstanding((*other)->last)) {
            (*other)->last = NULL;
            continue;
        }
        if (!stream || !((*other)->flags & STREAM_NON_BLOCKING)) VEC_PUSH(&ends, (*other)->last);
        busy.items[kept++] = *other;
    }
    busy.count = kept;
    return ends;
}

// What the host has awaited needs no edge: every new task follows it anyway.
static void follow(Work *work, Work *earlier) {
    if (!is_outstanding(earlier)) return;
    task_follow(work->task, earlier->task);
    VEC_PUSH(&work->earlier, earlier);
}

static Work *submit(Stream *stream, Task *task, Work *also, bool is_point) {
    Work *work = xmalloc(sizeof *work);
    *work = (Work){.task = task, .is_point = is_point};
    if (!task->place) task->place = call_place();
    if (!task->what) task->what = call_name();
    task->stream = stream->number;
    task->is_own = findings_in_own_work();

    WorkList ends = stream_ends(stream);
    VEC_EACH(end, &ends) follow(work, *end);
    VEC_FREE(&ends);
    if (stream != &legacy && !(stream->flags & STREAM_NON_BLOCKING)) follow(work, legacy.last);
    if (also != stream->last) follow(work, also);

    if (stream != &legacy && !stream->last) VEC_PUSH(&busy, stream);
    stream->last = work;
    task_submit(task);
    return work;
}

static bool polls_a_flag(const Program *program) {
    VEC_EACH(loop, &program->loops)
        if (loop->polls) return true;
    return false;
}

Work *stream_issue(Stream *stream, Task *task) {
    Work *work = submit(stream, task, NULL, false);
    unawaited++;
    if (task->launch.kernel && polls_a_flag(kernel_program(task->launch.kernel))) VEC_PUSH(&pollers, task);
    guard_close();
    progress_note_issue();
    return work;
}

Work *stream_mark(Stream *stream, Work *also) {
    return submit(stream, task_new_action(NULL, NULL), also, true);
}

void work_await(Work *work) {
    if (work->awaited) return;
    task_await(work->task);
    WorkList left = {0};
    VEC_PUSH(&left, work);
    while (left.count) {
        Work *done = left.items[--left.count];
        if (done->awaited) continue;
        done->awaited = true;
        unawaited -= !done->is_point;
        VEC_EACH(earlier, &done->earlier) VEC_PUSH(&left, *earlier);
        VEC_FREE(&done->earlier);
    }
    VEC_FREE(&left);
    if (!unawaited) guard_relax();
}

bool work_is_ahead(Work *work) {
    Map seen = {0};
    WorkList left = {0};
    VEC_PUSH(&left, work);
    bool ahead = false;
    while (left.count && !ahead) {
        const Work *next = left.items[--left.count];
        if (next->task->state == TASK_DONE || map_at(&seen, (uintptr_t)next)->number++) continue;
        ahead = !next->is_point;
        VEC_EACH(earlier, &next->earlier) VEC_PUSH(&left, *earlier);
    }
    VEC_FREE(&left);
    map_free(&seen);
    return ahead;
}

size_t work_unawaited(void) {
    return unawaited;
}

bool work_may_poll(void) {
    while (pollers.count && VEC_LAST(&pollers)->state == TASK_DONE) pollers.count--;
    return pollers.count > 0;
}

uint32_t stream_count_made(void) {
    return streams_made;
}
