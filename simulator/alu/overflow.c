// Notices overflow in the operations that are watched for it.
#include "simulator/alu/real.h"

static void note(const AluOperands *operands, unsigned lane, AluOverflow found) {
    AluOverflow *overflow = operands->overflow;
    if (!overflow->lanes) *overflow = found;
    overflow->lanes |= LANE_BIT(lane);
}

void overflow_watch_lane(const AluLane *lane, uint64_t result, const AluOperands *operands, unsigned index) {
    const AluOp *op = lane->op;
    if (real_is_finite(op->result_types[0], result)) return;
    const uint64_t sources[ALU_MAX_SOURCES] = {lane->a, lane->b, lane->c, lane->d};
    for (unsigned i = op->watch == WATCH_CALL; i < ALU_MAX_SOURCES && i < op->source_count; i++)
        if (!real_is_finite(op->source_types[i], sources[i])) return;
    note(operands, index, (AluOverflow){.type = op->result_types[0], .result = result});
}

// A negative factor may be meant even in an unsigned sum, such as `-1 * width + threadIdx.x`.
static bool wraps(OverflowWatch watch, uint32_t a, uint32_t b) {
    int64_t product = (int64_t)(int32_t)a * (int32_t)b;
    if (watch == WATCH_SIGNED_PRODUCT) return product != (int32_t)product;
    return (uint64_t)a * b > UINT32_MAX && (product < INT32_MIN || product > UINT32_MAX);
}

static inline uint32_t factor_of(uint32_t b, bool is_shift) {
    return !is_shift ? b : b < 32 ? 1U << b : 0;
}

static void find_wraps(const AluOp *op, const AluOperands *operands, bool is_shift) {
    const uint32_t *as = operands->sources[0], *bs = operands->sources[1];
    PtxType type = op->watch == WATCH_SIGNED_PRODUCT ? PTX_S32 : PTX_U32;
    EACH_LANE(lane, operands->lanes) {
        uint32_t a = as[lane], b = factor_of(bs[lane], is_shift);
        if (wraps(op->watch, a, b)) note(operands, lane, (AluOverflow){.type = type, .factors = {a, b}});
    }
}

// A float product is close enough to rule out nearly every warp, and vectorises well.
INLINED void multiply(const AluOp *op, const AluOperands *operands, bool is_shift, bool adds) {
    const uint32_t *as = operands->sources[0], *bs = operands->sources[1], *cs = operands->sources[2];
    uint32_t *results = operands->results[0], shifted = factor_of(bs[0], true), is_large = 0;
    ALL_LANES(lane)
        is_large |= __builtin_fabsf((float)(int32_t)as[lane] * (float)(int32_t)(is_shift ? shifted : bs[lane])) > 2e9F;
    if (is_large && operands->overflow) find_wraps(op, operands, is_shift);
    ALL_LANES(lane) results[lane] = as[lane] * (is_shift ? shifted : bs[lane]) + (adds ? cs[lane] : 0);
}

VECTORISED static void run_mul(const AluOp *op, const AluOperands *operands) {
    multiply(op, operands, false, false);
}

VECTORISED static void run_mad(const AluOp *op, const AluOperands *operands) {
    multiply(op, operands, false, true);
}

VECTORISED static void run_shl(const AluOp *op, const AluOperands *operands) {
    multiply(op, operands, true, false);
}

void alu_watch_product(AluOp *op, OverflowWatch watch) {
    op->watch = watch;
    op->run = !strcmp(op->form->name, "shl") ? run_shl : op->source_count == 3 ? run_mad : run_mul;
}
