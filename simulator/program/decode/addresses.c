// Makes address arithmetic cheap, which is most of what an unoptimised inner loop does: an index that is widened,
// scaled and added becomes one instruction, and what is the same on every pass moves out of the loop.
#include "simulator/program/decode/decoder.h"

// A 64-bit register that holds a 32-bit one times a constant.
typedef struct {
    Slot of;
    int64_t scale; // 0 when it is none
    int32_t block;
    uint32_t of_version;
    bool is_signed;
} ScaledIndex;

typedef struct {
    AluOp shift, multiply, add;
    AluOp widen[2], multiply_wide[2], fused[2]; // unsigned and signed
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
    for (unsigned is_signed = 0; is_signed < 2 && first >= 0; is_signed++) {
        uint64_t scale = instruction_is(instruction, &fusion->widen[is_signed]);
        if (instruction_is(instruction, &fusion->multiply_wide[is_signed]) && second < 0)
            scale = constant_bits(decoder, second);
        if (scale && scale <= INT32_MAX)
            return (ScaledIndex){first, (int64_t)scale, block, fusion->versions[first], is_signed};
    }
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
        Slot base = sum->sources[1 - side], scale = constant(decoder, WIDTH_32, (uint64_t)index.scale);
        sum->alu = fusion->fused[index.is_signed];
        set_sources(decoder, sum, (Slot[ALU_MAX_SOURCES]){index.of, scale, base});
        return;
    }
}

void fuse_indexing(Decoder *decoder) {
    IndexFusion fusion = {alu_named("shl.b64"),
                          alu_named("mul.lo.s64"),
                          alu_named("add.s64"),
                          {alu_named("cvt.u64.u32"), alu_named("cvt.s64.s32")},
                          {alu_named("mul.wide.u32"), alu_named("mul.wide.s32")},
                          {alu_named("mad.wide.u32"), alu_named("mad.wide.s32")},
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

typedef struct {
    const uint32_t *definitions, *reads;
    int32_t *varies_in; // for each register, 1 + the loop while it changes in that
    int32_t loop;
} Hoisting;

static bool varies(const Hoisting *hoisting, Slot slot) {
    return slot >= 0 && hoisting->varies_in[slot] == hoisting->loop + 1;
}

static bool scales_index(const Instruction *instruction) {
    return instruction->opcode == OP_ALU && instruction->alu.modifiers == MOD(WIDE) && instruction->source_count == 3 &&
           instruction->sources[1] < 0 && instruction->result_widths[0] == WIDTH_64;
}

// In `tile[k][i]` the row is added first. If it is the row that varies, the column should be, so that it can move.
static void put_invariant_first(const Hoisting *hoisting, Instruction *row, Instruction *column) {
    if (!scales_index(row) || !scales_index(column) || row->place != column->place) return;
    Slot between = row->results[0];
    if (column->sources[2] != between || hoisting->reads[between] != 1) return;
    if (!varies(hoisting, row->sources[0]) || varies(hoisting, column->sources[0])) return;
    Instruction old_row = *row;
    row->alu = column->alu;
    column->alu = old_row.alu;
    for (unsigned i = 0; i < 2; i++) {
        row->sources[i] = column->sources[i];
        column->sources[i] = old_row.sources[i];
    }
}

static void hoist_block(const Hoisting *hoisting, BasicBlock *block, BasicBlock *entrance) {
    size_t kept = 0;
    VEC_EACH(instruction, &block->code) {
        if (instruction != &VEC_LAST(&block->code)) put_invariant_first(hoisting, instruction, instruction + 1);
        bool moves = depends_on_sources_alone(instruction) && hoisting->definitions[instruction->results[0]] == 1;
        EACH_READ(read, instruction) moves &= !varies(hoisting, *read);
        if (moves) {
            VEC_PUSH(&entrance->code, *instruction);
            hoisting->varies_in[instruction->results[0]] = 0;
        } else {
            block->code.items[kept++] = *instruction;
        }
    }
    block->code.count = kept;
}

static void hoist_from(const Decoder *decoder, size_t first, Hoisting *hoisting) {
    hoisting->loop = block_in_order(decoder, first)->loop;
    BasicBlock *entrance = find_entrance(decoder, hoisting->loop);
    Slice loop = {decoder, first, loop_end(decoder, first), {0}};
    if (!entrance) return;
    EACH_IN_SLICE(instruction, &loop)
        EACH_RESULT(result, instruction) hoisting->varies_in[*result] = hoisting->loop + 1;
    for (size_t at = first; at < loop.end; at++) hoist_block(hoisting, block_in_order(decoder, at), entrance);
}

void hoist_invariants(Decoder *decoder) {
    SCOPED_FREE uint32_t *definitions = count_definitions(decoder);
    SCOPED_FREE uint32_t *reads = count_reads(decoder);
    SCOPED_FREE int32_t *varies_in = xcalloc(decoder->widths.count, sizeof *varies_in);
    Hoisting hoisting = {definitions, reads, varies_in, NO_LOOP};
    for (size_t at = decoder->order.count; at-- > 0;)
        if (starts_loop(decoder, at)) hoist_from(decoder, at, &hoisting);
}
