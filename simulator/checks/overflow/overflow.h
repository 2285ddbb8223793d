// overflow: a product that wrapped on its way to an index, or finite values that became an infinity or a NaN.
// Correct programs do both, so only the first of each is kept, and it stands only if the run fails.
#pragma once

#include "simulator/findings/finding.h"

typedef struct OverflowCheck OverflowCheck;

typedef enum { OVERFLOW_PRODUCT, OVERFLOW_REAL, OVERFLOW_KINDS } OverflowKind;

static inline OverflowKind overflow_kind(PtxType type) {
    return ptx_type_kind(type) == 'f' ? OVERFLOW_REAL : OVERFLOW_PRODUCT;
}

// The machine owns the result.
OverflowCheck *overflow_check_start(FindingLog *findings);
// If it has, another of this kind would change nothing but a count, so its event may be missed.
bool overflow_check_has_seen(const OverflowCheck *check, OverflowKind kind);
void overflow_check_miss(OverflowCheck *check, OverflowKind kind);
