#include "simulator/checks/unwritten/origin.h"

#include "base/map.h"

#include "simulator/findings/describe.h"

enum { MAX_ORIGINS = UINT16_MAX / 2, SCALAR_BYTES = 8 };

struct Origin {
    Place place;
    bool is_shuffle;
    unsigned from_lane;
    Buffer buffer;         // a copy, since a shared array goes with its block
    uint32_t offset, size; // of the lowest element
    bool has_others, has_changed;
    PartialFill fill;
    Place late_write;
    unsigned late_writer;
    Finding *finding; // the latest
};

static Origin *origin_at(const UnwrittenCheck *check, Taint taint) {
    return &check->origins.items[taint / 2 - 1];
}

static Taint intern(UnwrittenCheck *check, uint64_t key, bool *is_new) {
    MapValue *number = map_at(&check->origin_numbers, key);
    *is_new = !number->number && check->origins.count < MAX_ORIGINS;
    if (*is_new) VEC_PUSH(&check->origins, (Origin){0});
    if (!number->number) number->number = check->origins.count;
    return (Taint)(number->number * 2);
}

static uint64_t buffer_key(const Buffer *buffer) {
    return buffer->name ? hash_string(buffer->name) : place_number(buffer->place);
}

Taint origin_of_load(UnwrittenCheck *check, const Access *access, unsigned lane, PartialFill fill) {
    const Buffer *buffer = access->buffer;
    Place place = access->instruction->place;
    bool is_new;
    Taint taint = intern(check, hash_mix(hash_mix(buffer_key(buffer), place_number(place)), buffer->size), &is_new);
    Origin *origin = origin_at(check, taint);
    if (is_new)
        *origin = (Origin){
            .place = place, .buffer = *buffer, .offset = access->offsets[lane], .size = access->size, .fill = fill};
    uint32_t offset = access->offsets[lane];
    origin->has_changed |= offset < origin->offset || (offset != origin->offset && !origin->has_others);
    origin->has_others |= offset != origin->offset;
    if (offset < origin->offset) origin->offset = offset;
    return taint;
}

Taint origin_of_shuffle(UnwrittenCheck *check, const Instruction *instruction, unsigned from_lane) {
    bool is_new;
    Taint taint = intern(check, place_number(instruction->place), &is_new);
    if (is_new)
        *origin_at(check, taint) = (Origin){.place = instruction->place, .is_shuffle = true, .from_lane = from_lane};
    return taint;
}

bool origin_is_shuffle(const UnwrittenCheck *check, Taint taint) {
    return origin_at(check, taint)->is_shuffle;
}

static void relate_late_write(const Origin *origin) {
    // The writer that was seen may be of another element than the one that the finding names.
    if (origin->buffer.size > SCALAR_BYTES)
        finding_relate(origin->finding, origin->late_write,
                       "another thread writes it here, but nothing makes the reader wait");
    else
        finding_relate(origin->finding, origin->late_write,
                       "thread %u writes it here, but nothing makes the others wait", origin->late_writer);
    finding_help(origin->finding,
                 "Shared memory starts with whatever the last block left there. What orders line %u before line %u?",
                 place_line(origin->late_write), place_line(origin->place));
}

void origin_note_writer(UnwrittenCheck *check, Taint taint, Stamp write) {
    Origin *origin = origin_at(check, taint);
    if (origin->late_write || !write.place) return;
    origin->late_write = place_numbered(&check->findings->machine->executable.places, write.place);
    origin->late_writer = write.thread;
    relate_late_write(origin);
}

void origins_note_late_write(UnwrittenCheck *check, Stamp read, Stamp write) {
    for (size_t i = 0; i < check->origins.count; i++)
        if (place_number(check->origins.items[i].place) == read.place &&
            check->origins.items[i].buffer.kind == BUFFER_SHARED)
            origin_note_writer(check, (Taint)((i + 1) * 2), write);
}

