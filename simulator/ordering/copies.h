// What a free conflicts with. The rest of copies.c serves conflicts.h.
#pragma once

#include "simulator/ordering/conflicts.h"

// An access to the buffer that is not ordered before the task, or with NULL before the host. Its serial is 0 for none.
Stamp conflicts_with_free(ConflictFinder *finder, Buffer *buffer, const Task *task);
