// device-pointer: host code used an address that only the device can. A fault in managed or pinned memory is a
// use-after-free or an out-of-bounds instead.
#include "simulator/checks/host.h"
#include "simulator/findings/describe.h"

static void describe_device(Finding *finding, const HostFault *fault, const Buffer *buffer, const char *deed) {
    finding_say(finding, "%s %s, which is in device memory", deed, describe_buffer(buffer).text);
    // An allocator keeps its own records just before what it hands out.
    if (fault->address < buffer->address && buffer->address - fault->address <= 2 * sizeof(size_t))
        finding_help(finding, "If this line frees it: device memory goes back with cudaFree, not free or delete.");
    else if (fault->in_thrust)
        finding_help(finding,
                     "Thrust takes a raw pointer for host memory, and so runs the algorithm on the CPU. Pass "
                     "thrust::device as the first argument, or wrap each device pointer in thrust::device_ptr.");
    else
        finding_help(finding, "Only kernels can follow a device pointer. %s, or allocate with cudaMallocManaged.",
                     fault->writes ? "Fill it with cudaMemcpy or cudaMemset" : "Fetch the values with cudaMemcpy");
}

static void describe_freed(Finding *finding, const Buffer *buffer, const char *deed) {
    finding_say(finding, "%s %s after it was freed", deed, describe_buffer(buffer).text);
    finding_relate(finding, buffer->freed_at, "it is freed here");
    finding_help(finding, "Free it after the host's last use too.");
}

static void describe_outside(Finding *finding, const HostFault *fault, const Buffer *buffer, const char *deed) {
    finding_say(finding, "%s byte %lld of %s, which holds %zu", deed, (long long)(fault->address - buffer->address),
                describe_buffer(buffer).text, buffer->size);
    if (fault->address < buffer->address)
        finding_help(finding, "Is an index negative, or is this free or delete where %s belongs?",
                     buffer->kind == BUFFER_PINNED ? "cudaFreeHost" : "cudaFree");
    else
        finding_help(finding, "Was the allocation's size given in bytes, and does the index stay below the count?");
}

bool device_pointer_report(FindingLog *findings, const HostFault *fault) {
    const Buffer *buffer = buffer_near(findings->machine, fault->address);
    if (!buffer || buffer->kind == BUFFER_ADOPTED) return false;
    FindingCode code = FINDING_DEVICE_POINTER;
    if (buffer_host_can_reach(buffer)) code = buffer->data ? FINDING_OUT_OF_BOUNDS : FINDING_USE_AFTER_FREE;

    Finding *finding = finding_at(findings, code, fault->call.place, 0, 1);
    const char *who = fault->call.name ? fault->call.name : fault->in_thrust ? "Thrust's host code" : "host code";
    SCOPED_FREE char *deed = xasprintf("%s %s", who, fault->writes ? "wrote to" : "read");
    if (code == FINDING_DEVICE_POINTER)
        describe_device(finding, fault, buffer, deed);
    else if (code == FINDING_USE_AFTER_FREE)
        describe_freed(finding, buffer, deed);
    else
        describe_outside(finding, fault, buffer, deed);
    finding_relate_buffer(finding, buffer);
    finding_publish(finding);
    finding_ends_run(finding);
    return finding != NULL;
}

void small_overrun_report(FindingLog *findings, const HostFault *fault, const Buffer *buffer) {
    Finding *finding = finding_on_host(findings, FINDING_OUT_OF_BOUNDS, fault->call.place, 0);
    if (!finding_is_new(finding)) return;
    HostFault outside = *fault;
    if (outside.address < buffer->address + buffer->size) outside.address = buffer->address + buffer->size;
    describe_outside(finding, &outside, buffer, fault->writes ? "host code wrote to" : "host code read");
    finding_relate_buffer(finding, buffer);
    finding_publish(finding);
}
