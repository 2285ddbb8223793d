// Moves, logic, shifts and operations on fields of bits.
#include "simulator/alu/compute.h"

#define NOT_FOUND UINT32_MAX

uint64_t alu_move(AluLane *lane) {
    return lane->a;
}

static uint64_t pack(AluLane *lane) {
    return lane->a | lane->b << lane->bits;
}

static uint64_t unpack(AluLane *lane) {
    lane->second = lane->a >> lane->bits / 2;
    return lane->a;
}

static uint64_t bitwise_and(AluLane *lane) {
    return lane->a & lane->b;
}

static uint64_t bitwise_or(AluLane *lane) {
    return lane->a | lane->b;
}

static uint64_t bitwise_xor(AluLane *lane) {
    return lane->a ^ lane->b;
}

static uint64_t bitwise_not(AluLane *lane) {
    return ~lane->a;
}

static uint64_t logical_not(AluLane *lane) {
    return !lane->a;
}

static uint64_t truth_table(AluLane *lane) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (lane->d >> row & 1)
            result |= (row & 4 ? lane->a : ~lane->a) & (row & 2 ? lane->b : ~lane->b) & (row & 1 ? lane->c : ~lane->c);
    return result;
}

static uint64_t shift_left(AluLane *lane) {
    return lane->b < 64 ? lane->a << lane->b : 0;
}

static uint64_t shift_right(AluLane *lane) {
    return (uint64_t)(lane_integer(lane, lane->a) >> (lane->b < 64 ? lane->b : 64));
}

static unsigned wrap_or_clamp(const AluLane *lane, uint64_t count) {
    return HAS(lane, WRAP) ? count % 32 : count < 32 ? count : 32;
}

static uint64_t funnel_shift(AluLane *lane) {
    unsigned count = wrap_or_clamp(lane, lane->c);
    return pack(lane) >> (HAS(lane, LEFT) ? 32 - count : count);
}

static uint64_t make_mask(AluLane *lane) {
    return low_bits(wrap_or_clamp(lane, lane->b)) << wrap_or_clamp(lane, lane->a);
}

static uint64_t extend_low_bits(AluLane *lane) {
    return extend(lane->a, wrap_or_clamp(lane, lane->b), lane->is_signed);
}

static uint64_t count_ones(AluLane *lane) {
    return __builtin_popcountll(lane->a);
}

static unsigned bit_length(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

static uint64_t count_leading_zeros(AluLane *lane) {
    return lane->bits - bit_length(lane->a);
}

static uint64_t find_highest(AluLane *lane) {
    unsigned length = bit_length(lane_integer(lane, lane->a) < 0 ? ~lane->a : lane->a);
    return !length ? NOT_FOUND : HAS(lane, SHIFTAMT) ? lane->bits - length : length - 1;
}

// The c'th set bit of a, counted from bit b: upwards, or downwards for a negative c.
static uint64_t find_nth_set(AluLane *lane) {
    int64_t count = (int32_t)lane->c, step = count < 0 ? -1 : 1;
    if (count == 0) return lane->b < 32 && lane->a >> lane->b & 1 ? lane->b : NOT_FOUND;
    for (uint64_t position = lane->b; position < 32; position += step)
        if (lane->a >> position & 1 && (count -= step) == 0) return position;
    return NOT_FOUND;
}

static uint64_t reverse(AluLane *lane) {
    uint64_t result = 0;
    for (unsigned i = 0; i < lane->bits; i++) result = result << 1 | (lane->a >> i & 1);
    return result;
}

// PTX defines positions and lengths up to 255. Beyond that, the hardware's 32-bit forms look at the low byte alone.
static unsigned field_count(const AluLane *lane, uint64_t count) {
    if (lane->bits == 32) count = (uint8_t)count;
    return count < 64 ? count : 64;
}

static uint64_t extract_field(AluLane *lane) {
    uint64_t shifted = (uint64_t)(lane_integer(lane, lane->a) >> field_count(lane, lane->b));
    return extend(shifted, field_count(lane, lane->c), lane->is_signed);
}

static uint64_t insert_field(AluLane *lane) {
    unsigned position = field_count(lane, lane->c), length = field_count(lane, lane->d);
    if (position == 64) return lane->b;
    uint64_t field = low_bits(length) << position;
    return (lane->b & ~field) | (lane->a << position & field);
}

// Each of prmt's modes is four ready-made selectors.
static unsigned byte_selector(const AluLane *lane) {
    static const struct {
        Modifiers mode;
        uint16_t selectors[4];
    } MODES[] = {
        {MOD(F4E), {0x3210, 0x4321, 0x5432, 0x6543}}, {MOD(B4E), {0x5670, 0x6701, 0x7012, 0x0123}},
        {MOD(RC8), {0x0000, 0x1111, 0x2222, 0x3333}}, {MOD(ECL), {0x3210, 0x3211, 0x3222, 0x3333}},
        {MOD(ECR), {0x0000, 0x1110, 0x2210, 0x3210}}, {MOD(RC16), {0x1010, 0x3232, 0x1010, 0x3232}},
    };
    for (size_t i = 0; lane->modifiers && i < COUNT_OF(MODES); i++)
        if (lane->modifiers == MODES[i].mode) return MODES[i].selectors[lane->c % 4];
    return (uint16_t)lane->c;
}

static uint64_t permute_bytes(AluLane *lane) {
    unsigned selector = byte_selector(lane);
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = (uint8_t)(pack(lane) >> selector % 8 * 8);
        if (selector & 8) byte = byte & 0x80 ? 0xff : 0;
        result |= byte << i * 8;
    }
    return result;
}

