// Hands a batch's blocks to workers, and keeps the buffers and footprints that they share.
#include "simulator/speculation/worker.h"

Batch *batch_new(const Observers *observers, Grid *grid) {
    Batch *batch = xaligned(sizeof *batch);
    batch->observers = observers;
    batch->grid = grid;
    batch->has_checker = observers->writers && observers->writers->is_wanted;
    pthread_mutex_init(&batch->lock, NULL);
    return batch;
}

void batch_free(Batch *batch) {
    EACH_WORKER(worker, batch) worker_free(worker);
    VEC_EACH(used, &batch->used) {
        VEC_EACH(footprint, &(*used)->footprints) footprint_release(*footprint);
        VEC_FREE(&(*used)->footprints);
        free(*used);
    }
    VEC_FREE(&batch->used);
    VEC_FREE(&batch->blocks);
    map_free(&batch->used_by_address);
    free(batch);
}

UsedBuffer *batch_use(Batch *batch, Buffer *buffer) {
    pthread_mutex_lock(&batch->lock);
    MapValue *known = map_at(&batch->used_by_address, (uintptr_t)buffer);
    if (!known->pointer) {
        VEC_PUSH(&batch->used, known->pointer = xcalloc(1, sizeof(UsedBuffer)));
        VEC_LAST(&batch->used)->buffer = buffer;
    }
    UsedBuffer *used = known->pointer;
    pthread_mutex_unlock(&batch->lock);
    return used;
}

Footprint *batch_footprint(Batch *batch, UsedBuffer *used, uint16_t place, SetKind kind, unsigned shift) {
    pthread_mutex_lock(&batch->lock);
    Footprint *footprint = footprints_find(&used->footprints, place, kind, shift);
    if (!footprint) {
        Stamp stamp = {batch->serial, ANY_THREAD, .place = place};
        footprint = footprint_new(used->buffer, stamp, kind, shift);
        footprint->is_growing = true;
        VEC_PUSH(&used->footprints, footprint);
    }
    pthread_mutex_unlock(&batch->lock);
    return footprint;
}

// Which thread meets a failure first is chance, so only the lowest block's counts. All blocks below it run to the end.
static void note_failure(Batch *batch, size_t index, Setback setback) {
    pthread_mutex_lock(&batch->lock);
    if (index < batch->first_failure) {
        batch->first_failure = index;
        batch->setback = setback;
    }
    pthread_mutex_unlock(&batch->lock);
}

// Neighbouring blocks touch neighbouring memory, so a worker takes several at a time from a large batch.
static void work(void *context, unsigned seat) {
    enum { SHARES = 256 };
    Batch *batch = context;
    size_t share = batch->count / SHARES + 1;
    for (size_t first; (first = atomic_fetch_add(&batch->next_block, share)) < batch->first_failure;) {
        if (!batch->workers[seat]) batch->workers[seat] = worker_new(batch);
        Worker *worker = batch->workers[seat];
        for (size_t index = first; index < first + share && index < batch->first_failure; index++)
            if (!worker_run_block(worker, index)) note_failure(batch, index, worker->setback);
    }
}

void batch_run(Batch *batch, size_t count, ThreadPool *pool, unsigned threads) {
    Grid *grid = batch->grid;
    Machine *machine = grid->task->machine;
    const ConflictFinder *conflicts = batch->observers->conflicts;
    batch->count = count;
    batch->first_failure = count;
    batch->next_block = 0;
    batch->seed = machine_random(machine, UINT32_MAX);
    batch->step_limit = (machine->max_steps - machine->steps) / count;
    batch->serial = conflicts ? order_serial_of_block(conflicts->hb, grid->task, grid->blocks_started) : 0;
    VEC_RESERVE(&batch->blocks, count);
    batch->blocks.count = count;
    EACH_WORKER(worker, batch) worker_begin_batch(worker);
    pool_run(pool, count < threads ? (unsigned)count : threads, work, batch);
}

void batch_discard(Batch *batch) {
    EACH_WORKER(worker, batch)
        VEC_EACH(mark, &worker->effects.marks) footprint_unmark(mark);
    VEC_EACH(item, &batch->used) {
        UsedBuffer *used = *item;
        while (used->footprints.count > used->kept) footprint_release(used->footprints.items[--used->footprints.count]);
    }
}
