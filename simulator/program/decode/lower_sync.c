// Lowers barriers, and the instructions that lanes of a warp carry out together.
#include "simulator/program/decode/decoder.h"

// Which of the modifiers the mnemonic has, counted from 0.
static unsigned choose(Decoder *decoder, const PtxMnemonic *mnemonic, const char *const *modifiers) {
    for (unsigned i = 0; modifiers[i]; i++)
        if (ptx_mnemonic_has(mnemonic, modifiers[i])) return i;
    refuse(decoder);
    return 0;
}
#define CHOOSE(decoder, mnemonic, ...) choose(decoder, mnemonic, (const char *const[]){__VA_ARGS__, NULL})

// PTX spells these as: result, values..., mask. `types` describes the values.
static void lower_exchange(Decoder *decoder, const PtxInstruction *ptx, Instruction exchange, PtxType result_type,
                           const PtxType *types) {
    unsigned value_count = 0, result_count;
    while (types[value_count]) value_count++;
    add_source(decoder, &exchange, source_of(decoder, operand_at(decoder, ptx, value_count + 1), PTX_B32));
    for (unsigned i = 0; i < value_count; i++)
        add_source(decoder, &exchange, source_of(decoder, operand_at(decoder, ptx, i + 1), types[i]));
    const PtxOperand *results = operand_items(operand_at(decoder, ptx, 0), &result_count);
    add_result(decoder, &exchange, result_of(decoder, results, result_type));
    if (result_count > 1) add_result(decoder, &exchange, result_of(decoder, results + 1, PTX_PRED));
    emit(decoder, exchange);
}

static Instruction new_exchange(unsigned kind) {
    Instruction exchange = new_instruction(OP_EXCHANGE);
    exchange.exchange.kind = (ExchangeKind)kind;
    return exchange;
}

void lower_shuffle(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    unsigned kind = EXCHANGE_SHUFFLE_UP + CHOOSE(decoder, mnemonic, "up", "down", "bfly", "idx");
    lower_exchange(decoder, ptx, new_exchange(kind), PTX_B32, (PtxType[]){PTX_B32, PTX_B32, PTX_B32, PTX_NO_TYPE});
}

void lower_vote(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    unsigned kind = EXCHANGE_VOTE_ALL + CHOOSE(decoder, mnemonic, "all", "any", "uni", "ballot");
    lower_exchange(decoder, ptx, new_exchange(kind), kind == EXCHANGE_BALLOT ? PTX_B32 : PTX_PRED,
                   (PtxType[]){PTX_PRED, PTX_NO_TYPE});
}

void lower_match(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    unsigned kind = EXCHANGE_MATCH_ANY + CHOOSE(decoder, mnemonic, "any", "all");
    if (!mnemonic->type_count) refuse(decoder);
    lower_exchange(decoder, ptx, new_exchange(kind), PTX_B32, (PtxType[]){mnemonic->types[0], PTX_NO_TYPE});
}

void lower_reduce(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    Instruction exchange = new_exchange(EXCHANGE_REDUCE);
    exchange.exchange.reduce = alu_select_atomic(mnemonic);
    if (!exchange.exchange.reduce || mnemonic->types[0] == PTX_F32) refuse(decoder);
    lower_exchange(decoder, ptx, exchange, PTX_B32, (PtxType[]){PTX_B32, PTX_NO_TYPE});
}

static void lower_warp_barrier(Decoder *decoder, const PtxInstruction *ptx) {
    Instruction exchange = new_exchange(EXCHANGE_SYNC);
    add_source(decoder, &exchange, source_of(decoder, operand_at(decoder, ptx, 0), PTX_B32));
    emit(decoder, exchange);
    decoder->program->syncs_warps = true;
}

// bar.sync barrier {, count}   bar.arrive barrier, count   bar.red result, barrier {, count}, predicate
void lower_barrier(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    if (ptx_mnemonic_has(mnemonic, "warp")) {
        lower_warp_barrier(decoder, ptx);
        return;
    }
    Instruction barrier = new_instruction(OP_BARRIER);
    barrier.barrier.kind = (BarrierKind)CHOOSE(decoder, mnemonic, "sync", "arrive", "popc", "and", "or");
    barrier.barrier.site = decoder->site;
    unsigned reduces = barrier.barrier.kind >= BARRIER_COUNT, next = reduces;
    bool has_count = ptx->operand_count > 1 + 2 * reduces;
    add_source(decoder, &barrier, source_of(decoder, operand_at(decoder, ptx, next++), PTX_U32));
    add_source(decoder, &barrier,
               has_count ? source_of(decoder, &ptx->operands[next++], PTX_U32) : constant(decoder, WIDTH_32, 0));
    if (reduces) {
        add_source(decoder, &barrier, source_of(decoder, operand_at(decoder, ptx, next), PTX_PRED));
        PtxType type = barrier.barrier.kind == BARRIER_COUNT ? PTX_U32 : PTX_PRED;
        add_result(decoder, &barrier, result_of(decoder, operand_at(decoder, ptx, 0), type));
    }
    emit(decoder, barrier);
    decoder->program->syncs_freely |= has_count;
}

void lower_sleep(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)mnemonic;
    Instruction sleep = new_instruction(OP_SLEEP);
    add_source(decoder, &sleep, source_of(decoder, operand_at(decoder, ptx, 0), PTX_U32));
    emit(decoder, sleep);
}

void lower_active_mask(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)mnemonic;
    emit_copy(decoder, result_of(decoder, operand_at(decoder, ptx, 0), PTX_B32),
              emit_special(decoder, SPECIAL_ACTIVE_LANES, WIDTH_32));
}
