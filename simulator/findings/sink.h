// Where records go: to the runner's descriptor, or to a test. The writer keeps what a record points to.
#pragma once

#include "protocol/records.h"
#include "simulator/machine/schedule/task.h"

typedef struct {
    void (*write)(void *context, const RunRecord *record);
    void *context;
} RecordSink;

static inline void sink_write(RecordSink sink, const RunRecord *record) {
    sink.write(sink.context, record);
}

// These borrow their strings, so a record that holds them must not be freed.
static inline CodeLocation location_of(Place place) {
    return (CodeLocation){.file = (char *)place_file(place), .line = (int)place_line(place)};
}

static inline Dimensions dimensions_of(Dim3 size) {
    return (Dimensions){size.x, size.y, size.z};
}

static inline KernelLaunch kernel_launch_of(const Task *task) {
    return (KernelLaunch){(char *)task->what, location_of(task->place), dimensions_of(task->launch.grid),
                          dimensions_of(task->launch.block)};
}
