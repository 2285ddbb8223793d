#include "simulator/measure/writers.h"

#include <string.h>

#include "simulator/measure/traffic.h"

// The low two bits of a Writer.
enum { BY_HOST, BY_GRID, BY_CHILD, WRITER_KINDS = 4 };

struct Writers {
    unsigned shift; // a unit is a word, or a byte where the elements are smaller
    Writer of_unit[];
};

static Writers *writers_of(const LastWriters *last, Buffer *buffer) {
    if (!note_get(&buffer->notes, last->key)) {
        unsigned shift = buffer->element_size % 4 == 0 ? 2 : 0;
        Writers *writers = note_set(&buffer->notes, last->key,
                                    large_zeroed(sizeof *writers + ((buffer->size >> shift) + 1) * sizeof(Writer)));
        writers->shift = shift;
    }
    return note_get(&buffer->notes, last->key);
}

static size_t unit_of(const Writers *writers) {
    return (size_t)1 << writers->shift;
}

static Writer writer_at(const LastWriters *last, const Buffer *buffer, size_t offset) {
    const Writers *writers = note_get(&buffer->notes, last->key);
    return writers ? writers->of_unit[offset >> writers->shift] : BY_HOST;
}

// A thread is its place in the grid, so one thread launched many times over is still one.
Writer writers_thread(const Grid *grid, uint64_t block, unsigned thread) {
    bool is_child = grid->task->parent;
    Writer first = (Writer)hash_mix(is_child ? grid->id : 0, block) * MAX_BLOCK_THREADS;
    return (first + thread) * WRITER_KINDS + (is_child ? BY_CHILD : BY_GRID);
}

void writers_note(const LastWriters *last, Buffer *buffer, size_t offset, size_t bytes, Writer writer) {
    Writers *writers = writers_of(last, buffer);
    for (size_t at = offset; at < offset + bytes; at += unit_of(writers))
        writers->of_unit[at >> writers->shift] = writer;
}

static void on_access(void *state, const Access *access) {
    const LastWriters *last = state;
    if (!last->is_wanted || access->kind == ACCESS_READ || traffic_space(access->buffer) != COUNTED_GLOBAL) return;
    const Warp *warp = access->warp;
    Writer first = writers_thread(warp->block->grid, warp->block->number, warp_thread(warp, 0));
    EACH_LANE(lane, access->lanes)
        writers_note(last, access->buffer, access->offsets[lane], access->size, first + lane * WRITER_KINDS);
}

static void on_transfer(void *state, const Transfer *transfer) {
    const LastWriters *last = state;
    Buffer *to = transfer->to;
    const Buffer *from = transfer->from && note_get(&transfer->from->notes, last->key) ? transfer->from : NULL;
    if (!to || (!from && !note_get(&to->notes, last->key))) return;
    Writers *writers = writers_of(last, to);
    if (transfer->from) buffer_touch(transfer->from, transfer->from_offset, transfer->bytes);
    if (transfer->from || transfer->host_from) buffer_touch(to, transfer->to_offset, transfer->bytes);
    const uint8_t *bytes = transfer->from ? transfer->from->data + transfer->from_offset : transfer->host_from;
    for (size_t done = 0; done < transfer->bytes; done += unit_of(writers)) {
        size_t at = transfer->to_offset + done,
               size = transfer->bytes - done < unit_of(writers) ? transfer->bytes - done : unit_of(writers);
        Writer writer = from ? writer_at(last, from, transfer->from_offset + done) : BY_HOST;
        bool came_back = writer == BY_HOST && bytes && memcmp(bytes + done, to->data + at, size) == 0;
        if (!came_back) writers->of_unit[at >> writers->shift] = writer;
    }
}

void writers_forget(const LastWriters *last, Buffer *buffer, size_t offset, size_t bytes) {
    Writers *writers = note_get(&buffer->notes, last->key);
    for (size_t at = offset; writers && at < offset + bytes; at += unit_of(writers))
        writers->of_unit[at >> writers->shift] = BY_HOST;
}

