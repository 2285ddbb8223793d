// Threads that help their caller with one job at a time. They start when first needed, and end when left idle, so that
// they never keep a program from exiting.
#pragma once

#include <stdbool.h>

// Starts a detached thread, or says that it could not.
typedef bool (*ThreadStarter)(void *(*run)(void *), void *argument);

typedef struct ThreadPool ThreadPool;

// With a NULL `start`, the threads are plain POSIX ones.
ThreadPool *pool_new(ThreadStarter start);
void pool_free(ThreadPool *pool);

// Calls `job` with seat 0, and meanwhile on any thread that comes in time with a seat of its own, below `seats`.
// So the first call must be able to do all of the work. Returns when they all have.
void pool_run(ThreadPool *pool, unsigned seats, void (*job)(void *context, unsigned seat), void *context);
