// Gives virtual registers their places. Those whose lives do not overlap share one, which keeps a warp in the cache.
#include "simulator/program/decode/decoder.h"

// Every routine uses the same places, so a caller keeps what it still needs in its frame.
static void save_around(Decoder *decoder, int32_t index) {
    BasicBlock *block = block_at(decoder, index);
    const Indices *live = &block_at(decoder, block->next)->live_in;
    Instruction call = block->code.items[--block->code.count];
    decoder->block = index;
    decoder->routine = block->routine;
    uint32_t offset = decoder->routines.items[block->routine].frame_bytes;
    Slot area = emit_frame(decoder, offset, (uint32_t)live->count * 8, NULL);
    uint32_t frame = (uint32_t)decoder->program->frames.count - 1;
    Slot one = constant(decoder, WIDTH_32, 1), zero = constant(decoder, WIDTH_32, 0);
    for (uint32_t i = 0; i < live->count; i++) {
        Slot slot = live->items[i];
        bool is_predicate = slot_width(decoder, slot) == WIDTH_PREDICATE;
        emit_store(decoder, area, i * 8, is_predicate ? EMIT_ALU(decoder, "selp.b32", one, zero, slot) : slot);
    }
    if (decoder->refused) call.opcode = OP_UNSUPPORTED, call.unsupported = "a function with this much local memory";
    VEC_PUSH(&block->code, call);
    area = emit_frame_address(decoder, frame, offset);
    for (uint32_t i = 0; i < live->count; i++) {
        Slot slot = live->items[i];
        bool is_predicate = slot_width(decoder, slot) == WIDTH_PREDICATE;
        Slot word = is_predicate ? new_register(decoder, WIDTH_32) : slot;
        emit_load(decoder, word, area, i * 8);
        if (is_predicate) emit_copy(decoder, slot, EMIT_ALU(decoder, "setp.ne.u32", word, zero));
    }
    decoder->refused = false;
}

void save_registers_around_calls(Decoder *decoder) {
    VEC_EACH(index, &decoder->order) {
        const BasicBlock *block = block_at(decoder, *index);
        if (block->code.count && VEC_LAST(&block->code).opcode == OP_CALL) save_around(decoder, *index);
    }
}

typedef struct {
    Slot slot;
    uint32_t first, last; // positions in the layout, from 1
} Life;

static void extend(Life *life, uint32_t position) {
    if (!life->first) life->first = position;
    life->last = position;
}

static void extend_live_in(const Decoder *decoder, Life *lives, int32_t block, uint32_t position) {
    if (block == NO_BLOCK) return;
    VEC_EACH(slot, &block_at(decoder, block)->live_in) extend(&lives[*slot], position);
}

static Life *find_lives(const Decoder *decoder) {
    Life *lives = xcalloc(decoder->widths.count, sizeof *lives);
    uint32_t position = 0;
    VEC_EACH(index, &decoder->order) {
        const BasicBlock *block = block_at(decoder, *index);
        extend_live_in(decoder, lives, *index, ++position);
        VEC_EACH(instruction, &block->code) {
            Slot *reads[MAX_SOURCES + 1];
            position++;
            for (unsigned i = instruction_reads(instruction, reads); i-- > 0;)
                if (*reads[i] >= 0) extend(&lives[*reads[i]], position);
            for (unsigned i = 0; i < instruction->result_count; i++) extend(&lives[instruction->results[i]], position);
        }
        extend_live_in(decoder, lives, block->next, ++position);
        extend_live_in(decoder, lives, block->taken, position);
    }
    return lives;
}

static int by_first(const void *a, const void *b) {
    const Life *left = a, *right = b;
    return left->first != right->first ? (left->first < right->first ? -1 : 1) : left->slot - right->slot;
}

static const uint32_t BYTES[WIDTH_COUNT] = {sizeof(LaneMask), WARP_SIZE * sizeof(uint32_t),
                                            WARP_SIZE * sizeof(uint64_t)};

// The places of one width.
typedef struct {
    VEC(uint32_t) busy_until;
    size_t searched;  // all below this one were busy,
    uint32_t soonest; // until this position at least
} Pool;

