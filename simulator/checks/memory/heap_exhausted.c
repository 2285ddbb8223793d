// heap-exhausted: malloc or new in a kernel gave a null pointer. A correct program may handle that.
#include "simulator/checks/checks.h"

static void on_heap_failure(void *findings, const HeapFailure *failure) {
    const Step *step = &failure->step;
    Finding *finding =
        finding_in_warp(findings, FINDING_HEAP_EXHAUSTED, step->warp, step->lanes, step->instruction->place, 0);
    if (!finding_is_new(finding)) return;
    finding_say_threads(finding, " got a null pointer for %zu bytes, with %zu of the device heap's %zu in use",
                        failure->bytes, failure->in_use, step->warp->machine->gpu.heap_bytes);
    finding_help(finding,
                 "Test the pointer, free what is no longer needed, or raise cudaLimitMallocHeapSize before the "
                 "first launch that allocates.");
    finding_rank(finding, RANK_CAUSE);
    finding_publish(finding);
}

const Observer heap_exhausted_check = {.heap_failure = on_heap_failure};
