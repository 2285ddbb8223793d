// cvt, between any two of the integer and floating-point types.
#include <math.h>

#include "simulator/alu/real.h"

// In a conversion, ftz is about single precision alone, and the hardware ignores it on the way to a half.
static Modifiers modifiers_for(const AluLane *lane, PtxType type) {
    return type == PTX_F32 && lane->result != PTX_F16 ? lane->modifiers : lane->modifiers & ~MOD(FTZ);
}

static double read_source(const AluLane *lane) {
    double value = real_read(lane->type, lane->a, modifiers_for(lane, lane->type));
    if (HAS(lane, RNI)) return nearbyint(value);
    return HAS(lane, RZI) ? trunc(value) : HAS(lane, RMI) ? floor(value) : HAS(lane, RPI) ? ceil(value) : value;
}

static uint64_t resize_saturating(AluLane *lane) {
    return saturate(lane_integer(lane, lane->a), type_bits(lane->result), type_is_signed(lane->result));
}

static uint64_t integer_to_real(AluLane *lane) {
    return real_write_integer(lane->result, lane_integer(lane, lane->a), lane->modifiers);
}

static uint64_t real_to_integer(AluLane *lane) {
    double value = read_source(lane);
    unsigned bits = type_bits(lane->result);
    if (isnan(value)) return lane->type == PTX_F64 || bits == 64 ? (uint64_t)1 << (bits - 1) : 0;
    return saturate((__int128)fmax(-0x1p64, fmin(value, 0x1p64)), bits, type_is_signed(lane->result));
}

// To and from double precision a NaN keeps its sign and the top of its payload, unless flushing got to it first.
static uint64_t convert_nan(const AluLane *lane, double nan) {
    if (lane->type == PTX_F32 && HAS(lane, FTZ)) nan = real_read(PTX_F32, F32_NAN, 0);
    uint64_t bits = double_to_bits(nan) | F64_QUIET;
    if (lane->result == PTX_F64) return bits;
    if (lane->type != PTX_F64) return real_nan(lane->result);
    unsigned width = type_bits(lane->result), exponent_bits = lane->result == PTX_F16 ? 5 : 8;
    return bits >> 63 << (width - 1) | (bits >> (53 + exponent_bits - width) & low_bits(width - 1));
}

static uint64_t real_to_real(AluLane *lane) {
    if (!lane->modifiers && lane->type == lane->result) return lane->a;
    if (!lane->modifiers && lane->type == PTX_BF16 && lane->result == PTX_F32) return lane->a << 16;
    double value = read_source(lane);
    if (isnan(value) && !HAS(lane, SAT)) return convert_nan(lane, value);
    return real_write(lane->result, value, modifiers_for(lane, lane->result));
}

static uint64_t singles_to_pair(AluLane *lane) {
    PtxType half = lane->result == PTX_F16X2 ? PTX_F16 : PTX_BF16;
    return real_write(half, real_read(PTX_F32, lane->a, 0), lane->modifiers) << 16 |
           real_write(half, real_read(PTX_F32, lane->b, 0), lane->modifiers);
}

static uint64_t single_to_tf32(AluLane *lane) {
    double value = read_source(lane);
    return (isnan(value) && HAS(lane, RNA) ? lane->a >> 13 : real_write(PTX_TF32, value, lane->modifiers)) << 13;
}

// Saturates a and b into the low fields, and fills what is left from c.
static uint64_t pack_integers(AluLane *lane) {
    unsigned bits = type_bits(lane->op->named_type);
    bool is_signed = type_is_signed(lane->op->named_type);
    uint64_t a = saturate((int64_t)lane->a, bits, is_signed), b = saturate((int64_t)lane->b, bits, is_signed);
    return (lane->c << bits | (a & low_bits(bits))) << bits | (b & low_bits(bits));
}

#define CLAMPS (MOD(FTZ) | MOD(SAT))
#define TF32_ROUNDINGS (MOD(RNA) | MOD(RN) | MOD(RZ))
#define FINISHES (MOD(RELU) | MOD(SATFINITE))
enum { BYTES = TYPE(U8) | TYPE(S8), WHOLE = BYTES | INTEGERS, REAL = HALVES | FLOATS };

const InstructionForm alu_convert_forms[] = {
    {"cvt", {WHOLE, WHOLE}, "0=1", PIPE_INTEGER, alu_move, MOVES(1)},
    {"cvt", {WHOLE, WHOLE}, "0=1", PIPE_INTEGER, resize_saturating, .one_of = MOD(SAT)},
    {"cvt", {REAL, WHOLE}, "0=1", PIPE_CONVERSION, integer_to_real, ROUNDINGS, .optional = CLAMPS},
    {"cvt", {WHOLE, REAL}, "0=1", PIPE_CONVERSION, real_to_integer, WHOLE_ROUNDINGS, .optional = CLAMPS},
    {"cvt", {REAL, REAL}, "0=1", PIPE_CONVERSION, real_to_real, .optional = ANY_ROUNDING | CLAMPS | FINISHES},
    {"cvt", {PAIRS, TYPE(F32)}, "0=11", PIPE_CONVERSION, singles_to_pair, MOD(RN) | MOD(RZ), .optional = FINISHES},
    {"cvt", {TYPE(TF32), TYPE(F32)}, "0=1", PIPE_CONVERSION, single_to_tf32, TF32_ROUNDINGS, .optional = FINISHES},
    {"cvt.pack", {TYPE(U16) | TYPE(S16), TYPE(S32)}, "u=11", PIPE_CONVERSION, pack_integers, .optional = MOD(SAT)},
    {"cvt.pack", {BYTES, TYPE(S32), TYPE(B32)}, "u=112", PIPE_CONVERSION, pack_integers, .optional = MOD(SAT)},
    {0},
};
