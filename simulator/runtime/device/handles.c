#include "simulator/runtime/device/handles.h"

// A handle looks like the address of something.
enum { SPACING = 16 };

static size_t index_of(const Handles *handles, const void *handle) {
    return ((uintptr_t)handle - handles->first) / SPACING;
}

void *handle_new(Handles *handles, void *object) {
    uintptr_t handle = handles->first + handles->destroyed_at.count * SPACING;
    VEC_PUSH(&handles->destroyed_at, 0);
    map_at(&handles->live, handle)->pointer = object;
    return (void *)handle;
}

void *handle_object(const Handles *handles, const void *handle) {
    const MapValue *entry = map_find(&handles->live, (uintptr_t)handle);
    return entry ? entry->pointer : NULL;
}

void handle_destroy(Handles *handles, const void *handle, Place place) {
    map_remove(&handles->live, (uintptr_t)handle);
    handles->destroyed_at.items[index_of(handles, handle)] = place_number(place);
}

bool handle_destroyed_at(const Handles *handles, const void *handle, const Places *places, Place *place) {
    size_t index = index_of(handles, handle);
    if ((uintptr_t)handle % SPACING || index >= handles->destroyed_at.count) return false;
    *place = place_numbered(places, handles->destroyed_at.items[index]);
    return true;
}

HandleList handles_live(const Handles *handles) {
    HandleList list = {0};
    for (size_t i = 0; i < handles->live.capacity; i++)
        if (handles->live.entries[i].used) VEC_PUSH(&list, (void *)(uintptr_t)handles->live.entries[i].key);
    return list;
}
