// Shows a simulated run on stderr's terminal once it has taken a second: a line of progress, and each finding as it
// arises. The line is drawn after the cursor, which stays where the program left it, and is erased before any output.
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "runner/check/run/progress.h"
#include "runner/check/state.h"

typedef struct {
    ProcessWatcher watcher;
    int progress[2]; // a pipe, of which the program gets the second end

    const Check *check; // NULL unless it is open
    pid_t group;        // ours, which may draw only while it is in the foreground
    bool can_redraw;    // the terminal is not a dumb one
    double started, last_output;
    char last_byte; // on the terminal
    Text drawn;     // the line that is on the terminal now
    RunProgress state;
    int records; // the program's, read up to `records_read`
    off_t records_read;
    Map shown; // the ids of findings
} Live;

// False if it cannot be set up, and the run is then simply not shown. It must not move afterwards.
bool live_open(Live *live, const Check *check, int records);
void live_close(Live *live);
