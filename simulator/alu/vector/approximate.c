// The special function unit. A lane by itself takes the C library's double and rounds it. Here a series gives a double
// that is nearly as good, and stands only where all that lies within its error rounds to the same single.
#include "simulator/alu/vector/loops.h"

// Each series is good to one part in 2^40 or better. About one warp in a thousand is too close to call.
#define TOLERANCE 0x1p-39
// Adding this rounds a double to a whole number, and leaves that in the low bits of the sum.
#define ROUNDER 0x1.8p52

INLINED float if_certain(double value) {
    float low = (float)(value * (1 - TOLERANCE)), high = (float)(value * (1 + TOLERANCE));
    return low == high ? low : NAN;
}

// The coefficients begin with the constant term. Two chains, for the odd and the even powers, halve the wait.
INLINED double series(double x, const double *coefficients, int count) {
    double square = x * x, even = coefficients[count - 2], odd = coefficients[count - 1];
#pragma GCC unroll 8
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + coefficients[i];
        odd = odd * square + coefficients[i + 1];
    }
    return even + odd * x;
}

// 2^x is `scale` times one plus what this gives. For x within a double's exponents.
INLINED double exponential_excess(double x, double *scale) {
    static const double TERMS[] = {1,        1. / 2,    1. / 6,     1. / 24,     1. / 120,
                                   1. / 720, 1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800};
    double shifted = x + ROUNDER, rest = (x - (shifted - ROUNDER)) * M_LN2;
    *scale = double_from_bits((double_to_bits(shifted) + 1023) << 52);
    return rest * series(rest, TERMS, COUNT_OF(TERMS));
}

// Below `lowest` the result is zero.
INLINED float power_of_two(float x, float lowest) {
    double scale, excess = exponential_excess(x < lowest ? -200 : x > 200 ? 200 : x, &scale);
    return if_certain(scale + scale * excess);
}

INLINED float hyperbolic_tangent(float x) {
    double scale, excess = exponential_excess((fabsf(x) > 20 ? 20 : fabsf(x)) * (2 * M_LOG2E), &scale);
    double less_one = (scale - 1) + scale * excess;
    return copysignf(if_certain(less_one / (less_one + 2)), x);
}

// Of x = 2^exponent * m, with m between the roots of a half and of two, by the series of atanh.
INLINED float logarithm(float x) {
    static const double TERMS[] = {1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13, 1. / 15};
    S32 exponent = (S32)(bits_of(x) - bits_of((float)M_SQRT1_2)) >> 23;
    double m = single_of(bits_of(x) - ((U32)exponent << 23)), ratio = (m - 1) / (m + 1);
    float value = if_certain(exponent + 2 * M_LOG2E * ratio * series(ratio * ratio, TERMS, COUNT_OF(TERMS)));
    return (x >= FLT_MIN) & (x <= FLT_MAX) ? value : NAN;
}

// The sine of x plus `lead` times pi, from the nearest zero of that function.
INLINED float wave(float x, double lead) {
    static const double TERMS[] = {1,
                                   -1. / 6,
                                   1. / 120,
                                   -1. / 5040,
                                   1. / 362880,
                                   -1. / 39916800,
                                   1. / 6227020800,
                                   -1. / 1307674368000,
                                   1. / 355687428096000,
                                   -1. / 121645100408832000.};
    // The first two parts of pi are short enough for their products to be exact.
    const double pi_high = 0x1.921fb544p1, pi_middle = 0x1.0b4611a6p-33, pi_low = 0x1.3198a2e037073p-68;
    double shifted = x * M_1_PI + lead + ROUNDER, turns = shifted - ROUNDER - lead;
    double rest = x - turns * pi_high - turns * pi_middle - turns * pi_low;
    double value = rest * series(rest * rest, TERMS, COUNT_OF(TERMS));
    float result = if_certain(double_from_bits(double_to_bits(value) ^ double_to_bits(shifted) << 63));
    return fabsf(x) < 0x1p19F ? result : NAN;
}

// The coarse forms for doubles read and write only the upper word.
INLINED double upper_word(double value) {
    return double_from_bits(double_to_bits(value) >> 32 << 32);
}

INLINED bool is_extreme(double value) {
    return !((fabs(value) > 0x1p-1000) & (fabs(value) < 0x1p1000));
}

// clang-format off
USUALLY(ex2_f32, float, float, power_of_two(a, -200), false)
USUALLY(ex2_ftz, float, float, power_of_two(a, -126), false)
USUALLY(lg2_f32, float, float, logarithm(a), false)
USUALLY(tanh_f32, float, float, hyperbolic_tangent(a), false)
USUALLY(sin_f32, float, float, wave(flushed(a), 0), false)
USUALLY(cos_f32, float, float, wave(a, 0.5), false)
USUALLY(rsqrt_f32, float, float, (float)(1 / sqrt((double)a)), is_tiny(a))
DOUBLE(rsqrt_f64, 1 / sqrt(a))
USUALLY(coarse_rcp, double, double, upper_word(1 / upper_word(a)), is_extreme(a))
USUALLY(coarse_rsqrt, double, double, upper_word(1 / sqrt(upper_word(a))), is_extreme(a))

const VectorLoop alu_approximate_loops[] = {
    {"ex2", MOD(APPROX), {TYPE(F32)}, .run = ex2_f32}, {"ex2", MOD(APPROX) | MOD(FTZ), {TYPE(F32)}, .run = ex2_ftz},
    {"lg2", MOD(APPROX), {TYPE(F32)}, lg2_f32, MOD(FTZ)}, {"tanh", MOD(APPROX), {TYPE(F32)}, .run = tanh_f32},
    {"sin", MOD(APPROX), {TYPE(F32)}, sin_f32, MOD(FTZ)}, {"cos", MOD(APPROX), {TYPE(F32)}, cos_f32, MOD(FTZ)},
    {"rsqrt", MOD(APPROX), {TYPE(F32)}, rsqrt_f32, MOD(FTZ)}, {"rsqrt", MOD(APPROX), {TYPE(F64)}, .run = rsqrt_f64},
    {"rcp", MOD(APPROX), {TYPE(F64)}, coarse_rcp, MOD(FTZ)},
    {"rsqrt", MOD(APPROX) | MOD(FTZ), {TYPE(F64)}, .run = coarse_rsqrt},
    {0},
};
// clang-format on
