// Whether this machine has a GPU that works with this toolkit. Only running a kernel can tell: nvidia-smi may succeed
// where CUDA fails. $WARPBOOK_GPU_PROBE names a program to ask in place of guest/probe.cu, for tests.
#pragma once

#include "runner/build/builder.h"

#define PROBE_SOURCE "runner/check/guest/probe.cu"

// The visible cards of the same model as the first: what is built for it runs on any of them, and as fast.
typedef struct {
    int count;
    struct {
        int number;        // as CUDA counts the visible ones
        char identity[40]; // the same for every user
    } items[32];
} GpuCards;

typedef struct {
    GpuCards cards;
    char name[256];
    int architecture;
    int driver_release; // the newest CUDA that the driver supports, such as 13000
} ProbedGpu;

// Costs a few system calls.
bool probe_driver_present(void);
// The error says why not, and what to do. Unless `afresh`, an earlier answer is used while it is likely to hold.
bool probe_gpu(const Builder *builder, bool afresh, ProbedGpu *gpu, Error *error);
// Only such an earlier answer.
bool probe_remembered(const Builder *builder, ProbedGpu *gpu);
// What the probe printed. Is true if the GPU works.
bool probe_read_answer(const Toolchain *toolchain, const Text *text, ProbedGpu *gpu, Error *error);
