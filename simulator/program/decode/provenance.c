// Follows each address back to how the source formed it, before tidying hides that: the `extern __shared__` name that
// it began with, the last index of a[i][j], or the table of a virtual call.
#include "simulator/program/decode/decoder.h"

enum { MAX_STEPS_BACK = 64 };

typedef struct {
    const Decoder *decoder;
    Instruction **definitions; // of each register that is set once
    AluOp add, shift, multiply, widen_signed, widen_unsigned;
} Tracing;

static Instruction *definition_of(const Tracing *tracing, Slot slot) {
    return slot < 0 ? NULL : tracing->definitions[slot];
}

// The instruction that made the value, if it is known.
static Instruction *maker_of(const Tracing *tracing, Slot slot) {
    Instruction *maker = definition_of(tracing, slot);
    for (unsigned i = 0; i < MAX_STEPS_BACK && maker && maker->opcode == OP_COPY; i++)
        maker = definition_of(tracing, maker->sources[0]);
    return maker;
}

static const Instruction *made_by(const Tracing *tracing, Slot slot, const AluOp *op) {
    const Instruction *maker = maker_of(tracing, slot);
    return maker && instruction_is(maker, op) ? maker : NULL;
}

static uint8_t dynamic_name_in(const Tracing *tracing, Slot slot) {
    const MapValue *name = map_find(&tracing->decoder->dynamic_names, (uint64_t)slot);
    return name ? (uint8_t)name->number : 0;
}

// The pointer without its offsets. In unoptimised PTX a pointer is the first term of its sums.
static Slot base_of(const Tracing *tracing, Slot slot) {
    for (unsigned i = 0; i < MAX_STEPS_BACK && !dynamic_name_in(tracing, slot); i++) {
        const Instruction *maker = definition_of(tracing, slot);
        if (!maker || !(maker->opcode == OP_COPY || instruction_is(maker, &tracing->add) ||
                        instruction_is(maker, &tracing->widen_unsigned)))
            break;
        slot = maker->sources[0];
    }
    return slot;
}

static bool is_variable(const Tracing *tracing, Slot base) {
    const Instruction *maker = definition_of(tracing, base);
    return base < 0 || dynamic_name_in(tracing, base) || (maker && maker->opcode == OP_FRAME);
}

typedef struct {
    Slot index;
    uint64_t stride;
} Subscript;

static Subscript subscript_of(const Tracing *tracing, Slot term) {
    const Instruction *shift = made_by(tracing, term, &tracing->shift);
    const Instruction *scaling = shift ?: made_by(tracing, term, &tracing->multiply);
    Subscript subscript = {term, 1};
    if (scaling && scaling->sources[1] < 0) {
        uint64_t amount = constant_bits(tracing->decoder, scaling->sources[1]);
        subscript = (Subscript){scaling->sources[0], shift ? (uint64_t)1 << amount % 64 : amount};
    }
    const Instruction *widening = made_by(tracing, subscript.index, &tracing->widen_signed)
                                      ?: made_by(tracing, subscript.index, &tracing->widen_unsigned);
    if (widening) subscript.index = widening->sources[0];
    return subscript;
}

// a[i][j] is (a + i * row) + j * element. A walk over all the rows has no such first step, or takes it on another line.
static void find_column(const Tracing *tracing, Instruction *access) {
    const Instruction *element = made_by(tracing, access->sources[0], &tracing->add);
    const Instruction *row = element ? made_by(tracing, element->sources[0], &tracing->add) : NULL;
    if (!row || row->is_foreign || row->place != access->place || element->place != access->place) return;
    Subscript across = subscript_of(tracing, element->sources[1]), down = subscript_of(tracing, row->sources[1]);
    if (!definition_of(tracing, across.index) || (uint64_t)access->memory.offset >= across.stride ||
        down.stride <= across.stride || down.stride % across.stride || down.stride > INT32_MAX)
        return;
    access->memory.column = (Register){across.index, slot_width(tracing->decoder, across.index)};
    access->memory.columns = (uint32_t)(down.stride / across.stride);
}

// A virtual call reads its function from a table, whose address it has read from the object.
static void find_virtual_table(const Tracing *tracing, const Instruction *call) {
    Instruction *entry = maker_of(tracing, call->sources[0]);
    if (!entry || entry->opcode != OP_LOAD) return;
    const Instruction *table = definition_of(tracing, base_of(tracing, entry->sources[0]));
    if (table && table->opcode == OP_LOAD && table->sources[0] >= 0) entry->memory.context = CONTEXT_VIRTUAL_CALL;
}

void trace_addresses(Decoder *decoder) {
    SCOPED_FREE uint32_t *counts = count_definitions(decoder);
    SCOPED_FREE Instruction **definitions = xcalloc(decoder->widths.count, sizeof(Instruction *));
    EACH_INSTRUCTION(instruction, decoder) {
        EACH_RESULT(result, instruction)
            if (counts[*result] == 1) definitions[*result] = instruction;
    }
    Tracing tracing = {decoder,
                       definitions,
                       alu_named("add.s64"),
                       alu_named("shl.b64"),
                       alu_named("mul.lo.s64"),
                       alu_named("cvt.s64.s32"),
                       alu_named("cvt.u64.u32")};
    EACH_INSTRUCTION(instruction, decoder) {
        if (instruction->opcode == OP_CALL) find_virtual_table(&tracing, instruction);
        if (!instruction_is_access(instruction)) continue;
        Slot base = base_of(&tracing, instruction->sources[0]);
        instruction->memory.dynamic_name = dynamic_name_in(&tracing, base);
        if (is_variable(&tracing, base)) find_column(&tracing, instruction);
    }
}
