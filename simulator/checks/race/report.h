// Words the findings of the race check: race, same-value-race and missing-sync.
#pragma once

#include "simulator/ordering/history.h"

typedef struct {
    Stamp stamp; // zero for the host, apart from its place
    SetKind kind;
} Party;

// Two accesses to one word that nothing orders.
typedef struct {
    const Buffer *buffer;
    size_t offset;
    uint32_t size;
    Party earlier, later;
    const Warp *warp; // that made the later one, or NULL for a copy or the host
    bool is_same_value;
} Conflict;

void race_report(const Conflict *conflict);
