// Lowers loads, stores, atomics and conversions between address spaces. Every access ends up with a generic address.
#include <string.h>

#include "base/text.h"
#include "simulator/program/decode/decoder.h"

static bool names_shared(const PtxMnemonic *mnemonic) {
    return ptx_mnemonic_has(mnemonic, "shared") || ptx_mnemonic_has(mnemonic, "shared::cta");
}

static bool is_narrow_register(const Decoder *decoder, const PtxOperand *operand) {
    return operand->kind == OPERAND_REGISTER &&
           slot_width(decoder, decoder->instance->first_register + (Slot)operand->index) == WIDTH_32;
}

static void add_address(Decoder *decoder, Instruction *access, const PtxOperand *address, bool in_shared) {
    if (address->kind != OPERAND_ADDRESS || address->item_count != 1) {
        add_source(decoder, access, refuse(decoder));
        return;
    }
    const PtxOperand *base = address->items;
    add_source(decoder, access,
               is_narrow_register(decoder, base) ? EMIT_ALU(decoder, "cvt.u64.u32", source_of(decoder, base, PTX_U32))
                                                 : source_of(decoder, base, PTX_U64));
    access->memory.offset = (int64_t)((uint64_t)address->offset + (in_shared ? window_base(WINDOW_SHARED) : 0));
}

static Scope scope_of(const PtxMnemonic *mnemonic) {
    return ptx_mnemonic_has(mnemonic, "cta") ? SCOPE_BLOCK : SCOPE_DEVICE;
}

void lower_fence(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)ptx;
    Instruction fence = new_instruction(OP_FENCE);
    fence.fence = scope_of(mnemonic);
    emit(decoder, fence);
    decoder->program->syncs_freely = true;
}

// A releasing access becomes a fence and a relaxed access.
static Instruction begin_access(Decoder *decoder, Opcode opcode, const PtxMnemonic *mnemonic, unsigned count) {
    bool releases = ptx_mnemonic_has(mnemonic, "release") || ptx_mnemonic_has(mnemonic, "acq_rel");
    if (releases) lower_fence(decoder, NULL, mnemonic);
    bool is_atomic = opcode == OP_ATOMIC || releases || ptx_mnemonic_has(mnemonic, "relaxed") ||
                     ptx_mnemonic_has(mnemonic, "acquire");
    bool is_volatile = ptx_mnemonic_has(mnemonic, "volatile") || ptx_mnemonic_has(mnemonic, "cv");
    PtxType type = mnemonic->types[0];
    Instruction access = new_instruction(opcode);
    access.memory = (MemoryOp){.type = type,
                               .element_size = (uint8_t)ptx_type_size(type),
                               .element_count = (uint8_t)count,
                               .strength = is_atomic     ? STRENGTH_ATOMIC
                                           : is_volatile ? STRENGTH_VOLATILE
                                                         : STRENGTH_PLAIN,
                               .scope = scope_of(mnemonic)};
    if (count > MAX_RESULTS || count == 3 || count * ptx_type_size(type) > LOCAL_ALIGNMENT || type == PTX_PRED)
        refuse(decoder);
    return access;
}

// The binding of a parameter that lives in registers, if that is what the address names.
static const Binding *parameter_words(Decoder *decoder, const PtxOperand *address) {
    if (address->kind != OPERAND_ADDRESS || address->item_count != 1 || address->items->kind != OPERAND_VARIABLE)
        return NULL;
    const PtxVariable *variable = address->items->variable;
    if (variable->space != PTX_PARAM || decoder->instance->bindings[variable->index].has_address) return NULL;
    return words_of(decoder, variable);
}

void lower_load(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    unsigned count;
    const PtxOperand *results = operand_items(operand_at(decoder, ptx, 0), &count);
    const PtxOperand *address = operand_at(decoder, ptx, 1);
    Instruction load = begin_access(decoder, OP_LOAD, mnemonic, count);
    const Binding *words = parameter_words(decoder, address);
    if (decoder->refused) return;
    PtxType type = load.memory.type;
    for (unsigned i = 0; i < count; i++) {
        Slot result = result_of(decoder, &results[i], type);
        if (words)
            emit_copy(decoder, result,
                      read_words(decoder, words, (uint64_t)address->offset + (uint64_t)i * ptx_type_size(type), type));
        else
            add_result(decoder, &load, result);
    }
    if (words) return;
    load.memory.vector_bytes = ptx->vector_bytes;
    add_address(decoder, &load, address, names_shared(mnemonic));
    emit(decoder, load);
}

void lower_store(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    unsigned count;
    const PtxOperand *address = operand_at(decoder, ptx, 0);
    const PtxOperand *values = operand_items(operand_at(decoder, ptx, 1), &count);
    Instruction store = begin_access(decoder, OP_STORE, mnemonic, count);
    const Binding *words = parameter_words(decoder, address);
    if (decoder->refused) return;
    PtxType type = store.memory.type;
    store.memory.vector_bytes = ptx->vector_bytes;
    if (!words) add_address(decoder, &store, address, names_shared(mnemonic));
    for (unsigned i = 0; i < count; i++) {
        Slot value = source_of(decoder, &values[i], type);
        if (words)
            write_words(decoder, words, (uint64_t)address->offset + (uint64_t)i * ptx_type_size(type), type, value);
        else
            add_source(decoder, &store, value);
    }
    if (!words) emit(decoder, store);
}

