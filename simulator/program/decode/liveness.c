// Fills in each block's `live_in`, by walking back from every use of a register to its definitions.
#include "simulator/program/decode/decoder.h"

typedef struct {
    Indices defined_in, needed_in; // `needed_in`: read there before any definition there
} RegisterUsage;

static bool ends_with(const Indices *blocks, int32_t block) {
    return blocks->count && VEC_LAST(blocks) == block;
}

static void note_usage(RegisterUsage *usages, Instruction *instruction, int32_t block) {
    EACH_READ(read, instruction) {
        if (*read < 0) continue;
        RegisterUsage *usage = &usages[*read];
        if (!ends_with(&usage->defined_in, block) && !ends_with(&usage->needed_in, block))
            VEC_PUSH(&usage->needed_in, block);
    }
    EACH_RESULT(result, instruction) {
        RegisterUsage *usage = &usages[*result];
        if (!ends_with(&usage->defined_in, block)) VEC_PUSH(&usage->defined_in, block);
    }
}

void find_live_registers(Decoder *decoder) {
    RegisterUsage *usages = xcalloc(decoder->widths.count, sizeof *usages);
    VEC_EACH(block, &decoder->blocks) block->live_in.count = 0;
    EACH_INSTRUCTION(instruction, decoder) note_usage(usages, instruction, *instruction_block);

    Slot *defines = xcalloc(decoder->blocks.count, sizeof *defines); // 1 + the register in hand, if the block does
    for (Slot slot = 0; slot < (Slot)decoder->widths.count; slot++) {
        Indices *stack = &usages[slot].needed_in;
        VEC_EACH(index, &usages[slot].defined_in) defines[*index] = slot + 1;
        while (stack->count) {
            BasicBlock *block = block_at(decoder, stack->items[--stack->count]);
            if (ends_with(&block->live_in, slot)) continue;
            VEC_PUSH(&block->live_in, slot);
            VEC_EACH(from, &block->predecessors) {
                if (defines[*from] != slot + 1) VEC_PUSH(stack, *from);
            }
        }
        VEC_FREE(stack);
        VEC_FREE(&usages[slot].defined_in);
    }
    free(defines);
    free(usages);
}

uint32_t *count_definitions(const Decoder *decoder) {
    uint32_t *definitions = xcalloc(decoder->widths.count, sizeof *definitions);
    EACH_INSTRUCTION(instruction, decoder) {
        EACH_RESULT(result, instruction) definitions[*result]++;
    }
    // A register that is read before it is set must never count as set once.
    VEC_EACH(function, &decoder->functions) {
        VEC_EACH(slot, &block_at(decoder, function->entry)->live_in) definitions[*slot] += 2;
    }
    return definitions;
}

uint32_t *count_reads(const Decoder *decoder) {
    uint32_t *reads = xcalloc(decoder->widths.count, sizeof *reads);
    EACH_INSTRUCTION(instruction, decoder) {
        EACH_READ(read, instruction)
            if (*read >= 0) reads[*read]++;
    }
    return reads;
}
