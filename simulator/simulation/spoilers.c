#include "simulator/simulation/spoilers.h"

#include <string.h>

enum {
    FEWEST_VALUES = 4, // that must differ
    SAMPLES = 4,       // places at which a result that kernels have made only in part is recognised
    WINDOW = 16,       // elements in each
};

typedef struct {
    uint8_t *bytes;
    size_t size, element_size;
    bool is_on_device; // and not by the host's doing
} Result;

struct Spoilers {
    Machine *machine;
    VEC(Result) results;
    size_t uploaded; // bytes
    size_t running;  // grids
};

static bool is_varied(const uint8_t *bytes, size_t count, size_t element_size) {
    SCOPED(map_free) Map values = {0};
    for (size_t i = 0; i < count && values.count < FEWEST_VALUES; i++)
        map_at(&values, hash_bytes(bytes + i * element_size, element_size));
    return values.count >= FEWEST_VALUES;
}

static bool holds_part(Buffer *buffer, const Result *result) {
    buffer_touch(buffer, 0, buffer->size);
    size_t element = result->element_size, step = result->size / element / (SAMPLES + 1) * element;
    for (size_t i = 1; i <= SAMPLES; i++) {
        if (memmem(buffer->data, buffer->size, result->bytes + i * step, WINDOW * element)) return true;
    }
    return false;
}

static void look_on_device(const Machine *machine, Result *result) {
    Buffer *buffer;
    for (size_t i = 0; !result->is_on_device && (buffer = buffer_at(machine, i)); i++)
        result->is_on_device = buffer->data && holds_part(buffer, result);
}

// Every element becomes the first, which is a valid value.
static void spoil_copies(Buffer *buffer, const Result *result) {
    buffer_touch(buffer, 0, buffer->size);
    size_t element = result->element_size;
    for (uint8_t *at = buffer->data, *end = at + buffer->size;
         (at = memmem(at, (size_t)(end - at), result->bytes, result->size));) {
        for (const uint8_t *past = at + result->size; at < past; at += element) memcpy(at, result->bytes, element);
    }
}

static void on_transfer(void *state, const Transfer *transfer) {
    Spoilers *spoilers = state;
    bool from_host = transfer->host_from || (transfer->from && buffer_host_can_reach(transfer->from));
    if (transfer->to && from_host && !transfer->task->from_checker) spoilers->uploaded += transfer->bytes;
}

static void on_task_started(void *state, Task *task) {
    Spoilers *spoilers = state;
    // A grid that is still running may have made the result a moment ago.
    if (!task->launch.kernel || spoilers->running++) return;
    VEC_EACH(result, &spoilers->results) {
        Buffer *buffer;
        for (size_t i = 0; !result->is_on_device && (buffer = buffer_at(spoilers->machine, i)); i++) {
            if (buffer->data && (buffer_host_can_reach(buffer) || spoilers->uploaded >= result->size))
                spoil_copies(buffer, result);
        }
    }
}

static void on_task_finished(void *state, Task *task) {
    Spoilers *spoilers = state;
    if (!task->launch.kernel) return;
    spoilers->running--;
    if (task->parent && spoilers->running) return;
    VEC_EACH(result, &spoilers->results) look_on_device(spoilers->machine, result);
}

void spoilers_add(Spoilers *spoilers, const uint8_t *bytes, size_t count, size_t element_size) {
    if (count < (SAMPLES + 1) * WINDOW || !is_varied(bytes, count, element_size)) return;
    size_t size = count * element_size;
    VEC_PUSH(&spoilers->results, (Result){memcpy(xmalloc(size), bytes, size), size, element_size, false});
    look_on_device(spoilers->machine, &VEC_LAST(&spoilers->results));
}

void spoilers_clear(Spoilers *spoilers) {
    VEC_EACH(result, &spoilers->results) free(result->bytes);
    VEC_FREE(&spoilers->results);
    spoilers->uploaded = 0;
}

static void free_spoilers(void *state) {
    spoilers_clear(state);
}

Spoilers *spoilers_start(Machine *machine) {
    static const Observer OBSERVER = {.transfer = on_transfer,
                                      .task_started = on_task_started,
                                      .task_finished = on_task_finished,
                                      .free = free_spoilers};
    Spoilers *spoilers = machine_alloc(machine, sizeof *spoilers);
    *spoilers = (Spoilers){.machine = machine};
    machine_observe(machine, &OBSERVER, spoilers);
    return spoilers;
}
