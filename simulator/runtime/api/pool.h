// Stream-ordered memory. A pool only keeps count: its memory comes from, and goes straight back to, the device.
#pragma once

#include "simulator/machine/memory/buffer.h"

// Takes the buffer off its pool's count, if it has a pool.
void pool_note_free(const Buffer *buffer);
