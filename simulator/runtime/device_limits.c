#include "simulator/runtime/device_limits.h"

#include "simulator/program/address.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/progress.h"
#include "simulator/runtime/session.h"

enum {
    STACK_UNIT = 16,
    PRINTF_UNIT = 256,
    LEAST_PRINTF_BYTES = 512 << 10,
    HEAP_UNIT = 64 << 10,
    LEAST_HEAP_BYTES = 4 << 20,
    LEAST_PENDING_LAUNCHES = 32,
    MAX_L2_FETCH_BYTES = 128,
};

typedef struct {
    const Kernel *kernel;
    Place place;
} FirstUse;

static FirstUse first_print, first_malloc;

void limits_note_launch(Kernel *kernel, Place place) {
    if (!first_print.kernel && kernel_prints(kernel)) first_print = (FirstUse){kernel, place};
    if (!first_malloc.kernel && kernel_allocates(kernel)) first_malloc = (FirstUse){kernel, place};
}

void limits_reset(void) {
    first_print = first_malloc = (FirstUse){0};
    session_select_gpu();
}

static size_t at_least(size_t least, size_t value) {
    return value < least ? least : value;
}

static CudaError refuse_limit(int limit) {
    if (limit == LIMIT_SYNC_DEPTH)
        return call_refuse(CUDA_UNSUPPORTED_LIMIT, "Remove the call, and use a tail launch to follow a child grid.",
                           "kernels can no longer wait for their children, so there is no such depth");
    return call_refuse(CUDA_INVALID_VALUE, "Pass one of the cudaLimit constants first, and the value second.",
                       "%d is not a limit", limit);
}

static CudaError set_before_use(size_t *limit, size_t value, FirstUse use, const char *function) {
    if (use.kernel)
        return call_refuse(CUDA_INVALID_VALUE, "Set the limit before the first such launch.",
                           "`%s`, which uses %s, was already launched at line %u", use.kernel->name, function,
                           place_line(use.place));
    *limit = value;
    return CUDA_OK;
}

static CudaError set_up_to(size_t *limit, size_t value, size_t most) {
    if (value > most) return call_refuse(CUDA_INVALID_VALUE, "Ask for less.", "the most for that limit is %zu", most);
    *limit = value;
    return CUDA_OK;
}

CudaError limits_set(int limit, size_t value) {
    // What has been launched runs under the old limits.
    progress_run_ahead();
    if (value > SIZE_MAX / 2) return set_up_to(NULL, value, SIZE_MAX / 2);
    switch (limit) {
    case LIMIT_STACK: return set_up_to(&gpu.stack_bytes, round_up(value, STACK_UNIT), MAX_STACK_BYTES);
    case LIMIT_PRINTF:
        return set_before_use(&gpu.printf_bytes, at_least(LEAST_PRINTF_BYTES, round_up(value, PRINTF_UNIT)),
                              first_print, "printf");
    case LIMIT_HEAP:
        return set_before_use(&gpu.heap_bytes, at_least(LEAST_HEAP_BYTES, round_up(value, HEAP_UNIT)), first_malloc,
                              "malloc");
    case LIMIT_PENDING_LAUNCHES: gpu.pending_launches = at_least(LEAST_PENDING_LAUNCHES, value); return CUDA_OK;
    case LIMIT_L2_FETCH: return set_up_to(&gpu.l2_fetch_bytes, value, MAX_L2_FETCH_BYTES);
    case LIMIT_PERSISTING_L2: gpu.persisting_l2_bytes = value; return CUDA_OK;
    default: return refuse_limit(limit);
    }
}

CudaError limits_get(int limit, size_t *value) {
    size_t found;
    return gpu_limit(limit, &found) ? ANSWER(value, found) : refuse_limit(limit);
}
