// The handles of the program's streams and events. None is given out twice, so the use of a destroyed one is always
// recognised, and all that stays of it is the number of the place that destroyed it.
#pragma once

#include "base/map.h"
#include "simulator/program/place.h"

typedef struct {
    uintptr_t first;            // far from every address, and from the handles of another table
    Map live;                   // from a handle to its object
    VEC(uint16_t) destroyed_at; // for each handle so far
} Handles;

#define FIRST_STREAM_HANDLE ((uintptr_t)0x51 << 48)
#define FIRST_EVENT_HANDLE ((uintptr_t)0x52 << 48)

void *handle_new(Handles *handles, void *object);
// NULL for a handle that is destroyed, or was never given out.
void *handle_object(const Handles *handles, const void *handle);
// The caller frees the object.
void handle_destroy(Handles *handles, const void *handle, Place place);
// False for a handle that was never given out.
bool handle_destroyed_at(const Handles *handles, const void *handle, const Places *places, Place *place);

typedef VEC(void *) HandleList;
// Those that are not destroyed. The caller frees the list.
HandleList handles_live(const Handles *handles);
