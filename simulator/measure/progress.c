#include "simulator/measure/progress.h"

#include <time.h>

enum { MILLISECONDS_BETWEEN_RECORDS = 100 };

typedef struct {
    const Machine *machine;
    RecordSink sink;
    long long launches, next_due;
    const Grid *told; // of which the last record told, until it ends
} Progress;

// The coarse clock is a read of memory, which even the shortest round can afford.
static bool is_due(Progress *progress) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (milliseconds < progress->next_due) return false;
    progress->next_due = milliseconds + MILLISECONDS_BETWEEN_RECORDS;
    return true;
}

static void tell(Progress *progress, const Grid *grid) {
    DeviceProgress record = {.launches = progress->launches};
    if (grid) {
        record.kernel = (char *)grid->task->what;
        record.task = (long long)grid->task->number;
        record.blocks = (long long)grid->block_count;
        record.blocks_done = (long long)grid->blocks_finished;
    }
    sink_write(progress->sink, &(RunRecord){RECORD_PROGRESS, .progress = record});
    progress->told = grid;
}

static void on_task_started(void *state, Task *task) {
    Progress *progress = state;
    if (!task->grid) return;
    progress->launches++;
    if (!progress->told && is_due(progress)) tell(progress, task->grid);
}

// Of several grids, the oldest gets the SMs first.
static void on_round(void *state, const Round *round) {
    Progress *progress = state;
    (void)round;
    if (progress->machine->grids.count && is_due(progress)) tell(progress, progress->machine->grids.items[0]);
}

static void on_blocks_finished(void *state, Task *task) {
    Progress *progress = state;
    if (progress->told == task->grid) tell(progress, NULL);
}

void progress_start(Machine *machine, RecordSink sink) {
    static const Observer observer = {
        .task_started = on_task_started, .round = on_round, .blocks_finished = on_blocks_finished};
    Progress *progress = machine_alloc(machine, sizeof *progress);
    *progress = (Progress){.machine = machine, .sink = sink};
    machine_observe(machine, &observer, progress);
}
