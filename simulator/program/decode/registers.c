// Gives virtual registers their slots. Those whose live ranges do not overlap share one, which keeps a warp in the
// cache.
#include "simulator/program/decode/decoder.h"

// Every function uses the same slots, so a caller keeps what it still needs in its frame.
static void save_around(Decoder *decoder, int32_t index) {
    BasicBlock *block = block_at(decoder, index);
    const Indices *live = &block_at(decoder, block->next)->live_in;
    Instruction call = block->code.items[--block->code.count];
    decoder->block = index;
    decoder->function_index = block->function_index;
    uint32_t offset = decoder->functions.items[block->function_index].frame_bytes;
    Slot area = emit_frame(decoder, offset, (uint32_t)live->count * 8, NULL);
    uint32_t frame = (uint32_t)decoder->program->frames.count - 1;
    Slot one = constant(decoder, WIDTH_32, 1), zero = constant(decoder, WIDTH_32, 0);
    for (uint32_t i = 0; i < live->count; i++) {
        Slot slot = live->items[i];
        bool is_predicate = slot_width(decoder, slot) == WIDTH_PREDICATE;
        emit_word_access(decoder, OP_STORE, area, i * 8,
                         is_predicate ? EMIT_ALU(decoder, "selp.b32", one, zero, slot) : slot);
    }
    if (decoder->refused) {
        call.opcode = OP_UNSUPPORTED;
        call.unsupported = "a function with this much local memory";
    }
    VEC_PUSH(&block->code, call);
    area = emit_frame_address(decoder, frame, offset);
    for (uint32_t i = 0; i < live->count; i++) {
        Slot slot = live->items[i];
        bool is_predicate = slot_width(decoder, slot) == WIDTH_PREDICATE;
        Slot word = is_predicate ? new_register(decoder, WIDTH_32) : slot;
        emit_word_access(decoder, OP_LOAD, area, i * 8, word);
        if (is_predicate) emit_copy(decoder, slot, EMIT_ALU(decoder, "setp.ne.u32", word, zero));
    }
    decoder->refused = false;
}

// A call ends its block, so what is live into the next block is what must survive it.
void save_registers_around_calls(Decoder *decoder) {
    VEC_EACH(index, &decoder->order) {
        const BasicBlock *block = block_at(decoder, *index);
        if (block->code.count && VEC_LAST(&block->code).opcode == OP_CALL) save_around(decoder, *index);
    }
}

typedef struct {
    Slot slot;
    uint32_t first, last; // positions in the layout, from 1
} LiveRange;

static void extend(LiveRange *range, uint32_t position) {
    if (!range->first) range->first = position;
    range->last = position;
}

static void extend_live_in(const Decoder *decoder, LiveRange *ranges, int32_t block, uint32_t position) {
    if (block == NO_BLOCK) return;
    VEC_EACH(slot, &block_at(decoder, block)->live_in) extend(&ranges[*slot], position);
}

static LiveRange *find_live_ranges(const Decoder *decoder) {
    LiveRange *ranges = xcalloc(decoder->widths.count, sizeof *ranges);
    uint32_t position = 0;
    VEC_EACH(index, &decoder->order) {
        const BasicBlock *block = block_at(decoder, *index);
        extend_live_in(decoder, ranges, *index, ++position);
        VEC_EACH(instruction, &block->code) {
            position++;
            EACH_READ(read, instruction)
                if (*read >= 0) extend(&ranges[*read], position);
            EACH_RESULT(result, instruction) extend(&ranges[*result], position);
        }
        extend_live_in(decoder, ranges, block->next, ++position);
        extend_live_in(decoder, ranges, block->taken, position);
    }
    return ranges;
}

static int by_first(const void *a, const void *b) {
    const LiveRange *left = a, *right = b;
    return left->first != right->first ? (left->first < right->first ? -1 : 1) : left->slot - right->slot;
}

static const uint32_t BYTES[WIDTH_COUNT] = {sizeof(LaneMask), WARP_SIZE * sizeof(uint32_t),
                                            WARP_SIZE * sizeof(uint64_t)};

// The slots of one width.
typedef struct {
    VEC(uint32_t) busy_until;
    size_t searched;  // the slots below this one are busy
    uint32_t soonest; // the first position at which one of them may be free
} SlotSupply;

