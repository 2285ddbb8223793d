// Gives the two sides of a copy one register, wherever they never need to hold different values at once.
// Unoptimised PTX copies each variable of a loop twice in every pass.
#include "simulator/program/decode/decoder.h"

typedef struct {
    Slot family;    // towards the one that stands for all that copies connect; NO_SLOT if no copy names it
    Slot merged;    // towards the one that it has become
    Indices rivals; // of its family, that are live where it is set
    bool is_live;
} Candidate;

typedef struct {
    const Decoder *decoder;
    Candidate *registers;
    Indices live;
} Coalescer;

static bool copies_a_register(const Instruction *instruction) {
    return instruction->opcode == OP_COPY && instruction->sources[0] >= 0;
}

static Slot family_of(Candidate *registers, Slot slot) {
    if (registers[slot].family == NO_SLOT) registers[slot].family = slot;
    while (registers[slot].family != slot) slot = registers[slot].family = registers[registers[slot].family].family;
    return slot;
}

static Slot merged_into(Candidate *registers, Slot slot) {
    while (registers[slot].merged != slot) slot = registers[slot].merged = registers[registers[slot].merged].merged;
    return slot;
}

static void make_live(Coalescer *coalescer, Slot slot) {
    if (slot < 0 || coalescer->registers[slot].family == NO_SLOT || coalescer->registers[slot].is_live) return;
    coalescer->registers[slot].is_live = true;
    VEC_PUSH(&coalescer->live, slot);
}

static void make_dead(Coalescer *coalescer, Slot slot) {
    if (!coalescer->registers[slot].is_live) return;
    coalescer->registers[slot].is_live = false;
    int32_t *entry = &VEC_LAST(&coalescer->live);
    while (*entry != slot) entry--;
    *entry = coalescer->live.items[--coalescer->live.count];
}

static void note_rivals(Coalescer *coalescer, Slot result, Slot copied) {
    Candidate *registers = coalescer->registers;
    if (registers[result].family == NO_SLOT) return;
    Slot family = family_of(registers, result);
    VEC_EACH(other, &coalescer->live) {
        if (*other == result || *other == copied || family_of(registers, *other) != family) continue;
        VEC_PUSH(&registers[result].rivals, *other);
        VEC_PUSH(&registers[*other].rivals, result);
    }
}

// From what is live after the instruction to what is live before it.
static void step_back(Coalescer *coalescer, Instruction *instruction) {
    bool is_copy = instruction->opcode == OP_COPY;
    // Other handlers, and their observers, may look at a source after a result has been written.
    bool works_in_place = is_copy || (instruction->opcode == OP_ALU && instruction->result_count == 1);
    if (!works_in_place)
        EACH_READ(read, instruction) make_live(coalescer, *read);
    EACH_RESULT(result, instruction) make_live(coalescer, *result);
    EACH_RESULT(result, instruction) note_rivals(coalescer, *result, is_copy ? instruction->sources[0] : NO_SLOT);
    EACH_RESULT(result, instruction) make_dead(coalescer, *result);
    EACH_READ(read, instruction) make_live(coalescer, *read);
}

static void find_rivals(Coalescer *coalescer, const BasicBlock *block) {
    const int32_t successors[] = {block->next, block->taken};
    for (size_t i = 0; i < COUNT_OF(successors); i++) {
        if (successors[i] == NO_BLOCK) continue;
        VEC_EACH(slot, &block_at(coalescer->decoder, successors[i])->live_in) make_live(coalescer, *slot);
    }
    for (size_t i = block->code.count; i-- > 0;) step_back(coalescer, &block->code.items[i]);
    while (coalescer->live.count) make_dead(coalescer, VEC_LAST(&coalescer->live));
}

static void try_to_merge(Candidate *registers, const Instruction *copy) {
    Slot to = merged_into(registers, copy->results[0]), from = merged_into(registers, copy->sources[0]);
    if (to == from) return;
    Slot lesser = registers[to].rivals.count < registers[from].rivals.count ? to : from;
    Slot greater = lesser == to ? from : to;
    VEC_EACH(rival, &registers[lesser].rivals)
        if (merged_into(registers, *rival) == greater) return;
    VEC_EACH(rival, &registers[lesser].rivals) VEC_PUSH(&registers[greater].rivals, *rival);
    VEC_FREE(&registers[lesser].rivals);
    registers[lesser].merged = greater;
}

static void merge_copies(const Decoder *decoder, Candidate *registers, bool in_loops) {
    EACH_INSTRUCTION(instruction, decoder) {
        if (copies_a_register(instruction) && (block_at(decoder, *instruction_block)->loop != NO_LOOP) == in_loops)
            try_to_merge(registers, instruction);
    }
}

void coalesce_copies(Decoder *decoder) {
    Slot count = (Slot)decoder->widths.count;
    SCOPED_FREE Candidate *registers = xcalloc(decoder->widths.count, sizeof *registers);
    for (Slot slot = 0; slot < count; slot++) registers[slot] = (Candidate){.family = NO_SLOT, .merged = slot};
    EACH_INSTRUCTION(instruction, decoder) {
        if (!copies_a_register(instruction)) continue;
        Slot family = family_of(registers, instruction->sources[0]);
        registers[family_of(registers, instruction->results[0])].family = family;
    }
    Coalescer coalescer = {decoder, registers, {0}};
    VEC_EACH(index, &decoder->order) find_rivals(&coalescer, block_at(decoder, *index));
    VEC_FREE(&coalescer.live);
    // One merger can rule out another, so those that save most go first.
    merge_copies(decoder, registers, true);
    merge_copies(decoder, registers, false);

    SCOPED_FREE Slot *names = xcalloc(decoder->widths.count, sizeof *names);
    for (Slot slot = 0; slot < count; slot++) {
        names[slot] = merged_into(registers, slot);
        VEC_FREE(&registers[slot].rivals);
    }
    rename_registers(decoder, names, NULL);
    drop_idle_copies(decoder);
}
