// Does numbered tasks in forked copies of this process, several at a time. The copies end when this process does.
#pragma once

#include "base/text.h"

typedef struct {
    size_t count, at_once;
    // Runs in the copy, and leaves its result in `answer`.
    void (*work)(size_t task, Text *answer, void *context);
    // Runs here, as each task ends. `answer` is NULL if its copy died or could not be made.
    void (*done)(size_t task, const Text *answer, void *context);
    void *context;
    // Optional. Runs here just before the copy is made, to fetch what it will need. False leaves the task out.
    bool (*prepare)(size_t task, void *context);
} Workers;

void workers_run(const Workers *workers);
