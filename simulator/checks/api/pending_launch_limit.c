// pending-launch-limit: a kernel launched more child grids than the device runtime has room to hold.
#include <inttypes.h>

#include "simulator/checks/api/refusal.h"
#include "simulator/checks/observers.h"

static void on_device_error(const DeviceError *failure) {
    if (!failure->launch || failure->error != CUDA_PENDING_COUNT_EXCEEDED) return;
    const Step *step = &failure->step;
    Finding *finding =
        finding_in_warp(FINDING_PENDING_LAUNCH_LIMIT, step->warp, step->lanes, step->instruction->place, 0);
    refusal_on_device(finding, failure);
    uint64_t refused = finding_count(finding);
    finding_say(finding, "%" PRIu64 " %s of `%s` never ran, because %zu child grids were already pending", refused,
                refused == 1 ? "launch" : "launches", failure->launch->kernel->name, gpu.pending_launches);
    if (!finding_is_new(finding)) return;
    finding_help(finding, "Only cudaGetLastError() in the launching thread shows this. Launch in batches, or raise "
                          "cudaLimitDevRuntimePendingLaunchCount with cudaDeviceSetLimit.");
    finding_rank(finding, RANK_CAUSE);
    finding_publish(finding);
}

const Observer pending_launch_limit_check = {.device_error = on_device_error};
