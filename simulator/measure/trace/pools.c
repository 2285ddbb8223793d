// How full the printf buffer and the pool of pending launches became, call by call.
#include "simulator/machine/machine.h"
#include "simulator/measure/trace/tracer.h"

typedef struct {
    Place place; // of the first call that was lost, or else of the first
    uint64_t capacity, calls, lost;
    uint64_t overflow; // calls lost since there was last room
    // The most that was asked of the pool during each `step` calls.
    uint64_t step, levels[MAX_POOL_LEVELS];
    uint64_t order[MAX_POOL_ORDER]; // the block of each of the first calls
} Pool;

static Pool prints, launches;
static uint64_t pending;

static void halve_levels(Pool *pool) {
    for (size_t i = 0; i < MAX_POOL_LEVELS; i++) {
        const uint64_t *pair = i < MAX_POOL_LEVELS / 2 ? &pool->levels[2 * i] : (const uint64_t[]){0, 0};
        pool->levels[i] = pair[0] > pair[1] ? pair[0] : pair[1];
    }
    pool->step *= 2;
}

static void note_call(Pool *pool, const Step *step, uint64_t held, uint64_t capacity, bool lost) {
    if (warp_task(step->warp)->is_own) return;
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

static void on_print(const Print *print) {
    note_call(&prints, &print->step, device_output.calls + !print->lost, gpu.printf_bytes / BYTES_PER_PRINTF,
              print->lost);
}

static void on_task_submitted(const Submission *submission) {
    if (submission->launcher && submission->task->launch.kernel)
        note_call(&launches, submission->launcher, ++pending, gpu.pending_launches, false);
}

static void on_task_started(Task *task) {
    pending -= task->parent && task->launch.kernel;
}

static void on_device_error(const DeviceError *failure) {
    if (failure->launch && failure->error == CUDA_PENDING_COUNT_EXCEEDED)
        note_call(&launches, &failure->step, pending, gpu.pending_launches, true);
}

static void flush_pool(Pool *pool) {
    if (!pool->calls) return;
    PoolTrace trace = {pool == &prints ? POOL_PRINTF : POOL_LAUNCHES, trace_location(pool->place),
                       .capacity = pool->capacity, .calls = pool->calls, .lost = pool->lost};
    for (size_t i = 0; i * pool->step < pool->calls; i++) VEC_PUSH(&trace.levels, pool->levels[i]);
    for (size_t i = 0; i < pool->calls && i < MAX_POOL_ORDER; i++) VEC_PUSH(&trace.order, pool->order[i]);
    trace_write((Trace){PICTURE_POOLS, .pool = trace});
    *pool = (Pool){0};
}

static void flush(void) {
    flush_pool(&prints);
    flush_pool(&launches);
}

const Tracer pools_tracer = {{.print = on_print,
                              .task_submitted = on_task_submitted,
                              .task_started = on_task_started,
                              .device_error = on_device_error},
                             flush};