// The lowest that is free. Lives come in order of their start, so a search can mostly go on from the last.
static Slot take_place(Pool *pool, const Life *life) {
    if (life->first > pool->soonest) pool->searched = 0, pool->soonest = UINT32_MAX;
    for (bool taken = false; !taken; pool->searched++) {
        if (pool->searched == pool->busy_until.count) VEC_PUSH(&pool->busy_until, 0);
        uint32_t *until = &pool->busy_until.items[pool->searched];
        taken = *until < life->first;
        if (taken) *until = life->last;
        if (*until < pool->soonest) pool->soonest = *until;
    }
    return (Slot)pool->searched - 1;
}

// A place keeps one width, since diverged lanes must not overlay each other's values.
static Slot *choose_places(Decoder *decoder) {
    size_t count = decoder->widths.count;
    Life *lives = find_lives(decoder);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (lives[i].first) lives[used++] = (Life){(Slot)i, lives[i].first, lives[i].last};
    qsort(lives, used, sizeof *lives, by_first);

    Slot *places = xcalloc(count, sizeof *places);
    Pool pools[WIDTH_COUNT] = {0};
    for (const Life *life = lives; life < lives + used; life++)
        places[life->slot] = take_place(&pools[slot_width(decoder, life->slot)], life);
    uint32_t starts[WIDTH_COUNT], bytes = 0;
    for (int width = WIDTH_COUNT; width-- > 0;) {
        starts[width] = bytes;
        bytes += (uint32_t)pools[width].busy_until.count * BYTES[width];
        VEC_FREE(&pools[width].busy_until);
    }
    for (size_t i = 0; i < count; i++)
        places[i] = (Slot)(starts[decoder->widths.items[i]] + (uint32_t)places[i] * BYTES[decoder->widths.items[i]]);
    decoder->program->register_bytes = (uint32_t)round_up(bytes + 1, 64);
    free(lives);
    return places;
}

// Spreads each constant that is still used over the lanes, and returns where each lies.
static Slot *lay_out_constants(Decoder *decoder) {
    Slot *places = xcalloc(decoder->constants.count, sizeof *places);
    Slot lowest = 0;
    EACH_INSTRUCTION(instruction, decoder) {
        for (unsigned i = 0; i < instruction->source_count; i++) {
            Slot slot = instruction->sources[i];
            if (slot < 0 && !places[-slot - 1])
                places[-slot - 1] = lowest -= (Slot)BYTES[slot_width(decoder, slot) == WIDTH_64 ? WIDTH_64 : WIDTH_32];
        }
    }
    uint8_t *end = (uint8_t *)xaligned((size_t)-lowest) - lowest;
    for (size_t i = 0; i < decoder->constants.count; i++) {
        const Constant *value = &decoder->constants.items[i];
        for (unsigned lane = 0; places[i] && lane < WARP_SIZE; lane++)
            lane_set(end + places[i], value->width, lane, value->bits);
    }
    decoder->program->constants = end;
    decoder->program->constant_bytes = (uint32_t)-lowest;
    return places;
}

void pack_registers(Decoder *decoder) {
    Slot *registers = choose_places(decoder), *constants = lay_out_constants(decoder);
    EACH_INSTRUCTION(instruction, decoder) {
        Slot *reads[MAX_SOURCES + 1];
        for (unsigned i = instruction_reads(instruction, reads); i-- > 0;)
            *reads[i] = *reads[i] < 0 ? constants[-*reads[i] - 1] : registers[*reads[i]];
        for (unsigned i = 0; i < instruction->result_count; i++)
            instruction->results[i] = registers[instruction->results[i]];
    }
    VEC_EACH(loop, &decoder->program->loops) {
        VEC_EACH(state, &loop->state) state->slot = registers[state->slot];
        if (loop->counter.step) loop->counter.count.slot = registers[loop->counter.count.slot];
        VEC_EACH(other, &loop->counter.others) other->slot = registers[other->slot];
        VEC_EACH(bound, &loop->counter.bounds)
            bound->slot = bound->slot < 0 ? constants[-bound->slot - 1] : registers[bound->slot];
    }
    free(registers);
    free(constants);
}
