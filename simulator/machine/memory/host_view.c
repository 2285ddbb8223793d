#include "simulator/machine/memory/host_view.h"

#include <sys/mman.h>
#include <unistd.h>

#include "simulator/machine/internal.h"

// Older headers lack these, and older kernels refuse them, which costs only time.
#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum { READ_WRITE = PROT_READ | PROT_WRITE, RESERVATION = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
enum { LEAST_HANDED_OVER = 2 * HUGE_PAGE };

static void *host_view(const Buffer *buffer) {
    return (void *)(uintptr_t)buffer->address; // NOLINT(performance-no-int-to-ptr): it was a pointer to begin with
}

static size_t mapped_size(const Buffer *buffer) {
    return round_up(buffer->size ? buffer->size : 1, (size_t)getpagesize());
}

static uint8_t *map_file_twice(const Buffer *buffer, size_t size) {
    int file = memfd_create("warpbook", MFD_CLOEXEC);
    if (file < 0) return NULL;
    void *data = MAP_FAILED;
    if (ftruncate(file, (off_t)size) == 0 &&
        mmap(host_view(buffer), size, READ_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
        data = mmap(NULL, size, READ_WRITE, MAP_SHARED, file, 0);
    close(file);
    return data == MAP_FAILED ? NULL : data;
}

// Room for `data` that lies as the host's view does within a huge page, since only then can whole tables move.
static void *reserve_alike(const Buffer *buffer, size_t size) {
    uint8_t *room = mmap(NULL, size + HUGE_PAGE, PROT_NONE, RESERVATION, -1, 0);
    if (room == MAP_FAILED) alloc_exhausted();
    size_t lead = (buffer->address - (uintptr_t)room) % HUGE_PAGE;
    if (lead) munmap(room, lead);
    munmap(room + lead + size, HUGE_PAGE - lead);
    return room + lead;
}

static uint8_t *map_twice(Buffer *buffer) {
    size_t size = mapped_size(buffer);
    void *room = size >= LEAST_HANDED_OVER ? reserve_alike(buffer, size) : NULL;
    // Not a file in memory, which a limit on the size of files would bind. Moving 0 bytes maps the same pages again.
    void *data = mmap(room, size, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS | (room ? MAP_FIXED : 0), -1, 0);
    if (data == MAP_FAILED) return NULL;
    if (mremap(data, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, host_view(buffer)) == MAP_FAILED) {
        munmap(data, size);
        return map_file_twice(buffer, size); // qemu-user refuses such a move
    }
    buffer->is_handed_over = room != NULL;
    return data;
}

// The host's loads raise no event, so the poison must be there from the start.
void host_view_map(Buffer *buffer) {
    buffer->data = map_twice(buffer);
    if (!buffer->data) alloc_exhausted();
    if (buffer->is_handed_over) madvise(buffer->data, mapped_size(buffer), MADV_POPULATE_WRITE);
    poison_fill(buffer->data, buffer->size);
}

void host_view_unmap(Buffer *buffer) {
    munmap(buffer->data, mapped_size(buffer));
    (void)mmap(host_view(buffer), mapped_size(buffer), PROT_NONE, RESERVATION | MAP_FIXED, -1, 0);
}

void host_view_hand_over(const Buffer *buffer, bool to_host) {
    if (!buffer->is_handed_over) return;
    void *from = to_host ? buffer->data : host_view(buffer), *to = to_host ? host_view(buffer) : buffer->data;
    size_t size = mapped_size(buffer);
    if (mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != MAP_FAILED) return;
    // A kernel may have unmapped the destination before it refused.
    bool is_unmapped = msync(to, size, MS_ASYNC) != 0;
    if (is_unmapped && mremap(from, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED) alloc_exhausted();
}