void lower_atomic(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    unsigned next = strcmp(mnemonic->name, "atom") == 0;
    Instruction atomic = begin_access(decoder, OP_ATOMIC, mnemonic, 1);
    atomic.memory.update = alu_select_atomic(mnemonic);
    atomic.memory.replaces = ptx_mnemonic_has(mnemonic, "exch");
    if (!atomic.memory.update) refuse(decoder);
    if (next) add_result(decoder, &atomic, result_of(decoder, operand_at(decoder, ptx, 0), atomic.memory.type));
    add_address(decoder, &atomic, operand_at(decoder, ptx, next++), names_shared(mnemonic));
    add_source(decoder, &atomic, source_of(decoder, operand_at(decoder, ptx, next++), atomic.memory.type));
    if (ptx_mnemonic_has(mnemonic, "cas"))
        add_source(decoder, &atomic, source_of(decoder, operand_at(decoder, ptx, next), atomic.memory.type));
    emit(decoder, atomic);
}

// cp.async copies at once, which is one of the orders that it may have, and so its waits have nothing to do.
void lower_async_copy(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    if (string_starts_with(ptx->mnemonic, "cp.async.wait_") || strcmp(ptx->mnemonic, "cp.async.commit_group") == 0)
        return;
    const PtxOperand *size = operand_at(decoder, ptx, 2), *filled = ptx->operand_count > 3 ? &ptx->operands[3] : size;
    bool is_whole = size->kind == OPERAND_INTEGER && filled->kind == OPERAND_INTEGER && size->bits == filled->bits;
    if (!is_whole || size->bits > LOCAL_ALIGNMENT || size->bits < 4 || ptx_mnemonic_has(mnemonic, "bulk"))
        refuse(decoder);
    if (decoder->refused) return;
    unsigned count = (unsigned)size->bits / 4;
    Instruction load = new_instruction(OP_LOAD), store = new_instruction(OP_STORE);
    load.memory = store.memory = (MemoryOp){.type = PTX_B32, .element_size = 4, .element_count = (uint8_t)count};
    add_address(decoder, &store, &ptx->operands[0], true);
    add_address(decoder, &load, &ptx->operands[1], false);
    for (unsigned i = 0; i < count; i++) {
        add_result(decoder, &load, new_register(decoder, WIDTH_32));
        add_source(decoder, &store, load.results[i]);
    }
    emit(decoder, load);
    emit(decoder, store);
}

// Only shared addresses differ from their generic form.
void lower_convert_address(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    if (ptx_type_size(mnemonic->types[0]) != sizeof(uint64_t)) refuse(decoder);
    Slot address = source_of(decoder, operand_at(decoder, ptx, 1), PTX_U64);
    if (names_shared(mnemonic))
        address = EMIT_ALU(decoder, ptx_mnemonic_has(mnemonic, "to") ? "sub.s64" : "add.s64", address,
                           constant(decoder, WIDTH_64, window_base(WINDOW_SHARED)));
    emit_copy(decoder, result_of(decoder, operand_at(decoder, ptx, 0), PTX_U64), address);
}

static Slot top_bits_are(Decoder *decoder, Slot address, unsigned shift, uint64_t bits) {
    Slot top = EMIT_ALU(decoder, "shr.u64", address, constant(decoder, WIDTH_32, shift));
    return EMIT_ALU(decoder, "setp.eq.u64", top, constant(decoder, WIDTH_64, bits));
}

static Slot is_constant_address(Decoder *decoder, Slot address) {
    Slot inside = constant(decoder, WIDTH_PREDICATE, false);
    VEC_EACH(item, &decoder->kernel->executable->symbols) {
        const Symbol *symbol = *item;
        if (!symbol->variable || symbol->variable->space != PTX_CONST) continue;
        Slot offset = EMIT_ALU(decoder, "sub.s64", address, constant(decoder, WIDTH_64, symbol->address));
        Slot fits = EMIT_ALU(decoder, "setp.lt.u64", offset, constant(decoder, WIDTH_64, symbol->variable->size));
        inside = EMIT_ALU(decoder, "or.pred", inside, fits);
    }
    return inside;
}

void lower_is_space(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    Slot address = source_of(decoder, operand_at(decoder, ptx, 1), PTX_U64), answer;
    if (names_shared(mnemonic))
        answer = top_bits_are(decoder, address, 56, WINDOW_SHARED);
    else if (ptx_mnemonic_has(mnemonic, "local"))
        answer = top_bits_are(decoder, address, 60, LOCAL_TAG);
    else if (ptx_mnemonic_has(mnemonic, "param"))
        answer = top_bits_are(decoder, address, 56, WINDOW_PARAMETERS);
    else if (ptx_mnemonic_has(mnemonic, "const"))
        answer = is_constant_address(decoder, address);
    else
        answer = top_bits_are(decoder, address, 56, 0);
    emit_copy(decoder, result_of(decoder, operand_at(decoder, ptx, 0), PTX_PRED), answer);
}
