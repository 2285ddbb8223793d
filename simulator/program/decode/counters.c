// Finds the waits that give up after so many tries, so that the machine can skip the tries in between.
//
// Such a loop has a register that goes up or down by one, and is otherwise only compared with fixed bounds.
#include "simulator/program/decode/decoder.h"

typedef struct {
    const Decoder *decoder;
    const Slice *defined; // the loop, and the registers that it sets
    int32_t loop;
    Map counts; // the registers that hold the candidate's value, give or take one
} CounterSearch;

static bool is_in(const Map *set, Slot slot) {
    return map_find(set, (uint64_t)slot) != NULL;
}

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

static bool reads_count(const CounterSearch *search, const Instruction *instruction) {
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (is_in(&search->counts, instruction_source(instruction, i).slot)) return true;
    return false;
}

// Returns false if the instruction puts the count to any other use.
static bool follow(CounterSearch *search, const Instruction *instruction, int32_t loop, Counter *counter) {
    if (!reads_count(search, instruction)) return true;
    if (is_integer_test(instruction)) {
        Slot bound = instruction->sources[!is_in(&search->counts, instruction->sources[1])];
        VEC_PUSH(&counter->bounds, (Register){bound, slot_width(search->decoder, bound)});
        return !is_in(&search->defined->set, bound);
    }
    int step = step_of(search->decoder, instruction);
    if (step && (counter->step || loop != search->loop)) return false;
    if (!step && instruction->opcode != OP_COPY && !is_named(instruction, "cvt.s64.s32", "cvt.u64.u32")) return false;
    counter->step += step;
    map_at(&search->counts, (uint64_t)instruction->results[0]);
    return true;
}

static bool try_counter(CounterSearch *search, const BasicBlock *header, Slot slot, Counter *counter) {
    *counter = (Counter){.count = {slot, slot_width(search->decoder, slot)}};
    map_at(&search->counts, (uint64_t)slot);
    bool counts = true;
    for (size_t at = search->defined->first; at < search->defined->end; at++) {
        const BasicBlock *block = block_in_order(search->decoder, at);
        VEC_EACH(instruction, &block->code) counts = counts && follow(search, instruction, block->loop, counter);
    }
    VEC_EACH(other, &header->live_in) {
        if (*other == slot || !is_in(&search->defined->set, *other)) continue;
        counts &= !is_in(&search->counts, *other);
        VEC_PUSH(&counter->others, (Register){*other, slot_width(search->decoder, *other)});
    }
    map_free(&search->counts);
    if (counts && counter->step) return true;
    VEC_FREE(&counter->bounds);
    VEC_FREE(&counter->others);
    *counter = (Counter){0};
    return false;
}

void find_counter(const Slice *defined, Loop *loop) {
    const BasicBlock *header = block_in_order(defined->decoder, defined->first);
    CounterSearch search = {defined->decoder, defined, header->loop, {0}};
    VEC_EACH(state, &loop->state) {
        if (try_counter(&search, header, state->slot, &loop->counter)) break;
    }
}
