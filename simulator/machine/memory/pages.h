// The bytes of a buffer, kept so that they cost only what is touched.
//
// A page of cudaMalloc'd memory is either real, or blank: known only by the pattern that fills it, which is poison or
// the byte of a memset. `data` is valid only in real pages, and a real page never turns blank again. The pages of other
// kinds of buffer are all real.
#pragma once

#include "simulator/machine/memory/buffer.h"

enum { BUFFER_PAGE = 4096 };

// Gives the buffer its `data`, all poison, and takes it back.
void pages_allocate(Buffer *buffer);
void pages_free(Buffer *buffer);

// These work on any buffer, and make no more pages real than they must. The ranges must lie inside.
void pages_read(const Buffer *buffer, size_t offset, size_t bytes, void *to);
void pages_write(Buffer *buffer, size_t offset, size_t bytes, const void *from);
void pages_fill(Buffer *buffer, size_t offset, size_t bytes, uint8_t value);
void pages_copy(Buffer *to, size_t to_offset, Buffer *from, size_t from_offset, size_t bytes);
