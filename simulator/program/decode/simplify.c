// Removes copies, works out constant arithmetic, and drops what is never used. Accesses to memory all stay.
#include <stdalign.h>
#include <string.h>

#include "simulator/program/decode/decoder.h"

typedef struct {
    bool is_stable;       // defined once, before every use
    uint32_t definitions; // seen so far
    uint32_t uses;
    Slot copy_of; // or NO_SLOT
    uint32_t copy_of_definitions;
    int32_t copied_in; // the block, or NO_BLOCK when the copy holds everywhere
} RegisterValue;

static Slot original(const RegisterValue *values, Slot slot, int32_t block) {
    if (slot < 0 || values[slot].copy_of == NO_SLOT) return slot;
    const RegisterValue *value = &values[slot];
    bool unchanged = value->copy_of < 0 || values[value->copy_of].definitions == value->copy_of_definitions;
    return value->copied_in == NO_BLOCK || (value->copied_in == block && unchanged) ? value->copy_of : slot;
}

static void fold(Decoder *decoder, Instruction *instruction) {
    if (instruction->opcode != OP_ALU || instruction->result_count != 1) return;
    alignas(32) uint64_t lanes[ALU_MAX_SOURCES + 1][WARP_SIZE];
    AluOperands operands = {.results = {lanes[ALU_MAX_SOURCES]}, .lanes = 1};
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i] >= 0) return;
    memset(lanes, 0, sizeof lanes);
    for (unsigned i = 0; i < instruction->source_count; i++) {
        lane_set(lanes[i], instruction->source_widths[i], 0, constant_bits(decoder, instruction->sources[i]));
        operands.sources[i] = lanes[i];
    }
    instruction->alu.run(&instruction->alu, &operands);
    Width width = instruction->result_widths[0];
    become_copy(decoder, instruction, constant(decoder, width, lane_get(operands.results[0], width, 0)));
}

static void propagate(Decoder *decoder, RegisterValue *values) {
    EACH_INSTRUCTION(instruction, decoder) {
        EACH_READ(read, instruction) *read = original(values, *read, *instruction_block);
        fold(decoder, instruction);
        EACH_RESULT(result, instruction) {
            values[*result].definitions++;
            values[*result].copy_of = NO_SLOT;
        }
        Slot from = instruction->sources[0];
        if (instruction->opcode != OP_COPY || from == instruction->results[0]) continue;
        RegisterValue *value = &values[instruction->results[0]];
        value->copy_of = from;
        value->copy_of_definitions = from < 0 ? 0 : values[from].definitions;
        value->copied_in = value->is_stable && (from < 0 || values[from].is_stable) ? NO_BLOCK : *instruction_block;
    }
}

static void count_uses(Instruction *instruction, RegisterValue *values, int change) {
    EACH_READ(read, instruction)
        if (*read >= 0) values[*read].uses += (uint32_t)change;
}

static bool is_pure(const Decoder *decoder, const Instruction *instruction) {
    return instruction_has(instruction, IS_PURE) || loads_parameter(decoder, instruction) ||
           (instruction->opcode == OP_UNSET && instruction->result_count);
}

static bool is_idle_copy(const Instruction *instruction) {
    return instruction->opcode == OP_COPY && instruction->results[0] == instruction->sources[0];
}

void drop_idle_copies(Decoder *decoder) {
    VEC_EACH(index, &decoder->order) {
        BasicBlock *block = block_at(decoder, *index);
        size_t kept = 0;
        VEC_EACH(instruction, &block->code)
            if (!is_idle_copy(instruction)) block->code.items[kept++] = *instruction;
        block->code.count = kept;
    }
}

static bool is_useless(const Decoder *decoder, Instruction *instruction, const RegisterValue *values) {
    if (is_idle_copy(instruction)) return true;
    EACH_RESULT(result, instruction)
        if (values[*result].uses) return false;
    // An atomic whose old value nobody looks at learns nothing, which matters to the race check.
    if (instruction->opcode == OP_ATOMIC) instruction->result_count = 0;
    return is_pure(decoder, instruction);
}

// `t = a + b; x = t` becomes `x = a + b` when nothing else reads t.
static bool absorb_copy(const Instruction *copy, Instruction *before, const RegisterValue *values) {
    if (copy->opcode != OP_COPY || before->opcode != OP_ALU || before->result_count != 1) return false;
    if (before->results[0] != copy->sources[0] || values[copy->sources[0]].uses != 1) return false;
    before->results[0] = copy->results[0];
    return true;
}

static void sweep(const Decoder *decoder, BasicBlock *block, RegisterValue *values) {
    Instruction *code = block->code.items;
    size_t kept_from = block->code.count;
    for (size_t i = block->code.count; i-- > 0;) {
        if (is_useless(decoder, &code[i], values))
            count_uses(&code[i], values, -1);
        else if (i == 0 || !absorb_copy(&code[i], &code[i - 1], values))
            code[--kept_from] = code[i];
    }
    block->code.count -= kept_from;
    if (kept_from) memmove(code, code + kept_from, block->code.count * sizeof *code);
}

static void settle_constant_branch(const Decoder *decoder, BasicBlock *block) {
    if (block->taken == NO_BLOCK || VEC_LAST(&block->code).guard >= 0) return;
    const Instruction *branch = &VEC_LAST(&block->code);
    if ((bool)constant_bits(decoder, branch->guard) != branch->guard_negated) block->next = block->taken;
    block->taken = NO_BLOCK;
    block->code.count--;
}

void simplify(Decoder *decoder) {
    RegisterValue *values = xcalloc(decoder->widths.count, sizeof *values);
    SCOPED_FREE uint32_t *definitions = count_definitions(decoder);
    for (size_t i = 0; i < decoder->widths.count; i++)
        values[i] = (RegisterValue){.is_stable = definitions[i] == 1, .copy_of = NO_SLOT};
    propagate(decoder, values);
    EACH_INSTRUCTION(instruction, decoder) count_uses(instruction, values, 1);
    for (size_t i = decoder->order.count; i-- > 0;) {
        BasicBlock *block = block_in_order(decoder, i);
        sweep(decoder, block, values);
        settle_constant_branch(decoder, block);
    }
    free(values);
}
