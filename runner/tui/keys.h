// A table of keys, which yields what a key does, the bar of keys at the foot of the screen, and the help.
#pragma once

#include "runner/text/styled.h"

enum { NO_ACTION = -1 };

typedef struct {
    int action;        // NO_ACTION makes the row a heading in the help
    unsigned scopes;   // the views in which it works, a bit for each
    const char *keys;  // names from terminal_key, between spaces; the bar shows the first
    const char *label; // a word for the bar, or NULL to stay off it
    const char *help;  // NULL ends the table
} KeyBinding;

// The first row for this key in this scope decides.
int keys_find(const KeyBinding *bindings, unsigned scope, const char *key);
// Keys that do not fit are left off from the end, but never the last two: help, and the way out.
void keys_bar(const KeyBinding *bindings, unsigned scope, int width, Line *line);
void keys_help(const KeyBinding *bindings, int width, Lines *lines);