#define LIMITS (MOD(WRAP) | MOD(CLAMP))
#define PERMUTATIONS (MOD(F4E) | MOD(B4E) | MOD(RC8) | MOD(ECL) | MOD(ECR) | MOD(RC16))
enum { LOGICAL = BITS | TYPE(PRED) };

const InstructionForm alu_bit_forms[] = {
    {"mov", {LOGICAL | INTEGERS | FLOATS | HALVES | PAIRS}, "0=0", PIPE_INTEGER, alu_move, MOVES(1)},
    {"pack", {BITS}, "0=hh", PIPE_INTEGER, pack, MOVES(3)},
    {"unpack", {BITS}, "h{2}=0", PIPE_INTEGER, unpack, MOVES(1)},
    {"and", {LOGICAL}, "0=00", PIPE_INTEGER, bitwise_and, .flow = FLOW_AND},
    {"or", {LOGICAL}, "0=00", PIPE_INTEGER, bitwise_or, .flow = FLOW_OR},
    {"xor", {LOGICAL}, "0=00", PIPE_INTEGER, bitwise_xor, .flow = FLOW_BITWISE},
    {"not", {LOGICAL}, "0=0", PIPE_INTEGER, bitwise_not, .flow = FLOW_BITWISE},
    {"cnot", {BITS}, "0=0", PIPE_INTEGER, .compute = logical_not},
    {"lop3", {TYPE(B32)}, "0=000u", PIPE_INTEGER, .compute = truth_table},
    {"shl", {BITS}, "0=0u", PIPE_INTEGER, shift_left, MOVES(1)},
    {"shr", {BITS | INTEGERS}, "0=0u", PIPE_INTEGER, shift_right, MOVES(1)},
    {"shf", {TYPE(B32)}, "0=00u", PIPE_INTEGER, funnel_shift, MOD(LEFT) | MOD(RIGHT), LIMITS, MOVES(3)},
    {"bmsk", {TYPE(B32)}, "0=uu", PIPE_INTEGER, make_mask, .one_of = LIMITS},
    {"szext", {INT32}, "0=0u", PIPE_INTEGER, extend_low_bits, LIMITS, MOVES(1)},
    {"popc", {WORDS}, "u=0", PIPE_CONVERSION, .compute = count_ones},
    {"clz", {WORDS}, "u=0", PIPE_CONVERSION, .compute = count_leading_zeros},
    {"bfind", {INT32 | INT64}, "u=0", PIPE_CONVERSION, find_highest, .optional = MOD(SHIFTAMT)},
    {"fns", {TYPE(B32)}, "0=0uu", PIPE_INTEGER, .compute = find_nth_set},
    {"brev", {WORDS}, "0=0", PIPE_CONVERSION, reverse, MOVES(1)},
    {"bfe", {INT32 | INT64}, "0=0uu", PIPE_INTEGER, extract_field, MOVES(1)},
    {"bfi", {WORDS}, "0=00uu", PIPE_INTEGER, insert_field, MOVES(3)},
    {"prmt", {TYPE(B32)}, "0=000", PIPE_INTEGER, permute_bytes, .optional = PERMUTATIONS, MOVES(3)},
    {0},
};
