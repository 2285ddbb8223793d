#include "simulator/checks/race/report.h"

#include <stdio.h>

#include "simulator/findings/describe.h"
#include "simulator/findings/finding.h"
#include "simulator/machine/machine.h"
#include "simulator/measure/trace/trace.h"

static const Task *task_of(Party party) {
    return party.stamp.serial ? order_task_of(party.stamp.serial)->task : NULL;
}

static const Task *root_of(const Task *task) {
    while (task && task->parent) task = task->parent;
    return task;
}

static unsigned depth_of(const Task *task) {
    unsigned depth = 0;
    for (; task; task = task->parent) depth++;
    return depth;
}

static bool writes(Party party) {
    return party.kind == SET_WRITES || party.kind == SET_ATOMIC_WRITES;
}

static bool is_atomic(Party party) {
    return party.kind >= SET_ATOMIC_WRITES && !(party.stamp.flags & STAMP_VOLATILE);
}

static const char *verb(Party party) {
    return is_atomic(party) ? (writes(party) ? "atomically updates" : "atomically reads")
           : writes(party)  ? "writes"
                            : "reads";
}

static Place place_of(Party party) {
    return party.stamp.place || !task_of(party) ? place_numbered(&executable.places, party.stamp.place)
                                                : task_of(party)->place;
}

static Phrase who(Party party, bool names_grid) {
    const Task *task = task_of(party);
    Phrase phrase = {"the host"};
    if (task && task->launch.kernel) {
        uint64_t block = party.stamp.serial - order_task_of(party.stamp.serial)->first_serial;
        Phrase thread = describe_thread(&task->launch, block, party.stamp.thread);
        if (!names_grid) return thread;
        snprintf(phrase.text, sizeof phrase.text, "%.90s of `%.90s`", thread.text, task->what);
    } else if (task) {
        snprintf(phrase.text, sizeof phrase.text, "%s", task->what);
    }
    return phrase;
}

static Phrase which_work(Party party) {
    const Task *task = root_of(task_of(party));
    Phrase phrase = {"the host"};
    if (!task) return phrase;
    const Task *own = task_of(party);
    const char *quote = own->launch.kernel ? "`" : "";
    Phrase stream = describe_stream(task->stream);
    if (own == task)
        snprintf(phrase.text, sizeof phrase.text, "%s%.120s%s in %.40s", quote, own->what, quote, stream.text);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s%.60s%s (started by `%.60s` in %.40s)", quote, own->what, quote,
                 task->what, stream.text);
    return phrase;
}

static bool is_warp_synchronous(Party a, Party b) {
    return a.stamp.flags & b.stamp.flags & STAMP_VOLATILE && a.stamp.serial == b.stamp.serial &&
           a.stamp.thread / WARP_SIZE == b.stamp.thread / WARP_SIZE;
}

static const char *race_help(Party shown, Party other) {
    Stamp a = shown.stamp, b = other.stamp;
    if (task_of(shown) != task_of(other))
        return "A child grid runs at no set time. It sees what its launching thread wrote before the launch, and its "
               "results can be read from a tail launch, or by the host.";
    if (is_atomic(shown) && is_atomic(other))
        return "An atomic whose name ends in _block is atomic only among one block's threads.";
    if (is_warp_synchronous(shown, other) && writes(shown) != writes(other))
        return "Since Volta, lanes of a warp need not run in step, and volatile does not make them. Put __syncwarp() "
               "between each step's reads and writes, or use shuffles.";
    if (a.place == b.place && writes(shown) != writes(other))
        return a.serial != b.serial
                   ? "Threads that update one element need an atomic. If they read their neighbours' elements, write "
                     "the results to a second array, since blocks run in any order."
                   : "Threads that update one element need an atomic. If they read their neighbours' elements, which "
                     "barrier keeps each read apart from the writes before and after it?";
    if (a.serial != b.serial)
        return "Blocks run in any order, and __syncthreads() does not reach across them. Use atomics, a second kernel, "
               "or __threadfence() before the flag that says the data is ready.";
    if (writes(shown) && writes(other) && a.place == b.place)
        return "Either value may remain. Should each thread have its own element?";
    if (a.thread / WARP_SIZE == b.thread / WARP_SIZE)
        return "Even lanes of one warp need not run in step. "
               "Which __syncthreads() or __syncwarp() keeps these two apart?";
    return "Warps run in any order. Which __syncthreads() keeps these two apart, on every pass of a loop?";
}

static void describe_race(Finding *finding, const Conflict *conflict, Party shown, Party other) {
    bool names_grid = task_of(shown) != task_of(other);
    Phrase element = describe_element(conflict->buffer, (int64_t)conflict->offset, conflict->size);
    if (conflict->is_same_value) {
        finding_say(finding, "several threads write the same value to %s, in no set order", element.text);
        finding_help(finding, "The result is the same either way, but one thread, or an atomic, would say so plainly.");
    } else {
        finding_say(finding, "%s %s %s, and nothing orders that with another thread's %s", who(shown, names_grid).text,
                    verb(shown), element.text,
                    is_atomic(other) ? "atomic"
                    : writes(other)  ? "write"
                                     : "read");
        finding_help(finding, "%s", race_help(shown, other));
    }
    finding_relate(finding, place_of(other), "%s %s it here", who(other, names_grid).text, verb(other));
}

