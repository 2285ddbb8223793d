// Sharing a machine's GPUs: each check waits for a turn, and then has one card to itself.
// $WARPBOOK_GPU_TURNS names the file that holds the queue, or is "off".
#pragma once

#include "runner/check/state.h"
#include "runner/os/locks/turns.h"

typedef struct {
    Turn turn;
    bool narrowed; // CUDA_VISIBLE_DEVICES names the one card, and was `visible`
    char *visible;
} GpuTurn;

// Waits, showing the wait as a stage. No time limit has started yet. A target with no cards waits for nothing.
void gpu_turn_take(Check *check, const TargetDevice *target, GpuTurn *turn);
void gpu_turn_end(GpuTurn *turn);
