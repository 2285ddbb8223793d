#pragma once

#include <stddef.h>

// The cores that this process may run on.
size_t core_count(void);
