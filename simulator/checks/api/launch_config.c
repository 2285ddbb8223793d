// launch-config: the GPU refused a launch for its shape or its needs, so the kernel never ran.
#include <ctype.h>

#include "base/map.h"
#include "simulator/checks/api/refusal.h"
#include "simulator/checks/host.h"
#include "simulator/checks/observers.h"

static const char *remedy(const Launch *launch, CudaError error) {
    if (error == CUDA_COOPERATIVE_TOO_LARGE)
        return "Size the grid from cudaOccupancyMaxActiveBlocksPerMultiprocessor and the number of SMs.";
    if (error == CUDA_INVALID_HANDLE) return "A kernel can launch only into a stream that a kernel created.";
    if (error == CUDA_OUT_OF_RESOURCES) return "Use smaller blocks, or cap the registers with __launch_bounds__.";
    if (!dim3_volume(launch->grid) || !dim3_volume(launch->block))
        return "Round the number of blocks up, and skip the launch when there is no work.";
    if (dim3_volume(launch->block) > gpu_max_block_threads(launch->kernel))
        return "Use smaller blocks and more of them: the order is <<<blocks, threads>>>.";
    if (launch->dynamic_shared > gpu_max_dynamic_shared(launch->kernel))
        return "Use less, or raise cudaFuncAttributeMaxDynamicSharedMemorySize with cudaFuncSetAttribute.";
    return "Put the long side along x, or have each thread loop over several elements.";
}

static void describe(Finding *finding, const Launch *launch, CudaError error, const char *why, bool returns_error) {
    finding_say(finding, "`%s` never ran: %s", launch->kernel->name, why ? why : cuda_error_description(error));
    finding_help(finding, "%s %s %s.", remedy(launch, error),
                 returns_error ? "The call returned" : "Only cudaGetLastError() after the launch shows the error,",
                 cuda_error_name(error));
    if (error == CUDA_COOPERATIVE_TOO_LARGE || launch->dynamic_shared >= gpu_shared_ceiling())
        finding_relate_card(finding);
    finding_rank(finding, RANK_CAUSE);
    finding_publish(finding);
}

// Launches on one line are one finding if they fail for one reason. Its numbers may differ, as in a loop over sizes.
static uint64_t variant_of(CudaError error, const char *why) {
    uint64_t variant = error;
    for (; why && *why; why++)
        if (!isdigit((unsigned char)*why)) variant = hash_mix(variant, (unsigned char)*why);
    return variant;
}

void launch_config_report(Place place, const Launch *launch, CudaError error, const char *why, bool returns_error) {
    Finding *finding = host_finding(FINDING_LAUNCH_CONFIG, place, variant_of(error, why));
    // What a program does with a returned error cannot be seen, so it has the benefit of the doubt.
    if (returns_error)
        finding_set_error(finding, false);
    else
        refusal_on_host(finding, error);
    if (finding_is_new(finding)) describe(finding, launch, error, why, returns_error);
}

static void on_device_error(const DeviceError *failure) {
    if (!failure->launch || failure->error == CUDA_PENDING_COUNT_EXCEEDED) return;
    const Step *step = &failure->step;
    Finding *finding = finding_in_warp(FINDING_LAUNCH_CONFIG, step->warp, step->lanes, step->instruction->place,
                                       variant_of(failure->error, failure->why));
    refusal_on_device(finding, failure);
    if (finding_is_new(finding)) describe(finding, failure->launch, failure->error, failure->why, false);
}

const Observer launch_config_check = {.device_error = on_device_error};
