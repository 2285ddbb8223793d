// A workspace's place in a lab, kept in WORKSPACE/.lab. The workbook reads and writes only there, and the syncer
// carries things between there and the lab, so nothing that happens to the lab or the network can hold the learner up.
//
//   seat.json  which lab, and the learner's choices      outbox     the record to send
//   lab.json   the plan as last fetched                  bell       rung to ask for an exchange now
//   link.json  the syncer's answer to the last ring
//
// A Membership owns what it points to. A zeroed one is of a workspace that never joined.
#pragma once

#include "runner/lab/plan.h"

#define MEMBERSHIP_OUTBOX "outbox"
#define MEMBERSHIP_BELL "bell"

// What the syncer last said.
typedef struct {
    double bell;   // the ring that it has answered
    char *trouble; // why the lab cannot be reached, or NULL
    uint64_t sent; // a hash of the last work that arrived
    bool unsent;   // there is newer work than that
} SyncStatus;

typedef struct {
    char *folder;
    char *address, *lab;
    char *secret;  // names its files in the lab
    char *session; // new at each join, which retires the syncer of the last
    double joined;
    bool left;
    int help_ticket; // 0 when none was asked for
    double help_asked;
    int told;         // the number of the last message that a command printed
    bool told_closed; // and whether one has said that the lab is closed
    LabPlan plan;
    SyncStatus sync;
    double bell;          // when it was last rung
    double ringing_since; // the first ring of those not yet answered
    uint64_t version;     // of the files that all this was read from
} Membership;

// Reads the files again. Is true if anything changed.
bool membership_load(Membership *membership, const char *workspace);
// Writes seat.json.
bool membership_save(const Membership *membership, Error *error);
bool membership_save_sync(const Membership *membership, const SyncStatus *sync, Error *error);
// Takes a place in the lab whose lab.json this is. Coming back to the same lab keeps the old place.
bool membership_begin(Membership *membership, const char *workspace, const char *address, const Text *plan,
                      Error *error);
// Gives the time of this ring.
double membership_ring(const Membership *membership);
// For how many seconds the syncer has not answered.
double membership_silence(const Membership *membership);
void membership_free(Membership *membership);

// Joined, and neither left nor closed.
bool membership_is_active(const Membership *membership);
bool membership_wants_help(const Membership *membership);
// Why the lab is out of reach, or NULL.
const char *membership_trouble(const Membership *membership);
