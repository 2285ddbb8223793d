// What the runner's generated code and a checker's driver call: simulator/include/warpbook_sim.h.
#define WARPBOOK_SIM_HOOK __attribute__((visibility("default")))
#include "simulator/include/warpbook_sim.h"

#include "simulator/findings/describe.h"
#include "simulator/measure/trace/trace.h"
#include "simulator/runtime/allocation.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/copy.h"
#include "simulator/runtime/host_line.h"
#include "simulator/runtime/progress.h"
#include "simulator/runtime/session.h"
#include "simulator/runtime/stream.h"
#include "simulator/runtime/threads.h"
#include "simulator/simulation/simulation.h"

static size_t waits_before_case;

static void enter(void) {
    runtime_lock();
    session_start();
}

// The live buffer that holds the pointer, with `bytes` cut down to what is left of it.
static Buffer *locate(const void *pointer, size_t *offset, size_t *bytes) {
    Buffer *buffer = allocation_holding(pointer);
    if (!buffer) return NULL;
    *offset = (uintptr_t)pointer - buffer->address;
    if (*bytes > buffer->size - *offset) *bytes = buffer->size - *offset;
    return buffer;
}

EXPORT _Noreturn void warpbook_sim_unsupported(const char *name);

void warpbook_sim_unsupported(const char *name) {
    runtime_lock();
    session_unsupported(host_line_here(), "the program calls %s, which the simulator does not have", name);
}

void warpbook_sim_begin_case(const char *name) {
    enter();
    findings_begin_case(name);
    describe_streams_after(stream_count_made());
    trace_begin_case(name);
    checks_forget_launches();
    copy_forget_log();
    waits_before_case = progress_host_waits();
    runtime_unlock();
}

void warpbook_sim_own_work(int on) {
    enter();
    findings_set_own_work(on);
    runtime_unlock();
}

void warpbook_sim_allow(const char *code) {
    enter();
    findings_allow(code);
    runtime_unlock();
}

void warpbook_sim_name(const void *pointer, const char *name, size_t element_size) {
    enter();
    Buffer *buffer = allocation_holding(pointer);
    if (buffer) {
        buffer->name = xstrdup(name);
        buffer->element_size = (uint32_t)element_size;
    }
    runtime_unlock();
}

void warpbook_sim_columns(const void *pointer, size_t columns) {
    enter();
    Buffer *buffer = allocation_holding(pointer);
    if (buffer) buffer->columns = columns;
    runtime_unlock();
}

void warpbook_sim_mark_unwritten(const void *pointer, size_t bytes) {
    enter();
    // A memset that poisons the bytes may still be pending, and would count as writing them.
    progress_run_ahead();
    size_t offset;
    Buffer *buffer = locate(pointer, &offset, &bytes);
    if (buffer) checks_mark_unwritten(buffer, offset, bytes);
    runtime_unlock();
}

size_t warpbook_sim_pending(void) {
    enter();
    size_t pending = work_unawaited();
    runtime_unlock();
    return pending;
}

size_t warpbook_sim_host_waits(void) {
    enter();
    size_t waits = progress_host_waits() - waits_before_case;
    runtime_unlock();
    return waits;
}

void warpbook_sim_output(const void *pointer, size_t count, size_t element_size, WarpbookSimWriters *writers) {
    enter();
    size_t offset, bytes = count * element_size;
    Buffer *buffer = locate(pointer, &offset, &bytes);
    *writers = (WarpbookSimWriters){.by_host = buffer ? 0 : count};
    if (buffer && bytes) checks_output(buffer, offset, bytes / element_size, element_size, writers);
    if (buffer && writers->unwritten) trace_unfinished_output(buffer);
    runtime_unlock();
}

int warpbook_sim_launch(size_t index, WarpbookSimLaunch *launch) {
    enter();
    bool found = checks_launch(index, launch);
    runtime_unlock();
    return found;
}

int warpbook_sim_copy(size_t index, WarpbookSimCopy *copy) {
    enter();
    bool found = copy_logged(index, copy);
    runtime_unlock();
    return found;
}
