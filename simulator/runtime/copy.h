// Every copy and memset, as rows of bytes: checks the ranges, issues the work, and waits where the hardware would.
// The caller holds the lock.
#pragma once

#include <stdbool.h>

#include "simulator/include/warpbook_sim.h"
#include "simulator/machine/card/cuda_error.h"

// cudaMemcpyKind.
typedef enum {
    COPY_HOST_TO_HOST,
    COPY_HOST_TO_DEVICE,
    COPY_DEVICE_TO_HOST,
    COPY_DEVICE_TO_DEVICE,
    COPY_DEFAULT,
} CopyKind;

// cudaExtent: the width is in bytes.
typedef struct {
    size_t width, height, depth;
} Extent;

typedef struct {
    const void *pointer;
    size_t pitch, slice; // bytes from one row to the next, and from one layer to the next
} Rows;

// When the host goes on: as the plain call's rules say, or as the Async call's do.
typedef struct {
    bool async;
    void *stream;
} Timing;

CudaError copy_rows(Rows to, Rows from, Extent extent, CopyKind kind, Timing timing);
CudaError fill_rows(Rows to, int value, Extent extent, Timing timing);

// The learner's copies and memsets since they were last forgotten; false past the last.
bool copy_logged(size_t index, WarpbookSimCopy *copy);
void copy_forget_log(void);
