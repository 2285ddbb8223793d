// The background process that sends a workspace's outbox to the lab and fetches the plan, trying again until it can.
// A workspace has at most one on each machine. It ends when the lab closes, when the learner leaves or moves to another
// machine, or when nothing has used the workspace for a while; the next command starts another.
#pragma once

#include "runner/lab/link.h"
#include "runner/lab/membership.h"

// Asks for an exchange now, starting a syncer if there is none. With `wait`, and only while the lab has been
// answering, gives it a moment to finish, so that one command's effects are seen by the next.
void syncer_call(Membership *membership, const char *workspace, bool wait);
// Sends the outbox through a link that is already logged in, and leaves that link to a new syncer.
bool syncer_start_with(Membership *membership, const char *workspace, Link *link, Error *error);
