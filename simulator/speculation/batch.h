// What the files of this folder share: a grid that is being speculated, its batch of blocks, and their workers.
#pragma once

#include <pthread.h>

#include "simulator/speculation/speculation.h"
#include "simulator/speculation/tags.h"

// How workers treat a buffer or a shared array. A block that needs more asks for it, and its batch runs again.
typedef enum __attribute__((packed)) {
    PLAN_TAGS_READS = 1, // one block both reads and writes it
    PLAN_HALVES = 2,     // it has a tag for every two bytes, not four;
    PLAN_BYTES = 4,      // or for each
    PLAN_REFRESHED = 8,  // the unwritten check has looked for what the host wrote in it
} Plan;

static inline unsigned plan_grain(Plan plan) {
    return plan & PLAN_BYTES ? 0 : plan & PLAN_HALVES ? 1 : 2;
}

static inline Plan plan_for_size(uint32_t size) {
    return size == 1 ? PLAN_BYTES : PLAN_HALVES;
}

typedef struct {
    Buffer *buffer;
    Plan plan;
    Footprints footprints;
    size_t kept; // the later footprints are new in this batch
} UsedBuffer;

// Why a block was given up: for a change of plan or, without one, because it must be observed.
typedef struct {
    Plan *plan, wanted;
    Buffer *buffer;
} Setback;

// Bytes that one block has written, or read in a buffer with PLAN_TAGS_READS.
typedef struct {
    Footprint *footprint;
    ByteRun run;
    size_t stored; // where the values begin in its worker's `stored`
} Extent;

// An atomic whose result nothing uses, so that it can wait for the commit.
typedef struct {
    const Instruction *instruction;
    Footprint *footprint;
    size_t offset;
    uint64_t operands[2]; // the commit leaves the old value in the first
    unsigned thread;
} DeferredAtomic;

// What a worker's blocks have done in this batch. Global memory shows none of it yet.
typedef struct {
    FootprintMarks marks; // of the other reads, and of atomics
    VEC(Extent) extents;
    VEC(uint8_t) stored;
    VEC(uint16_t) storers; // the thread for each of those bytes, if a checker wants to know
    VEC(DeferredAtomic) atomics;
    WarpbookSimLaunch counts;
    uint64_t steps;
    unsigned overflows; // a bit for each OverflowKind
} Effects;

// One block's share of its worker's effects.
typedef struct {
    Effects *effects;
    size_t first_extent, end_extent, first_atomic, end_atomic;
} BlockEffects;

typedef struct Worker Worker;

typedef struct {
    const Observers *observers;
    Grid *grid;
    bool has_checker;
    Plan shared_plans[MAX_SHARED_ARRAYS];
    Map used_by_address;
    VEC(UsedBuffer *) used;
    Worker *workers[MAX_WORKERS]; // each is made when its seat is first taken

    // The batch in hand, whose blocks begin at the grid's `blocks_started`.
    size_t count;
    uint64_t seed, step_limit;
    uint32_t serial;
    VEC(BlockEffects) blocks;
    pthread_mutex_t lock;                      // for `used` and `setback`, while workers run
    Setback setback;                           // of the first block to fail
    _Alignas(64) _Atomic size_t first_failure; // or `count`
    _Alignas(64) _Atomic size_t next_block;
} Batch;

#define EACH_WORKER(worker, batch) \
    for (Worker *const *worker##_at = (batch)->workers, *worker; worker##_at < (batch)->workers + MAX_WORKERS; \
         worker##_at++) \
        if ((worker = *worker##_at))

// batch.c. The first two are for workers.
UsedBuffer *batch_use(Batch *batch, Buffer *buffer);
Footprint *batch_footprint(Batch *batch, UsedBuffer *used, uint16_t place, SetKind kind, unsigned shift);
Batch *batch_new(const Observers *observers, Grid *grid);
// Runs the grid's next blocks, and leaves their effects for batch_commit or batch_discard.
void batch_run(Batch *batch, size_t count, ThreadPool *pool, unsigned threads);
void batch_discard(Batch *batch);
void batch_free(Batch *batch);

// commit.c. Applies the effects of a batch in which no block failed, unless they conflict with each other or with any
// other work. Then it changes nothing, and says so.
bool batch_commit(Batch *batch);
