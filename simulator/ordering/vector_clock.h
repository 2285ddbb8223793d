// Sparse vector clocks: immutable maps from a key to a time, where a missing key has time 0 and NULL is empty.
//
// They are Patricia trees that share all equal parts, so a join costs only as much as the two differ. That keeps a lock
// which passes through many thousands of threads cheap. Each variable of type Clock* holds one reference.
#pragma once

#include <stdint.h>

typedef struct Clock Clock;

uint32_t clock_time(const Clock *clock, uint64_t key);
// Each of these changes the variable, and never a tree that others can see.
void clock_raise(Clock **clock, uint64_t key, uint32_t time);
void clock_join(Clock **clock, Clock *other);
// With NULL it lets go.
void clock_set(Clock **clock, Clock *other);
