// Runs any form a lane at a time: fetches the sources, calls the form's function and stores what it gives.
#include "simulator/alu/real.h"

typedef struct {
    uint64_t mask, sign;
    Width width;
} ValueLayout;

static ValueLayout layout_of(PtxType type) {
    unsigned bits = type_bits(type);
    return (ValueLayout){low_bits(bits), type_is_signed(type) ? (uint64_t)1 << (bits - 1) : 0, width_of(type)};
}

static uint64_t fit(uint64_t value, const ValueLayout *layout) {
    return ((value & layout->mask) ^ layout->sign) - layout->sign;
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
    return (uint16_t)pair->op->form->compute(&half);
}

// setp gives a predicate for each half; everything else packs the two answers.
static uint64_t compute_pair(AluLane *lane) {
    lane->second = compute_half(lane, 16);
    return compute_half(lane, 0) | lane->second << 16;
}

void alu_run_lanes(const AluOp *op, const AluOperands *operands) {
    ValueLayout sources[ALU_MAX_SOURCES], results[ALU_MAX_RESULTS] = {layout_of(op->result_types[0])};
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
    uint64_t (*compute)(AluLane *) = PAIRS >> type & 1 ? compute_pair : op->form->compute;
    uint64_t *const values[] = {&lane.a, &lane.b, &lane.c, &lane.d};
    bool is_watched = op->watch && operands->overflow;
    // A result that lacks one of these bits is finite, which spares nearly every lane the closer look.
    uint64_t exponent = is_watched && !(PAIRS >> lane.result & 1) ? real_infinity(lane.result) : 0;
    EACH_LANE(index, operands->lanes) {
        for (unsigned i = 0; i < source_count; i++)
            *values[i] = fit(lane_get(operands->sources[i], sources[i].width, index), &sources[i]);
        uint64_t result = fit(compute(&lane), &results[0]);
        if (is_watched && !(~result & exponent)) overflow_watch_lane(&lane, result, operands, index);
        lane_set(operands->results[0], results[0].width, index, result);
        if (has_second) lane_set(operands->results[1], results[1].width, index, fit(lane.second, &results[1]));
    }
}
