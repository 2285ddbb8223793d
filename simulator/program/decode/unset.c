// Decides which of the learner's local variables begin with an OP_UNSET: those that some path reads before it sets
// them. Following unset values is slow, and most variables need none of it.
//
// Lowering leaves two at the start of a function, one for all of its registers and one for all of its depot.
#include <string.h>

#include "simulator/program/decode/decoder.h"

typedef __typeof__(((BasicBlock *)NULL)->code) Code;

// Replaces each OP_UNSET that has this many sources with whatever `expand` adds.
static void expand_each(Decoder *decoder, unsigned source_count, const void *context,
                        void (*expand)(Decoder *, Instruction whole, const void *context, Code *code)) {
    VEC_EACH(index, &decoder->order) {
        BasicBlock *block = block_at(decoder, *index);
        bool has_any = false;
        VEC_EACH(instruction, &block->code) has_any |= instruction->opcode == OP_UNSET;
        if (!has_any) continue;
        Code code = {0};
        VEC_EACH(instruction, &block->code) {
            if (instruction->opcode == OP_UNSET && instruction->source_count == source_count)
                expand(decoder, *instruction, context, &code);
            else
                VEC_PUSH(&code, *instruction);
        }
        VEC_FREE(&block->code);
        block->code = code;
    }
}

// A lambda or any other empty class is one byte that nothing sets, and is stored or packed into parameters all the
// time.
static bool copies_a_byte(const Instruction *instruction, const Slot *read) {
    if (instruction->opcode == OP_STORE) return instruction->memory.element_size == 1 && read != instruction->sources;
    return instruction->opcode == OP_ALU && strcmp(instruction->alu.form->name, "bfi") == 0;
}

enum { IS_READ_UNSET = 1, IS_LEARNERS = 2 };

static void expand_registers(Decoder *decoder, Instruction whole, const void *context, Code *code) {
    const uint8_t *facts = context;
    for (uint32_t slot = whole.unset.first; slot < whole.unset.first + whole.unset.count; slot++) {
        if (facts[slot] != (IS_READ_UNSET | IS_LEARNERS)) continue;
        VEC_PUSH(code, whole);
        add_result(decoder, &VEC_LAST(code), (Slot)slot);
    }
}

bool find_unset_registers(Decoder *decoder) {
    SCOPED_FREE uint8_t *facts = xcalloc(decoder->widths.count, 1);
    VEC_EACH(function, &decoder->functions) {
        VEC_EACH(slot, &block_at(decoder, function->entry)->live_in) facts[*slot] = IS_READ_UNSET;
    }
    bool found = false;
    EACH_INSTRUCTION(instruction, decoder) {
        if (instruction->is_foreign) continue;
        EACH_READ(read, instruction) {
            if (*read < 0 || !facts[*read] || copies_a_byte(instruction, read)) continue;
            facts[*read] |= IS_LEARNERS;
            found = true;
        }
    }
    expand_each(decoder, 0, facts, expand_registers);
    return found;
}

// One walk through the kernel's own code, where the address of each local variable is a constant.
typedef struct {
    const Decoder *decoder;
    uint32_t stack_bytes;
    uint8_t *unwritten; // for each byte of the stack: whether some path leads here without writing it
    uint8_t **needed;   // for each depot's frame, NULL or for each of its bytes: whether it may be read unwritten
    bool *is_used;      // for each register
} StackWalk;

static uint64_t local_constant(const Decoder *decoder, Slot slot) {
    uint64_t address = slot < 0 ? constant_bits(decoder, slot) : 0;
    return address_is_local(address) && local_frame_of(address) < decoder->program->frames.count ? address : 0;
}

static void set_unwritten(const StackWalk *walk, uint64_t address, uint32_t bytes, bool is_unwritten) {
    uint32_t at = local_stack_offset(address);
    if (at < walk->stack_bytes && bytes <= walk->stack_bytes - at) memset(walk->unwritten + at, is_unwritten, bytes);
}

static void note_read(const StackWalk *walk, uint64_t address, uint32_t bytes) {
    const LocalFrame *frames = walk->decoder->program->frames.items;
    uint32_t depot = frames[local_frame_of(address)].whole, size = frames[depot].size, start = local_start_of(address);
    if (!walk->needed[depot] || start + size > walk->stack_bytes) return;
    for (uint32_t at = local_stack_offset(address) - start; bytes-- && at < size; at++)
        walk->needed[depot][at] |= walk->unwritten[start + at];
}

