// Comparisons, and the instructions that choose between two values.
#include <math.h>

#include "simulator/alu/real.h"

#define UNSIGNED_ORDERINGS (MOD(LO) | MOD(LS) | MOD(HI) | MOD(HS))
#define OR_UNORDERED (MOD(EQU) | MOD(NEU) | MOD(LTU) | MOD(LEU) | MOD(GTU) | MOD(GEU) | MOD(UNORDERED))

bool alu_comparison_holds(const AluLane *lane, Relation relation) {
    static const Modifiers SATISFIED[] = {
        [RELATION_LESS] =
            MOD(NE) | MOD(LT) | MOD(LE) | MOD(NEU) | MOD(LTU) | MOD(LEU) | MOD(LO) | MOD(LS) | MOD(ORDERED),
        [RELATION_EQUAL] =
            MOD(EQ) | MOD(LE) | MOD(GE) | MOD(EQU) | MOD(LEU) | MOD(GEU) | MOD(LS) | MOD(HS) | MOD(ORDERED),
        [RELATION_GREATER] =
            MOD(NE) | MOD(GT) | MOD(GE) | MOD(NEU) | MOD(GTU) | MOD(GEU) | MOD(HI) | MOD(HS) | MOD(ORDERED),
        [RELATION_UNORDERED] = OR_UNORDERED,
    };
    return lane->modifiers & SATISFIED[relation];
}

static Relation relate(const AluLane *lane) {
    if (ptx_type_kind(lane->type) != 'f')
        return relate_integers(lane_integer(lane, lane->a), lane_integer(lane, lane->b));
    double a = real_read(lane->type, lane->a, lane->modifiers), b = real_read(lane->type, lane->b, lane->modifiers);
    return a < b ? RELATION_LESS : a == b ? RELATION_EQUAL : a > b ? RELATION_GREATER : RELATION_UNORDERED;
}

static bool combine(const AluLane *lane, bool holds) {
    bool other = lane->c;
    return HAS(lane, AND) ? holds && other : HAS(lane, OR) ? holds || other : HAS(lane, XOR) ? holds != other : holds;
}

static uint64_t set_predicate(AluLane *lane) {
    bool holds = alu_comparison_holds(lane, relate(lane));
    lane->second = combine(lane, !holds);
    return combine(lane, holds);
}

static uint64_t set_value(AluLane *lane) {
    if (!set_predicate(lane)) return 0;
    return ptx_type_kind(lane->result) == 'f' ? real_write(lane->result, 1, 0) : UINT64_MAX;
}

static uint64_t select_by_predicate(AluLane *lane) {
    return lane->c ? lane->a : lane->b;
}

static uint64_t select_by_sign(AluLane *lane) {
    bool by_float = lane->op->source_types[2] == PTX_F32;
    return (by_float ? real_read(PTX_F32, lane->c, lane->modifiers) >= 0 : (int64_t)lane->c >= 0) ? lane->a : lane->b;
}

// PTX counts zero as normal.
static uint64_t test_class(AluLane *lane) {
    double value = real_read(lane->type, lane->a, 0);
    if (isnan(value)) return HAS(lane, NOT_A_NUMBER);
    if (HAS(lane, NUMBER)) return true;
    if (isinf(value)) return HAS(lane, INFINITE);
    return HAS(lane, FINITE) || (real_is_subnormal(lane->type, lane->a) ? HAS(lane, SUBNORMAL) : HAS(lane, NORMAL));
}

#define INTEGER_TESTS (ORDERINGS | UNSIGNED_ORDERINGS)
#define FLOAT_TESTS (ORDERINGS | OR_UNORDERED | MOD(ORDERED))
#define COMBINATIONS (MOD(AND) | MOD(OR) | MOD(XOR))
#define CLASSES (MOD(FINITE) | MOD(INFINITE) | MOD(NUMBER) | MOD(NOT_A_NUMBER) | MOD(NORMAL) | MOD(SUBNORMAL))
enum {
    WHOLE = BITS | INTEGERS,
    REAL = FLOATS | HALVES | PAIRS,
    ANSWERS = (INTEGERS & ~INT64) | TYPE(F32) | HALVES | PAIRS,
};

const InstructionForm alu_compare_forms[] = {
    {"setp", {WHOLE}, "p|p=00", PIPE_INTEGER, set_predicate, .one_of = INTEGER_TESTS},
    {"setp", {WHOLE}, "p|p=00p", PIPE_INTEGER, set_predicate, INTEGER_TESTS, .optional = COMBINATIONS},
    {"setp", {REAL}, "p|p=00", PIPE_FLOAT, set_predicate, FLOAT_TESTS, .optional = MOD(FTZ)},
    {"setp", {REAL}, "p|p=00p", PIPE_FLOAT, set_predicate, FLOAT_TESTS, .optional = MOD(FTZ) | COMBINATIONS},
    {"set", {ANSWERS, WHOLE}, "0=11", PIPE_INTEGER, set_value, .one_of = INTEGER_TESTS},
    {"set", {ANSWERS, WHOLE}, "0=11p", PIPE_INTEGER, set_value, INTEGER_TESTS, .optional = COMBINATIONS},
    {"set", {ANSWERS, REAL}, "0=11", PIPE_FLOAT, set_value, FLOAT_TESTS, .optional = MOD(FTZ)},
    {"set", {ANSWERS, REAL}, "0=11p", PIPE_FLOAT, set_value, FLOAT_TESTS, .optional = MOD(FTZ) | COMBINATIONS},
    {"selp", {WHOLE | FLOATS}, "0=00p", PIPE_INTEGER, select_by_predicate, MOVES(3)},
    {"slct", {WHOLE | FLOATS, TYPE(S32) | TYPE(F32)}, "0=001", PIPE_INTEGER, select_by_sign, 0, MOD(FTZ), MOVES(3)},
    {"testp", {FLOATS}, "p=0", PIPE_FLOAT, test_class, .one_of = CLASSES},
    {0},
};
