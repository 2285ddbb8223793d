// How full the printf buffer and the pool of pending launches became, call by call.
#include "simulator/measure/trace/tracer.h"

typedef struct {
    Place place; // of the first call that was lost, or else of the first
    uint64_t capacity, calls, lost;
    uint64_t overflow; // calls lost since there was last room
    // The most that was asked of the pool during each `step` calls.
    uint64_t step, levels[MAX_POOL_LEVELS];
    uint64_t order[MAX_POOL_ORDER]; // the block of each of the first calls
} PoolLevels;

typedef struct {
    Tracer base;
    PoolLevels prints, launches;
} PoolsTracer;

static void halve_levels(PoolLevels *pool) {
    for (size_t i = 0; i < MAX_POOL_LEVELS; i++) {
        const uint64_t *pair = i < MAX_POOL_LEVELS / 2 ? &pool->levels[2 * i] : (const uint64_t[]){0, 0};
        pool->levels[i] = pair[0] > pair[1] ? pair[0] : pair[1];
    }
    pool->step *= 2;
}

static void note_call(PoolLevels *pool, const Step *step, uint64_t held, uint64_t capacity, bool lost) {
    if (warp_task(step->warp)->from_checker) return;
    if (!pool->calls) pool->step = 1;
    if (!pool->calls || (lost && !pool->lost)) pool->place = step->instruction->place;
    if (pool->calls < MAX_POOL_ORDER) pool->order[pool->calls] = step->warp->block->number;
    if (!pool->lost) pool->capacity = capacity;
    pool->lost += lost;
    pool->overflow = lost ? pool->overflow + 1 : 0;
    if (pool->calls / pool->step == MAX_POOL_LEVELS) halve_levels(pool);
    uint64_t *level = &pool->levels[pool->calls++ / pool->step];
    if (held + pool->overflow > *level) *level = held + pool->overflow;
}

static void on_print(void *state, const Print *print) {
    PoolsTracer *tracer = state;
    const Machine *machine = tracer->base.findings->machine;
    note_call(&tracer->prints, &print->step, machine->output.calls + !print->lost,
              machine->gpu.printf_bytes / BYTES_PER_PRINTF, print->lost);
}

static void on_task_submitted(void *state, const QueuedTask *submission) {
    PoolsTracer *tracer = state;
    const Machine *machine = tracer->base.findings->machine;
    if (submission->launcher && submission->task->launch.kernel)
        note_call(&tracer->launches, submission->launcher, machine->pending_launches, machine->gpu.pending_launches,
                  false);
}

static void on_device_error(void *state, const DeviceError *failure) {
    PoolsTracer *tracer = state;
    const Machine *machine = tracer->base.findings->machine;
    if (failure->launch && failure->error == CUDA_PENDING_COUNT_EXCEEDED)
        note_call(&tracer->launches, &failure->step, machine->pending_launches, machine->gpu.pending_launches, true);
}

static void flush_pool(PoolsTracer *tracer, PoolLevels *pool) {
    if (!pool->calls) return;
    PoolTrace trace = {pool == &tracer->prints ? POOL_PRINTF : POOL_LAUNCHES, trace_location(pool->place),
                       .capacity = pool->capacity, .calls = pool->calls, .lost = pool->lost};
    for (size_t i = 0; i * pool->step < pool->calls; i++) VEC_PUSH(&trace.levels, pool->levels[i]);
    for (size_t i = 0; i < pool->calls && i < MAX_POOL_ORDER; i++) VEC_PUSH(&trace.order, pool->order[i]);
    trace_write(&tracer->base, (Trace){PICTURE_POOLS, .pool = trace});
    *pool = (PoolLevels){0};
}

static void flush(void *state) {
    PoolsTracer *tracer = state;
    flush_pool(tracer, &tracer->prints);
    flush_pool(tracer, &tracer->launches);
}

const TracerKind pools_tracer = {
    sizeof(PoolsTracer),
    {.print = on_print, .task_submitted = on_task_submitted, .device_error = on_device_error},
    flush};
