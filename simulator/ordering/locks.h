// Conflicts that this run's order of taking a lock hid, and another order would show.
//
// A lock orders two threads only by chance, so what protects an access is holding the lock, not coming after it. That
// is so only while the threads could have taken it in any order and done the same. At the first sign that they could
// not, such as a flag, or a branch on what another holder wrote, the search ends for that grid.
#pragma once

#include "simulator/ordering/lookup.h"

// Follows fences, barriers and the ends of grids. Its state is the ConflictFinder.
extern const Observer locks_observer;

// For each access of a program that `may_lock`, before it is stamped.
void locks_look_up(Lookup *lookup);
void locks_note_local(ConflictFinder *finder, const Access *access);
