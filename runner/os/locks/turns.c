#include "runner/os/locks/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "runner/os/process/host.h"
#include "runner/os/process/process.h"

// An offset is a device's hash, one bit for the stretch, and milliseconds since the machine started.
enum { MOMENT_BITS = 40, DEVICE_BITS = 21 };
enum { NEAR = 2, NEAR_MILLISECONDS = 15, FAR_MILLISECONDS = 100, COUNT_MILLISECONDS = 500, IDLE_MILLISECONDS = 2000 };
enum { MOST_COUNTED = 4096 };
#define STRETCH ((off_t)1 << MOMENT_BITS)

// Our place in one device's queue.
typedef struct {
    off_t waiting, holding; // where its two stretches start
    off_t ticket;           // our byte
    off_t front;            // waiters before this byte are passed over
    off_t active;           // the last moment at which the queue was seen to move
} QueueEntry;

typedef struct {
    int descriptor;
    off_t longest;
    VEC(QueueEntry) places;
} Queue;

static off_t moment(void) {
    return (off_t)(clock_seconds() * 1000) % STRETCH;
}

// A length of 0 reaches to the end.
static bool set_lock(int descriptor, short type, off_t start, off_t length) {
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = start, .l_len = length}) == 0;
}

// Any one byte in [start, end) that someone else has locked, or -1.
static off_t find_lock(const Queue *queue, off_t start, off_t end) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
    if (start >= end || fcntl(queue->descriptor, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return -1;
    return lock.l_start < start ? start : lock.l_start;
}

static void count_locks(const Queue *queue, off_t start, off_t end, size_t *count) {
    for (off_t found; *count < MOST_COUNTED && (found = find_lock(queue, start, end)) >= 0; start = found + 1) {
        ++*count;
        count_locks(queue, start, found, count);
    }
}

static bool is_held(const Queue *queue, const QueueEntry *place) {
    off_t oldest = moment() - queue->longest;
    return find_lock(queue, place->holding + (oldest > 0 ? oldest : 0), place->holding + STRETCH) >= 0;
}

static size_t count_ahead(const Queue *queue) {
    size_t fewest = MOST_COUNTED;
    VEC_EACH(place, &queue->places) {
        size_t count = is_held(queue, place);
        count_locks(queue, place->front, place->ticket, &count);
        if (count < fewest) fewest = count;
    }
    return fewest ? fewest : 1;
}

static void pass_over_first(const Queue *queue, QueueEntry *place, off_t waiter) {
    for (off_t earlier; (earlier = find_lock(queue, place->front, waiter)) >= 0;) waiter = earlier;
    place->front = waiter + 1;
    place->active = moment();
}

static bool try_device(const Queue *queue, QueueEntry *place) {
    if (is_held(queue, place)) {
        place->active = moment();
        return false;
    }
    off_t waiter = find_lock(queue, place->front, place->ticket), mark = place->holding + moment();
    if (waiter >= 0 && moment() - place->active > IDLE_MILLISECONDS) pass_over_first(queue, place, waiter);
    if (waiter >= 0 || !set_lock(queue->descriptor, F_WRLCK, mark, 1)) return false;
    // Two may each believe that they are first. Marking before looking means that at least one sees the other.
    if (!is_held(queue, place)) return true;
    set_lock(queue->descriptor, F_UNLCK, mark, 1);
    return false;
}

static bool join_queue(Queue *queue, const char *device, off_t arrived) {
    off_t start = (off_t)(hash_string(device) % (1U << DEVICE_BITS)) << (MOMENT_BITS + 1);
    QueueEntry place = {.waiting = start, .holding = start + STRETCH, .front = start, .active = arrived};
    for (place.ticket = start + arrived; !set_lock(queue->descriptor, F_WRLCK, place.ticket, 1); place.ticket++)
        if (errno != EAGAIN || place.ticket - start - arrived > MOST_COUNTED) return false;
    VEC_PUSH(&queue->places, place);
    return true;
}

static void wait_in_queue(const Queue *queue, const TurnRequest *request, Turn *turn) {
    size_t ahead = 0;
    for (off_t counted = 0;; sleep_milliseconds(ahead <= NEAR ? NEAR_MILLISECONDS : FAR_MILLISECONDS)) {
        for (turn->device = 0; turn->device < queue->places.count; turn->device++)
            if (try_device(queue, &queue->places.items[turn->device])) return;
        if (turn->waited && moment() - counted < COUNT_MILLISECONDS) continue;
        size_t now_ahead = count_ahead(queue);
        if (now_ahead != ahead && request->on_wait) request->on_wait(now_ahead, request->context);
        ahead = now_ahead;
        counted = moment();
        turn->waited = true;
    }
}

// In a sticky folder, O_CREAT is refused on another user's file even when its mode allows writing.
static int open_shared(const char *path) {
    int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    mode_t mask = umask(0);
    int descriptor = open(path, flags | O_CREAT | O_EXCL, 0666);
    umask(mask);
    return descriptor < 0 && errno == EEXIST ? open(path, flags) : descriptor;
}

bool turn_take(const TurnRequest *request, Turn *turn, Error *error) {
    *turn = (Turn){.descriptor = open_shared(request->file)};
    Queue queue = {.descriptor = turn->descriptor, .longest = (off_t)(request->longest_seconds * 1000)};
    bool joined = turn->descriptor >= 0;
    off_t arrived = moment();
    VEC_EACH(device, request->devices) joined = joined && join_queue(&queue, *device, arrived);
    if (joined) {
        wait_in_queue(&queue, request, turn);
        VEC_EACH(place, &queue.places) set_lock(queue.descriptor, F_UNLCK, place->waiting, STRETCH);
    } else {
        error_format(error, "cannot use %s: %s", request->file, strerror(errno));
        turn_end(turn);
    }
    VEC_FREE(&queue.places);
    return joined;
}

void turn_end(Turn *turn) {
    if (turn->descriptor < 0) return;
    // Closing is not enough while a forked child shares the descriptor.
    set_lock(turn->descriptor, F_UNLCK, 0, 0);
    close(turn->descriptor);
    turn->descriptor = -1;
}
