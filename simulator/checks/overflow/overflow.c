#include "simulator/checks/overflow/overflow.h"

#include <inttypes.h>
#include <math.h>

#include "simulator/alu/real.h"

typedef struct {
    Finding *finding; // NULL until there is one
    const char *case_name;
    Place place;
} FirstOverflow;

struct OverflowCheck {
    FindingLog *findings;
    FirstOverflow first[OVERFLOW_KINDS];
};

static void describe_product(Finding *finding, const AluOverflow *overflow) {
    bool is_signed = overflow->type == PTX_S32;
    int64_t a = (int64_t)extend(overflow->factors[0], 32, is_signed);
    int64_t b = (int64_t)extend(overflow->factors[1], 32, is_signed);
    finding_say(finding,
                "%" PRId64 " * %" PRId64 " does not fit in %s, and wrapped to %" PRId64 " on its way to an index", a, b,
                is_signed ? "an int" : "an unsigned int", (int64_t)extend((uint64_t)a * (uint64_t)b, 32, is_signed));
    finding_help(finding, "A product has the type of its factors, whatever it is assigned to. Cast one of them to "
                          "size_t or long long first.");
}

static void describe_real(Finding *finding, const AluOverflow *overflow) {
    PtxType type = real_element_type(overflow->type);
    uint64_t bits = overflow->result & low_bits(type_bits(type));
    if (real_is_finite(type, bits)) bits = overflow->result >> type_bits(type);
    const char *name = type == PTX_F16 ? "half" : type == PTX_BF16 ? "bfloat16" : type == PTX_F64 ? "double" : "float";
    const char *largest = type == PTX_F16 ? "65504" : type == PTX_F64 ? "1.8e308" : "3.4e38";
    if (isnan(real_read(type, bits, 0))) {
        finding_say(finding, "finite values first became a NaN here");
        finding_help(finding, "Is this 0 / 0, or a root, logarithm or power of a negative number? All that is computed "
                              "from a NaN is a NaN too.");
        return;
    }
    finding_say(finding, "finite values first became an infinity here, in a %s", name);
    finding_help(finding, "A %s ends at %s. %s A division by zero, or the logarithm of zero, also gives an infinity.",
                 name, largest,
                 type == PTX_F16 ? "Keep sums and products in a float."
                                 : "Scale the values down, or subtract the largest before an exponential.");
}

bool overflow_check_has_seen(const OverflowCheck *check, OverflowKind kind) {
    return check->first[kind].finding && check->first[kind].case_name == check->findings->case_name;
}

void overflow_check_miss(OverflowCheck *check, OverflowKind kind) {
    finding_miss_some(check->first[kind].finding);
}

static void on_overflow(void *state, const Overflow *overflow) {
    OverflowCheck *check = state;
    const Step *step = &overflow->step;
    OverflowKind kind = overflow_kind(overflow->values.type);
    FirstOverflow *first = &check->first[kind];
    Place place = step->instruction->place;
    if (overflow_check_has_seen(check, kind) && first->place != place) return;
    Finding *finding = finding_in_warp(check->findings, FINDING_OVERFLOW, step->warp, step->lanes, place, kind);
    if (!finding_is_new(finding)) return;
    *first = (FirstOverflow){finding, check->findings->case_name, place};
    (kind == OVERFLOW_REAL ? describe_real : describe_product)(finding, &overflow->values);
    finding_only_if_failed(finding, true);
    finding_publish(finding);
}

OverflowCheck *overflow_check_start(FindingLog *findings) {
    OverflowCheck *check = machine_alloc(findings->machine, sizeof *check);
    check->findings = findings;
    machine_observe(findings->machine, &(Observer){.overflow = on_overflow}, check);
    return check;
}
