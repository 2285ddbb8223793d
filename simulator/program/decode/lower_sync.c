// Lowers barriers, and the instructions that lanes of a warp carry out together.
#include "simulator/program/decode/decoder.h"

void lower_exchange(Decoder *decoder, const Statement *statement) {
    Instruction as_spelled = new_instruction(OP_EXCHANGE);
    add_operands(decoder, statement, &as_spelled);
    if (decoder->refused) return;
    Instruction exchange = as_spelled;
    exchange.source_count = 0;
    add_source(decoder, &exchange, as_spelled.sources[as_spelled.source_count - 1]);
    for (unsigned i = 0; i + 1 < as_spelled.source_count; i++) add_source(decoder, &exchange, as_spelled.sources[i]);
    exchange.exchange.kind = statement->form->variant;
    if (exchange.exchange.kind == EXCHANGE_REDUCE) {
        exchange.exchange.reduce = alu_select_atomic(&statement->mnemonic);
        if (!exchange.exchange.reduce || statement->mnemonic.types[0] == PTX_F32) refuse(decoder);
    }
    emit(decoder, exchange);
    decoder->program->syncs_warps |= exchange.exchange.kind == EXCHANGE_SYNC;
}

static BarrierKind barrier_kind(Decoder *decoder, const PtxMnemonic *mnemonic) {
    static const char *const MODIFIERS[] = {"sync", "arrive", "popc", "and", "or"}; // in the order of BarrierKind
    for (size_t kind = 0; kind < COUNT_OF(MODIFIERS); kind++)
        if (ptx_mnemonic_has(mnemonic, MODIFIERS[kind])) return (BarrierKind)kind;
    refuse(decoder);
    return BARRIER_SYNC;
}

// bar.sync barrier {, count}   bar.arrive barrier, count   bar.red result, barrier {, count}, predicate
void lower_barrier(Decoder *decoder, const Statement *statement) {
    const PtxInstruction *ptx = statement->ptx;
    Instruction barrier = new_instruction(OP_BARRIER);
    barrier.barrier.kind = barrier_kind(decoder, &statement->mnemonic);
    barrier.barrier.site = decoder->site;
    unsigned reduces = barrier.barrier.kind >= BARRIER_COUNT, next = reduces;
    bool has_count = ptx->operand_count > 1 + 2 * reduces;
    add_source(decoder, &barrier, source_of(decoder, operand_at(decoder, statement, next++), PTX_U32));
    add_source(decoder, &barrier,
               has_count ? source_of(decoder, &ptx->operands[next++], PTX_U32) : constant(decoder, WIDTH_32, 0));
    if (reduces) {
        add_source(decoder, &barrier, source_of(decoder, operand_at(decoder, statement, next), PTX_PRED));
        PtxType type = barrier.barrier.kind == BARRIER_COUNT ? PTX_U32 : PTX_PRED;
        add_result(decoder, &barrier, result_of(decoder, operand_at(decoder, statement, 0), type));
    }
    emit(decoder, barrier);
    decoder->program->has_custom_sync |= has_count;
}

void lower_active_mask(Decoder *decoder, const Statement *statement) {
    Instruction instruction = new_instruction(OP_SPECIAL);
    instruction.special.which = SPECIAL_ACTIVE_LANES;
    add_operands(decoder, statement, &instruction);
    emit(decoder, instruction);
}
