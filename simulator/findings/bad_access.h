// What the checks of bad accesses share.
#pragma once

#include "simulator/findings/finding.h"

static inline const char *access_verb(AccessKind kind) {
    return kind == ACCESS_READ ? "read" : kind == ACCESS_WRITE ? "wrote" : "made an atomic update of";
}

static inline const char *bad_access_verb(const BadAccess *bad) {
    return access_verb(bad->kind);
}

static inline int64_t bad_access_offset(const BadAccess *bad) {
    return (int64_t)(bad->address - bad->buffer->address);
}

// Of the instruction that is running.
static inline bool address_is_undefined(const FindingLog *findings, unsigned lane) {
    return findings->undefined_addresses.step == findings->machine->steps &&
           findings->undefined_addresses.lanes & LANE_BIT(lane);
}

// Buffers with one name, or from one line, share a finding. An address made of unwritten bits is reported already.
static inline Finding *bad_access_finding(FindingLog *findings, FindingCode code, const BadAccess *bad) {
    if (address_is_undefined(findings, bad->lane)) return NULL;
    uint64_t variant = hash_mix(bad->problem, bad->kind);
    if (bad->buffer)
        variant =
            hash_mix(variant, bad->buffer->name ? hash_string(bad->buffer->name) : place_number(bad->buffer->place));
    return finding_in_warp(findings, code, bad->warp, LANE_BIT(bad->lane), bad->instruction->place, variant);
}
