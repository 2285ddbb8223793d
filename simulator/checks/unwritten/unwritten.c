// Moves undefined bits between memory and registers.
#include <string.h>

#include "simulator/checks/observers.h"
#include "simulator/checks/unwritten/memory.h"
#include "simulator/measure/writers.h"

static struct {
    LaneMask lanes;
    Place write;
    unsigned writer;
} suspects;

void unwritten_suspect(unsigned lane, Place write, unsigned writer) {
    suspects.lanes |= LANE_BIT(lane);
    suspects.write = write;
    suspects.writer = writer;
}

LaneMask unwritten_lanes(const Access *access) {
    const Definedness *state = definedness_of(access->buffer, false);
    if (!state) return 0;
    if (buffer_host_can_reach(access->buffer))
        EACH_LANE(lane, definedness_lanes(state, access))
            definedness_refresh(access->buffer, access->offsets[lane], access->size);
    return definedness_lanes(state, access);
}

static Undefined read_element(const Access *access, unsigned lane, unsigned element) {
    const Definedness *state = definedness_of(access->buffer, true);
    unsigned size = access->instruction->memory.element_size;
    bool is_suspect = suspects.lanes & LANE_BIT(lane);
    Undefined value = is_suspect ? (Undefined){UINT64_MAX >> (64 - 8 * size), 0}
                                 : definedness_get(state, access->offsets[lane] + element * size, size);
    if (value.bits && !value.taint) value.taint = origin_of_load(access, lane, state->fill);
    if (is_suspect) origin_note_writer(value.taint, suspects.write, suspects.writer);
    value.bits = extend_loaded(value.bits, access->instruction->memory.type);
    return value;
}

static void load(const Access *access) {
    const Instruction *instruction = access->instruction;
    EACH_LANE(lane, unwritten_lanes(access) | suspects.lanes) {
        for (unsigned i = 0; i < instruction->result_count; i++)
            registers_set(access->warp, instruction->results[i], instruction->result_widths[i], lane,
                          read_element(access, lane, i));
    }
    suspects.lanes = 0;
}

static void store_undefined(const Access *access, unsigned source) {
    const Instruction *instruction = access->instruction;
    unsigned size = instruction->memory.element_size;
    BufferKind kind = access->buffer->kind;
    EACH_LANE(lane, registers_undefined_lanes(access->warp, instruction->sources[source]) & access->lanes) {
        Undefined value =
            registers_get(access->warp, instruction->sources[source], instruction->source_widths[source], lane);
        Definedness *state = definedness_of(access->buffer, true);
        access->warp->stacks_traced |= kind == BUFFER_LOCAL;
        if (!(value.bits << (64 - 8 * size)) || kind == BUFFER_INTERNAL) continue;
        if (kind != BUFFER_SHARED && kind != BUFFER_LOCAL &&
            (value.taint & TAINT_COMPUTED || origin_is_shuffle(value.taint)))
            origin_report(value.taint, USE_STORE, &(Step){access->warp, instruction, LANE_BIT(lane)});
        else if (state)
            definedness_set(state, access->offsets[lane] + (source - 1) * size, size, value);
    }
}

static void on_access(const Access *access) {
    if (access->kind == ACCESS_READ || (access->kind == ACCESS_UPDATE && access->instruction->memory.replaces))
        load(access);
    if (access->kind == ACCESS_READ) return;
    if (access->kind == ACCESS_UPDATE && !access->instruction->memory.replaces) {
        EACH_LANE(lane, unwritten_lanes(access))
            origin_report(read_element(access, lane, 0).taint, USE_ATOMIC,
                          &(Step){access->warp, access->instruction, LANE_BIT(lane)});
    }
    Definedness *state = definedness_of(access->buffer, false);
    if (state) definedness_define_lanes(state, access);
    for (unsigned i = 1; access->warp->traced && access->kind == ACCESS_WRITE && i < access->instruction->source_count;
         i++)
        store_undefined(access, i);
}

