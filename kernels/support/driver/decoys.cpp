#include "driver/decoys.h"

#include "common/buffer.h"
#include "common/record.h"
#include "common/session.h"
#include "warpbook_sim.h"

#include <stdio.h>

namespace checker {
namespace {

const int FEWEST_ELEMENTS = 128;

// The host may plan its launches from the lesser inputs, such as a matrix's row starts or a filter's weights.
bool gets_decoy(const Buffer *buffer) {
    if (!buffer->is_for_kernels || buffer->extent.count < FEWEST_ELEMENTS) return false;
    for (const Buffer *other = buffer_list(); other; other = other->next)
        if (other->is_for_kernels && other->extent.count / 2 > buffer->extent.count) return false;
    return true;
}

size_t bytes_host_could_see() {
    size_t bytes = warpbook_sim_host_reachable();
    WarpbookSimCopy copy;
    for (size_t i = 0; warpbook_sim_copy(i, &copy); i++)
        if (copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyHostToHost) bytes += copy.bytes;
    return bytes;
}

// What kernels alone left in this buffer in the first run must be their own work in this one.
void spoil_result(const Buffer *buffer) {
    Bytes contents = record_get(Entry::Contents, buffer->name), entry = record_get(Entry::BufferOutcome, buffer->name);
    if (contents.size != buffer->bytes() || entry.size != sizeof(BufferOutcome)) return;
    const auto *first = static_cast<const BufferOutcome *>(entry.data);
    if (!first->has_writers || first->writers.by_host) return;
    size_t count = first->writers.unwritten ? first->writers.first_unwritten : buffer->extent.count;
    if (count <= static_cast<size_t>(buffer->extent.count))
        warpbook_sim_spoil(contents.data, count, buffer->element_size);
}

} // namespace

void decoys_ask_if_needed() {
    if (!on_simulator() || session_has_decoys() || this_case().is_measured || this_case().provoked) return;
    size_t seen = bytes_host_could_see();
    bool is_needed = false;
    for (const Buffer *buffer = buffer_list(); buffer; buffer = buffer->next)
        is_needed |= gets_decoy(buffer) && (buffer->place != Place::Device || seen >= buffer->bytes() / 4);
    if (!is_needed) return;
    FILE *file = fopen(session_path("seen"), "w");
    if (!file || fclose(file) != 0) give_up("cannot create %s", session_path("seen"));
}

void decoys_place() {
    if (record_load(false))
        for (const Buffer *buffer = buffer_list(); buffer; buffer = buffer->next) spoil_result(buffer);
    for (const Buffer *buffer = buffer_list(); buffer; buffer = buffer->next)
        if (gets_decoy(buffer)) warpbook_sim_decoy(buffer->device_current, buffer->extent.count, buffer->element_size);
}

} // namespace checker