static void explain_memory(const UnwrittenCheck *check, const Origin *origin) {
    Finding *finding = origin->finding;
    const PartialFill *fill = &origin->fill;
    bool fill_is_short =
        fill->task && !fill->task->from_checker && origin->offset + origin->size > fill->offset + fill->bytes;
    HostCall failed = check->findings->failed_transfer;
    if (origin->late_write) {
        relate_late_write(origin);
    } else if (origin->buffer.kind == BUFFER_SHARED) {
        finding_help(finding, "Shared memory starts with whatever the last block left there. Which thread writes this "
                              "element, and does a barrier follow?");
    } else if (fill_is_short) {
        finding_relate(finding, fill->task->place, "this %s covers only %zu of its %zu bytes", fill->task->what,
                       fill->bytes, origin->buffer.size);
        finding_help(finding, "Copies and memsets count in bytes, not in elements. Is a sizeof missing?");
    } else if (failed.name) {
        finding_relate(finding, failed.place, "this %s failed, and so wrote nothing", failed.name);
        finding_help(finding, "Was that call meant to fill it? Check what every CUDA call returns.");
    } else {
        finding_help(finding, "New memory holds anything, even if it is often zero. Clear it or copy into it first.");
    }
    finding_relate_buffer(finding, &origin->buffer);
    // In global memory it often follows from a race; a shared scalar that was read too early is the cause itself.
    if (origin->buffer.kind != BUFFER_SHARED) finding_rank(finding, RANK_CONSEQUENCE);
    if (origin->buffer.kind == BUFFER_SHARED && origin->buffer.size <= SCALAR_BYTES) finding_rank(finding, RANK_CAUSE);
}

static void explain(const UnwrittenCheck *check, Origin *origin, Finding *finding) {
    origin->finding = finding;
    if (origin->is_shuffle)
        finding_help(finding, "A lane that is not in the mask, or has exited, gives no value. Keep every lane in the "
                              "call and give the spare ones a neutral value, or ignore what comes from them.");
    else
        explain_memory(check, origin);
    finding_publish(finding);
}

static FindingCode code_of(const Origin *origin) {
    return origin->is_shuffle ? FINDING_WARP_MASK : FINDING_UNINITIALIZED;
}

// Every line that reads one unwritten variable has the same cause, so the first to be reported stands for them all.
static Taint first_of_its_buffer(UnwrittenCheck *check, Taint taint) {

    const Origin *origin = origin_at(check, taint);
    if (origin->is_shuffle) return taint;
    MapValue *first = map_at(&check->first_of_buffer, buffer_key(&origin->buffer));
    if (!first->number ||
        !findings_include(check->findings, FINDING_UNINITIALIZED, origin_at(check, (Taint)first->number)->place))
        first->number = taint;
    return (Taint)first->number;
}

static Phrase what_was_read(const Origin *origin) {
    return describe_element(&origin->buffer, origin->offset, origin->size);
}

void origin_report(UnwrittenCheck *check, Taint taint, Use use, const Step *step) {
    static const char *const USES[] = {[USE_BRANCH] = "decides a branch",
                                       [USE_ADDRESS] = "is used in an address",
                                       [USE_ATOMIC] = "goes into an atomic",
                                       [USE_STORE] = "reaches global memory"};
    taint = first_of_its_buffer(check, taint);
    Origin *origin = origin_at(check, taint);
    Finding *finding =
        finding_in_warp(check->findings, code_of(origin), step->warp, step->lanes, origin->place, taint / 2 + 2U);
    if (!finding_is_new(finding) && !origin->has_changed) return;
    origin->has_changed = false;
    if (origin->is_shuffle)
        finding_say_threads(finding, " used a value shuffled from lane %u, which took no part", origin->from_lane);
    else
        finding_say_threads(finding, " read %s%s before anything wrote it", what_was_read(origin).text,
                            origin->has_others ? ", and others," : "");
    if (!finding_is_new(finding)) return;
    if (step->instruction->place && step->instruction->place != origin->place)
        finding_relate(finding, step->instruction->place, "the value %s here", USES[use]);
    explain(check, origin, finding);
}

void origin_report_output(UnwrittenCheck *check, Taint taint, const Buffer *output, size_t offset,
                          uint32_t element_size) {
    taint = first_of_its_buffer(check, taint);
    Origin *origin = origin_at(check, taint);
    Finding *finding = finding_at(check->findings, code_of(origin), origin->place, taint / 2 + 2U, 1);
    if (!finding_is_new(finding)) return;
    Phrase element = describe_element(output, (int64_t)offset, element_size);
    if (origin->is_shuffle)
        finding_say(finding, "%s comes from a shuffle with lane %u, which took no part", element.text,
                    origin->from_lane);
    else
        finding_say(finding, "%s comes from reading %s before anything wrote it", element.text,
                    what_was_read(origin).text);
    explain(check, origin, finding);
}
