// Ends the run when the machine that we run on has no more memory, so that nothing which follows from that, such as a
// null pointer in host code, is taken for the program's mistake.
#pragma once

#include <stddef.h>

// From now on, that includes a failed malloc, new or the like of up to this many bytes. A larger one just fails.
void shortage_watch(size_t host_bytes);
// For after a failure that may have had this cause. It returns if there is still room for a thread's stack.
void shortage_stop_if_tight(void);
_Noreturn void shortage_stop(void);
