// printf-lost: the program exited while lines that kernels had printed were still on the device.
#include "simulator/checks/host.h"

void printf_lost_report(FindingLog *findings) {
    const DeviceOutput *output = &findings->machine->output;
    const Task *task = output->first_task;
    if (!output->calls || !task || task->from_checker) return;
    findings->in_checker_work = false;
    Finding *finding = finding_on_host(findings, FINDING_PRINTF_LOST, output->first_place, 0);
    finding_say(finding, "the output of %zu printf call%s never appeared, because the program exited without waiting",
                output->calls, plural(output->calls));
    finding_relate(finding, task->place, "`%s` is launched here", task->what);
    finding_help(finding, "A launch returns at once, and a kernel's lines reach the host only when it waits. Call "
                          "cudaDeviceSynchronize() before main returns.");
    finding_publish(finding);
}
