// Every vector loop of the ALU must do what its form does a lane at a time: the same bits, and the same overflows.
// The sanitized build has only the portable loops, so it tests those. SEED=N chooses other values.
#include "tests/unit/support/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/text.h"
#include "simulator/alu/real.h"

#ifdef __SANITIZE_ADDRESS__
enum { WARPS = 200 };
#else
enum { WARPS = 3000 };
#endif

static uint64_t next_random(uint64_t *seed) {
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// One odd value sends a whole warp the slow way, so a warp's values are all of one kind.
typedef enum { VALUES_MODEST, VALUES_FEW_DIGITS, VALUES_EDGES, VALUES_ANY, VALUE_KINDS } ValueKind;

static uint64_t random_integer(uint64_t *seed, ValueKind kind) {
    uint64_t bits = next_random(seed), choice = next_random(seed);
    if (kind == VALUES_MODEST) return bits >> (33 + choice % 31);
    if (kind == VALUES_FEW_DIGITS) return bits % 80 - 40;
    if (kind == VALUES_EDGES) return (choice & 64 ? 1 : -1) * ((uint64_t)1 << choice % 64) + bits % 3 - 1;
    return bits;
}

static uint64_t random_real(uint64_t *seed, PtxType type, ValueKind kind) {
    static const double EDGES[] = {0,       0.5,     1,         M_PI_2,   M_PI,     126,     128,      149,
                                   150,     65504,   65520,     0x1p15,   0x1p16,   0x1p19,  0x1p31,   0x1p32,
                                   0x1p63,  0x1p64,  0x1p-14,   0x1p-24,  0x1p-25,  0x1p-63, 0x1p-126, 0x1p-149,
                                   0x1p126, 0x1p128, 0x1p-1022, 0x1p1023, INFINITY, NAN};
    uint64_t bits = next_random(seed), choice = next_random(seed), sign = choice >> 63 ? real_sign_bit(type) : 0;
    if (kind == VALUES_MODEST) return real_write(type, ldexp((double)bits, (int)(choice % 16) - 72), 0) | sign;
    if (kind == VALUES_FEW_DIGITS) return real_write(type, ldexp((double)(bits % 64), -(int)(choice % 28)), 0) | sign;
    if (kind == VALUES_EDGES) return (real_write(type, EDGES[choice % COUNT_OF(EDGES)], 0) + bits % 3 - 1) ^ sign;
    return bits;
}

static uint64_t random_value(uint64_t *seed, PtxType type, ValueKind kind) {
    if (ptx_type_kind(type) != 'f') return random_integer(seed, kind);
    PtxType element = real_element_type(type);
    uint64_t value = random_real(seed, element, kind);
    // Above a lone half lies anything.
    return type_bits(element) == 16 ? (uint16_t)value | random_real(seed, element, kind) << 16 : value;
}

typedef struct {
    alignas(64) uint64_t sources[ALU_MAX_SOURCES][WARP_SIZE], results[ALU_MAX_RESULTS][WARP_SIZE];
    AluOverflow overflow;
} Registers;

static void run(const AluOp *op, Registers *registers, LaneMask lanes, bool in_place) {
    AluOperands operands = {.lanes = lanes, .overflow = &registers->overflow};
    for (unsigned i = 0; i < ALU_MAX_SOURCES; i++) operands.sources[i] = registers->sources[i];
    for (unsigned i = 0; i < ALU_MAX_RESULTS; i++) operands.results[i] = registers->results[i];
    if (in_place)
        operands.sources[0] = memcpy(registers->results[0], registers->sources[0], sizeof *registers->sources);
    op->run(op, &operands);
}

static void compare_on_a_warp(const char *spelling, const AluOp *op, uint64_t *seed) {
    Registers fast = {0};
    for (unsigned i = 0; i < op->source_count; i++) {
        ValueKind kind = next_random(seed) % VALUE_KINDS;
        EACH_LANE(lane, FULL_MASK)
            lane_set(fast.sources[i], width_of(op->source_types[i]), lane,
                     random_value(seed, op->source_types[i], kind));
    }
    uint64_t choice = next_random(seed);
    LaneMask lanes = choice % 4 == 0 ? FULL_MASK : choice % 4 == 1 ? (LaneMask)(choice >> 32) : LANE_BIT(choice >> 59);
    Registers slow = fast;
    AluOp by_lanes = *op;
    by_lanes.run = alu_run_lanes;
    run(&by_lanes, &slow, lanes, false);
    run(op, &fast, lanes, choice & 4 && width_of(op->source_types[0]) == width_of(op->result_types[0]));

    for (unsigned i = 0; i < op->result_count; i++) {
        EACH_LANE(lane, lanes) {
            uint64_t found = lane_get(fast.results[i], width_of(op->result_types[i]), lane);
            uint64_t expected = lane_get(slow.results[i], width_of(op->result_types[i]), lane), sources[3];
            for (unsigned k = 0; k < 3; k++)
                sources[k] = lane_get(slow.sources[k], width_of(op->source_types[k]), lane);
            if (found != expected)
                fail_msg("%s of %" PRIx64 ", %" PRIx64 ", %" PRIx64 " gave %" PRIx64 ", not %" PRIx64, spelling,
                         sources[0], sources[1], sources[2], found, expected);
        }
    }
    if (fast.overflow.lanes != slow.overflow.lanes || fast.overflow.result != slow.overflow.result)
        fail_msg("%s overflowed in lanes %x, not %x", spelling, fast.overflow.lanes, slow.overflow.lanes);
}

static char *spell(const char *name, Modifiers modifiers, PtxType first, const PtxType *second) {
    static const char *const SPELLINGS[] = {
#define X(constant, spelling) spelling,
        PTX_MODIFIERS(X)
#undef X
    };
    Text text = {0};
    text_addf(&text, "%s", name);
    for (unsigned i = 0; i < MODIFIER_COUNT; i++)
        if (modifiers >> i & 1) text_addf(&text, ".%s", SPELLINGS[i]);
    text_addf(&text, ".%s", ptx_type_name(first));
    if (second) text_addf(&text, ".%s", ptx_type_name(*second));
    return text_take(&text);
}

// Tries each choice of the row's optional modifiers, and says whether any leads to its loop.
static bool compare_spellings(const VectorLoop *loop, PtxType first, const PtxType *second, uint64_t *seed) {
    Modifiers optional = loop->optional | MOD(RN), chosen = 0;
    bool is_reached = false;
    do {
        SCOPED_FREE char *spelling = spell(loop->name, loop->modifiers | chosen, first, second);
        PtxMnemonic mnemonic;
        const InstructionForm *form = ptx_mnemonic_split(spelling, &mnemonic) ? alu_find_form(&mnemonic) : NULL;
        if (!form) continue;
        AluOp op = alu_operation(form, &mnemonic, false);
        if (ptx_type_kind(op.result_types[0]) == 'f')
            op.watch = strcmp(loop->name, "returned") ? WATCH_REAL : WATCH_CALL;
        is_reached |= op.run == loop->run;
        for (unsigned i = 0; i < WARPS; i++) compare_on_a_warp(spelling, &op, seed);
    } while ((chosen = (chosen - optional) & optional));
    return is_reached;
}

static void each_loop_agrees_with_its_lanes(void **state) {
    (void)state;
    static const VectorLoop *const TABLES[] = {ALU_LOOP_TABLES};
    const char *chosen = getenv("SEED");
    uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const VectorLoop *loop = TABLES[i]; loop->name; loop++) {
            bool is_reached = false;
            EACH_LANE(first, loop->types[0]) {
                if (!loop->types[1]) is_reached |= compare_spellings(loop, first, NULL, &seed);
                EACH_LANE(second, loop->types[1])
                    is_reached |= compare_spellings(loop, first, &(PtxType){second}, &seed);
            }
            if (!is_reached) fail_msg("nothing leads to row %td of table %zu, %s", loop - TABLES[i], i, loop->name);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_loop_agrees_with_its_lanes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
