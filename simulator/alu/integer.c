// Integer arithmetic. Sources arrive extended to 64 bits, and results are cut to size afterwards.
#include "simulator/alu/compute.h"

static uint64_t saturate_if_asked(const AluLane *lane, uint64_t value) {
    return HAS(lane, SAT) ? saturate((int64_t)value, 32, true) : value;
}

static uint64_t add(AluLane *lane) {
    return saturate_if_asked(lane, lane->a + lane->b);
}

static uint64_t subtract(AluLane *lane) {
    return saturate_if_asked(lane, lane->a - lane->b);
}

static uint64_t sum_with_carry(AluLane *lane, uint64_t a, uint64_t b, uint64_t carry) {
    uint64_t mask = low_bits(lane->bits);
    unsigned __int128 sum = (unsigned __int128)(a & mask) + (b & mask) + carry;
    lane->second = (uint64_t)(sum >> lane->bits);
    return (uint64_t)sum;
}

static uint64_t add_carrying(AluLane *lane) {
    return sum_with_carry(lane, lane->a, lane->b, lane->c);
}

// The hardware adds the complement, so after a subtraction the flag is set when nothing was borrowed.
static uint64_t subtract_carrying(AluLane *lane) {
    return sum_with_carry(lane, lane->a, ~lane->b, lane->op->source_count == 3 ? lane->c : 1);
}

static uint64_t multiply(AluLane *lane) {
    if (!HAS(lane, HI)) return lane->a * lane->b;
    unsigned __int128 a = lane_integer(lane, lane->a), b = lane_integer(lane, lane->b);
    return (uint64_t)(a * b >> lane->bits);
}

static uint64_t multiply_add(AluLane *lane) {
    return saturate_if_asked(lane, multiply(lane) + lane->c);
}

static uint64_t element_address(AluLane *lane) {
    return extend(lane->a + lane->b, lane->bits, lane->is_signed) * lane->c + lane->d;
}

static uint64_t multiply_add_carrying(AluLane *lane) {
    return sum_with_carry(lane, multiply(lane), lane->c, lane->d);
}

static uint64_t multiply_add_24(AluLane *lane) {
    uint64_t product = extend(lane->a, 24, lane->is_signed) * extend(lane->b, 24, lane->is_signed);
    return saturate_if_asked(lane, extend(HAS(lane, HI) ? product >> 16 : product, 32, lane->is_signed) + lane->c);
}

// PTX leaves division by zero to the machine; the hardware gives all ones.
static uint64_t divide(AluLane *lane) {
    return lane->b ? (uint64_t)(lane_integer(lane, lane->a) / lane_integer(lane, lane->b)) : UINT64_MAX;
}

static uint64_t take_remainder(AluLane *lane) {
    return lane->b ? (uint64_t)(lane_integer(lane, lane->a) % lane_integer(lane, lane->b)) : UINT64_MAX;
}

static uint64_t negate(AluLane *lane) {
    return -lane->a;
}

static uint64_t absolute(AluLane *lane) {
    return (int64_t)lane->a < 0 ? -lane->a : lane->a;
}

static bool first_is_less(const AluLane *lane) {
    return lane_integer(lane, lane->a) < lane_integer(lane, lane->b);
}

static uint64_t extreme(AluLane *lane) {
    uint64_t value = first_is_less(lane) == (lane->op->form->variant == LEAST) ? lane->a : lane->b;
    return HAS(lane, RELU) && (int64_t)value < 0 ? 0 : value;
}

static uint64_t add_difference(AluLane *lane) {
    return lane->c + (first_is_less(lane) ? lane->b - lane->a : lane->a - lane->b);
}

// The parts of a, times as many bytes of b. The variant is the bits in a part.
static uint64_t dot_product(AluLane *lane) {
    unsigned bits = lane->op->form->variant;
    bool b_is_signed = type_is_signed(lane->op->source_types[1]);
    uint64_t b = HAS(lane, HI) ? lane->b >> 16 : lane->b, sum = lane->c;
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += extend(lane->a >> i * bits, bits, lane->is_signed) * extend(b >> i * 8, 8, b_is_signed);
    return sum;
}

#define HALF (MOD(HI) | MOD(LO))
enum { CARRIED = INT32 | INT64, WIDENED = INTEGERS & ~INT64 };

