// The costliest access by one warp, in global memory and in shared memory.

#include "simulator/measure/traffic.h"
#include "simulator/measure/trace/tracer.h"

typedef struct {
    Access access; // its pointers are stale, apart from the buffer
    Buffer buffer;
    Task *task;
    Place place;
    uint64_t block, warp, requests, wasteful_requests;
    unsigned waste; // sectors beyond those needed, or extra passes
} WorstAccess;

typedef struct {
    Tracer base;
    WorstAccess worst_in[COUNTED_SHARED + 1];
} TrafficTracer;

// Among equals it is the fullest warp, and then the first, so that the schedule makes little difference.
static bool is_worse(const Access *access, unsigned waste, const WorstAccess *worst) {
    if (!worst->task || waste != worst->waste) return !worst->task || waste > worst->waste;
    unsigned lanes = lanes_count(access->lanes), before = lanes_count(worst->access.lanes);
    if (lanes != before) return lanes > before;
    uint64_t block = access->warp->block->number;
    return block != worst->block ? block < worst->block : access->warp->index < worst->warp;
}

static void on_access(void *state, const Access *access) {
    TrafficTracer *tracer = state;
    CountedSpace space = traffic_space(access->buffer);
    if (space > COUNTED_SHARED || access->kind == ACCESS_UPDATE || warp_task(access->warp)->from_checker) return;
    unsigned waste = space == COUNTED_SHARED ? traffic_bank_conflicts(access)
                                             : traffic_sectors(access) - traffic_sectors_needed(access);
    WorstAccess *worst = &tracer->worst_in[space];
    worst->requests++;
    worst->wasteful_requests += waste > 0;
    if (!is_worse(access, waste, worst)) return;
    worst->access = *access;
    worst->buffer = *access->buffer;
    worst->access.buffer = &worst->buffer;
    task_set(&worst->task, warp_task(access->warp));
    worst->place = access->instruction->place;
    worst->block = access->warp->block->number;
    worst->warp = access->warp->index;
    worst->waste = waste;
}

static void write_worst(TrafficTracer *tracer, const WorstAccess *worst) {
    const Access *access = &worst->access;
    TrafficTrace trace = {.kernel = string_copy(worst->task->what),
                          .location = trace_location(worst->place),
                          .buffer = trace_buffer_label(&worst->buffer),
                          .optimised = tracer->base.is_optimised,
                          .writes = access->kind == ACCESS_WRITE,
                          .block = worst->block,
                          .warp = worst->warp,
                          .size = access->size,
                          .waste = worst->waste,
                          .lanes_per_pass = traffic_lanes_per_pass(access),
                          .requests = worst->requests,
                          .wasteful_requests = worst->wasteful_requests};
    long long start = (long long)(worst->buffer.address % ((uint64_t)BANK_COUNT * BANK_BYTES));
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        VEC_PUSH(&trace.offsets, access->lanes & LANE_BIT(lane) ? start + (long long)access->offsets[lane] : -1);
    trace_write(&tracer->base, (Trace){PICTURE_TRAFFIC, .traffic = trace});
}

static void flush(void *state) {
    TrafficTracer *tracer = state;
    for (size_t space = 0; space < COUNT_OF(tracer->worst_in); space++) {
        if (tracer->worst_in[space].task) write_worst(tracer, &tracer->worst_in[space]);
        task_release(tracer->worst_in[space].task);
        tracer->worst_in[space] = (WorstAccess){0};
    }
}

const TracerKind traffic_tracer = {sizeof(TrafficTracer), {.access = on_access}, flush};