// Its size is 0 if kernels left nothing, and for adopted memory, which the program may have freed already.
static KernelResult result_in(const LastWriters *last, Buffer *buffer) {
    Writers *writers = note_get(&buffer->notes, last->key);
    if (!writers || !buffer->data || buffer->kind == BUFFER_ADOPTED) return (KernelResult){0};
    size_t first = 0, end = buffer->size >> writers->shift;
    while (first < end && writers->of_unit[first] == BY_HOST) first++;
    while (end > first && writers->of_unit[end - 1] == BY_HOST) end--;
    size_t offset = first << writers->shift, size = (end - first) << writers->shift;
    buffer_touch(buffer, offset, size);
    return (KernelResult){writers, offset, size, hash_bytes(buffer->data + offset, size)};
}

// A part of a result does not count, since the host may have chosen it, as it would a maximum.
static KernelResult find_result(const LastWriters *last, const Machine *machine, uint64_t hash, size_t size) {
    for (size_t i = 0; i < KEPT_RESULTS; i++)
        if (last->freed[i].size == size && last->freed[i].hash == hash) return last->freed[i];
    Buffer *buffer;
    for (size_t i = 0; (buffer = buffer_at(machine, i)); i++) {
        KernelResult result = result_in(last, buffer);
        if (result.size == size && result.hash == hash) return result;
    }
    return (KernelResult){0};
}

void writers_trace_relay(const LastWriters *last, const Machine *machine, Buffer *buffer, size_t offset, size_t size) {
    if (!size || !buffer->data) return;
    for (size_t at = offset; at < offset + size; at++)
        if (writer_at(last, buffer, at) != BY_HOST) return;
    buffer_touch(buffer, offset, size);
    KernelResult result = find_result(last, machine, hash_bytes(buffer->data + offset, size), size);
    if (!result.size) return;
    Writers *writers = writers_of(last, buffer);
    for (size_t done = 0; done < size; done += unit_of(writers))
        writers->of_unit[(offset + done) >> writers->shift] =
            result.writers->of_unit[(result.offset + done) >> result.writers->shift];
}

void writers_forget_freed(LastWriters *last) {
    for (size_t i = 0; i < KEPT_RESULTS; i++) {
        free(last->freed[i].writers);
        last->freed[i] = (KernelResult){0};
    }
}

void writers_count(const LastWriters *last, WriterTally *tally, const Buffer *buffer, size_t offset, size_t size) {
    Writer writer = BY_HOST;
    for (size_t at = offset; writer == BY_HOST && at < offset + size; at++) writer = writer_at(last, buffer, at);
    if (writer != BY_HOST) map_at(&tally->threads, writer);
    WarpbookSimWriters *writers = &tally->writers;
    ++*(writer == BY_HOST                  ? &writers->by_host
        : writer % WRITER_KINDS == BY_GRID ? &writers->by_host_launched_grid
                                           : &writers->by_child_grid);
}

WarpbookSimWriters writers_total(WriterTally *tally) {
    tally->writers.threads = tally->threads.count;
    map_free(&tally->threads);
    return tally->writers;
}

static void on_buffer_freed(void *state, Buffer *buffer) {
    LastWriters *last = state;
    KernelResult result = result_in(last, buffer);
    Writers *dropped = note_take(&buffer->notes, last->key);
    if (result.size) {
        KernelResult *oldest = &last->freed[last->freed_count++ % KEPT_RESULTS];
        dropped = oldest->writers;
        *oldest = result;
    }
    free(dropped);
}

static void free_writers(void *state) {
    writers_forget_freed(state);
}

LastWriters *writers_start(Machine *machine) {
    static const Observer OBSERVER = {
        .access = on_access, .transfer = on_transfer, .buffer_freed = on_buffer_freed, .free = free_writers};
    LastWriters *last = machine_alloc(machine, sizeof *last);
    *last = (LastWriters){.key = machine_new_note_key(machine)};
    machine_observe(machine, &OBSERVER, last);
    return last;
}
