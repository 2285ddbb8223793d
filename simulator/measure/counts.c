// Counts for each launch, by which a checker judges how the work was done. This runs beside every check, so it only
// adds; the counts that take work to find are profile.c's.
// An atomic is no load, store or request: it has its own count.
#include "simulator/measure/counts.h"

#include <stdio.h>

#include "simulator/checks/observers.h"
#include "simulator/ordering/order.h"

typedef struct {
    WarpbookSimLaunch counts; // first, because the task's note points to both
    size_t number;            // among all of the run's launches
} CountedLaunch;

static VEC(Task *) grids;
static size_t forgotten;

static void on_task_submitted(const Submission *submission) {
    Task *task = submission->task;
    if (!task->launch.kernel || task->is_own) return;
    CountedLaunch *launch = task->notes[NOTE_COUNTS] = xcalloc(1, sizeof *launch);
    launch->number = forgotten + grids.count;
    VEC_PUSH(&grids, task);
}

static void on_access(const Access *access) {
    WarpbookSimLaunch *counts = counts_of(access->warp);
    CountedSpace space = counts_space(access->buffer);
    if (!counts || space == NOT_COUNTED) return;
    unsigned threads = access->lanes == FULL_MASK ? WARP_SIZE : lanes_count(access->lanes);
    bool reads = access->kind == ACCESS_READ;
    if (access->kind == ACCESS_UPDATE) {
        counts->atomics += threads;
        if (space == COUNTED_GLOBAL) counts->global_atomics += threads;
    } else if (space == COUNTED_SHARED) {
        counts->shared_requests++;
        *(reads ? &counts->shared_loads : &counts->shared_stores) += threads;
    } else if (space == COUNTED_GLOBAL) {
        counts->global_requests++;
        *(reads ? &counts->global_loads : &counts->global_stores) += threads;
    } else {
        counts->constant_loads += threads;
    }
}

static void on_branch(const Branch *branch) {
    WarpbookSimLaunch *counts = counts_of(branch->step.warp);
    if (!counts) return;
    counts->branches++;
    counts->divergent_branches += counts_diverges(branch);
}

static void on_barrier(const BarrierPass *pass) {
    WarpbookSimLaunch *counts = counts_of(pass->block->warps);
    if (counts) counts->barriers++;
}

static void on_exchange(const Exchange *exchange) {
    WarpbookSimLaunch *counts = counts_of(exchange->warp);
    if (counts && exchange->instructions[lanes_first(exchange->lanes)]->exchange.kind != EXCHANGE_SYNC)
        counts->warp_exchanges++;
}

static void on_print(const Print *print) {
    WarpbookSimLaunch *counts = counts_of(print->step.warp);
    if (counts) counts->printfs++;
}

const Observer counts_check = {.task_submitted = on_task_submitted,
                               .access = on_access,
                               .branch = on_branch,
                               .barrier = on_barrier,
                               .exchange = on_exchange,
                               .print = on_print};

void checks_forget_launches(void) {
    forgotten += grids.count;
    grids.count = 0;
}

static int32_t parent_index(const Task *task) {
    const CountedLaunch *parent = task->parent ? task->parent->notes[NOTE_COUNTS] : NULL;
    return parent && parent->number >= forgotten ? (int32_t)(parent->number - forgotten) : -1;
}

static void copy_size(uint32_t to[3], Dim3 size) {
    to[0] = size.x, to[1] = size.y, to[2] = size.z;
}

uint64_t checks_concurrent_stores(const Task *task) {
    if (checks_mode() != MODE_CHECK || task->parent) return 0;
    uint64_t stores = 0;
    VEC_EACH(grid, &grids) {
        const WarpbookSimLaunch *counts = (*grid)->notes[NOTE_COUNTS];
        if (!(*grid)->parent && order_tasks_are_concurrent(task, *grid)) stores += counts->global_stores;
    }
    return stores;
}

bool checks_launch(size_t index, WarpbookSimLaunch *launch) {
    if (index >= grids.count) return false;
    const Task *task = grids.items[index];
    const Launch *shape = &task->launch;
    *launch = *(const WarpbookSimLaunch *)task->notes[NOTE_COUNTS];
    snprintf(launch->kernel, sizeof launch->kernel, "%s", shape->kernel->name);
    launch->parent = parent_index(task);
    launch->line = task->place ? (int32_t)place_line(task->place) : 0;
    launch->stream = task->stream;
    launch->concurrent_stores = checks_concurrent_stores(task);
    launch->cooperative = shape->cooperative;
    copy_size(launch->grid, shape->grid);
    copy_size(launch->block, shape->block);
    launch->dynamic_shared = shape->dynamic_shared;
    launch->static_shared = kernel_static_shared(shape->kernel);
    launch->registers = shape->kernel->registers;
    launch->blocks_per_sm =
        gpu_occupancy(shape->kernel, dim3_volume(shape->block), shape->dynamic_shared).blocks_per_sm;
    return true;
}