static void relate_issue(Finding *finding, Party party) {
    const Task *task = root_of(task_of(party));
    if (task && task->place && task->place != place_of(party))
        finding_relate(finding, task->place, "`%s` is launched here", task->what);
}

static void describe_missing_sync(Finding *finding, const Conflict *conflict, Party shown, Party other) {
    finding_say(finding, "%s %s %s while %s may still be %s it", which_work(shown).text,
                writes(shown) ? "writes" : "reads", describe_buffer(conflict->buffer).text, which_work(other).text,
                writes(other) ? "writing" : "reading");
    finding_relate(finding, place_of(other), "%s %s it here", who(other, true).text, verb(other));
    relate_issue(finding, other);
    if (!conflict->warp || task_of(shown) != warp_task(conflict->warp)) relate_issue(finding, shown);
    finding_help(finding, task_of(shown)
                              ? "Work in different streams has no order. Record an event in one stream and make "
                                "the other wait for it, or use one stream for both."
                              : "Launches and async copies return at once. Synchronise the stream, an event or "
                                "the device before the host touches this memory.");
}

// The finding stands at the same one of the two lines whichever access came first in this run.
static bool shows_later(const Conflict *conflict, bool between_streams) {
    Party earlier = conflict->earlier, later = conflict->later;
    if (!later.stamp.serial) return true;
    if (between_streams) return root_of(task_of(later))->number > root_of(task_of(earlier))->number;
    if (is_atomic(earlier) != is_atomic(later)) return is_atomic(earlier);
    // A parent and its child may each read what the other writes, which is one mistake: the parent did not wait.
    unsigned earlier_depth = depth_of(task_of(earlier)), later_depth = depth_of(task_of(later));
    if (earlier_depth != later_depth) return later_depth < earlier_depth;
    if (writes(earlier) != writes(later)) return writes(earlier);
    return place_line(place_of(later)) >= place_line(place_of(earlier));
}

static void trace_conflict(const Conflict *conflict, bool between_streams) {
    Party earlier = conflict->earlier, later = conflict->later;
    bool names_grid = task_of(earlier) != task_of(later);
    Phrase first = between_streams ? which_work(earlier) : who(earlier, names_grid);
    Phrase second = between_streams ? which_work(later) : who(later, names_grid);
    Phrase element = between_streams ? describe_buffer(conflict->buffer)
                                     : describe_element(conflict->buffer, (int64_t)conflict->offset, conflict->size);
    trace_race(between_streams           ? "missing-sync"
               : conflict->is_same_value ? "same-value-race"
                                         : "race",
               element.text, (RaceSide){earlier, place_of(earlier), first.text, verb(earlier)},
               (RaceSide){later, place_of(later), second.text, verb(later)});
}

// An unrolled warp-synchronous reduction is one mistake, so its first racing line stands for the rest.
static bool repeats_a_mistake(const Conflict *conflict, Place place, Place other_place) {
    static struct {
        const Program *program;
        Place place, other_place;
    } first;
    if (!conflict->warp || conflict->is_same_value || !is_warp_synchronous(conflict->earlier, conflict->later))
        return false;
    if (first.program == warp_program(conflict->warp) && findings_include(FINDING_RACE, first.place))
        return place != first.place || other_place != first.other_place;
    first.program = warp_program(conflict->warp), first.place = place, first.other_place = other_place;
    return false;
}

void race_report(const Conflict *conflict) {
    const Task *earlier_task = task_of(conflict->earlier), *later_task = task_of(conflict->later);
    if (earlier_task->is_own) return;
    bool between_streams = root_of(earlier_task) != root_of(later_task) && !conflict->is_same_value;
    FindingCode code = between_streams           ? FINDING_MISSING_SYNC
                       : conflict->is_same_value ? FINDING_SAME_VALUE_RACE
                                                 : FINDING_RACE;
    bool later_is_shown = shows_later(conflict, between_streams);
    Party shown = later_is_shown ? conflict->later : conflict->earlier,
          other = later_is_shown ? conflict->earlier : conflict->later;
    Place place = place_of(shown);
    if (repeats_a_mistake(conflict, place, place_of(other))) return;
    if (conflict->is_same_value && findings_include(FINDING_MISSING_SYNC, place)) return;

    uint64_t variant = place_number(place_of(other));
    Finding *finding =
        conflict->warp
            ? finding_in_warp(code, conflict->warp, LANE_BIT(conflict->later.stamp.thread % WARP_SIZE), place, variant)
        : later_task ? finding_in_task(code, later_task, place, variant)
                     : finding_at(code, place, variant, 1);
    if (!finding_is_new(finding)) return;
    if (between_streams)
        describe_missing_sync(finding, conflict, shown, other);
    else
        describe_race(finding, conflict, shown, other);
    finding_relate_buffer(finding, conflict->buffer);
    finding_publish(finding);
    trace_conflict(conflict, between_streams);
}
