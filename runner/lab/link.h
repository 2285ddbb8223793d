// A learner's way to a lab's folder: directly for DIR, or through one lasting ssh login for HOST:DIR.
// The far end needs only a POSIX shell. Any call may block for as long as a file server does.
#pragma once

#include "runner/lab/documents.h"

typedef struct {
    char *host; // NULL for a folder on this machine
    char *folder;
    bool may_prompt; // ssh may ask for a password on the terminal
    bool refused;    // the last login failed in a way that trying again will not mend
    pid_t ssh;       // 0 while not connected; the descriptors are then unused
    int channel, error_pipe;
} Link;

// Connects to nothing yet. Close it also after a failure.
bool link_open(Link *link, const char *address, Error *error);
// The address in a form that means the same from any folder. The caller frees it.
char *link_address(const Link *link);
// These connect when they must.
bool link_fetch_plan(Link *link, Text *plan, Error *error);
// Writes drop/NAME. The content is lines of JSON in ASCII.
bool link_put(Link *link, const char *name, const Text *content, Error *error);
void link_close(Link *link);
// Leaves the login to a child process, which has its own copy of the descriptors.
void link_let_go(Link *link);

// Reading what came back from ssh.
typedef enum { REPLY_CUT_SHORT, REPLY_FAILED, REPLY_SUCCEEDED } LinkReply;

// Adds what the command printed to `output`. The error is set for REPLY_FAILED.
LinkReply link_read_reply(const Link *link, const Text *reply, Text *output, Error *error);
// From ssh's standard error, sets `refused` and says why the host cannot be reached.
void link_read_ssh_errors(Link *link, const char *errors, Error *error);
