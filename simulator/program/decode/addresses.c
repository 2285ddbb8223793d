// Makes address arithmetic cheap, which is most of what an unoptimised inner loop does: an index that is widened,
// scaled and added becomes one instruction, and what is the same on every pass moves out of the loop.
#include "simulator/program/decode/decoder.h"

// A 64-bit register that holds a signed 32-bit one times a constant.
typedef struct {
    Slot of;
    int64_t scale; // 0 when it is none
    int32_t block;
    uint32_t of_version;
} ScaledIndex;

typedef struct {
    AluOp widen, shift, multiply, add, fused;
    ScaledIndex *indices;
    uint32_t *versions; // how often each register has been set so far
} IndexFusion;

static ScaledIndex index_in(const IndexFusion *fusion, Slot slot, int32_t block) {
    ScaledIndex index = slot < 0 ? (ScaledIndex){0} : fusion->indices[slot];
    return index.scale && index.block == block && fusion->versions[index.of] == index.of_version ? index
                                                                                                 : (ScaledIndex){0};
}

static ScaledIndex index_made_by(const Decoder *decoder, const IndexFusion *fusion, const Instruction *instruction,
                                 int32_t block) {
    Slot first = instruction->sources[0], second = instruction->sources[1];
    if (instruction_is(instruction, &fusion->widen) && first >= 0)
        return (ScaledIndex){first, 1, block, fusion->versions[first]};
    bool shifts = instruction_is(instruction, &fusion->shift);
    if ((!shifts && !instruction_is(instruction, &fusion->multiply)) || second >= 0) return (ScaledIndex){0};
    uint64_t amount = constant_bits(decoder, second), factor = !shifts       ? amount
                                                               : amount < 31 ? (uint64_t)1 << amount
                                                                             : 0;
    ScaledIndex index = index_in(fusion, first, block);
    index.scale = factor <= INT32_MAX && index.scale * (int64_t)factor <= INT32_MAX ? index.scale * (int64_t)factor : 0;
    return index;
}

static void fuse_sum(Decoder *decoder, const IndexFusion *fusion, Instruction *sum, int32_t block) {
    for (unsigned side = 0; side < 2; side++) {
        ScaledIndex index = index_in(fusion, sum->sources[side], block);
        if (!index.scale) continue;
        Slot base = sum->sources[1 - side];
        sum->alu = fusion->fused;
        sum->source_count = 0;
        add_source(decoder, sum, index.of);
        add_source(decoder, sum, constant(decoder, WIDTH_32, (uint64_t)index.scale));
        add_source(decoder, sum, base);
        return;
    }
}

void fuse_indexing(Decoder *decoder) {
    IndexFusion fusion = {alu_named("cvt.s64.s32"),
                          alu_named("shl.b64"),
                          alu_named("mul.lo.s64"),
                          alu_named("add.s64"),
                          alu_named("mad.wide.s32"),
                          xcalloc(decoder->widths.count, sizeof(ScaledIndex)),
                          xcalloc(decoder->widths.count, sizeof(uint32_t))};
    EACH_INSTRUCTION(instruction, decoder) {
        if (instruction_is(instruction, &fusion.add)) fuse_sum(decoder, &fusion, instruction, *instruction_block);
        ScaledIndex made = index_made_by(decoder, &fusion, instruction, *instruction_block);
        EACH_RESULT(result, instruction) {
            fusion.versions[*result]++;
            fusion.indices[*result] = made;
        }
    }
    free(fusion.indices);
    free(fusion.versions);
}

// The one block outside the loop that leads into it, if it leads nowhere else.
static BasicBlock *find_entrance(const Decoder *decoder, int32_t loop) {
    BasicBlock *entrance = NULL;
    VEC_EACH(from, &block_at(decoder, decoder->loop_headers.items[loop])->predecessors) {
        if (block_is_in_loop(decoder, *from, loop)) continue;
        if (entrance) return NULL;
        entrance = block_at(decoder, *from);
    }
    return entrance && entrance->taken == NO_BLOCK && !block_is_closed(entrance) ? entrance : NULL;
}

static bool is_movable(const Instruction *instruction) {
    if (instruction->opcode != OP_SPECIAL) return instruction->opcode == OP_ALU && instruction->result_count == 1;
    return instruction->special.which != SPECIAL_CLOCK && instruction->special.which != SPECIAL_ACTIVE_LANES;
}

// `varies_in[slot]` is 1 + the loop while that register changes in it.
static void hoist_from(const Decoder *decoder, size_t first, const uint32_t *definitions, int32_t *varies_in) {
    const BasicBlock *header = block_in_order(decoder, first);
    BasicBlock *entrance = find_entrance(decoder, header->loop);
    Slice loop = {decoder, first, loop_end(decoder, first), {0}};
    if (!entrance) return;
    EACH_IN_SLICE(instruction, &loop)
        EACH_RESULT(result, instruction) varies_in[*result] = header->loop + 1;
    for (size_t at = first; at < loop.end; at++) {
        BasicBlock *block = block_in_order(decoder, at);
        size_t kept = 0;
        VEC_EACH(instruction, &block->code) {
            bool moves = is_movable(instruction) && definitions[instruction->results[0]] == 1;
            EACH_READ(read, instruction) moves &= *read < 0 || varies_in[*read] != header->loop + 1;
            if (moves) {
                VEC_PUSH(&entrance->code, *instruction);
                varies_in[instruction->results[0]] = 0;
            } else {
                block->code.items[kept++] = *instruction;
            }
        }
        block->code.count = kept;
    }
}

void hoist_invariants(Decoder *decoder) {
    SCOPED_FREE uint32_t *definitions = count_definitions(decoder);
    SCOPED_FREE int32_t *varies_in = xcalloc(decoder->widths.count, sizeof *varies_in);
    for (size_t at = decoder->order.count; at-- > 0;)
        if (starts_loop(decoder, at)) hoist_from(decoder, at, definitions, varies_in);
}
