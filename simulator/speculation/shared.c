// A speculated block's shared memory. The accesses are made at once, since no other block can see them.
#include <string.h>

#include "simulator/speculation/worker.h"

enum { MAX_DEFERRED_READS = 512 };

// Most arrays are only read between two barriers, and then their reads never need tags.
typedef struct {
    Tag first; // of lane 0
    LaneMask lanes;
    AccessShape shape;
    uint32_t size;
    uint32_t offsets[WARP_SIZE];
} DeferredRead;

typedef struct {
    unsigned grain;
    size_t units, unwritten;
    Tag *writers, *readers, *updaters; // in one allocation
    Tag last_change;                   // the time of the latest store or atomic
    bool has_readers, has_updaters;
    VEC(DeferredRead) deferred;
} TaggedArray;

struct SharedMemory {
    size_t count;
    TaggedArray arrays[];
};

SharedMemory *shared_new(const Block *block) {
    size_t count = block->grid->program->shared.count;
    SharedMemory *shared = xcalloc(1, sizeof *shared + count * sizeof *shared->arrays);
    shared->count = count;
    return shared;
}

void shared_free(SharedMemory *shared) {
    for (TaggedArray *array = shared->arrays; array < shared->arrays + shared->count; array++) {
        free(array->writers);
        VEC_FREE(&array->deferred);
    }
    free(shared);
}

static void make_tags(TaggedArray *array, size_t bytes, unsigned grain) {
    free(array->writers);
    array->grain = grain;
    array->units = bytes >> grain;
    array->writers = xcalloc(3 * array->units + 1, sizeof(Tag));
    array->readers = array->writers + array->units;
    array->updaters = array->readers + array->units;
}

void shared_begin_block(Worker *worker) {
    for (size_t i = SHARED_DYNAMIC; worker->unwritten && i < worker->shared->count; i++) {
        TaggedArray *array = &worker->shared->arrays[i];
        unsigned grain = plan_grain(worker->batch->shared_plans[i]);
        if (!array->writers || array->grain != grain) make_tags(array, worker->block->shared[i].size, grain);
        if (array->last_change) memset(array->writers, 0, array->units * sizeof(Tag));
        if (array->has_readers) memset(array->readers, 0, array->units * sizeof(Tag));
        if (array->has_updaters) memset(array->updaters, 0, array->units * sizeof(Tag));
        array->unwritten = array->units;
        array->last_change = 0;
        array->has_readers = array->has_updaters = false;
        array->deferred.count = 0;
    }
}

INLINED bool tag_units(TaggedArray *array, AccessKind kind, size_t first, unsigned count, Toucher toucher) {
    Tag *writers = array->writers + first, *readers = array->readers + first, *updaters = array->updaters + first;
    unsigned unwritten = array->unwritten ? tags_count_empty(writers, count) : 0;
    if (tags_have_rival(writers, count, toucher)) return false;
    if (kind != ACCESS_READ && array->has_readers && tags_have_rival(readers, count, toucher)) return false;
    if (kind != ACCESS_UPDATE && array->has_updaters && tags_have_rival(updaters, count, toucher)) return false;
    if (kind != ACCESS_WRITE) {
        tags_join(kind == ACCESS_READ ? readers : updaters, count, toucher);
        return !unwritten;
    }
    array->unwritten -= unwritten;
    tags_replace(writers, count, toucher);
    return true;
}

// `toucher` is for lane 0.
VECTORISED static bool tag_lanes(TaggedArray *array, const Access *access, Toucher toucher) {
    UnitRun runs[WARP_SIZE];
    unsigned count = runs_of_units(access, array->grain, runs);
    bool is_clean = true;
    for (const UnitRun *run = runs; run < runs + count; run++) {
        Toucher own = {toucher.first + run->lane, run->step, toucher.barrier, toucher.warp_sync};
        // The compiler makes much better code for a count that it knows.
        is_clean &= run->count == WARP_SIZE ? tag_units(array, access->kind, run->first, WARP_SIZE, own)
                    : run->count == 1       ? tag_units(array, access->kind, run->first, 1, own)
                                            : tag_units(array, access->kind, run->first, run->count, own);
    }
    array->has_readers |= access->kind == ACCESS_READ;
    array->has_updaters |= access->kind == ACCESS_UPDATE;
    return is_clean;
}

// Nothing has changed the array since these reads, so they cannot be faulty.
VECTORISED static void tag_deferred_reads(const Worker *worker, TaggedArray *array) {
    VEC_EACH(read, &array->deferred) {
        if (read->first < worker->barrier) break;
        Access access = {.lanes = read->lanes, .kind = ACCESS_READ, .shape = read->shape, .size = read->size};
        ALL_LANES(lane) access.offsets[lane] = read->offsets[lane];
        tag_lanes(array, &access, (Toucher){read->first, .barrier = worker->barrier});
    }
    array->deferred.count = 0;
}

static inline bool is_all_written(const TaggedArray *array, const Access *access) {
    if (!array->unwritten) return true;
    bool is_written = true;
    for (unsigned unit = 0; unit < access->size >> array->grain; unit++)
        EACH_LANE(lane, access->lanes)
            is_written &= array->writers[(access->offsets[lane] >> array->grain) + unit] != 0;
    return is_written;
}

INLINED bool defer_read(const Worker *worker, TaggedArray *array, const Access *access) {
    if (array->deferred.count &&
        (array->deferred.items->first < worker->barrier || array->deferred.count == MAX_DEFERRED_READS))
        tag_deferred_reads(worker, array);
    VEC_RESERVE(&array->deferred, array->deferred.count + 1);
    DeferredRead *read = &array->deferred.items[array->deferred.count++];
    read->first = worker->now + warp_thread(access->warp, 0);
    read->lanes = access->lanes;
    read->shape = access->shape;
    read->size = access->size;
    ALL_LANES(lane) read->offsets[lane] = (uint32_t)access->offsets[lane];
    return is_all_written(array, access);
}

INLINED bool is_harmless(Worker *worker, const Access *access) {
    size_t index = (size_t)(access->buffer - worker->block->shared);
    TaggedArray *array = &worker->shared->arrays[index];
    if (access->size < 1U << array->grain)
        return worker_ask(worker, (Setback){&worker->batch->shared_plans[index], plan_for_size(access->size), NULL});
    // Without a __syncwarp since the barrier, a read that is tagged late gets the tag that it would have had.
    if (access->kind == ACCESS_READ && array->last_change < worker->barrier && worker->now == worker->barrier)
        return defer_read(worker, array, access);
    if (array->deferred.count) tag_deferred_reads(worker, array);
    if (access->kind != ACCESS_READ) array->last_change = worker->now;
    return tag_lanes(array, access, worker_toucher(worker, access->warp, &(UnitRun){0}));
}

VECTORISED bool shared_serve(Worker *worker, const Access *access) {
    if (worker->unwritten && !is_harmless(worker, access)) return false;
    access_perform(access);
    return true;
}
