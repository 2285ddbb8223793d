#include "simulator/alu/real.h"

#include <math.h>

typedef struct {
    int fraction_bits, bias;
    uint64_t sign, infinity, nan;
} FloatFormat;

// A tf32 is rounded in 19 bits, and then moved to the top of a word.
static const FloatFormat FORMATS[] = {
    [PTX_F16] = {10, 15, 0x8000, 0x7c00, 0x7fff},
    [PTX_BF16] = {7, 127, 0x8000, 0x7f80, 0x7fff},
    [PTX_TF32] = {10, 127, 0x40000, 0x3fc00, 0x3ffff},
    [PTX_F32] = {23, 127, 0x80000000, 0x7f800000, F32_NAN},
    [PTX_F64] = {52, 1023, 0x8000000000000000, 0x7ff0000000000000, F64_NAN},
};

uint64_t real_sign_bit(PtxType type) {
    return FORMATS[type].sign;
}

uint64_t real_nan(PtxType type) {
    return FORMATS[type].nan;
}

PtxType real_element_type(PtxType type) {
    return type == PTX_F16X2 ? PTX_F16 : type == PTX_BF16X2 ? PTX_BF16 : type == PTX_TF32 ? PTX_F32 : type;
}

uint64_t real_infinity(PtxType type) {
    return FORMATS[real_element_type(type)].infinity;
}

bool real_is_finite(PtxType type, uint64_t bits) {
    uint64_t infinity = real_infinity(type);
    return !infinity || (~bits & infinity && (!(PAIRS >> type & 1) || ~bits >> 16 & infinity));
}

bool real_is_subnormal(PtxType type, uint64_t bits) {
    return !(bits & FORMATS[type].infinity) && bits & ~FORMATS[type].sign;
}

static double read_single(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double read_half(uint32_t bits) {
    uint32_t sign = (bits & 0x8000) << 16, rest = (bits & 0x7fff) << 13;
    if ((bits & 0x7c00) == 0x7c00) return read_single(sign | 0x7f800000 | rest);
    return read_single(sign | rest) * 0x1p112; // the difference between the two biases
}

double real_read(PtxType type, uint64_t bits, Modifiers modifiers) {
    if (modifiers & MOD(FTZ) && real_is_subnormal(type, bits)) bits &= FORMATS[type].sign;
    switch (type) {
    case PTX_F16: return read_half(bits);
    case PTX_BF16: return read_single(bits << 16);
    case PTX_F32: return read_single(bits);
    default: return double_from_bits(bits);
    }
}

static bool rounds_toward_zero(Modifiers modifiers, bool negative) {
    return modifiers & (MOD(RZ) | (negative ? MOD(RP) : MOD(RM)));
}

// Drops the low `count` bits, at least one, of a magnitude that is not zero.
static uint64_t round_off(uint64_t digits, int count, bool negative, Modifiers modifiers) {
    // What is dropped, as a fraction of the last place that is kept.
    const uint64_t half = (uint64_t)1 << 63, rest = count > 64 ? 1 : digits << (64 - count);
    uint64_t kept = count < 64 ? digits >> count : 0;
    if (!rest || rounds_toward_zero(modifiers, negative)) return kept;
    if (modifiers & (MOD(RM) | MOD(RP))) return kept + 1;
    return kept + (rest == half ? modifiers & MOD(RNA) || kept & 1 : rest > half);
}

// The bits, without a sign, of digits * 2^exponent.
static uint64_t round_magnitude(const FloatFormat *format, uint64_t digits, int exponent, bool negative,
                                Modifiers modifiers) {
    if (!digits) return 0;
    int zeros = __builtin_clzll(digits), field = exponent + 63 - zeros + format->bias;
    int dropped = 63 - format->fraction_bits;
    // ftz goes by the rounded value, as if exponents had no lower end.
    bool gradual = field < 1 && !(modifiers & MOD(FTZ));
    uint64_t rounded = round_off(digits << zeros, gradual ? dropped + 1 - field : dropped, negative, modifiers);
    if (gradual) return rounded;
    if (field + (int)(rounded >> (format->fraction_bits + 1)) < 1) return 0;
    // The leading one, and any carry out of it, add to the exponent's field.
    uint64_t bits = ((uint64_t)(field - 1) << format->fraction_bits) + rounded;
    return bits < format->infinity ? bits : format->infinity - rounds_toward_zero(modifiers, negative);
}

uint64_t real_write(PtxType type, double value, Modifiers modifiers) {
    const FloatFormat *format = &FORMATS[type];
    if (modifiers & MOD(SAT)) value = value > 1 ? 1 : value > 0 ? value : 0;
    if (isnan(value)) return format->nan;
    bool negative = signbit(value);
    if (negative && modifiers & MOD(RELU)) return 0;
    uint64_t magnitude = format->infinity;
    if (isfinite(value)) {
        uint64_t bits = double_to_bits(fabs(value)), field = bits >> 52;
        uint64_t digits = (bits & low_bits(52)) | (uint64_t)(field != 0) << 52;
        magnitude = round_magnitude(format, digits, (int)(field ? field : 1) - 1075, negative, modifiers);
    }
    if (modifiers & MOD(SATFINITE) && magnitude == format->infinity) magnitude--;
    return (negative ? format->sign : 0) | magnitude;
}

uint64_t real_write_integer(PtxType type, __int128 value, Modifiers modifiers) {
    if (modifiers & MOD(SAT)) return real_write(type, value > 0, 0);
    bool negative = value < 0;
    return (negative ? FORMATS[type].sign : 0) |
           round_magnitude(&FORMATS[type], (uint64_t)(negative ? -value : value), 0, negative, modifiers);
}
