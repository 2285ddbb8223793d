// The profile: counts for each source line, and the occupancy of each distinct launch. It builds on counts.c, to whose
// launches it adds sectors and bank conflicts.
#include "base/map.h"
#include "simulator/checks/observers.h"
#include "simulator/checks/record.h"
#include "simulator/machine/machine.h"
#include "simulator/measure/counts.h"
#include "simulator/measure/traffic.h"

#define LINE_COUNTS(X) \
    X(global_requests) \
    X(sectors) X(sectors_needed) X(shared_requests) X(bank_conflicts) X(branches) X(divergent_branches) X(atomics)

typedef struct {
#define X(name) uint64_t name;
    LINE_COUNTS(X)
#undef X
} LineCounts;

// Launches of one kernel, from one line and in one shape.
typedef struct {
    const Task *first;
    uint64_t count;
} RepeatedLaunch;

static VEC(LineCounts) lines; // by Place
static VEC(RepeatedLaunch) launches;
static Map launch_numbers; // from 1, by launch_key

static LineCounts *line_of(const Instruction *instruction) {
    while (lines.count <= place_number(instruction->place)) VEC_PUSH(&lines, (LineCounts){0});
    return &lines.items[place_number(instruction->place)];
}

static uint64_t launch_key(const Task *task) {
    const Launch *launch = &task->launch;
    const uint64_t parts[] = {(uintptr_t)launch->kernel,
                              place_number(task->place),
                              launch->dynamic_shared,
                              launch->grid.x,
                              launch->grid.y,
                              launch->grid.z,
                              launch->block.x,
                              launch->block.y,
                              launch->block.z};
    return hash_bytes(parts, sizeof parts);
}

static void on_task_submitted(const Submission *submission) {
    const Task *task = submission->task;
    if (!task->launch.kernel || task->is_own) return;
    MapValue *number = map_at(&launch_numbers, launch_key(task));
    if (!number->number) {
        VEC_PUSH(&launches, (RepeatedLaunch){task, 0});
        number->number = launches.count;
    }
    launches.items[number->number - 1].count++;
}

static void on_access(const Access *access) {
    WarpbookSimLaunch *launch = counts_of(access->warp);
    CountedSpace space = counts_space(access->buffer);
    if (!launch || (space != COUNTED_GLOBAL && space != COUNTED_SHARED)) return;
    LineCounts *line = line_of(access->instruction);
    if (access->kind == ACCESS_UPDATE) {
        line->atomics += lanes_count(access->lanes);
    } else if (space == COUNTED_SHARED) {
        unsigned conflicts = traffic_bank_conflicts(access);
        line->shared_requests++;
        line->bank_conflicts += conflicts;
        launch->bank_conflicts += conflicts;
    } else {
        unsigned sectors = traffic_sectors(access), needed = traffic_sectors_needed(access);
        line->global_requests++;
        line->sectors += sectors;
        line->sectors_needed += needed;
        launch->sectors += sectors;
        launch->sectors_needed += needed;
    }
}

static void on_branch(const Branch *branch) {
    if (!counts_of(branch->step.warp)) return;
    LineCounts *line = line_of(branch->step.instruction);
    line->branches++;
    line->divergent_branches += counts_diverges(branch);
}

const Observer profile_check = {.task_submitted = on_task_submitted, .access = on_access, .branch = on_branch};

static void write_launch(const RepeatedLaunch *repeated) {
    const Launch *launch = &repeated->first->launch;
    Occupancy occupancy = gpu_occupancy(launch->kernel, dim3_volume(launch->block), launch->dynamic_shared);
    double resident_threads = (double)occupancy.blocks_per_sm * occupancy.per_block[RESOURCE_THREADS];
    Record record = record_begin("launch");
    record_string(&record, "kernel", launch->kernel->name);
    record_place(&record, repeated->first->place);
    record_size(&record, "grid", launch->grid);
    record_size(&record, "block", launch->block);
    record_number(&record, "count", repeated->count);
    record_number(&record, "registers", launch->kernel->registers);
    record_number(&record, "shared", kernel_static_shared(launch->kernel) + launch->dynamic_shared);
    record_number(&record, "blocks_per_sm", occupancy.blocks_per_sm);
    record_real(&record, "occupancy", resident_threads / gpu.per_sm[RESOURCE_THREADS]);
    record_string(&record, "limited_by", gpu_resource_name(occupancy.limited_by));
    record_end(&record);
}

static void write_line(Place place, const LineCounts *line) {
    if (!line->global_requests && !line->shared_requests && !line->branches && !line->atomics) return;
    Record record = record_begin("line");
    record_place(&record, place);
#define X(name) record_number(&record, #name, line->name);
    LINE_COUNTS(X)
#undef X
    record_end(&record);
}

void profile_finish(void) {
    VEC_EACH(launch, &launches) write_launch(launch);
    for (size_t place = 0; place < lines.count; place++)
        write_line(place_numbered(&executable.places, place), &lines.items[place]);
    VEC_FREE(&launches);
    VEC_FREE(&lines);
    map_free(&launch_numbers);
}