static void walk_access(const StackWalk *walk, const Instruction *access, uint64_t address) {
    uint32_t bytes = (uint32_t)access->memory.element_size * access->memory.element_count;
    bool is_used = false;
    for (unsigned i = 0; i < access->result_count; i++) is_used |= walk->is_used[access->results[i]];
    if (is_used && !access->is_foreign) note_read(walk, address, bytes);
    if (access->opcode == OP_STORE) set_unwritten(walk, address, bytes, false);
}

static void walk_instruction(const StackWalk *walk, Instruction *instruction) {
    const Decoder *decoder = walk->decoder;
    EACH_READ(read, instruction) {
        uint64_t address = local_constant(decoder, *read);
        if (!address) continue;
        uint32_t index = local_frame_of(address);
        const LocalFrame *frame = &decoder->program->frames.items[index];
        if (instruction->opcode == OP_UNSET) {
            walk->needed[index] = walk->needed[index] ?: xcalloc(frame->size, 1);
            set_unwritten(walk, address, frame->size, true);
        } else if (read == instruction->sources &&
                   (instruction->opcode == OP_LOAD || instruction->opcode == OP_STORE)) {
            walk_access(walk, instruction, address + (uint64_t)instruction->memory.offset);
        } else if (!instruction->is_foreign && instruction->opcode != OP_BUILTIN) {
            // From here on, any of the variable may be read through the pointer.
            note_read(walk, local_address(local_start_of(address), index) + frame->offset, frame->size);
        }
    }
}

// A branch back to a loop's start brings nothing that is unwritten, so one pass in order is enough.
static void walk_blocks(StackWalk *walk) {
    const Decoder *decoder = walk->decoder;
    SCOPED_FREE uint8_t **on_entry = xcalloc(decoder->blocks.count, sizeof *on_entry);
    SCOPED_FREE bool *is_done = xcalloc(decoder->blocks.count, sizeof *is_done);
    VEC_EACH(index, &decoder->order) {
        BasicBlock *block = block_at(decoder, *index);
        if (block->function_index) continue;
        walk->unwritten = on_entry[*index] ?: xcalloc(walk->stack_bytes, 1);
        is_done[*index] = true;
        VEC_EACH(instruction, &block->code) walk_instruction(walk, instruction);
        const int32_t successors[] = {block->next, block->taken};
        for (const int32_t *next = successors; next < successors + COUNT_OF(successors); next++) {
            if (*next == NO_BLOCK || is_done[*next]) continue;
            uint8_t *merged = on_entry[*next] = on_entry[*next] ?: xcalloc(walk->stack_bytes, 1);
            for (uint32_t i = 0; i < walk->stack_bytes; i++) merged[i] |= walk->unwritten[i];
        }
        free(walk->unwritten);
    }
}

// A function that is really called has no constant addresses, and keeps its whole depot.
static void expand_depot(Decoder *decoder, Instruction whole, const void *context, Code *code) {
    const StackWalk *walk = context;
    uint64_t address = local_constant(decoder, whole.sources[0]);
    const uint8_t *needed = address ? walk->needed[local_frame_of(address)] : NULL;
    if (!needed) VEC_PUSH(code, whole);
    for (uint32_t at = 0; needed && at < whole.unset.count; at++) {
        if (!needed[at]) continue;
        if (!at || !needed[at - 1]) {
            VEC_PUSH(code, whole);
            VEC_LAST(code).unset.first = at;
        }
        VEC_LAST(code).unset.count = at + 1 - VEC_LAST(code).unset.first;
    }
}

void narrow_unset_stack(Decoder *decoder) {
    size_t frame_count = decoder->program->frames.count;
    if (!frame_count) return;
    SCOPED_FREE uint8_t **needed = xcalloc(frame_count, sizeof *needed);
    SCOPED_FREE bool *is_used = xcalloc(decoder->widths.count, sizeof *is_used);
    bool has_depots = false;
    EACH_INSTRUCTION(instruction, decoder) {
        has_depots |= instruction->opcode == OP_UNSET && instruction->source_count;
        EACH_READ(read, instruction)
            if (*read >= 0 && !copies_a_byte(instruction, read)) is_used[*read] = true;
    }
    if (!has_depots) return;
    StackWalk walk = {decoder, decoder->functions.items[0].frame_bytes, NULL, needed, is_used};
    walk_blocks(&walk);
    expand_each(decoder, 1, &walk, expand_depot);
    for (size_t i = 0; i < frame_count; i++) free(needed[i]);
}
