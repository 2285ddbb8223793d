// uninitialized, on the host: its code reads a value that nothing wrote on the device.
//
// Such a value is poison. The host's loads are instrumented to look for that, so this hears only of those that find it,
// and needs no word of the host's stores. What remains is to tell whether the poison is ours or the program's own data.
#pragma once

#include "simulator/checks/unwritten/unwritten.h"

typedef struct HostReadCheck HostReadCheck;

// The machine owns the result.
HostReadCheck *host_read_check_start(UnwrittenCheck *unwritten);

// Call after a copy. Returns whether it left unwritten values in pageable memory.
bool host_read_note_transfer(HostReadCheck *check, const Transfer *transfer);
// Whether any copy has. This needs no lock.
bool host_read_has_downloads(const HostReadCheck *check);

// Whether reads near this address have nothing to add to what was reported. This needs no lock either.
bool host_read_is_settled(const HostReadCheck *check, uintptr_t address);

typedef enum {
    HOST_USE_VALUE,
    HOST_USE_MOVE, // a container is copying its elements
    HOST_USE_FILE, // it is being written out, and not loaded
} HostUse;

typedef struct {
    uintptr_t address;
    unsigned size;
    Buffer *buffer; // that holds it, or NULL for pageable memory
    HostUse use;
    // Finding the host's line is slow, so it is asked for only when it is needed.
    Place (*find_place)(void *context);
    void *context;
} HostRead;

// The bytes look like poison.
void host_read_judge(HostReadCheck *check, const HostRead *read);
