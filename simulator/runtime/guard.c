#include "simulator/runtime/guard.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/map.h"
#include "simulator/runtime/host_line.h"
#include "simulator/runtime/progress.h"
#include "simulator/runtime/threads.h"
#include "simulator/simulation/simulation.h"

enum {
    READ_WRITE = PROT_READ | PROT_WRITE,
    CHUNK_BYTES = 64 << 10, // opened together where possible, to save faults
    MAX_EAGER_BUFFERS = 64, // with more, each is opened only when it is next touched
    MAX_STEP_PAGES = 8,     // that one instruction can touch
};

typedef enum { PAGES_UNGUARDED, PAGES_CLOSED, PAGES_PARTLY_OPEN, PAGES_OPEN } Pages;

static Map states;             // a buffer's address to its Pages
static VEC(Buffer *) guarded;  // the live ones, and some freed
static VEC(Buffer *) unclosed; // likewise, of those with an open page
static _Atomic uint64_t lowest = UINT64_MAX, highest;

static THREAD_LOCAL struct {
    uint64_t pages[MAX_STEP_PAGES];
    unsigned count;
} step;

static size_t page_size(void) {
    return (size_t)getpagesize();
}

static Pages pages_of(const Buffer *buffer) {
    const MapValue *state = map_find(&states, buffer->address);
    return state ? (Pages)state->number : PAGES_UNGUARDED;
}

static void set_pages(Buffer *buffer, Pages pages) {
    MapValue *state = map_at(&states, buffer->address);
    if (state->number <= PAGES_CLOSED && pages > PAGES_CLOSED) VEC_PUSH(&unclosed, buffer);
    state->number = pages;
}

static void protect(uint64_t address, size_t bytes, int access) {
    size_t lead = address % page_size();
    mprotect((void *)(address - lead), round_up(lead + bytes, page_size()), access);
}

static void open_part(Buffer *buffer, size_t offset, size_t bytes, int access) {
    protect(buffer->address + offset, bytes, access);
    set_pages(buffer, bytes >= buffer->size && access == READ_WRITE ? PAGES_OPEN : PAGES_PARTLY_OPEN);
}

void guard_add(Buffer *buffer) {
    VEC_PUSH(&guarded, buffer);
    set_pages(buffer, PAGES_OPEN);
    if (buffer->address < lowest) lowest = buffer->address;
    if (buffer->address + buffer->size > highest) highest = buffer->address + buffer->size;
}

void guard_remove(Buffer *buffer) {
    if (pages_of(buffer)) set_pages(buffer, PAGES_UNGUARDED);
    while (guarded.count && !pages_of(VEC_LAST(&guarded))) guarded.count--;
}

bool guard_covers(const Buffer *buffer, uint64_t address) {
    return pages_of(buffer) && address - buffer->address < round_up(buffer->size, page_size());
}

void guard_close(void) {
    if (!work_unawaited()) return;
    VEC_EACH(buffer, &unclosed) {
        if (!pages_of(*buffer)) continue;
        protect((*buffer)->address, (*buffer)->size, PROT_NONE);
        set_pages(*buffer, PAGES_CLOSED);
    }
    unclosed.count = 0;
}

void guard_relax(void) {
    if (guarded.count > MAX_EAGER_BUFFERS) return;
    VEC_EACH(buffer, &guarded) {
        Pages pages = pages_of(*buffer);
        if (pages == PAGES_CLOSED || pages == PAGES_PARTLY_OPEN) open_part(*buffer, 0, (*buffer)->size, READ_WRITE);
    }
}

// Opens the aligned span around the offset, if the host needs no watching there for an access of this kind.
static bool open_if_free(Buffer *buffer, size_t offset, size_t span, bool writes) {
    size_t start = offset - offset % span;
    size_t bytes = buffer->size - start < span ? buffer->size - start : span;
    HostFreedom freedom = checks_host_freedom(buffer, start, bytes);
    if (freedom == HOST_MUST_ASK || (freedom == HOST_MAY_READ && writes)) return false;
    open_part(buffer, start, bytes, freedom == HOST_MAY_READ ? PROT_READ : READ_WRITE);
    return true;
}

// True when nothing is left to watch for.
static bool catch_up(Buffer *buffer, bool writes) {
    if (!work_unawaited() || this_thread.in_host_function) {
        open_part(buffer, 0, buffer->size, READ_WRITE);
        return true;
    }
    progress_before_touch(writes);
    return false;
}

static bool report_conflict(Buffer *buffer, size_t offset, size_t bytes, bool writes) {
    if (!checks_host_access(buffer, offset, bytes, writes, NO_PLACE)) return false;
    Place place = host_line_here();
    if (place) checks_host_access(buffer, offset, bytes, writes, place);
    return true;
}

bool guard_touch(Buffer *buffer, uint64_t address, bool writes) {
    if (catch_up(buffer, writes)) return false;
    size_t offset = address - buffer->address;
    // While a kernel may be in a dialogue with the host, each touch must give it the chance to answer.
    bool in_dialogue = work_may_poll() && buffer->size <= page_size();
    if (!in_dialogue && (open_if_free(buffer, offset, round_up(CHUNK_BYTES, page_size()), writes) ||
                         open_if_free(buffer, offset, page_size(), writes)))
        return false;

    // A fault does not give the size of its access, so only the first byte is held against it.
    bool conflicts = offset < buffer->size && report_conflict(buffer, offset, 1, writes);
    open_part(buffer, offset, 1, READ_WRITE);
    if (conflicts || step.count == MAX_STEP_PAGES) return false;
    set_pages(buffer, PAGES_PARTLY_OPEN);
    step.pages[step.count++] = address;
    return true;
}

void guard_end_step(void) {
    for (; step.count; step.count--) {
        uint64_t address = step.pages[step.count - 1];
        // Another thread may have waited for the work meanwhile.
        if (pages_of(buffer_near(address)) == PAGES_PARTLY_OPEN) protect(address, 1, PROT_NONE);
    }
}

void guard_abandon_step(void) {
    step.count = 0;
}

void guard_open_range(const void *pointer, size_t bytes, bool writes) {
    uint64_t address = (uintptr_t)pointer;
    if (address < lowest || address >= highest || !bytes) return;
    runtime_lock();
    Buffer *buffer = buffer_near(address);
    if (buffer && pages_of(buffer) && buffer_holds(buffer, address, 1) && pages_of(buffer) != PAGES_OPEN &&
        !catch_up(buffer, writes)) {
        size_t offset = address - buffer->address;
        if (bytes > buffer->size - offset) bytes = buffer->size - offset;
        report_conflict(buffer, offset, bytes, writes);
        open_part(buffer, offset, bytes, READ_WRITE);
    }
    runtime_unlock();
}
