#include "simulator/runtime/allocation.h"

#include "base/map.h"
#include "simulator/checks/host.h"
#include "simulator/findings/describe.h"
#include "simulator/findings/finding.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/guard.h"
#include "simulator/runtime/progress.h"

static const size_t REAL_CARD_BYTES = (size_t)80 << 30; // the H100's

static Map allocations; // by the address of the Buffer record
static VEC(Buffer *) adopted;

Allocation *allocation_of(const Buffer *buffer) {
    MapValue *entry = map_at(&allocations, (uintptr_t)buffer);
    if (!entry->pointer) {
        Allocation *allocation = entry->pointer = xmalloc(sizeof *allocation);
        *allocation = (Allocation){.preferred_device = DEVICE_NONE, .prefetched_to = DEVICE_NONE};
    }
    return entry->pointer;
}

static void note_new(Buffer *buffer, unsigned flags) {
    buffer->is_own = findings_in_own_work();
    allocation_of(buffer)->flags = flags;
}

// If the program now fails, that may be our doing: a real card could have had room.
static void blame_the_limit(size_t size) {
    if (size + buffer_bytes_in_use() > REAL_CARD_BYTES || findings_have_cases()) return;
    Finding *finding = finding_at(FINDING_UNSUPPORTED, call_place(), 0, 1);
    if (!finding_is_new(finding)) return;
    if (size > UINT32_MAX) {
        finding_say(finding, "one buffer on the simulated GPU must be under 4 GiB");
        finding_help(finding, "Use less data, or --device gpu.");
    } else {
        finding_say(finding, "the program needs more than the simulated GPU's %zu MiB", buffer_capacity() >> 20);
        finding_help(finding, "Use less data or --device gpu, or set WARPBOOK_SIM_MEMORY to more bytes.");
    }
    finding_only_if_failed(finding, true);
    finding_publish(finding);
}

static CudaError refuse_size(size_t size) {
    if (size > SIZE_MAX / 2)
        return call_refuse(CUDA_OUT_OF_MEMORY, "Compute sizes in size_t: an int overflows at 2 GiB.",
                           "its size is negative (%lld)", (long long)size);
    blame_the_limit(size);
    return call_refuse(CUDA_OUT_OF_MEMORY, "Free what is no longer needed, or work on the data in parts.",
                       "it asks for %zu bytes, and %zu of the simulated GPU's %zu are in use", size,
                       buffer_bytes_in_use(), buffer_capacity());
}

CudaError allocation_new(BufferKind kind, size_t size, unsigned flags, void **pointer) {
    if (!pointer) return call_refuse_null();
    *pointer = NULL;
    if (!size) return CUDA_OK;
    if (size > SIZE_MAX / 2) return refuse_size(size);
    Buffer *buffer = buffer_new(kind, size, call_place());
    if (!buffer) {
        progress_run_ahead(); // A stream may be about to free some.
        buffer = buffer_new(kind, size, call_place());
    }
    if (!buffer) return refuse_size(size);
    note_new(buffer, flags);
    if (buffer_host_can_reach(buffer)) guard_add(buffer);
    *pointer = (void *)buffer->address;
    return CUDA_OK;
}

static Buffer *adopted_among(uint64_t address, size_t bytes) {
    VEC_EACH(buffer, &adopted)
        if (address < (*buffer)->address + (*buffer)->size && (*buffer)->address < address + bytes) return *buffer;
    return NULL;
}

CudaError allocation_adopt(void *pointer, size_t size, unsigned flags) {
    if (adopted_among((uintptr_t)pointer, size))
        return call_refuse(CUDA_ALREADY_REGISTERED, "Register each range once.", "some of it is registered already");
    const Buffer *known = allocation_near(pointer);
    if (known)
        return call_refuse(CUDA_INVALID_VALUE, "Only memory from malloc, new and the like needs registering.",
                           "%s is CUDA's own memory", describe_buffer(known).text);
    Buffer *buffer = buffer_adopt(pointer, size, call_place());
    if (!buffer) return refuse_size(size);
    note_new(buffer, flags);
    VEC_PUSH(&adopted, buffer);
    return CUDA_OK;
}

Buffer *allocation_near(const void *pointer) {
    Buffer *buffer = buffer_near((uintptr_t)pointer);
    // What lies beside registered memory, or where it once was, is ordinary memory.
    return buffer && buffer->kind != BUFFER_ADOPTED ? buffer : adopted_among((uintptr_t)pointer, 1);
}

Buffer *allocation_holding(const void *pointer) {
    Buffer *buffer = allocation_near(pointer);
    return buffer && buffer_holds(buffer, (uintptr_t)pointer, 1) ? buffer : NULL;
}

bool allocations_include_adopted(void) {
    return adopted.count > 0;
}

// What frees such a buffer, or NULL for the call that was made.
static const char *better_way_to_free(const Buffer *buffer, bool pinned) {
    if (buffer->is_variable) return "A variable lasts as long as the program, and is never freed.";
    switch (buffer->kind) {
    case BUFFER_ADOPTED: return "Call cudaHostUnregister, and then free it in the way that it was allocated.";
    case BUFFER_HEAP: return "What a kernel allocates, only a kernel can free, with free or delete.";
    case BUFFER_PINNED: return pinned ? NULL : "Pinned host memory is freed with cudaFreeHost.";
    default: return pinned ? "Device and managed memory is freed with cudaFree." : NULL;
    }
}

CudaError allocation_check_free(const void *pointer, bool pinned, Buffer **found) {
    Buffer *buffer = *found = allocation_near(pointer);
    if (!buffer)
        return call_refuse(CUDA_INVALID_VALUE, "Memory from malloc or new goes back with free or delete.",
                           "CUDA did not allocate that pointer");
    const char *better = better_way_to_free(buffer, pinned);
    if (better) return call_refuse(CUDA_INVALID_VALUE, better, "it cannot free %s", describe_buffer(buffer).text);
    if ((uintptr_t)pointer != buffer->address)
        return call_refuse(CUDA_INVALID_VALUE, "Pass the very pointer that the allocation gave.",
                           "its pointer is %lld bytes from the start of %s",
                           (long long)((uintptr_t)pointer - buffer->address), describe_buffer(buffer).text);
    const Allocation *allocation = allocation_of(buffer);
    if (buffer->data && !allocation->doomed) return CUDA_OK;
    double_free_report((HostCall){call_name(), call_place()}, buffer,
                       allocation->doomed ? allocation->doomed_at : buffer->freed_at);
    return CUDA_INVALID_VALUE;
}

void allocation_free(Buffer *buffer, Place place) {
    if (!buffer->data) return;
    if (buffer->kind == BUFFER_ADOPTED) {
        VEC_EACH(entry, &adopted)
            if (*entry == buffer) *entry = adopted.items[--adopted.count];
    } else {
        guard_remove(buffer);
    }
    buffer_free(buffer, place);
}

static bool outlives_reset(const Buffer *buffer) {
    if (buffer->is_variable || buffer->kind == BUFFER_INTERNAL) return true;
    // A fault may have cancelled the free that was waiting in a stream.
    const Allocation *allocation = buffer->data && buffer->kind == BUFFER_DEVICE ? allocation_of(buffer) : NULL;
    return allocation && allocation->pool && !allocation->doomed;
}

void allocations_reset(Place place) {
    Buffer *buffer;
    for (size_t i = 0; (buffer = buffer_at(i)); i++)
        if (!outlives_reset(buffer)) allocation_free(buffer, place);
}
