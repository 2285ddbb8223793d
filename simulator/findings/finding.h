// Findings, and the records that carry them to the runner. Findings last for the whole run.
//
//     Finding *finding = finding_in_warp(FINDING_RACE, warp, lanes, place, other_place);
//     if (!finding_is_new(finding)) return;
//     finding_say(finding, ...), finding_help(finding, ...), finding_relate(finding, ...);
//     finding_publish(finding);
#pragma once

#include "base/text.h"
#include "simulator/machine/warp/warp.h"

// X(constant, code, is an error unless a check says otherwise)
#define FINDING_CODES(X) \
    X(FINDING_OUT_OF_BOUNDS, "out-of-bounds", true) \
    X(FINDING_MISALIGNED, "misaligned", true) \
    X(FINDING_UNINITIALIZED, "uninitialized", true) \
    X(FINDING_USE_AFTER_FREE, "use-after-free", true) \
    X(FINDING_HOST_POINTER, "host-pointer", true) \
    X(FINDING_DEVICE_POINTER, "device-pointer", true) \
    X(FINDING_LEAK, "leak", false) \
    X(FINDING_HEAP_EXHAUSTED, "heap-exhausted", false) \
    X(FINDING_RACE, "race", true) \
    X(FINDING_SAME_VALUE_RACE, "same-value-race", false) \
    X(FINDING_BARRIER_DIVERGENCE, "barrier-divergence", true) \
    X(FINDING_WARP_MASK, "warp-mask", true) \
    X(FINDING_DEADLOCK, "deadlock", true) \
    X(FINDING_MISSING_SYNC, "missing-sync", true) \
    X(FINDING_PRINTF_OVERFLOW, "printf-overflow", true) \
    X(FINDING_PRINTF_LOST, "printf-lost", true) \
    X(FINDING_PRINTF_FORMAT, "printf-format", true) \
    X(FINDING_ASSERT, "assert", true) \
    X(FINDING_LAUNCH_CONFIG, "launch-config", true) \
    X(FINDING_PENDING_LAUNCH_LIMIT, "pending-launch-limit", true) \
    X(FINDING_API_ERROR, "api-error", false) \
    X(FINDING_CRASH, "crash", true) \
    X(FINDING_TIMEOUT, "timeout", true) \
    X(FINDING_UNSUPPORTED, "unsupported", true)

typedef enum {
#define X(constant, code, is_error) constant,
    FINDING_CODES(X)
#undef X
} FindingCode;

typedef struct Finding Finding;

// Counts `times` more of the finding with this code, place and `variant` in the current case, making it if need be.
// Gives NULL when it is not wanted: in the checker's own work, or allowed by the case. Every function here takes NULL.
Finding *finding_at(FindingCode code, Place place, uint64_t variant, uint64_t times);
// The same for lanes of a warp: it also notes the threads, and relates the launch.
Finding *finding_in_warp(FindingCode code, const Warp *warp, LaneMask lanes, Place place, uint64_t variant);

// True until it is published.
bool finding_is_new(const Finding *finding);
uint64_t finding_count(const Finding *finding);

// These replace earlier words, so a finding can be brought up to date.
void finding_say(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
// The message is the number of threads and then these words, in the past tense: "255 threads" " read `stop`".
void finding_say_threads(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_help(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_relate(Finding *finding, Place place, const char *format, ...) PRINTF_LIKE(3);
// Relates the line that allocated the buffer, if it has one.
void finding_relate_buffer(Finding *finding, const Buffer *buffer);
// For a limit that most real cards set higher: says so, unless a checker has chosen the card.
void finding_relate_card(Finding *finding);
void finding_forget_related(Finding *finding);
void finding_set_error(Finding *finding, bool is_error);

// Findings are listed by rank, and then in the order in which they arose.
typedef enum { RANK_CAUSE, RANK_USUAL, RANK_CONSEQUENCE } FindingRank;
// Only before it is published.
void finding_rank(Finding *finding, FindingRank rank);
// The finding counts only if the run turns out to fail for another reason, which only the runner can tell.
void finding_only_if_failed(Finding *finding, bool only_then);

// Writes it now, so that a crash cannot lose it. Later changes are written by findings_flush.
void finding_publish(Finding *finding);
void findings_flush(void);
// How many there have been in the whole run.
uint64_t findings_published(void);

void findings_begin_case(const char *name);
// False unless a checker drives the program.
bool findings_have_cases(void);
void findings_allow(const char *code);
// While on, finding_at gives NULL. Work on the device goes by its task's `is_own` instead.
void findings_set_own_work(bool on);
bool findings_in_own_work(void);
// As finding_at, but for what a task does, whenever that runs.
Finding *finding_in_task(FindingCode code, const Task *task, Place place, uint64_t variant);
// Whether this case has a finding of this code at this place.
bool findings_include(FindingCode code, Place place);
// For a finding whose code does not always end a run.
void finding_ends_run(const Finding *finding);
// The code of the last finding published that ends a run, or NULL.
const char *findings_stop_code(void);
