// Where nvcc is looked for.
#pragma once

#include "base/string_list.h"

// $CUDACXX, or NULL. That is the user's choice, so no other is tried.
const char *candidates_named(void);
// Adds each nvcc on this machine once, in order of preference. Returns how many of them, at the front, are the
// machine's own; `warpbook setup` installed the rest.
size_t candidates_list(Strings *programs);
