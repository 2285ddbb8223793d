// Computes a repeated value once, and makes one instruction of a sum and its neighbour.
//
// The checks must see no difference. So what is watched for overflow still runs as often as it is written, and a value
// that may come from unwritten memory still passes through the same lines by the same rules.
#include <string.h>

#include "simulator/program/decode/decoder.h"

// For each register, whether memory or an unset variable may reach it. The caller frees the result.
static bool *find_doubtful(const Decoder *decoder) {
    bool *is_doubtful = xcalloc(decoder->widths.count, sizeof *is_doubtful);
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        EACH_INSTRUCTION(instruction, decoder) {
            bool doubts = !instruction_has(instruction, IS_PURE) && !loads_parameter(decoder, instruction);
            EACH_READ(read, instruction) doubts |= *read >= 0 && is_doubtful[*read];
            EACH_RESULT(result, instruction) {
                has_spread |= doubts && !is_doubtful[*result];
                is_doubtful[*result] |= doubts;
            }
        }
    }
    return is_doubtful;
}

static bool may_share(Instruction *instruction, const uint32_t *definitions, const bool *is_doubtful) {
    if (!depends_on_sources_alone(instruction) || (instruction->opcode == OP_ALU && instruction->alu.watch))
        return false;
    EACH_READ(read, instruction)
        if (*read >= 0 && definitions[*read] != 1) return false;
    return definitions[instruction->results[0]] == 1 && !is_doubtful[instruction->results[0]];
}

// All that decides a result.
typedef struct {
    uint64_t parts[3 + ALU_MAX_SOURCES];
} Recipe;

static Recipe recipe_of(const Instruction *instruction, const Slot *names) {
    if (instruction->opcode == OP_SPECIAL)
        return (Recipe){{0, instruction->special.which, instruction->special.axis, instruction->special.shift,
                         instruction->result_widths[0]}};
    const AluOp *op = &instruction->alu;
    Recipe recipe = {{(uintptr_t)op->form, op->modifiers, (uint64_t)op->named_type << 8 | op->result_types[0]}};
    for (unsigned i = 0; i < instruction->source_count; i++) {
        Slot source = instruction->sources[i];
        recipe.parts[3 + i] = (uint64_t)op->source_types[i] << 32 | (uint32_t)(source < 0 ? source : names[source]);
    }
    return recipe;
}

static uint64_t hash_of(const Recipe *recipe) {
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(recipe->parts); i++) hash = hash_mix(hash, recipe->parts[i]);
    return hash;
}

// `known` leads from a recipe's hash to an instruction.
static const Instruction *find_same(const Map *known, const Recipe *recipe, const Slot *names) {
    const MapValue *found = map_find(known, hash_of(recipe));
    if (!found) return NULL;
    Recipe other = recipe_of(found->pointer, names);
    return memcmp(&other, recipe, sizeof other) == 0 ? found->pointer : NULL;
}

// A value serves the rest of its block; and all of the kernel's later blocks, if no branch jumps over that one.
static void share_values(Decoder *decoder, const bool *is_doubtful) {
    SCOPED_FREE uint32_t *definitions = count_definitions(decoder);
    SCOPED_FREE size_t *positions = xcalloc(decoder->blocks.count, sizeof *positions);
    SCOPED_FREE Slot *names = xcalloc(decoder->widths.count, sizeof *names);
    for (size_t at = 0; at < decoder->order.count; at++) positions[decoder->order.items[at]] = at;
    for (Slot slot = 0; slot < (Slot)decoder->widths.count; slot++) names[slot] = slot;
    SCOPED(map_free) Map everywhere = {0};
    for (size_t at = 0, farthest = 0; at < decoder->order.count; at++) {
        BasicBlock *block = block_in_order(decoder, at);
        bool in_kernel = block->function_index == 0;
        SCOPED(map_free) Map here = {0};
        VEC_EACH(instruction, &block->code) {
            if (!may_share(instruction, definitions, is_doubtful)) continue;
            Recipe recipe = recipe_of(instruction, names);
            const Instruction *same = find_same(&here, &recipe, names);
            if (!same && in_kernel) same = find_same(&everywhere, &recipe, names);
            if (same)
                become_copy(decoder, instruction, names[instruction->results[0]] = same->results[0]);
            else
                map_at(in_kernel && farthest <= at ? &everywhere : &here, hash_of(&recipe))->pointer = instruction;
        }
        if (block->next != NO_BLOCK && positions[block->next] > farthest) farthest = positions[block->next];
        if (block->taken != NO_BLOCK && positions[block->taken] > farthest) farthest = positions[block->taken];
    }
    rename_registers(decoder, names, NULL);
    drop_idle_copies(decoder);
}

