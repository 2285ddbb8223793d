// Tells waiting from working, and moves the clock when every thread waits.
#include "base/map.h"
#include "simulator/machine/internal.h"

enum { LONGEST_SLEEP_NS = 1000000, PASSES_BETWEEN_YIELDS = 256, IDLE_ROUNDS = 32, SHORTEST_JUMP_NS = 100 };
static const uint64_t MOST_TRIES_SKIPPED = (uint64_t)1 << 60;
static const uint64_t SECOND_NS = 1000000000;
// A wait that outlasts this is taken to be for ever.
static const uint64_t PATIENCE_NS = 10000 * (uint64_t)1000000000;

static uint64_t value_of(const Warp *warp, Register which, unsigned lane) {
    return lane_get(warp_source(warp, which.slot), which.width, lane);
}

static uint64_t fingerprint(const Warp *warp, const Register *registers, size_t count, uint64_t local_version) {
    uint64_t hash = hash_mix(warp->active, local_version);
    for (size_t i = 0; i < count; i++)
        EACH_LANE(lane, warp->active)
            hash = (hash ^ value_of(warp, registers[i], lane)) * 0x9e3779b97f4a7c15U + (hash >> 32);
    return hash;
}

// How far the count can go before a comparison might change: at a bound, or where it wraps.
static uint64_t room_to_count(const Warp *warp, const Counter *counter, unsigned lane) {
    uint64_t all = counter->count.width == WIDTH_64 ? UINT64_MAX : UINT32_MAX, step = (uint64_t)(int64_t)counter->step;
    uint64_t count = value_of(warp, counter->count, lane), room = -count * step & all >> 1;
    VEC_EACH(bound, &counter->bounds) {
        uint64_t distance = (value_of(warp, *bound, lane) - count) * step & all;
        room = distance < room ? distance : room;
    }
    return room;
}

// While nothing else changes, one try is like the next.
static void skip_tries(Warp *warp, const Counter *counter, LoopWatch *watch) {
    enum { MARGIN = 2 };
    uint64_t before = watch->uncounted;
    watch->uncounted = fingerprint(warp, counter->others.items, counter->others.count, warp->local_version);
    if (watch->uncounted != before || watch->repeating) return;
    EACH_LANE(lane, warp->active) {
        uint64_t room = room_to_count(warp, counter, lane), wanted = warp->machine->idle.tries_to_skip;
        if (room <= MARGIN) continue;
        uint64_t tries = room - MARGIN < wanted ? room - MARGIN : wanted;
        lane_set(warp->registers + counter->count.slot, counter->count.width, lane,
                 value_of(warp, counter->count, lane) + tries * (uint64_t)(int64_t)counter->step);
    }
}

static const LoopWatch *watch_of(const Warp *warp, int32_t loop) {
    int32_t watch = warp_program(warp)->loops.items[loop].watch;
    return watch < 0 ? NULL : &warp->watches[watch];
}

int32_t warp_waiting_loop(const Warp *warp) {
    int32_t found = NO_LOOP;
    for (int32_t loop = warp->last_loop; loop != NO_LOOP; loop = warp_program(warp)->loops.items[loop].outer) {
        const LoopWatch *watch = watch_of(warp, loop);
        if (watch && watch->waiting && watch->memory_version == warp->machine->memory.version) found = loop;
    }
    return found;
}

const Loop *warp_polling_loop(const Warp *warp) {
    int32_t index = warp_waiting_loop(warp);
    const Loop *loop = index == NO_LOOP ? NULL : &warp_program(warp)->loops.items[index];
    return loop && loop->reads_memory ? loop : NULL;
}

// A loop that moves from flag to flag, with a timed wait for each, makes progress although it reads the clock.
static bool polls_new_address(const Warp *warp, LoopWatch *watch, bool same_memory) {
    uint64_t address = warp->polled_address;
    if (!same_memory || !watch->highest_polled) watch->lowest_polled = watch->highest_polled = address;
    if (!address || (address >= watch->lowest_polled && address <= watch->highest_polled)) return false;
    if (address < watch->lowest_polled)
        watch->lowest_polled = address;
    else
        watch->highest_polled = address;
    return true;
}

static void observe(Warp *warp, const Loop *loop, LoopWatch *watch) {
    bool same_memory = watch->memory_version == warp->machine->memory.version;
    uint64_t now = fingerprint(warp, loop->state.items, loop->state.count, loop->reads_clock ? 0 : warp->local_version);
    watch->repeating = same_memory && watch->fingerprint == now;
    // A loop that counts its tries, or watches the clock, waits although its registers change.
    bool polls_again = loop->reads_memory && warp->polled_address && warp->polled_address == watch->polled_address;
    bool watches_clock = loop->reads_clock && !polls_new_address(warp, watch, same_memory);
    watch->waiting = watch->repeating || (same_memory && (polls_again || watches_clock));
    watch->fingerprint = now;
    watch->memory_version = warp->machine->memory.version;
    watch->polled_address = warp->polled_address;
    watch->passes++;
    warp->polled_address = 0;
    // A delay that keeps storing never lets the machine rest, so the clock speeds up for it instead.
    if (loop->reads_clock && !loop->reads_memory && !same_memory) warp->machine->skipped_ns += watch->passes / 16;
}

