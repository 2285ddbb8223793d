// What this machine's card and driver ask of a toolkit. It comes from nvidia-smi, since there may be no toolkit yet.
#pragma once

#include "runner/build/toolchain.h"

// Zeroed when there is no card, or when it or its driver is too old for any CUDA that warpbook can use.
typedef struct {
    int architecture; // of the newest card, which CUDA numbers first
    int driver;       // such as 580
} Card;

// nvidia-smi is asked once after each restart.
Card card_find(const Cache *cache);
// What nvidia-smi printed: a line such as "8.6, 580.65.06" for each card.
Card card_read_answer(const char *answer);
// The major version of CUDA to install.
int card_best_cuda(Card card);
bool card_suits(Card card, const Toolchain *toolchain);
