// Finds the waits that give up after so many tries, so that the machine can skip the tries in between.
//
// Such a loop has a register that goes up or down by one, and is otherwise only compared with fixed bounds.
#include "simulator/program/decode/decoder.h"

static bool is_named(const Instruction *instruction, const char *narrow, const char *wide) {
    AluOp narrow_op = alu_named(narrow), wide_op = alu_named(wide);
    return instruction_is(instruction, &narrow_op) || instruction_is(instruction, &wide_op);
}

// 1 or -1 for an instruction that adds that to its first source, and else 0.
static int step_of(const Decoder *decoder, const Instruction *instruction) {
    int sign = is_named(instruction, "add.s32", "add.s64") - is_named(instruction, "sub.s32", "sub.s64");
    if (!sign || instruction->sources[1] >= 0) return 0;
    uint64_t amount = constant_bits(decoder, instruction->sources[1]);
    uint64_t minus_one = instruction->source_widths[1] == WIDTH_64 ? UINT64_MAX : UINT32_MAX;
    return amount == 1 ? sign : amount == minus_one ? -sign : 0;
}

static bool is_integer_test(const Instruction *instruction) {
    if (instruction->opcode != OP_ALU || instruction->source_count != 2) return false;
    PtxType type = instruction->alu.source_types[0];
    return instruction->alu.result_types[0] == PTX_PRED && ptx_type_size(type) >= 4 && ptx_type_kind(type) != 'f';
}

// `counts` is the registers that have the candidate's value, give or take one. `defined` is all that the loop sets.
// Returns false if the instruction puts the count to any other use.
static bool follow(Slice *counts, const Slice *defined, Instruction *instruction, bool in_inner_loop,
                   Counter *counter) {
    bool reads_count = false;
    EACH_READ(read, instruction) reads_count |= read != &instruction->guard && slice_has(counts, *read);
    if (!reads_count) return true;
    if (is_integer_test(instruction)) {
        Register bound = instruction_source(instruction, !slice_has(counts, instruction->sources[1]));
        VEC_PUSH(&counter->bounds, bound);
        return !slice_has(defined, bound.slot);
    }
    int step = step_of(counts->decoder, instruction);
    if (step && (counter->step || in_inner_loop)) return false;
    if (!step && instruction->opcode != OP_COPY && !is_named(instruction, "cvt.s64.s32", "cvt.u64.u32")) return false;
    counter->step += step;
    slice_add(counts, instruction->results[0]);
    return true;
}

bool try_counter(const Slice *defined, Register candidate, Counter *counter) {
    const BasicBlock *header = block_in_order(defined->decoder, defined->first);
    Slice counts = {.decoder = defined->decoder};
    slice_add(&counts, candidate.slot);
    *counter = (Counter){.count = candidate};
    bool only_counts = true;
    EACH_IN_SLICE(instruction, defined) {
        bool in_inner_loop = block_in_order(defined->decoder, at)->loop != header->loop;
        only_counts = only_counts && follow(&counts, defined, instruction, in_inner_loop, counter);
    }
    VEC_EACH(other, &header->live_in) {
        if (*other == candidate.slot || !slice_has(defined, *other)) continue;
        only_counts &= !slice_has(&counts, *other);
        VEC_PUSH(&counter->others, (Register){*other, slot_width(defined->decoder, *other)});
    }
    map_free(&counts.set);
    if (only_counts && counter->step) return true;
    VEC_FREE(&counter->bounds);
    VEC_FREE(&counter->others);
    *counter = (Counter){0};
    return false;
}
