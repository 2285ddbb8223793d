// First come, first served, among all of a machine's users, for any one of several devices. There is no server.
//
// The queue is made of locks on single bytes of one empty file, so the kernel withdraws whoever dies. Each device has
// two stretches of the file: in one a waiter locks the byte for the moment it arrived, and in the other the holder
// locks the byte for the moment it began. Nobody can block the rest for long: a waiter that lets a free device stand
// idle is passed over, and so is a holder after `longest_seconds`.
#pragma once

#include "runner/os/files/files.h"

typedef struct {
    const char *file;       // made if it is missing
    const Strings *devices; // any of these will do; the names must mean the same to every user
    double longest_seconds;
    // Optional. Called when the wait begins, and whenever the number of turns before this one changes.
    void (*on_wait)(size_t ahead, void *context);
    void *context;
} TurnRequest;

typedef struct {
    int descriptor;
    size_t device; // index into the request's
    bool waited;
} Turn;

// Waits for a turn. It fails only when the file cannot be used.
bool turn_take(const TurnRequest *request, Turn *turn, Error *error);
void turn_end(Turn *turn);
