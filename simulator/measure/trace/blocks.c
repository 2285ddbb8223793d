// When each block was resident on which SM. Time is counted in rounds, in each of which every resident warp has a turn.
//
// A scene lasts from a host's launch on an idle device until the next such launch. The one that is kept is the first
// that stalled, or else the first with a finding, or else the one with the most blocks.
#include "simulator/measure/trace/tracer.h"

// From findings/finding.h, whose list of codes clashes with the protocol's.
uint64_t findings_published(void);

enum { SMS_FOLLOWED = 8, MAX_KERNELS = 8, SHORTEST_LULL = 4 };

typedef struct {
    VEC(const Task *) kernels; // the first grid of each
    VEC(BlockSpan) spans;
    uint64_t now, lull, lull_limit;
    uint64_t blocks, started, most_queued, queued_until;
    uint64_t cut_at; // when the spans ran out, or 0
    uint64_t stalled_at, stalled_resident, stalled_queued;
    bool has_halted, has_finding;
} Scene;

static Scene scene, kept;
static uint64_t resident, findings_before;

static void scene_free(Scene *old) {
    VEC_FREE(&old->kernels);
    VEC_FREE(&old->spans);
    *old = (Scene){0};
}

static int scene_rank(const Scene *one) {
    return one->stalled_at ? 2 + one->has_halted : one->has_finding;
}

static void end_scene(void) {
    scene.has_finding = scene.blocks && findings_published() > findings_before;
    findings_before = findings_published();
    if (scene_rank(&scene) > scene_rank(&kept) || (!scene_rank(&kept) && scene.blocks > kept.blocks)) {
        Scene worse = kept;
        kept = scene;
        scene = worse;
    }
    scene_free(&scene);
}

static uint64_t kernel_number(const Task *task) {
    for (size_t i = 0; i < scene.kernels.count; i++)
        if (scene.kernels.items[i]->launch.kernel == task->launch.kernel) return i;
    if (scene.kernels.count < MAX_KERNELS) VEC_PUSH(&scene.kernels, task);
    return scene.kernels.count - 1;
}

static void on_task_started(Task *task) {
    if (!task->launch.kernel || task->is_own) return;
    if (!task->parent && !resident && scene.started == scene.blocks) end_scene();
    scene.blocks += dim3_volume(task->launch.grid);
    kernel_number(task);
}

static void follow(const Block *block) {
    trace_of_block(block)->span = 0;
    if (block->sm >= SMS_FOLLOWED || block->grid->task->is_own || scene.cut_at) return;
    if (scene.spans.count == MAX_SPANS) {
        scene.cut_at = scene.now;
        return;
    }
    VEC_PUSH(&scene.spans, (BlockSpan){block->sm, kernel_number(block->grid->task), block->number, .start = scene.now});
    trace_of_block(block)->span = (uint32_t)scene.spans.count;
}

static BlockSpan *span_of(const Block *block) {
    uint32_t number = trace_of_block(block)->span;
    return number && number <= scene.spans.count ? &scene.spans.items[number - 1] : NULL;
}

static void on_block_started(Block *block) {
    if (block->grid->task->is_own) return;
    resident++;
    scene.started++;
    follow(block);
}

static void on_block_finished(Block *block) {
    resident -= !block->grid->task->is_own;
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

static void extend(BlockSpan *span, bool waits) {
    span->end = scene.now;
    if (waits && !span->wait_end) span->wait_start = scene.now - 1;
    if (waits) span->wait_end = scene.now;
}

static void on_round(const Round *round) {
    if (!resident) return;
    bool all_wait = true;
    for (size_t i = 0; all_wait && i < round->block_count; i++) all_wait = is_waiting(round->blocks[i]);
    // A long wait would squeeze all else out of the picture.
    if (all_wait && !scene.lull) scene.lull_limit = SHORTEST_LULL + scene.now;
    scene.lull = all_wait ? scene.lull + 1 : 0;
    if (scene.lull > scene.lull_limit) return;
    scene.now++;
    uint64_t queued = scene.blocks - scene.started;
    if (queued) scene.queued_until = scene.now;
    if (queued > scene.most_queued) scene.most_queued = queued;
    for (size_t i = 0; i < round->block_count; i++) {
        BlockSpan *span = span_of(round->blocks[i]);
        if (span) extend(span, is_waiting(round->blocks[i]));
    }
}

static void on_stall(const Halt *halt) {
    if (!resident || (scene.stalled_at && !scene.has_halted)) return;
    if (scene.cut_at) {
        scene.spans.count = scene.cut_at = scene.now = 0;
        for (size_t i = 0; i < halt->block_count; i++) follow(halt->blocks[i]);
    }
    scene.stalled_at = ++scene.now;
    scene.stalled_resident = resident;
    scene.stalled_queued = scene.blocks - scene.started;
    scene.queued_until = scene.stalled_queued ? scene.now : scene.queued_until;
    for (size_t i = 0; i < halt->block_count; i++) {
        BlockSpan *span = span_of(halt->blocks[i]);
        if (span) extend(span, true);
    }
}

static void on_halt(const Halt *halt) {
    if (halt->kind != HALT_STALLED && halt->kind != HALT_STEPS_IDLE) return;
    scene.has_halted = true;
    on_stall(halt);
}

static ResidentKernel resident_kernel(const Task *task) {
    const Launch *launch = &task->launch;
    Occupancy occupancy = gpu_occupancy(launch->kernel, (uint32_t)dim3_volume(launch->block), launch->dynamic_shared);
    return (ResidentKernel){trace_launch(task), occupancy.blocks_per_sm,
                            xstrdup(gpu_resource_name(occupancy.limited_by))};
}

static void write_scene(const Scene *one) {
    BlocksTrace trace = {.sms = gpu.sm_count,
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
    trace_write((Trace){PICTURE_BLOCKS, .blocks = trace});
}

static void flush(void) {
    end_scene();
    if (kept.spans.count) write_scene(&kept);
    scene_free(&kept);
}

const Tracer blocks_tracer = {{.task_started = on_task_started,
                               .block_started = on_block_started,
                               .block_finished = on_block_finished,
                               .round = on_round,
                               .wait_expired = on_stall,
                               .halt = on_halt},
                              flush};
