// Says why a run cannot go on: unsupported, timeout, or else a deadlock.
#include <inttypes.h>

#include "simulator/checks/checks.h"
#include "simulator/checks/host.h"
#include "simulator/checks/order/halt/deadlock.h"

void unsupported_report(FindingLog *findings, Place place, const char *message) {
    findings->in_checker_work = false;
    Finding *finding = finding_at(findings, FINDING_UNSUPPORTED, place, 0, 1);
    finding_say(finding, "%s", message);
    finding_help(finding, "This says nothing about whether the program is right. On a real GPU, use --device gpu.");
    finding_publish(finding);
}

static void report_feature(FindingLog *findings, const Halt *halt) {
    SCOPED_FREE char *message = xasprintf("the simulator does not support %s", halt->feature);
    const Step *step = &halt->step;
    Place place = step->warp ? step->instruction->place ?: warp_task(step->warp)->place : NO_PLACE;
    unsupported_report(findings, place, message);
}

// The outermost of the loops around the warp's last that never ends, if that is known, or else the last itself.
static const Loop *loop_of(const Warp *warp) {
    int32_t loop = warp_waiting_loop(warp);
    if (loop == NO_LOOP) loop = warp->last_loop;
    return loop == NO_LOOP ? NULL : &warp_program(warp)->loops.items[loop];
}

static const Warp *busy_warp(const Halt *halt) {
    const Warp *found = NULL;
    for (size_t i = 0; i < halt->block_count; i++) {
        const Block *block = halt->blocks[i];
        for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            if (!warp_running_lanes(warp)) continue;
            if (loop_of(warp) && warp_waiting_loop(warp) == NO_LOOP) return warp;
            if (!found || loop_of(warp)) found = warp;
        }
    }
    return found;
}

static void report_timeout(FindingLog *findings, const Halt *halt) {
    const Warp *warp = busy_warp(halt);
    const Loop *loop = warp ? loop_of(warp) : NULL;
    // Between two batches of a grid, none of its blocks need be resident.
    const Machine *machine = findings->machine;
    const Grid *grid = warp ? warp->block->grid : machine->grids.count ? machine->grids.items[0] : NULL;
    Place place = loop && loop->place ? loop->place : grid ? grid->task->place : NO_PLACE;
    Finding *finding =
        warp ? finding_in_warp(findings, FINDING_TIMEOUT, warp, warp_running_lanes(warp), place, 0) : NULL;
    findings->in_checker_work = false;
    if (!finding) finding = finding_at(findings, FINDING_TIMEOUT, place, 0, 1);
    if (halt->kind == HALT_STALLED) {
        finding_say(finding, "this loop never ends: nothing that it tests changes from one pass to the next");
        finding_help(finding, "What is meant to move it towards its end?");
    } else {
        finding_say(finding, "the device was still %s when the run reached its limit",
                    loop ? "in this loop" : "at work");
        finding_help(
            finding, "%s",
            loop ? "Can the loop's condition ever become false? If it can, the work is too much for the simulator."
                 : "The work is too much for the simulator. Is the grid much larger than the data?");
        finding_set_unfinished(finding, machine->interrupted ? UNFINISHED_DEVICE : UNFINISHED_STEPS);
        if (grid && !grid->task->from_checker)
            finding_relate(finding, NO_PLACE, "`%s` had finished %" PRIu64 " of %" PRIu64 " block%s", grid->task->what,
                           grid->blocks_finished, grid->block_count, plural(grid->block_count));
    }
    finding_publish(finding);
}

static void on_halt(void *findings, const Halt *halt) {
    bool is_idle = halt->kind == HALT_STALLED || halt->kind == HALT_STEPS_IDLE;
    if (halt->kind == HALT_UNSUPPORTED)
        report_feature(findings, halt);
    else if (!is_idle || !deadlock_report(findings, halt, false))
        report_timeout(findings, halt);
}

static void on_wait_expired(void *state, const Halt *halt) {
    FindingLog *findings = state;
    if (findings->is_checking) deadlock_report(findings, halt, true);
}

const Observer halt_check = {.wait_expired = on_wait_expired, .halt = on_halt};
