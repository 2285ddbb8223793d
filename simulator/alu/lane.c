// Runs any form a lane at a time: fetches the sources, calls the form's function and stores what it gives.
#include "simulator/alu/form.h"

typedef struct {
    uint64_t mask, sign;
    unsigned bits;
} Layout;

static Layout layout_of(PtxType type) {
    unsigned bits = type_bits(type);
    return (Layout){low_bits(bits), type_is_signed(type) ? (uint64_t)1 << (bits - 1) : 0, bits};
}

static uint64_t fit(uint64_t value, const Layout *layout) {
    return ((value & layout->mask) ^ layout->sign) - layout->sign;
}

static uint64_t fetch(const void *values, const Layout *layout, unsigned index) {
    if (layout->bits == 1) return *(const LaneMask *)values >> index & 1;
    return layout->bits == 64 ? ((const uint64_t *)values)[index] : fit(((const uint32_t *)values)[index], layout);
}

static void store(void *values, const Layout *layout, unsigned index, uint64_t value) {
    if (layout->bits == 1)
        *(LaneMask *)values = (*(LaneMask *)values & ~LANE_BIT(index)) | (LaneMask)(value & 1) << index;
    else if (layout->bits == 64)
        ((uint64_t *)values)[index] = value;
    else
        ((uint32_t *)values)[index] = (uint32_t)fit(value, layout);
}

static PtxType half_of(PtxType type) {
    return type == PTX_F16X2 ? PTX_F16 : type == PTX_BF16X2 ? PTX_BF16 : type == PTX_PRED ? PTX_PRED : PTX_U16;
}

static uint64_t compute_half(const AluLane *pair, unsigned shift) {
    AluLane half = *pair;
    half.type = half_of(pair->type);
    half.result = half_of(pair->result);
    half.bits = 16;
    half.a = (uint16_t)(pair->a >> shift);
    half.b = (uint16_t)(pair->b >> shift);
    if (pair->op->source_types[2] != PTX_PRED) half.c = (uint16_t)(pair->c >> shift);
    return (uint16_t)pair->op->compute(&half);
}

// setp gives a predicate for each half; everything else packs the two answers.
static uint64_t compute_pair(AluLane *lane) {
    lane->second = compute_half(lane, 16);
    return compute_half(lane, 0) | lane->second << 16;
}

void alu_run_lanes(const AluOp *op, const AluOperands *operands) {
    Layout sources[ALU_MAX_SOURCES], results[ALU_MAX_RESULTS] = {layout_of(op->result_types[0])};
    unsigned source_count = op->source_count;
    bool has_second = op->result_count > 1;
    for (unsigned i = 0; i < source_count; i++) sources[i] = layout_of(op->source_types[i]);
    if (has_second) results[1] = layout_of(op->result_types[1]);

    PtxType type = op->source_types[0];
    AluLane lane = {.type = type,
                    .result = op->result_types[0],
                    .bits = type_bits(type),
                    .is_signed = type_is_signed(type),
                    .modifiers = op->modifiers,
                    .op = op};
    uint64_t (*compute)(AluLane *) = PAIRS >> type & 1 ? compute_pair : op->compute;
    uint64_t *const values[] = {&lane.a, &lane.b, &lane.c, &lane.d};
    EACH_LANE(index, operands->lanes) {
        for (unsigned i = 0; i < source_count; i++) *values[i] = fetch(operands->sources[i], &sources[i], index);
        store(operands->results[0], &results[0], index, compute(&lane));
        if (has_second) store(operands->results[1], &results[1], index, lane.second);
    }
}
