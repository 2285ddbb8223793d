// One check_run in a child process, so that its caller stays free to answer keys. A zeroed BackgroundCheck is idle.
#pragma once

#include <sys/types.h>

#include "runner/check/check.h"

typedef struct {
    pid_t child;
    int descriptor; // readable when background_step has something to do
    Text received;
    size_t scanned; // this much of it holds no line end
    char stage[96]; // such as "compiling"
} BackgroundCheck;

bool background_start(BackgroundCheck *check, const CheckRequest *request, Error *error);
bool background_is_running(const BackgroundCheck *check);

typedef enum { BACKGROUND_QUIET, BACKGROUND_NEW_STAGE, BACKGROUND_FINISHED } BackgroundEvent;

// Never waits. BACKGROUND_FINISHED fills the report and leaves the check idle.
BackgroundEvent background_step(BackgroundCheck *check, Report *report);
// Ends it and all that it started.
void background_stop(BackgroundCheck *check);
