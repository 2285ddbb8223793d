// Floating-point numbers of each PTX type as bits, and rounding into them. A double holds any of them exactly.
#pragma once

#include <string.h>

#include "simulator/alu/compute.h"

#define F32_NAN 0x7fffffffU
#define F64_NAN 0xfff8000000000000U
#define F64_QUIET 0x0008000000000000U

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_to_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

uint64_t real_sign_bit(PtxType type);
// The NaN that the hardware makes when it has none to pass on.
uint64_t real_nan(PtxType type);
// The type of each half of a pair, or else the type itself.
PtxType real_element_type(PtxType type);
// All the bits of the exponent; for a pair, of its lower half.
uint64_t real_infinity(PtxType type);
// True of a pair if it is of both halves, and of any integer.
bool real_is_finite(PtxType type, uint64_t bits);
static inline bool real_sum_overflows(PtxType type, uint64_t a, uint64_t b, uint64_t sum) {
    return !real_is_finite(type, sum) && real_is_finite(type, a) && real_is_finite(type, b);
}
bool real_is_subnormal(PtxType type, uint64_t bits);

// With ftz among the modifiers, a subnormal number reads as zero.
double real_read(PtxType type, uint64_t bits, Modifiers modifiers);
// Rounds as the modifiers say (to nearest, if they do not), and applies ftz, sat, relu and satfinite.
uint64_t real_write(PtxType type, double value, Modifiers modifiers);
// The same for an integer, which may have more digits than a double.
uint64_t real_write_integer(PtxType type, __int128 value, Modifiers modifiers);

// What arithmetic on doubles gives when its result is a NaN. The sources come in order of precedence.
static inline uint64_t f64_nan_from(uint64_t first, uint64_t second, uint64_t third) {
    uint64_t nan = F64_NAN;
    if (__builtin_isnan(double_from_bits(third))) nan = third;
    if (__builtin_isnan(double_from_bits(second))) nan = second;
    if (__builtin_isnan(double_from_bits(first))) nan = first;
    return nan | F64_QUIET;
}
