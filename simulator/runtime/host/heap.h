// The blocks that the program has from malloc, and so from new. It replaces libc's allocation functions.
#pragma once

#include <pthread.h>

#include "base/ranges.h"
#include "simulator/checks/host.h"
#include "simulator/runtime/call.h"

typedef struct {
    pthread_mutex_t lock; // separate, so that a malloc does not wait for a kernel
    Ranges blocks;
    size_t count;
} HostHeap;

void heap_start(void);
// Finds the block that the address is in, or at the end of. The caller holds the runtime's lock.
bool heap_find(Runtime *runtime, uintptr_t address, HostObject *object);
// The block at this address, if any, is cleared when it is freed, so that its next owner does not inherit poison.
void heap_clear_when_freed(Runtime *runtime, uintptr_t address);
