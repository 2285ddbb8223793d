// The program's host threads, and the one lock under which they use the runtime and the machine.
// pthread_create and pthread_join are wrapped, to tell whether some thread could still release a stalled kernel.
#pragma once

#include <pthread.h>

#include "simulator/runtime/call.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_mutex_t list_lock; // separate, so that starting a thread does not wait for a kernel
    struct HostThread *list;
    unsigned starting; // created, and not yet in the list
    uint64_t main_stack_top;
} HostThreads;

// Call on the main thread. Those from pthread_create add themselves.
void threads_add_current(HostThreads *threads);

// The lock is recursive, because a call may fault on guarded memory.
void runtime_lock(Runtime *runtime);
bool runtime_try_lock(Runtime *runtime);
void runtime_unlock(Runtime *runtime);
// Lets go of the lock however deep it is held, and takes it back.
unsigned runtime_release(Runtime *runtime);
void runtime_retake(Runtime *runtime, unsigned depth);
// Lets other threads in for about this long.
void runtime_sleep_unlocked(Runtime *runtime, long nanoseconds);

// False when every thread waits for a stalled task, or for a thread that does.
bool threads_any_runnable(HostThreads *threads);
// Calls `run(runtime)` on a thread of our own, which takes no outside signal and does not count as runnable.
// False if none could be started.
bool threads_spawn_internal(Runtime *runtime, void *(*run)(void *));
// A ThreadStarter, for threads that help to run the machine.
bool threads_spawn_worker(void *(*run)(void *), void *argument);