const InstructionForm alu_integer_forms[] = {
    {"add", {INTEGERS}, "0=00", PIPE_INTEGER, .compute = add},
    {"add", {TYPE(S32)}, "0=00", PIPE_INTEGER, add, .one_of = MOD(SAT)},
    {"add", {CARRIED}, "0c=00", PIPE_INTEGER, add_carrying, .one_of = MOD(CC)},
    {"addc", {CARRIED}, "0=00c", PIPE_INTEGER, .compute = add_carrying},
    {"addc", {CARRIED}, "0c=00c", PIPE_INTEGER, add_carrying, .one_of = MOD(CC)},
    {"sub", {INTEGERS}, "0=00", PIPE_INTEGER, .compute = subtract},
    {"sub", {TYPE(S32)}, "0=00", PIPE_INTEGER, subtract, .one_of = MOD(SAT)},
    {"sub", {CARRIED}, "0c=00", PIPE_INTEGER, subtract_carrying, .one_of = MOD(CC)},
    {"subc", {CARRIED}, "0=00c", PIPE_INTEGER, .compute = subtract_carrying},
    {"subc", {CARRIED}, "0c=00c", PIPE_INTEGER, subtract_carrying, .one_of = MOD(CC)},
    {"mul", {INTEGERS}, "0=00", PIPE_INTEGER, multiply, HALF, .flow = FLOW_MULTIPLY},
    {"mul", {WIDENED}, "w=00", PIPE_INTEGER, multiply, MOD(WIDE), .flow = FLOW_MULTIPLY},
    {"mad", {INTEGERS}, "0=000", PIPE_INTEGER, multiply_add, .one_of = HALF},
    {"mad", {WIDENED}, "w=00w", PIPE_INTEGER, multiply_add, .one_of = MOD(WIDE)},
    {"mad", {TYPE(S32)}, "0=000", PIPE_INTEGER, multiply_add, MOD(HI), .optional = MOD(SAT)},
    {"mad", {CARRIED}, "0c=000", PIPE_INTEGER, multiply_add_carrying, HALF, .optional = MOD(CC)},
    {"madc", {CARRIED}, "0=000c", PIPE_INTEGER, multiply_add_carrying, .one_of = HALF},
    {"madc", {CARRIED}, "0c=000c", PIPE_INTEGER, multiply_add_carrying, HALF, .optional = MOD(CC)},
    {"element", {INT32}, "w=000w", PIPE_INTEGER, .compute = element_address},
    {"mul24", {INT32}, "0=00", PIPE_INTEGER, multiply_add_24, HALF, .flow = FLOW_MULTIPLY},
    {"mad24", {INT32}, "0=000", PIPE_INTEGER, multiply_add_24, .one_of = HALF},
    {"mad24", {TYPE(S32)}, "0=000", PIPE_INTEGER, multiply_add_24, MOD(HI), .optional = MOD(SAT)},
    {"div", {INTEGERS}, "0=00", PIPE_INTEGER, .compute = divide},
    {"rem", {INTEGERS}, "0=00", PIPE_INTEGER, .compute = take_remainder},
    {"neg", {SIGNED}, "0=0", PIPE_INTEGER, .compute = negate},
    {"abs", {SIGNED}, "0=0", PIPE_INTEGER, .compute = absolute},
    {"min", {INTEGERS}, "0=00", PIPE_INTEGER, extreme, .variant = LEAST},
    {"min", {TYPE(S32)}, "0=00", PIPE_INTEGER, extreme, .one_of = MOD(RELU), .variant = LEAST},
    {"max", {INTEGERS}, "0=00", PIPE_INTEGER, extreme, .variant = GREATEST},
    {"max", {TYPE(S32)}, "0=00", PIPE_INTEGER, extreme, .one_of = MOD(RELU), .variant = GREATEST},
    {"sad", {INTEGERS}, "0=000", PIPE_INTEGER, .compute = add_difference},
    {"dp4a", {INT32, INT32}, "u=01u", PIPE_INTEGER, dot_product, .variant = 8},
    {"dp2a", {INT32, INT32}, "u=01u", PIPE_INTEGER, dot_product, HALF, .variant = 16},
    {0},
};
