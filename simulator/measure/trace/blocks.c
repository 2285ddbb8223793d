// When each block was resident on which SM. Time is counted in rounds, in each of which every resident warp has a turn.
//
// A timeline lasts from a host's launch on an idle device until the next such launch. The one that is kept is the first
// that stalled, or else the first with a finding, or else the one with the most blocks.
#include "simulator/measure/trace/tracer.h"

enum { SMS_FOLLOWED = 8, MAX_KERNELS = 8, FEWEST_IDLE_ROUNDS = 4 };

typedef struct {
    VEC(const Task *) kernels; // the first grid of each
    VEC(BlockSpan) spans;
    uint64_t now, idle_rounds, idle_limit;
    uint64_t blocks, started, most_queued, queued_until;
    uint64_t cut_at; // when the spans ran out, or 0
    uint64_t stalled_at, stalled_resident, stalled_queued;
    bool has_halted, has_finding;
} Timeline;

typedef struct {
    Tracer base;
    Timeline timeline, kept;
    uint64_t resident, findings_before;
} BlocksTracer;

static void timeline_free(Timeline *old) {
    VEC_EACH(task, &old->kernels) task_release(*task);
    VEC_FREE(&old->kernels);
    VEC_FREE(&old->spans);
    *old = (Timeline){0};
}

static int timeline_rank(const Timeline *one) {
    return one->stalled_at ? 2 + one->has_halted : one->has_finding;
}

static void end_timeline(BlocksTracer *tracer) {
    tracer->timeline.has_finding =
        tracer->timeline.blocks && tracer->base.findings->published > tracer->findings_before;
    tracer->findings_before = tracer->base.findings->published;
    if (timeline_rank(&tracer->timeline) > timeline_rank(&tracer->kept) ||
        (!timeline_rank(&tracer->kept) && tracer->timeline.blocks > tracer->kept.blocks)) {
        Timeline worse = tracer->kept;
        tracer->kept = tracer->timeline;
        tracer->timeline = worse;
    }
    timeline_free(&tracer->timeline);
}

static uint64_t kernel_number(BlocksTracer *tracer, const Task *task) {
    for (size_t i = 0; i < tracer->timeline.kernels.count; i++)
        if (tracer->timeline.kernels.items[i]->launch.kernel == task->launch.kernel) return i;
    if (tracer->timeline.kernels.count < MAX_KERNELS) VEC_PUSH(&tracer->timeline.kernels, task_hold(task));
    return tracer->timeline.kernels.count - 1;
}

static void on_task_started(void *state, Task *task) {
    BlocksTracer *tracer = state;
    if (!task->launch.kernel || task->from_checker) return;
    if (!task->parent && !tracer->resident && tracer->timeline.started == tracer->timeline.blocks) end_timeline(tracer);
    tracer->timeline.blocks += dim3_volume(task->launch.grid);
    kernel_number(tracer, task);
}

static void follow(BlocksTracer *tracer, Block *block) {
    trace_set_number(&tracer->base, block, 0);
    if (block->sm >= SMS_FOLLOWED || block->grid->task->from_checker || tracer->timeline.cut_at) return;
    if (tracer->timeline.spans.count == MAX_SPANS) {
        tracer->timeline.cut_at = tracer->timeline.now;
        return;
    }
    VEC_PUSH(&tracer->timeline.spans, (BlockSpan){block->sm, kernel_number(tracer, block->grid->task), block->number,
                                                  .start = tracer->timeline.now});
    trace_set_number(&tracer->base, block, tracer->timeline.spans.count);
}

static BlockSpan *span_of(BlocksTracer *tracer, const Block *block) {
    uint32_t number = (uint32_t)trace_number(&tracer->base, block);
    return number && number <= tracer->timeline.spans.count ? &tracer->timeline.spans.items[number - 1] : NULL;
}

static void on_block_started(void *state, Block *block) {
    BlocksTracer *tracer = state;
    if (block->grid->task->from_checker) return;
    tracer->resident++;
    tracer->timeline.started++;
    follow(tracer, block);
}

static void on_block_finished(void *state, Block *block) {
    BlocksTracer *tracer = state;
    tracer->resident -= !block->grid->task->from_checker;
}

// Whether some of its threads poll memory, and all the others wait for them.
static bool is_waiting(const Block *block) {
    bool polls = false;
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (!warp_running_lanes(warp)) continue;
        if (!warp_polling_loop(warp)) return false;
        polls = true;
    }
    return polls;
}

