// Floating-point arithmetic of every width.
//
// Narrow types are computed as doubles and then rounded. Their products are exact there, and a quotient or a root lies
// too far from any narrow number for the first rounding to matter; only sums need care. Doubles use the host's own
// rounding modes. The approximate instructions are computed accurately, which is within each of NVIDIA's bounds.
#include <fenv.h>
#include <math.h>

#include "simulator/alu/real.h"

typedef enum { FUSED, QUOTIENT, ROOT } FloatOperation;

static double source(const AluLane *lane, uint64_t bits) {
    return real_read(lane->type, bits, lane->modifiers);
}

static uint64_t result(const AluLane *lane, double value) {
    if (lane->type == PTX_F64 && isnan(value)) return f64_nan_from(lane->b, lane->c, lane->a);
    return real_write(lane->type, value, lane->modifiers);
}

static double operate(FloatOperation operation, double a, double b, double c) {
    return operation == FUSED ? fma(a, b, c) : operation == QUOTIENT ? a / b : sqrt(a);
}

static double calculate(const AluLane *lane, FloatOperation operation, double a, double b, double c) {
    if (lane->type != PTX_F64 || !(lane->modifiers & ROUNDINGS & ~MOD(RN))) return operate(operation, a, b, c);
    // Volatile keeps the compiler from moving the arithmetic out from between the two calls.
    volatile double sources[] = {a, b, c};
    fesetround(HAS(lane, RZ) ? FE_TOWARDZERO : HAS(lane, RM) ? FE_DOWNWARD : FE_UPWARD);
    volatile double value = operate(operation, sources[0], sources[1], sources[2]);
    fesetround(FE_TONEAREST);
    return value;
}

// An inexact sum is moved to its odd neighbour, which no narrower rounding can mistake for a tie or an exact value.
static double sum_for_rounding(const AluLane *lane, double a, double b) {
    double sum = a + b;
    if (sum == 0 && HAS(lane, RM)) return signbit(a) || signbit(b) ? -0.0 : 0.0;
    double from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
    uint64_t bits = double_to_bits(sum);
    if (!isfinite(sum) || error == 0 || bits & 1) return sum;
    return double_from_bits((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

static uint64_t fuse(const AluLane *lane, double a, double b, double c) {
    return result(lane, lane->type == PTX_F64 ? calculate(lane, FUSED, a, b, c) : sum_for_rounding(lane, a * b, c));
}

static uint64_t add(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), 1, source(lane, lane->b));
}

static uint64_t subtract(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), 1, -source(lane, lane->b));
}

// Adds the zero that leaves the sign of a zero product alone.
static uint64_t multiply(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), source(lane, lane->b), HAS(lane, RM) ? 0.0 : -0.0);
}

static uint64_t multiply_add(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), source(lane, lane->b), source(lane, lane->c));
}

static uint64_t divide(AluLane *lane) {
    double a = source(lane, lane->a), b = source(lane, lane->b);
    // div.approx multiplies by a reciprocal, which for so large a divisor is flushed to zero.
    if (HAS(lane, APPROX) && fabs(b) > 0x1p126) return result(lane, a * copysign(0, b));
    double quotient = calculate(lane, QUOTIENT, a, b, 0);
    return lane->type == PTX_F64 && isnan(quotient) ? f64_nan_from(lane->a, lane->b, 0) : result(lane, quotient);
}

// Defines a function of one source, x.
#define UNARY(name, expression) \
    static uint64_t name(AluLane *lane) { \
        double x = source(lane, lane->a); \
        return result(lane, expression); \
    }

UNARY(reciprocal, calculate(lane, QUOTIENT, 1, x, 0))
UNARY(square_root, calculate(lane, ROOT, x, 0, 0))
UNARY(reciprocal_root, 1 / sqrt(x))
UNARY(cosine, cos(x))
UNARY(logarithm, log2(x))
UNARY(power_of_two, exp2(x))
UNARY(hyperbolic_tangent, tanh(x))
UNARY(negate, -x)
UNARY(absolute, fabs(x))

// The coarse forms for doubles read and write only the upper word.
#define UPPER_WORD 0xffffffff00000000U

static uint64_t coarse_result(const AluLane *lane, double value) {
    return (isnan(value) ? (uint64_t)INT64_MAX : result(lane, value)) & UPPER_WORD;
}

static uint64_t coarse_reciprocal(AluLane *lane) {
    return coarse_result(lane, 1 / source(lane, lane->a & UPPER_WORD));
}

static uint64_t coarse_reciprocal_root(AluLane *lane) {
    return coarse_result(lane, 1 / sqrt(source(lane, lane->a & UPPER_WORD)));
}

// Even without ftz, the hardware's sine takes a subnormal number for zero.
static uint64_t sine(AluLane *lane) {
    return result(lane, sin(real_read(lane->type, lane->a, MOD(FTZ))));
}

static uint64_t copy_sign(AluLane *lane) {
    uint64_t sign = real_sign_bit(lane->type);
    return (lane->a & sign) | (lane->b & ~sign);
}

static uint64_t extreme(AluLane *lane) {
    uint64_t kept_bits = HAS(lane, ABS) ? ~real_sign_bit(lane->type) : UINT64_MAX;
    double a = source(lane, lane->a & kept_bits), b = source(lane, lane->b & kept_bits);
    if (HAS(lane, KEEP_NAN) && (isnan(a) || isnan(b))) return real_nan(lane->type);
    bool a_is_less = a < b || (a == b && signbit(a));
    double value = isnan(b) || (!isnan(a) && a_is_less == (lane->op->form->variant == LEAST)) ? a : b;
    if (HAS(lane, XORSIGN) && (lane->a ^ lane->b) & real_sign_bit(lane->type)) value = -value;
    return result(lane, value);
}

