// The costliest access by one warp, in global memory and in shared memory.
#include "simulator/measure/traffic.h"

#include "simulator/measure/counts.h"
#include "simulator/measure/trace/trace.h"

typedef struct {
    Access access; // its pointers are stale, apart from the buffer
    Buffer buffer;
    const Task *task;
    Place place;
    uint64_t block, warp, requests, wasteful_requests;
    unsigned waste; // sectors beyond those needed, or extra passes
} Worst;

static Worst worst_in[COUNTED_SHARED + 1];

// Among equals it is the fullest warp, and then the first, so that the schedule makes little difference.
static bool is_worse(const Access *access, unsigned waste, const Worst *worst) {
    if (!worst->task || waste != worst->waste) return !worst->task || waste > worst->waste;
    unsigned lanes = lanes_count(access->lanes), before = lanes_count(worst->access.lanes);
    if (lanes != before) return lanes > before;
    uint64_t block = access->warp->block->number;
    return block != worst->block ? block < worst->block : access->warp->index < worst->warp;
}

static void on_access(const Access *access) {
    CountedSpace space = counts_space(access->buffer);
    if (space > COUNTED_SHARED || access->kind == ACCESS_UPDATE || warp_task(access->warp)->is_own) return;
    unsigned waste = space == COUNTED_SHARED ? traffic_bank_conflicts(access)
                                             : traffic_sectors(access) - traffic_sectors_needed(access);
    Worst *worst = &worst_in[space];
    worst->requests++;
    worst->wasteful_requests += waste > 0;
    if (!is_worse(access, waste, worst)) return;
    worst->access = *access;
    worst->buffer = *access->buffer;
    worst->access.buffer = &worst->buffer;
    worst->task = warp_task(access->warp);
    worst->place = access->instruction->place;
    worst->block = access->warp->block->number;
    worst->warp = access->warp->index;
    worst->waste = waste;
}

static void write_worst(const Worst *worst) {
    const Access *access = &worst->access;
    Record record = trace_record(&traffic_tracer);
    record_bool(&record, "optimised", checks_mode() == MODE_PROFILE);
    record_string(&record, "kernel", worst->task->what);
    record_place(&record, worst->place);
    trace_record_buffer(&record, &worst->buffer);
    record_number(&record, "block", worst->block);
    record_number(&record, "warp", worst->warp);
    record_bool(&record, "writes", access->kind == ACCESS_WRITE);
    record_number(&record, "size", access->size);
    record_number(&record, "waste", worst->waste);
    record_number(&record, "lanes_per_pass", traffic_lanes_per_pass(access));
    record_number(&record, "requests", worst->requests);
    record_number(&record, "wasteful_requests", worst->wasteful_requests);
    record_open(&record, "offsets", '[');
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        int64_t offset = (int64_t)(worst->buffer.address % ((uint64_t)BANK_COUNT * BANK_BYTES)) + access->offsets[lane];
        record_signed(&record, NULL, access->lanes & LANE_BIT(lane) ? offset : -1);
    }
    record_close(&record, ']');
    record_end(&record);
}

static void flush(void) {
    for (size_t space = 0; space < COUNT_OF(worst_in); space++) {
        if (worst_in[space].task) write_worst(&worst_in[space]);
        worst_in[space] = (Worst){0};
    }
}

const Tracer traffic_tracer = {"traffic", {.access = on_access}, flush};
