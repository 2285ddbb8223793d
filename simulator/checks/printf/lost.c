// printf-lost: the program exited while lines that kernels had printed were still on the device.
#include "simulator/checks/host.h"
#include "simulator/machine/machine.h"

void printf_lost_report(void) {
    const Task *task = device_output.first_task;
    if (!device_output.calls || !task || task->is_own) return;
    findings_set_own_work(false);
    Finding *finding = host_finding(FINDING_PRINTF_LOST, device_output.first_place, 0);
    finding_say(finding, "the output of %zu printf call%s never appeared, because the program exited without waiting",
                device_output.calls, plural(device_output.calls));
    finding_relate(finding, task->place, "`%s` is launched here", task->what);
    finding_help(finding, "A launch returns at once, and a kernel's lines reach the host only when it waits. Call "
                          "cudaDeviceSynchronize() before main returns.");
    finding_publish(finding);
}
