#include "simulator/simulation/simulation.h"

#include "simulator/checks/observers.h"
#include "simulator/findings/finding.h"
#include "simulator/measure/trace/trace.h"
#include "simulator/ordering/order.h"

enum { CHECK = 1 << MODE_CHECK, PROFILE = 1 << MODE_PROFILE, ALWAYS = CHECK | PROFILE | 1 << MODE_PLAIN };

// The order matters where one builds on another: order before race, race before unwritten, counts before profile.
static const struct {
    const Observer *observer;
    unsigned modes;
} OBSERVERS[] = {
    {&task_order_observer, CHECK},
    {&thread_order_observer, CHECK},
    {&race_check, CHECK},
    {&missing_sync_check, CHECK},
    {&unwritten_check, CHECK},
    {&out_of_bounds_check, CHECK},
    {&misaligned_check, CHECK},
    {&use_after_free_check, CHECK},
    {&bad_pointer_check, CHECK},
    {&heap_exhausted_check, CHECK},
    {&barrier_divergence_check, CHECK},
    {&warp_mask_check, CHECK},
    {&deadlock_check, CHECK},
    {&printf_format_check, CHECK},
    {&printf_overflow_check, CHECK},
    {&assertion_check, CHECK},
    {&api_error_check, CHECK},
    {&launch_config_check, CHECK},
    {&pending_launch_limit_check, CHECK},
    {&refusal_check, CHECK},
    {&writers_observer, CHECK | PROFILE},
    {&counts_check, CHECK | PROFILE},
    {&profile_check, PROFILE},
    {&halt_check, ALWAYS},
};

static CheckMode current_mode = MODE_PLAIN;

void checks_start(CheckMode mode) {
    current_mode = mode;
    for (size_t i = 0; i < COUNT_OF(OBSERVERS); i++)
        if (OBSERVERS[i].modes >> mode & 1) events_observe(OBSERVERS[i].observer);
}

CheckMode checks_mode(void) {
    return current_mode;
}

void checks_finish(void) {
    if (current_mode == MODE_PROFILE) profile_finish();
    findings_flush();
    trace_finish();
}
