// Recovers the types of a printf's arguments. Unoptimised PTX stores them, in order, into a corner of the local frame
// just before the call, and passes that corner's address.
#include <string.h>

#include "base/text.h"
#include "simulator/program/decode/decoder.h"

enum { MAX_ARGUMENTS = 64 };

static bool is_register(const PtxOperand *operand, uint32_t index) {
    return operand->kind == OPERAND_REGISTER && operand->index == index;
}

static const PtxOperand *store_base(const PtxInstruction *ptx) {
    bool is_store = string_starts_with(ptx->mnemonic, "st.") && ptx->operand_count == 2 &&
                    ptx->operands[0].kind == OPERAND_ADDRESS && ptx->operands[0].item_count == 1;
    return is_store ? ptx->operands[0].items : NULL;
}

// The nearest instruction before `at` that sets the operand's register.
static const PtxInstruction *definition(const PtxInstruction *first, const PtxInstruction *at,
                                        const PtxOperand *value) {
    while (value->kind == OPERAND_REGISTER && at-- > first)
        if (at->operand_count && is_register(&at->operands[0], value->index)) return at;
    return NULL;
}

static const PtxOperand *constant_value(const PtxInstruction *first, const PtxInstruction *at,
                                        const PtxOperand *value) {
    const PtxInstruction *move = definition(first, at, value);
    if (move && string_starts_with(move->mnemonic, "mov.") && move->operand_count == 2) value = &move->operands[1];
    return value->kind == OPERAND_INTEGER ? value : NULL;
}

static PrintfArgument describe(const PtxInstruction *first, const PtxInstruction *store, int64_t start) {
    PtxType type = ptx_type_named(strrchr(store->mnemonic, '.') + 1);
    char kind = ptx_type_kind(type);
    bool could_be_either = kind == 'b' || constant_value(first, store, &store->operands[1]);
    return (PrintfArgument){.offset = (uint16_t)((uint64_t)store->operands[0].offset - (uint64_t)start),
                            .size = (uint8_t)ptx_type_size(type),
                            .kind = (char)(kind == 'f'                                   ? 'f'
                                           : could_be_either && ptx_type_size(type) == 8 ? '?'
                                                                                         : 'i')};
}

static void collect(Arena *arena, const PtxInstruction *first, const PtxInstruction *at, uint32_t frame, int64_t start,
                    BuiltinCall *call) {
    PrintfArgument found[MAX_ARGUMENTS];
    int count = 0;
    while (count < MAX_ARGUMENTS && at-- > first && !string_starts_with(at->mnemonic, "call")) {
        const PtxOperand *base = store_base(at);
        if (!base || !is_register(base, frame)) continue;
        if (at->operands[0].offset < start || at->operands[1].kind == OPERAND_VECTOR) return;
        found[count++] = describe(first, at, start);
        if (at->operands[0].offset != start) continue;
        PrintfArgument *arguments = arena_alloc(arena, (size_t)count * sizeof *arguments);
        for (int i = 0; i < count; i++) arguments[i] = found[count - 1 - i];
        call->arguments = arguments;
        call->argument_count = count;
        return;
    }
}

void find_printf_arguments(const Decoder *decoder, const PtxVariable *buffer_parameter, BuiltinCall *call) {
    const Expansion *expansion = decoder->expansion;
    const PtxInstruction *first = expansion->function->instructions.items, *at = first + expansion->at;
    while (at-- > first) {
        const PtxOperand *base = store_base(at);
        if (!base || base->kind != OPERAND_VARIABLE || base->variable != buffer_parameter) continue;
        if (constant_value(first, at, &at->operands[1])) call->argument_count = 0;
        const PtxInstruction *sum = definition(first, at, &at->operands[1]);
        if (sum && string_starts_with(sum->mnemonic, "add.") && sum->operand_count == 3 &&
            sum->operands[1].kind == OPERAND_REGISTER && sum->operands[2].kind == OPERAND_INTEGER)
            collect(&decoder->program->arena, first, at, sum->operands[1].index, (int64_t)sum->operands[2].bits, call);
        return;
    }
}