bool wait_note_pass(Warp *warp, int32_t index) {
    const Program *program = warp_program(warp);
    const Loop *loop = &program->loops.items[index];
    warp->last_loop = index;
    LoopWatch *watch = loop->watch < 0 ? NULL : &warp->watches[loop->watch];
    if (watch) observe(warp, loop, watch);
    if (!warp->machine->progressed && (!program->watch_count || warp_waiting_loop(warp) == NO_LOOP))
        warp->machine->progressed = true;
    if (!watch) return false;
    if (!watch->waiting) return watch->passes % PASSES_BETWEEN_YIELDS == 0;

    IdleStreak *idle = &warp->machine->idle;
    if (idle->tries_to_skip && loop->counter.step) skip_tries(warp, &loop->counter, watch);
    if (!watch->repeating) idle->last_counting_round = idle->rounds;
    idle->waits_for_time |= loop->reads_clock;
    idle->waits_for_memory |= loop->reads_memory;
    idle->only_delays |= loop->reads_clock && !loop->reads_memory && warp_waiting_loop(warp) == index;
    return true;
}

void wait_sleep(const Step *step) {
    Warp *warp = step->warp;
    EACH_LANE(lane, step->lanes) {
        uint64_t duration = warp_read(warp, step->instruction, 0, lane);
        uint64_t wake_ns = machine_now_ns(warp->machine) + (duration < LONGEST_SLEEP_NS ? duration : LONGEST_SLEEP_NS);
        if (wake_ns > warp->wake_ns) warp->wake_ns = wake_ns;
    }
    warp_suspend(warp, &warp->asleep);
}

void wait_wake(Warp *warp) {
    if (machine_now_ns(warp->machine) >= warp->wake_ns) warp_resume(warp, &warp->asleep, warp->asleep);
}

// How long until the first sleeper wakes, or UINT64_MAX.
static uint64_t survey_sleepers(Machine *machine, IdleStreak *idle, bool *one_has_work) {
    uint64_t now = machine_now_ns(machine), soonest = UINT64_MAX;
    VEC_EACH(block, &machine->resident) {
        for (const Warp *warp = (*block)->warps; warp < (*block)->warps + (*block)->warp_count; warp++) {
            if (!warp->asleep) continue;
            uint64_t left = warp->wake_ns > now ? warp->wake_ns - now : 0;
            soonest = left < soonest ? left : soonest;
            idle->waits_for_time = true;
            *one_has_work |= warp_waiting_loop(warp) == NO_LOOP;
        }
    }
    return soonest;
}

static void skip_time(Machine *machine, uint64_t nanoseconds) {
    machine->skipped_ns += nanoseconds;
    machine->idle.skipped_ns += nanoseconds;
}

// Each jump is a fraction of the wait so far, so that any wait ends soon and none overshoots by much.
static uint64_t next_jump(const IdleStreak *idle) {
    return SHORTEST_JUMP_NS + idle->skipped_ns / (idle->skipped_ns < SECOND_NS ? 16 : 2);
}

bool wait_while_idle(Machine *machine, bool host_is_polling) {
    IdleStreak *idle = &machine->idle;
    idle->rounds++;
    bool sleeper_has_work = false;
    uint64_t until_wake = survey_sleepers(machine, idle, &sleeper_has_work);
    if (until_wake != UINT64_MAX) skip_time(machine, until_wake);

    // Code without loops may also pass some rounds with nothing to show.
    uint64_t quiet_turns = 0;
    VEC_EACH(grid, &machine->grids)
        if ((*grid)->program->max_turns_without_looping > quiet_turns)
            quiet_turns = (*grid)->program->max_turns_without_looping;
    uint64_t settled = IDLE_ROUNDS + quiet_turns;
    if (idle->rounds < settled) return true;

    bool can_time_help = idle->waits_for_time && idle->skipped_ns < PATIENCE_NS;
    if (can_time_help) skip_time(machine, next_jump(idle));
    if (host_is_polling && idle->waits_for_memory) return false;
    if (!can_time_help && idle->rounds - idle->last_counting_round >= settled) return false;
    if (!idle->reported && idle->waits_for_memory && !idle->only_delays && !sleeper_has_work) {
        idle->reported = true;
        EMIT(machine, wait_expired,
             &(Halt){.kind = HALT_STALLED, .blocks = machine->resident.items, .block_count = machine->resident.count});
    }
    // All waits speed up alike, so that the shortest is still the first to give up.
    if (idle->reported && idle->tries_to_skip < MOST_TRIES_SKIPPED) idle->tries_to_skip += idle->tries_to_skip / 2 + 1;
    return true;
}