static void copy_definedness(const Transfer *transfer, const Definedness *from, Definedness *to) {
    for (size_t done = 0; done < transfer->bytes;) {
        bool is_aligned = ((transfer->to_offset + done) | (transfer->from_offset + done)) % 4 == 0;
        unsigned size = is_aligned && transfer->bytes - done >= 4 ? 4 : 1;
        definedness_set(to, transfer->to_offset + done, size,
                        definedness_get(from, transfer->from_offset + done, size));
        done += size;
    }
    if (!to->fill.task && transfer->to_offset == transfer->from_offset) to->fill = from->fill;
}

static void on_transfer(const Transfer *transfer) {
    if (!transfer->to) return;
    if (transfer->from) definedness_refresh(transfer->from, transfer->from_offset, transfer->bytes);
    const Definedness *from = transfer->from ? definedness_of(transfer->from, false) : NULL;
    Definedness *to = definedness_of(transfer->to, from != NULL);
    if (!to) return;
    if (from)
        copy_definedness(transfer, from, to);
    else
        definedness_fill(to, transfer->to_offset, transfer->bytes, true);
    if (transfer->bytes < to->size) to->fill = (PartialFill){transfer->task, transfer->to_offset, transfer->bytes};
}

void checks_mark_unwritten(Buffer *buffer, size_t offset, size_t bytes) {
    Definedness *state = checks_mode() == MODE_CHECK && bytes ? definedness_of(buffer, true) : NULL;
    writers_forget(buffer, offset, bytes);
    if (!state) return;
    definedness_fill(state, offset, bytes, false);
    if (!buffer_host_can_reach(buffer)) return;
    state->baseline = xrealloc(state->baseline, buffer->size, 1);
    memcpy(state->baseline, buffer->data, buffer->size);
}

// Undefined bytes among defined ones may be a struct's padding, so they count only if they were computed with.
static bool is_element_undefined(const Definedness *state, size_t offset, size_t size, Taint *taint) {
    size_t undefined = 0;
    for (size_t at = offset; at < offset + size; at++) {
        Undefined byte = definedness_get(state, at, 1);
        undefined += byte.bits != 0;
        if (byte.bits && byte.taint) *taint = byte.taint;
    }
    return undefined == size || *taint & TAINT_COMPUTED;
}

void checks_output(Buffer *buffer, size_t offset, size_t count, size_t element_size, WarpbookSimWriters *writers) {
    bool is_checking = checks_mode() == MODE_CHECK;
    if (is_checking) definedness_refresh(buffer, offset, count * element_size);
    const Definedness *state = is_checking ? definedness_of(buffer, false) : NULL;
    WriterTally tally = {0};
    for (size_t i = 0; i < count; i++) {
        size_t at = offset + i * element_size;
        Taint taint = 0;
        bool is_undefined = state && is_element_undefined(state, at, element_size, &taint);
        if (is_undefined && taint) origin_report_output(taint, buffer, at, (uint32_t)element_size);
        if (!is_undefined || taint)
            writers_count(&tally, buffer, at, element_size);
        else if (!tally.writers.unwritten++)
            tally.writers.first_unwritten = i;
    }
    *writers = writers_total(&tally);
}

static void on_block_finished(Block *block) {
    for (size_t i = 0; i < block->grid->program->shared.count; i++) definedness_reset(&block->shared[i]);
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        registers_forget(warp);
        definedness_free(&warp->local);
    }
}

static void on_block_dropped(Block *block) {
    for (size_t i = 0; i < block->grid->program->shared.count; i++) definedness_free(&block->shared[i]);
}

const Observer unwritten_check = {.access = on_access,
                                  .transfer = on_transfer,
                                  .step = registers_step,
                                  .exchange = registers_exchange,
                                  .buffer_freed = definedness_free,
                                  .block_finished = on_block_finished,
                                  .block_dropped = on_block_dropped};
