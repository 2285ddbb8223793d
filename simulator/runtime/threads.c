#include "simulator/runtime/threads.h"

#include <dlfcn.h>
#include <signal.h>
#include <time.h>

#include "simulator/runtime/call.h"
#include "simulator/runtime/shortage.h"

enum { SECOND_NS = 1000000000 };

THREAD_LOCAL HostThread this_thread;

static pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER;

// The list has a lock of its own, so that starting a thread does not wait for a kernel.
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static HostThread *threads;
static unsigned starting; // created, and not yet in the list

void runtime_lock(void) {
    if (this_thread.lock_depth++ == 0) pthread_mutex_lock(&big_lock);
}

bool runtime_try_lock(void) {
    if (this_thread.lock_depth || pthread_mutex_trylock(&big_lock)) return false;
    this_thread.lock_depth = 1;
    return true;
}

void runtime_unlock(void) {
    if (this_thread.lock_depth == 1) pthread_mutex_unlock(&big_lock);
    this_thread.lock_depth--;
}

unsigned runtime_release(void) {
    unsigned depth = this_thread.lock_depth;
    pthread_mutex_unlock(&big_lock);
    this_thread.lock_depth = 0;
    return depth;
}

void runtime_retake(unsigned depth) {
    this_thread.lock_depth = depth;
    pthread_mutex_lock(&big_lock);
}

void runtime_nap(long nanoseconds) {
    unsigned depth = runtime_release();
    nanosleep(&(struct timespec){nanoseconds / SECOND_NS, nanoseconds % SECOND_NS}, NULL);
    runtime_retake(depth);
}

void *next_definition(const char *name) {
    return dlsym(RTLD_NEXT, name);
}

static void count_starting(int change) {
    pthread_mutex_lock(&list_lock);
    starting += (unsigned)change;
    pthread_mutex_unlock(&list_lock);
}

static void enter_list(void) {
    pthread_mutex_lock(&list_lock);
    this_thread.id = pthread_self();
    this_thread.next = threads;
    threads = &this_thread;
    pthread_mutex_unlock(&list_lock);
}

static void leave_list(void *unused) {
    (void)unused;
    pthread_mutex_lock(&list_lock);
    HostThread **link = &threads;
    while (*link != &this_thread) link = &(*link)->next;
    *link = this_thread.next;
    pthread_mutex_unlock(&list_lock);
}

void threads_start(void) {
    enter_list();
}

static bool is_alive(pthread_t id) {
    for (const HostThread *thread = threads; thread; thread = thread->next)
        if (pthread_equal(thread->id, id)) return true;
    return false;
}

static bool is_blocked(const HostThread *thread) {
    if (thread->stalled_on) return thread->stalled_on->state != TASK_DONE;
    return thread->joining && is_alive(thread->joined);
}

bool threads_may_help(void) {
    pthread_mutex_lock(&list_lock);
    bool may_help = starting > 0;
    for (const HostThread *thread = threads; thread && !may_help; thread = thread->next) may_help = !is_blocked(thread);
    pthread_mutex_unlock(&list_lock);
    return may_help;
}

void threads_spawn_own(void *(*run)(void *)) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t id;
    if (NEXT_DEFINITION(pthread_create)(&id, NULL, run, NULL))
        shortage_stop_if_tight();
    else
        pthread_detach(id);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

typedef struct {
    void *(*run)(void *);
    void *argument;
} Start;

static void *run_listed(void *context) {
    Start start = *(Start *)context;
    free(context);
    enter_list();
    count_starting(-1);
    void *result;
    pthread_cleanup_push(leave_list, NULL);
    result = start.run(start.argument);
    pthread_cleanup_pop(1);
    return result;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    Start *start = xmalloc(sizeof *start);
    *start = (Start){run, argument};
    count_starting(1);
    int failure = NEXT_DEFINITION(pthread_create)(id, attributes, run_listed, start);
    if (!failure) return 0;
    shortage_stop_if_tight();
    count_starting(-1);
    free(start);
    return failure;
}

static void note_joining(bool joining, pthread_t id) {
    pthread_mutex_lock(&list_lock);
    this_thread.joining = joining;
    this_thread.joined = id;
    pthread_mutex_unlock(&list_lock);
}

EXPORT int pthread_join(pthread_t id, void **result) {
    note_joining(true, id);
    int failure = NEXT_DEFINITION(pthread_join)(id, result);
    note_joining(false, id);
    return failure;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