typedef struct {
    const Decoder *decoder;
    const bool *is_doubtful;
    const uint32_t *uses;
    AluOp add, multiply, multiply_add, scale[2], scale_sum[2]; // the pairs are unsigned and signed
} SumFusion;

// Makes `second` do the work of both, if it can.
static bool fuse_pair(const SumFusion *fusion, const Instruction *first, Instruction *second) {
    if (first->opcode != OP_ALU || first->place != second->place || fusion->uses[first->results[0]] != 1) return false;
    Slot between = first->results[0], a = first->sources[0], b = first->sources[1];
    Slot x = second->sources[0], y = second->sources[1];
    // A zero times an unwritten value counts as written, but not inside a mad.
    if (instruction_is(first, &fusion->multiply) && instruction_is(second, &fusion->add) &&
        (x == between || y == between) && !fusion->is_doubtful[between]) {
        second->alu = fusion->multiply_add;
        if (first->alu.watch) alu_watch_product(&second->alu, first->alu.watch);
        set_sources(fusion->decoder, second, (Slot[ALU_MAX_SOURCES]){a, b, x == between ? y : x});
        return true;
    }
    for (unsigned i = 0; i < COUNT_OF(fusion->scale); i++) {
        if (!instruction_is(first, &fusion->add) || !instruction_is(second, &fusion->scale[i]) || x != between)
            continue;
        second->alu = fusion->scale_sum[i];
        set_sources(fusion->decoder, second, (Slot[ALU_MAX_SOURCES]){a, b, y, second->sources[2]});
        return true;
    }
    return false;
}

// Such as threadIdx.x, which is read between the product and the sum of a thread's index.
static bool may_go_before(const Instruction *instruction, Instruction *earlier) {
    if (instruction->opcode != OP_SPECIAL || earlier->opcode != OP_ALU) return false;
    EACH_READ(read, earlier)
        if (*read == instruction->results[0]) return false;
    EACH_RESULT(result, earlier)
        if (*result == instruction->results[0]) return false;
    return depends_on_sources_alone(instruction);
}

static void fuse_in_block(const SumFusion *fusion, BasicBlock *block) {
    Instruction *code = block->code.items;
    size_t kept = 0;
    for (size_t i = 0; i < block->code.count; i++) {
        Instruction instruction = code[i];
        if (kept && may_go_before(&instruction, &code[kept - 1])) {
            code[kept] = code[kept - 1];
            code[kept++ - 1] = instruction;
            continue;
        }
        if (kept && fuse_pair(fusion, &code[kept - 1], &instruction)) kept--;
        code[kept++] = instruction;
    }
    block->code.count = kept;
}

void combine_instructions(Decoder *decoder) {
    SCOPED_FREE bool *is_doubtful = find_doubtful(decoder);
    share_values(decoder, is_doubtful);
    SCOPED_FREE uint32_t *uses = count_reads(decoder);
    SumFusion fusion = {decoder,
                        is_doubtful,
                        uses,
                        alu_named("add.s32"),
                        alu_named("mul.lo.s32"),
                        alu_named("mad.lo.s32"),
                        {alu_named("mad.wide.u32"), alu_named("mad.wide.s32")},
                        {alu_named("element.u32"), alu_named("element.s32")}};
    VEC_EACH(index, &decoder->order) fuse_in_block(&fusion, block_at(decoder, *index));
}
