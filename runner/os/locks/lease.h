// Keeps a file on a network file system to one host at a time, without trusting that file system's locks.
//
// Each process that uses FILE keeps an empty file, HOST+PID-N, in the folder FILE.lease, and touches it as it works.
// It may go on only if, after touching its own, it sees no fresh one of another host. Ages are differences between two
// times that the file server wrote, so no host's clock matters, and a crashed host's claim simply runs out.
#pragma once

#include "base/error.h"

enum { LEASE_SECONDS = 60 };

// A zeroed Lease is one that was not needed: it always holds.
typedef struct {
    char *file, *folder, *claim;
    double renewed;
} Lease;

// A lease is needed on a network file system, and wherever FILE.lease exists, as it will on the file server itself.
bool lease_take(Lease *lease, const char *file, Error *error);
// Call before each use of the file. Once another host has taken over it fails for good, as caches are then stale.
bool lease_renew(Lease *lease, Error *error);
void lease_release(Lease *lease);