#define CLAMPS (MOD(FTZ) | MOD(SAT))
#define EXTREMES (MOD(FTZ) | MOD(KEEP_NAN) | MOD(XORSIGN) | MOD(ABS))
enum { SHORT = HALVES | PAIRS, NARROW = SHORT | TYPE(F32) };

const InstructionForm alu_float_forms[] = {
    {"add", {NARROW}, "0=00", PIPE_FLOAT, add, .optional = ROUNDINGS | CLAMPS},
    {"add", {TYPE(F64)}, "0=00", PIPE_DOUBLE, add, .optional = ROUNDINGS},
    {"sub", {NARROW}, "0=00", PIPE_FLOAT, subtract, .optional = ROUNDINGS | CLAMPS},
    {"sub", {TYPE(F64)}, "0=00", PIPE_DOUBLE, subtract, .optional = ROUNDINGS},
    {"mul", {NARROW}, "0=00", PIPE_FLOAT, multiply, .optional = ROUNDINGS | CLAMPS},
    {"mul", {TYPE(F64)}, "0=00", PIPE_DOUBLE, multiply, .optional = ROUNDINGS},
    {"fma", {TYPE(F32)}, "0=000", PIPE_FLOAT, multiply_add, ROUNDINGS, .optional = CLAMPS},
    {"fma", {TYPE(F64)}, "0=000", PIPE_DOUBLE, multiply_add, .one_of = ROUNDINGS},
    {"fma", {SHORT}, "0=000", PIPE_FLOAT, multiply_add, MOD(RN), .optional = CLAMPS | MOD(RELU)},
    {"mad", {TYPE(F32)}, "0=000", PIPE_FLOAT, multiply_add, ROUNDINGS, .optional = CLAMPS},
    {"mad", {TYPE(F64)}, "0=000", PIPE_DOUBLE, multiply_add, .one_of = ROUNDINGS},
    {"div", {TYPE(F32)}, "0=00", PIPE_SFU, divide, ROUNDINGS | MOD(APPROX) | MOD(FULL), .optional = MOD(FTZ)},
    {"div", {TYPE(F64)}, "0=00", PIPE_DOUBLE, divide, .one_of = ROUNDINGS},
    {"rcp", {TYPE(F32)}, "0=0", PIPE_SFU, reciprocal, ROUNDINGS | MOD(APPROX), .optional = MOD(FTZ)},
    {"rcp", {TYPE(F64)}, "0=0", PIPE_DOUBLE, reciprocal, .one_of = ROUNDINGS},
    {"rcp", {TYPE(F64)}, "0=0", PIPE_SFU, coarse_reciprocal, MOD(APPROX), .optional = MOD(FTZ)},
    {"sqrt", {TYPE(F32)}, "0=0", PIPE_SFU, square_root, ROUNDINGS | MOD(APPROX), .optional = MOD(FTZ)},
    {"sqrt", {TYPE(F64)}, "0=0", PIPE_DOUBLE, square_root, .one_of = ROUNDINGS},
    {"rsqrt", {TYPE(F32)}, "0=0", PIPE_SFU, reciprocal_root, MOD(APPROX), .optional = MOD(FTZ)},
    {"rsqrt", {TYPE(F64)}, "0=0", PIPE_DOUBLE, reciprocal_root, .one_of = MOD(APPROX)},
    {"rsqrt", {TYPE(F64)}, "0=0", PIPE_SFU, coarse_reciprocal_root, MOD(APPROX), .optional = MOD(FTZ)},
    {"sin", {TYPE(F32)}, "0=0", PIPE_SFU, sine, MOD(APPROX), .optional = MOD(FTZ)},
    {"cos", {TYPE(F32)}, "0=0", PIPE_SFU, cosine, MOD(APPROX), .optional = MOD(FTZ)},
    {"lg2", {TYPE(F32)}, "0=0", PIPE_SFU, logarithm, MOD(APPROX), .optional = MOD(FTZ)},
    {"ex2", {NARROW}, "0=0", PIPE_SFU, power_of_two, MOD(APPROX), .optional = MOD(FTZ)},
    {"tanh", {NARROW}, "0=0", PIPE_SFU, hyperbolic_tangent, .one_of = MOD(APPROX)},
    {"neg", {NARROW}, "0=0", PIPE_FLOAT, negate, .optional = MOD(FTZ)},
    {"neg", {TYPE(F64)}, "0=0", PIPE_DOUBLE, .compute = negate},
    {"abs", {NARROW}, "0=0", PIPE_FLOAT, absolute, .optional = MOD(FTZ)},
    {"abs", {TYPE(F64)}, "0=0", PIPE_DOUBLE, .compute = absolute},
    {"copysign", {FLOATS}, "0=00", PIPE_INTEGER, copy_sign, MOVES(3)},
    {"returned", {FLOATS}, "0=0000", PIPE_INTEGER, .compute = alu_move},
    {"min", {NARROW}, "0=00", PIPE_FLOAT, extreme, .optional = EXTREMES, .variant = LEAST},
    {"min", {TYPE(F64)}, "0=00", PIPE_DOUBLE, extreme, .variant = LEAST},
    {"max", {NARROW}, "0=00", PIPE_FLOAT, extreme, .optional = EXTREMES, .variant = GREATEST},
    {"max", {TYPE(F64)}, "0=00", PIPE_DOUBLE, extreme, .variant = GREATEST},
    {0},
};
