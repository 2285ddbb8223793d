#include "simulator/ordering/uploads.h"

#include "simulator/ordering/lookup.h"

typedef struct {
    Buffer *buffer;
    size_t offset, bytes;
    Stamp stamp;
} Upload;

typedef struct {
    ConflictFinder *finder;
    VEC(Upload) unstamped; // in order of serial
} Uploads;

static void on_transfer(void *state, const Transfer *transfer) {
    Uploads *uploads = state;
    if (!transfer->blocking || !transfer->host_from || !transfer->to || transfer->task->from_checker) return;
    Stamp stamp = {.serial = order_view_task(uploads->finder->hb, transfer->task).serial,
                   .place = place_number(transfer->task->place)};
    VEC_PUSH(&uploads->unstamped, (Upload){transfer->to, transfer->to_offset, transfer->bytes, stamp});
}

static void stamp_late(ConflictFinder *finder, const Upload *upload) {
    if (!upload->buffer->data) return;
    BufferHistory *history = history_of(finder, upload->buffer);
    history_fit(history, upload->offset, upload->bytes);
    history_open(history, SET_WRITES, upload->stamp);
    size_t end = history_end_word(history, upload->offset, upload->bytes);
    for (size_t word = upload->offset >> history->shift; word < end; word++) {
        bool was_written_since = history_set(history, SET_WRITES, word).first->serial >= upload->stamp.serial;
        if (!was_written_since) history_replace(history, SET_WRITES, word, upload->stamp);
    }
}

static void on_task_started(void *state, Task *task) {
    Uploads *uploads = state;
    uint32_t settled = order_view_task(uploads->finder->hb, task).settled;
    while (uploads->unstamped.count && VEC_LAST(&uploads->unstamped).stamp.serial >= settled)
        stamp_late(uploads->finder, &uploads->unstamped.items[--uploads->unstamped.count]);
}

static void on_task_awaited(void *state, Task *task) {
    (void)task;
    Uploads *uploads = state;
    uint32_t settled = order_view_host(uploads->finder->hb).settled;
    size_t kept = 0;
    VEC_EACH(upload, &uploads->unstamped)
        if (upload->stamp.serial >= settled) uploads->unstamped.items[kept++] = *upload;
    uploads->unstamped.count = kept;
}

static void on_sweep(void *state, SerialSweep *sweep) {
    Uploads *uploads = state;
    VEC_EACH(upload, &uploads->unstamped) order_sweep_serial(sweep, &upload->stamp.serial);
}

static void free_uploads(void *state) {
    Uploads *uploads = state;
    VEC_FREE(&uploads->unstamped);
}

void uploads_start(ConflictFinder *finder) {
    static const Observer OBSERVER = {.transfer = on_transfer,
                                      .task_started = on_task_started,
                                      .task_awaited = on_task_awaited,
                                      .free = free_uploads};
    Uploads *uploads = machine_alloc(finder->hb->machine, sizeof *uploads);
    uploads->finder = finder;
    machine_observe(finder->hb->machine, &OBSERVER, uploads);
    LISTEN(&finder->hb->sweeps, on_sweep, uploads);
}
