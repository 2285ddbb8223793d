#include "simulator/speculation/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"

enum { IDLE_SECONDS = 1 };

struct ThreadPool {
    ThreadStarter start;
    pthread_mutex_t lock;
    pthread_cond_t has_seats, has_left;
    unsigned threads, busy;
    unsigned next_seat, seats;
    void (*job)(void *context, unsigned seat);
    void *context;
    bool is_closing;
};

static bool start_plainly(void *(*run)(void *), void *argument) {
    pthread_t id;
    return !pthread_create(&id, NULL, run, argument) && !pthread_detach(id);
}

ThreadPool *pool_new(ThreadStarter start) {
    ThreadPool *pool = xmalloc(sizeof *pool);
    *pool = (ThreadPool){.start = start ? start : start_plainly,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_seats = PTHREAD_COND_INITIALIZER,
                         .has_left = PTHREAD_COND_INITIALIZER};
    return pool;
}

void pool_free(ThreadPool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_seats);
    while (pool->threads) pthread_cond_wait(&pool->has_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    free(pool);
}

static bool wait_for_seat(ThreadPool *pool) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += IDLE_SECONDS;
    while (pool->next_seat == pool->seats)
        if (pool->is_closing || pthread_cond_timedwait(&pool->has_seats, &pool->lock, &deadline)) return false;
    return true;
}

static void *help(void *argument) {
    ThreadPool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (wait_for_seat(pool)) {
        unsigned seat = pool->next_seat++;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->context, seat);
        pthread_mutex_lock(&pool->lock);
        pool->seats = pool->next_seat; // no work is left for a late comer
        if (!--pool->busy) pthread_cond_signal(&pool->has_left);
    }
    pool->threads--;
    pthread_cond_signal(&pool->has_left);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void pool_run(ThreadPool *pool, unsigned seats, void (*job)(void *context, unsigned seat), void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->next_seat = 1;
    pool->seats = seats;
    while (pool->threads + 1 < seats && pool->start(help, pool)) pool->threads++;
    pthread_mutex_unlock(&pool->lock);
    if (seats > 1) pthread_cond_broadcast(&pool->has_seats);

    job(context, 0);

    pthread_mutex_lock(&pool->lock);
    pool->seats = pool->next_seat;
    while (pool->busy) pthread_cond_wait(&pool->has_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
