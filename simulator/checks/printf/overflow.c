// printf-overflow: kernels printed more between two waits than the device's buffer holds.
#include <inttypes.h>

#include "simulator/checks/observers.h"
#include "simulator/findings/finding.h"
#include "simulator/machine/machine.h"

static void on_print(const Print *print) {
    if (!print->lost) return;
    const Step *step = &print->step;
    Finding *finding = finding_in_warp(FINDING_PRINTF_OVERFLOW, step->warp, step->lanes, step->instruction->place, 0);
    uint64_t lost = finding_count(finding);
    finding_say(finding, "the output of %" PRIu64 " printf call%s was lost: the %zu-byte buffer was full after %zu",
                lost, plural(lost), gpu.printf_bytes, device_output.calls);
    if (!finding_is_new(finding)) return;
    finding_help(finding, "Print less, synchronise between smaller launches, or raise cudaLimitPrintfFifoSize before "
                          "the first launch that prints.");
    finding_publish(finding);
}

const Observer printf_overflow_check = {.print = on_print};
