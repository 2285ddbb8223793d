// assert: a kernel's assertion failed, or it trapped.
#include "simulator/checks/checks.h"

static void on_assertion(void *findings, const Assertion *assertion) {
    const Step *step = &assertion->step;
    Finding *finding = finding_in_warp(findings, FINDING_ASSERT, step->warp, step->lanes, step->instruction->place, 0);
    if (!finding_is_new(finding)) return;
    if (assertion->condition)
        finding_say_threads(finding, " failed the assertion `%s`", assertion->condition);
    else
        finding_say_threads(finding, " ran into a trap");
    finding_help(finding,
                 "That ends the kernel, and every later CUDA call fails. What is special about these threads?");
    finding_publish(finding);
}

const Observer assertion_check = {.assertion = on_assertion};
