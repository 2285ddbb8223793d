// printf-overflow: kernels printed more between two waits than the device's buffer holds.
#include <inttypes.h>

#include "simulator/checks/checks.h"

static void on_print(void *findings, const Print *print) {
    if (!print->lost) return;
    const Step *step = &print->step;
    Finding *finding =
        finding_in_warp(findings, FINDING_PRINTF_OVERFLOW, step->warp, step->lanes, step->instruction->place, 0);
    const Machine *machine = step->warp->machine;
    uint64_t lost = finding_count(finding);
    finding_say(finding, "the output of %" PRIu64 " printf call%s was lost: the %zu-byte buffer was full after %zu",
                lost, plural(lost), machine->gpu.printf_bytes, machine->output.calls);
    if (!finding_is_new(finding)) return;
    finding_help(finding, "Print less, synchronise between smaller launches, or raise cudaLimitPrintfFifoSize before "
                          "the first launch that prints.");
    finding_publish(finding);
}

const Observer printf_overflow_check = {.print = on_print};
