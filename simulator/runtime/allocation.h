// The host's allocations: what the runtime knows of a buffer beyond the machine's record, and the rules for freeing.
// The caller holds the lock. Functions that return an error have refused the call in progress.
#pragma once

#include "simulator/machine/card/cuda_error.h"
#include "simulator/machine/memory/buffer.h"

typedef struct {
    unsigned flags;    // that the allocating call was given
    struct Pool *pool; // of stream-ordered memory
    bool doomed;       // cudaFreeAsync has been called,
    Place doomed_at;   // here
    // Advice about managed memory, which changes nothing here but can be read back.
    bool read_mostly, accessed_by_device;
    int preferred_device, prefetched_to;
} Allocation;

enum { DEVICE_CPU = -1, DEVICE_NONE = -2 };

// No bytes give a null pointer and no error.
CudaError allocation_new(BufferKind kind, size_t size, unsigned flags, void **pointer);
CudaError allocation_adopt(void *pointer, size_t size, unsigned flags);
Allocation *allocation_of(const Buffer *buffer);

// The buffer, freed or not, that the pointer is in or near; NULL for the host's pageable memory.
Buffer *allocation_near(const void *pointer);
// The live buffer that the pointer is in, or NULL.
Buffer *allocation_holding(const void *pointer);

// Whether any of the host's own memory is registered. It cannot be guarded, so its use goes unseen.
bool allocations_include_adopted(void);

// Finds the buffer that a call of cudaFree, or with `pinned` of cudaFreeHost, may free.
CudaError allocation_check_free(const void *pointer, bool pinned, Buffer **found);
void allocation_free(Buffer *buffer, Place place);
// Frees everything but variables and stream-ordered memory, as a reset of the device does.
void allocations_reset(Place place);
