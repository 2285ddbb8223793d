#include "simulator/machine/memory/buffer.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simulator/machine/state.h"

enum { SMALLEST_GAP = 1 << 16, HEAP_GRANULE = 16, HUGE_PAGE = 1 << 21 };

static struct { uint64_t start, next, end; } space;
static VEC(Buffer *) placed;  // in order of address
static VEC(Buffer *) adopted; // the newest last
static size_t capacity = (size_t)2 << 30, device_bytes, heap_bytes;

void buffer_set_capacity(size_t bytes) {
    capacity = bytes;
}

size_t buffer_capacity(void) {
    return capacity;
}

size_t buffer_bytes_in_use(void) {
    return device_bytes;
}

size_t buffer_heap_in_use(void) {
    return heap_bytes;
}

static void reserve_space(void) {
    for (size_t size = (size_t)1 << 45; !space.start && size > SMALLEST_GAP; size /= 2) {
        void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) continue;
        space.start = space.next = (uintptr_t)start;
        space.end = space.start + size;
    }
}

// The gaps start wide enough for any 32-bit index, and narrow so that they never take more than half of the space.
static uint64_t take_address(BufferKind kind, size_t size) {
    reserve_space();
    uint64_t middle = space.start + (space.end - space.start) / 2;
    bool is_minor = kind == BUFFER_HEAP || kind == BUFFER_INTERNAL;
    uint64_t gap = SMALLEST_GAP + (is_minor || space.next > middle ? 0 : (middle - space.next) / 512);
    uint64_t address = round_up(space.next + gap / 2 + 1, SMALLEST_GAP);
    if (address + size + gap > space.end) return 0;
    space.next = address + size + gap / 2;
    return address;
}

void *large_zeroed(size_t size) {
    uint8_t *memory = xcalloc(size, 1);
    if (size >= (size_t)2 * HUGE_PAGE) {
        size_t skipped = round_up((uintptr_t)memory, HUGE_PAGE) - (uintptr_t)memory;
        madvise(memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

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
        mmap(host_view(buffer), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
        data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return data == MAP_FAILED ? NULL : data;
}

static uint8_t *map_twice(const Buffer *buffer) {
    size_t size = mapped_size(buffer);
    // Not a file in memory, which a limit on the size of files would bind. Moving 0 bytes maps the same pages again.
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (data != MAP_FAILED && mremap(data, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, host_view(buffer)) == MAP_FAILED) {
        munmap(data, size);
        return map_file_twice(buffer, size); // qemu-user refuses such a move
    }
    return data == MAP_FAILED ? NULL : data;
}

static bool is_mapped_twice(BufferKind kind) {
    return kind == BUFFER_MANAGED || kind == BUFFER_PINNED;
}

static size_t charge_for(BufferKind kind, size_t size) {
    if (kind == BUFFER_HEAP) return round_up(size + HEAP_GRANULE, HEAP_GRANULE);
    return kind == BUFFER_ADOPTED || kind == BUFFER_INTERNAL ? 0 : size;
}

static size_t *account_for(BufferKind kind) {
    return kind == BUFFER_HEAP ? &heap_bytes : &device_bytes;
}

Buffer *buffer_new(BufferKind kind, size_t size, Place place) {
    // Offsets into a buffer have 32 bits.
    if (size > UINT32_MAX) return NULL;
    if (*account_for(kind) + charge_for(kind, size) > (kind == BUFFER_HEAP ? gpu.heap_bytes : capacity)) return NULL;
    Buffer buffer = {.address = take_address(kind, size), .size = size, .kind = kind, .place = place};
    if (!buffer.address) alloc_exhausted();
    buffer.data = is_mapped_twice(kind) ? map_twice(&buffer) : large_zeroed(size);
    if (!buffer.data) alloc_exhausted();
    poison_fill(buffer.data, size);
    *account_for(kind) += charge_for(kind, size);
    VEC_PUSH(&placed, memcpy(xmalloc(sizeof buffer), &buffer, sizeof buffer));
    return VEC_LAST(&placed);
}

Buffer *buffer_adopt(void *host_memory, size_t size, Place place) {
    if (size > UINT32_MAX) return NULL;
    Buffer *buffer = xmalloc(sizeof *buffer);
    *buffer = (Buffer){
        .address = (uintptr_t)host_memory, .size = size, .data = host_memory, .kind = BUFFER_ADOPTED, .place = place};
    VEC_PUSH(&adopted, buffer);
    return buffer;
}

void buffer_free(Buffer *buffer, Place place) {
    if (!buffer->data) return;
    EMIT(buffer_freed, buffer);
    if (is_mapped_twice(buffer->kind)) {
        size_t size = mapped_size(buffer);
        munmap(buffer->data, size);
        (void)mmap(host_view(buffer), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    } else if (buffer->kind != BUFFER_ADOPTED) {
        free(buffer->data);
    }
    *account_for(buffer->kind) -= charge_for(buffer->kind, buffer->size);
    buffer->data = NULL;
    buffer->freed_at = place;
}

Buffer *buffer_near(uint64_t address) {
    if (address < space.start || address >= space.end || !placed.count) {
        VEC_EACH(buffer, &adopted) {
            if (buffer_holds(*buffer, address, 1)) return *buffer;
        }
        return NULL;
    }
    size_t low = 0, high = placed.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(placed.items[middle]->address <= address ? &low : &high) = middle;
    }
    Buffer *below = placed.items[low], *above = low + 1 < placed.count ? placed.items[low + 1] : NULL;
    uint64_t end = below->address + below->size;
    return above && address > end && above->address - address < address - end ? above : below;
}

Buffer *buffer_at(size_t index) {
    if (index < placed.count) return placed.items[index];
    return index - placed.count < adopted.count ? adopted.items[index - placed.count] : NULL;
}

void poison_fill(uint8_t *data, size_t size) {
    const uint32_t word = POISON_WORD;
    size_t whole = size - size % sizeof word;
    for (size_t at = 0; at < whole; at += sizeof word) memcpy(data + at, &word, sizeof word);
    memcpy(data + whole, &word, size - whole);
}

void transfer_run(const Transfer *transfer) {
    enum { BYTES_PER_NS = 32 };
    if (!transfer->bytes) return;
    EMIT(transfer, transfer);
    void *to = transfer->to ? transfer->to->data + transfer->to_offset : transfer->host_to;
    const void *from = transfer->from ? transfer->from->data + transfer->from_offset : transfer->host_from;
    if (from)
        memmove(to, from, transfer->bytes);
    else
        memset(to, transfer->fill, transfer->bytes);
    machine.memory_version++;
    machine.skipped_ns += transfer->bytes / BYTES_PER_NS;
}
