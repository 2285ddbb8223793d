#include "simulator/checks/api/launch/unread_errors.h"

typedef struct Unread {
    Finding *finding;
    CudaError error;
    struct Unread *next;
} Unread;

void unread_errors_add(UnreadErrors *errors, uint64_t thread, Finding *finding, CudaError error) {
    if (!finding) return;
    MapValue *list = map_at(&errors->by_thread, thread);
    for (const Unread *unread = list->pointer; unread; unread = unread->next)
        if (unread->finding == finding) return;
    Unread *unread = machine_alloc(errors->machine, sizeof *unread);
    *unread = (Unread){finding, error, list->pointer};
    list->pointer = unread;
    map_at(&errors->thread_counts, (uintptr_t)finding)->number++;
    finding_set_error(finding, true);
}

void unread_errors_read(UnreadErrors *errors, uint64_t thread, CudaError error) {
    MapValue *list = map_find(&errors->by_thread, thread);
    if (!list) return;
    for (Unread **link = (Unread **)&list->pointer, *unread; (unread = *link);) {
        if (unread->error != error) {
            link = &unread->next;
            continue;
        }
        if (--map_at(&errors->thread_counts, (uintptr_t)unread->finding)->number == 0)
            finding_set_error(unread->finding, false);
        *link = unread->next;
    }
}

void unread_errors_free(UnreadErrors *errors) {
    map_free(&errors->by_thread);
    map_free(&errors->thread_counts);
}