static void extend(BlocksTracer *tracer, BlockSpan *span, bool waits) {
    span->end = tracer->timeline.now;
    if (waits && !span->wait_end) span->wait_start = tracer->timeline.now - 1;
    if (waits) span->wait_end = tracer->timeline.now;
}

static void on_round(void *state, const Round *round) {
    BlocksTracer *tracer = state;
    if (!tracer->resident) return;
    bool all_wait = true;
    for (size_t i = 0; all_wait && i < round->block_count; i++) all_wait = is_waiting(round->blocks[i]);
    // A long wait would squeeze all else out of the picture.
    if (all_wait && !tracer->timeline.idle_rounds)
        tracer->timeline.idle_limit = FEWEST_IDLE_ROUNDS + tracer->timeline.now;
    tracer->timeline.idle_rounds = all_wait ? tracer->timeline.idle_rounds + 1 : 0;
    if (tracer->timeline.idle_rounds > tracer->timeline.idle_limit) return;
    tracer->timeline.now++;
    uint64_t queued = tracer->timeline.blocks - tracer->timeline.started;
    if (queued) tracer->timeline.queued_until = tracer->timeline.now;
    if (queued > tracer->timeline.most_queued) tracer->timeline.most_queued = queued;
    for (size_t i = 0; i < round->block_count; i++) {
        BlockSpan *span = span_of(tracer, round->blocks[i]);
        if (span) extend(tracer, span, is_waiting(round->blocks[i]));
    }
}

static void on_stall(void *state, const Halt *halt) {
    BlocksTracer *tracer = state;
    if (!tracer->resident || (tracer->timeline.stalled_at && !tracer->timeline.has_halted)) return;
    if (tracer->timeline.cut_at) {
        tracer->timeline.spans.count = tracer->timeline.cut_at = tracer->timeline.now = 0;
        for (size_t i = 0; i < halt->block_count; i++) follow(tracer, halt->blocks[i]);
    }
    tracer->timeline.stalled_at = ++tracer->timeline.now;
    tracer->timeline.stalled_resident = tracer->resident;
    tracer->timeline.stalled_queued = tracer->timeline.blocks - tracer->timeline.started;
    tracer->timeline.queued_until =
        tracer->timeline.stalled_queued ? tracer->timeline.now : tracer->timeline.queued_until;
    for (size_t i = 0; i < halt->block_count; i++) {
        BlockSpan *span = span_of(tracer, halt->blocks[i]);
        if (span) extend(tracer, span, true);
    }
}

static void on_halt(void *state, const Halt *halt) {
    BlocksTracer *tracer = state;
    if (halt->kind != HALT_STALLED && halt->kind != HALT_STEPS_IDLE) return;
    tracer->timeline.has_halted = true;
    on_stall(tracer, halt);
}

static ResidentKernel resident_kernel(const Task *task) {
    const Launch *launch = &task->launch;
    Occupancy occupancy = gpu_occupancy(&task->machine->gpu, launch->kernel, (uint32_t)dim3_volume(launch->block),
                                        launch->dynamic_shared);
    return (ResidentKernel){trace_launch(task), occupancy.blocks_per_sm,
                            xstrdup(gpu_resource_name(occupancy.limited_by))};
}

static void write_timeline(BlocksTracer *tracer, const Timeline *one) {
    BlocksTrace trace = {.sms = tracer->base.findings->machine->gpu.sm_count,
                         .blocks = one->blocks,
                         .never_started = one->blocks - one->started,
                         .most_queued = one->most_queued,
                         .queued_until = one->queued_until,
                         .end = one->cut_at ?: one->now,
                         .partial = one->cut_at != 0,
                         .stalled_at = one->stalled_at,
                         .stalled_resident = one->stalled_resident,
                         .stalled_queued = one->stalled_queued,
                         .halted = one->has_halted};
    VEC_EACH(task, &one->kernels) VEC_PUSH(&trace.kernels, resident_kernel(*task));
    VEC_EACH(span, &one->spans) VEC_PUSH(&trace.spans, *span);
    trace_write(&tracer->base, (Trace){PICTURE_BLOCKS, .blocks = trace});
}

static void flush(void *state) {
    BlocksTracer *tracer = state;
    end_timeline(tracer);
    if (tracer->kept.spans.count) write_timeline(tracer, &tracer->kept);
    timeline_free(&tracer->kept);
}

const TracerKind blocks_tracer = {sizeof(BlocksTracer),
                                  {.task_started = on_task_started,
                                   .block_started = on_block_started,
                                   .block_finished = on_block_finished,
                                   .round = on_round,
                                   .wait_expired = on_stall,
                                   .halt = on_halt,
                                   .free = flush},
                                  flush};
