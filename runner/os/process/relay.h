// A pseudo-terminal that stands in for the real one, so that a program's output can be seen on its way there.
#pragma once

#include <stdbool.h>
#include <termios.h>

typedef struct {
    int terminal; // the real one
    int reader;   // or 0 while it is not open
    tcflag_t modes;
} TerminalRelay;

// Returns the program's end, or -1 on a system that has no pseudo-terminal to spare.
int relay_open(TerminalRelay *relay, int terminal);
// Gives the program the terminal's size, and the terminal the input modes that the program has set, as curses does.
void relay_update(TerminalRelay *relay);
