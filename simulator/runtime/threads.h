// The program's host threads, and the one lock under which they use the runtime and the machine.
// pthread_create and pthread_join are wrapped, to tell whether some thread could still release a stalled kernel.
#pragma once

#include <pthread.h>

#include "simulator/machine/schedule/task.h"

// Signal handlers read these, so they must need no allocation on first use.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

typedef struct HostThread {
    unsigned lock_depth;
    bool in_machine;       // running the simulator's own code, where a crash is not the learner's
    bool in_host_function; // running one for a stream, without the lock
    const Task *stalled_on;

    // The module's own.
    pthread_t id, joined;
    bool joining;
    struct HostThread *next;
} HostThread;

extern THREAD_LOCAL HostThread this_thread;

// Call on the main thread.
void threads_start(void);

// The lock is recursive, because a call may fault on guarded memory.
void runtime_lock(void);
bool runtime_try_lock(void);
void runtime_unlock(void);
// Lets go of the lock however deep it is held, and takes it back.
unsigned runtime_release(void);
void runtime_retake(unsigned depth);
// Lets other threads in for about this long.
void runtime_nap(long nanoseconds);

// False when every thread waits for a stalled task, or for a thread that does.
bool threads_may_help(void);
// Starts a thread of the runtime's own, which takes no signal from outside and is no help to a stalled kernel.
void threads_spawn_own(void *(*run)(void *));

// The definition of a libc function that this library wraps.
#define NEXT_DEFINITION(name) ((__typeof__(name) *)next_definition(#name))
void *next_definition(const char *name);