// Takes the lowest free slot. Ranges come in order of their start, so the search can usually resume where it stopped.
static Slot take_slot(SlotSupply *supply, const LiveRange *range) {
    if (range->first > supply->soonest) {
        supply->searched = 0;
        supply->soonest = UINT32_MAX;
    }
    for (bool taken = false; !taken; supply->searched++) {
        if (supply->searched == supply->busy_until.count) VEC_PUSH(&supply->busy_until, 0);
        uint32_t *until = &supply->busy_until.items[supply->searched];
        taken = *until < range->first;
        if (taken) *until = range->last;
        if (*until < supply->soonest) supply->soonest = *until;
    }
    return (Slot)supply->searched - 1;
}

// A slot keeps one width, since diverged lanes must not overlay each other's values.
static Slot *assign_slots(Decoder *decoder) {
    size_t count = decoder->widths.count;
    LiveRange *ranges = find_live_ranges(decoder);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (ranges[i].first) ranges[used++] = (LiveRange){(Slot)i, ranges[i].first, ranges[i].last};
    qsort(ranges, used, sizeof *ranges, by_first);

    Slot *slots = xcalloc(count, sizeof *slots);
    SlotSupply supplies[WIDTH_COUNT] = {0};
    for (const LiveRange *range = ranges; range < ranges + used; range++)
        slots[range->slot] = take_slot(&supplies[slot_width(decoder, range->slot)], range);
    uint32_t starts[WIDTH_COUNT], bytes = 0;
    for (int width = WIDTH_COUNT; width-- > 0;) {
        starts[width] = bytes;
        bytes += (uint32_t)supplies[width].busy_until.count * BYTES[width];
        VEC_FREE(&supplies[width].busy_until);
    }
    for (size_t i = 0; i < count; i++)
        slots[i] = (Slot)(starts[decoder->widths.items[i]] + (uint32_t)slots[i] * BYTES[decoder->widths.items[i]]);
    decoder->program->register_bytes = (uint32_t)round_up(bytes + 1, 64);
    free(ranges);
    return slots;
}

// Spreads each constant that is still used over the lanes, and returns where each lies.
static Slot *lay_out_constants(Decoder *decoder) {
    Slot *slots = xcalloc(decoder->constants.count, sizeof *slots);
    Slot lowest = 0;
    EACH_INSTRUCTION(instruction, decoder) {
        EACH_READ(read, instruction) {
            Slot slot = *read;
            if (slot < 0 && !slots[-slot - 1])
                slots[-slot - 1] = lowest -= (Slot)BYTES[slot_width(decoder, slot) == WIDTH_64 ? WIDTH_64 : WIDTH_32];
        }
    }
    uint8_t *end = (uint8_t *)xaligned((size_t)-lowest) - lowest;
    for (size_t i = 0; i < decoder->constants.count; i++) {
        const Constant *value = &decoder->constants.items[i];
        for (unsigned lane = 0; slots[i] && lane < WARP_SIZE; lane++)
            lane_set(end + slots[i], value->width, lane, value->bits);
    }
    decoder->program->constants = end;
    decoder->program->constant_bytes = (uint32_t)-lowest;
    return slots;
}

static void rename_slot(Slot *slot, const Slot *registers, const Slot *constants) {
    *slot = *slot >= 0 ? registers[*slot] : constants ? constants[-*slot - 1] : *slot;
}

void rename_registers(Decoder *decoder, const Slot *registers, const Slot *constants) {
    EACH_INSTRUCTION(instruction, decoder) {
        EACH_READ(read, instruction) rename_slot(read, registers, constants);
        EACH_RESULT(result, instruction) rename_slot(result, registers, constants);
    }
    VEC_EACH(loop, &decoder->program->loops) {
        VEC_EACH(state, &loop->state) rename_slot(&state->slot, registers, constants);
        if (loop->counter.step) rename_slot(&loop->counter.count.slot, registers, constants);
        VEC_EACH(other, &loop->counter.others) rename_slot(&other->slot, registers, constants);
        VEC_EACH(bound, &loop->counter.bounds) rename_slot(&bound->slot, registers, constants);
    }
}

void pack_registers(Decoder *decoder) {
    SCOPED_FREE Slot *registers = assign_slots(decoder);
    SCOPED_FREE Slot *constants = lay_out_constants(decoder);
    rename_registers(decoder, registers, constants);
}
