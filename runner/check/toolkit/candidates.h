// Where nvcc is looked for.
#pragma once

#include "base/string_list.h"

// Adds each nvcc on this machine once, in order of preference. Returns how many of them, at the front, are the
// machine's own; `warpbook setup` installed the rest. $CUDACXX is the user's choice, so no other is tried.
size_t candidates_list(Strings *programs);
