#include "simulator/checks/api/refusal.h"

#include <pthread.h>

#include "base/map.h"
#include "simulator/checks/host.h"
#include "simulator/checks/observers.h"

typedef struct Unread {
    Finding *finding;
    CudaError error;
    struct Unread *next;
} Unread;

static Map by_thread;      // lists of Unread
static Map unread_threads; // how many, for each finding

static uint64_t host_thread(void) {
    return hash_mix(0, (uint64_t)pthread_self());
}

static uint64_t device_thread(const Step *step) {
    const Block *block = step->warp->block;
    uint64_t key = hash_mix(hash_mix(1, (uintptr_t)block->grid->task), block->number);
    return hash_mix(key, warp_thread(step->warp, lanes_first(step->lanes)));
}

static void note(uint64_t thread, Finding *finding, CudaError error) {
    if (!finding) return;
    MapValue *list = map_at(&by_thread, thread);
    for (const Unread *unread = list->pointer; unread; unread = unread->next)
        if (unread->finding == finding) return;
    Unread *unread = xmalloc(sizeof *unread);
    *unread = (Unread){finding, error, list->pointer};
    list->pointer = unread;
    map_at(&unread_threads, (uintptr_t)finding)->number++;
    finding_set_error(finding, true);
}

// One look at the last error covers all the thread's earlier failures of that kind, as after a loop of launches.
static void mark_read(uint64_t thread, CudaError error) {
    MapValue *list = map_find(&by_thread, thread);
    if (!list) return;
    for (Unread **link = (Unread **)&list->pointer, *unread; (unread = *link);) {
        if (unread->error != error) {
            link = &unread->next;
            continue;
        }
        if (--map_at(&unread_threads, (uintptr_t)unread->finding)->number == 0)
            finding_set_error(unread->finding, false);
        *link = unread->next;
        free(unread);
    }
}

void refusal_on_host(Finding *finding, CudaError error) {
    note(host_thread(), finding, error);
}

void refusal_on_device(Finding *finding, const DeviceError *failure) {
    note(device_thread(&failure->step), finding, failure->error);
}

void refusals_read_on_host(CudaError error) {
    if (!findings_in_own_work()) mark_read(host_thread(), error);
}

static void on_device_error_read(const DeviceError *failure) {
    mark_read(device_thread(&failure->step), failure->error);
}

const Observer refusal_check = {.device_error_read = on_device_error_read};
