// The two accesses of a race, among the barriers that their threads passed before, between and after them.
#include "simulator/measure/trace/tracer.h"

enum { MAX_RACES = 3, BARRIERS_REMEMBERED = 1 << 14, SHOWN_BETWEEN = 3, WHOLE_BLOCK = UINT16_MAX };

typedef struct {
    uint32_t serial, time; // as in a Stamp
    LaneMask lanes;
    uint16_t warp; // or WHOLE_BLOCK
    Place place;
    bool is_syncwarp;
} Passage;

typedef struct {
    RaceTrace trace;
    Stamp stamps[2];
    unsigned awaited; // the sides whose next barrier is still to come
} Race;

static Passage *passages; // a ring
static uint64_t passed;
static VEC(Race) races;

static unsigned sides_in(const Race *race, const Passage *passage) {
    unsigned sides = 0;
    for (unsigned side = 0; side < 2; side++) {
        Stamp stamp = race->stamps[side];
        bool is_among = passage->warp == WHOLE_BLOCK ||
                        (passage->warp == stamp.thread / WARP_SIZE && passage->lanes >> stamp.thread % WARP_SIZE & 1);
        if (stamp.serial == passage->serial && is_among) sides |= 1U << side;
    }
    return sides;
}

static void add_barrier(Race *race, const Passage *passage) {
    RaceMoment moment = {sides_in(race, passage), .location = trace_location(passage->place)};
    moment.barrier = passage->is_syncwarp ? MOMENT_SYNCWARP : MOMENT_SYNCTHREADS;
    VEC_PUSH(&race->trace.moments, moment);
}

static void add_access(Race *race, unsigned side, RaceSide access) {
    VEC_PUSH(&race->trace.moments,
             (RaceMoment){side, xstrdup(access.verb), MOMENT_ACCESS, trace_location(access.place)});
}

static void note_passage(const Warp *warp, uint16_t index, LaneMask lanes, const Instruction *instruction) {
    const BlockOrder *order = warp->block->notes[NOTE_ORDER];
    if (!order || warp_task(warp)->is_own) return;
    if (!passages) passages = xcalloc(BARRIERS_REMEMBERED, sizeof *passages);
    Passage *passage = &passages[passed++ % BARRIERS_REMEMBERED];
    *passage =
        (Passage){order->serial, order->now, lanes, index, instruction->place, instruction->opcode == OP_EXCHANGE};
    VEC_EACH(race, &races) {
        if (!(race->awaited & sides_in(race, passage))) continue;
        race->awaited &= ~sides_in(race, passage);
        add_barrier(race, passage);
    }
}

static void on_barrier(const BarrierPass *pass) {
    for (const Warp *warp = pass->block->warps; warp < pass->block->warps + pass->block->warp_count; warp++) {
        LaneMask lanes = pass->lanes[warp->index];
        if (!lanes) continue;
        note_passage(warp, pass->whole_block ? WHOLE_BLOCK : (uint16_t)warp->index, lanes,
                     warp_waits_at(warp, lanes_first(lanes)));
        if (pass->whole_block) return;
    }
}

static void on_exchange(const Exchange *exchange) {
    const Instruction *instruction = exchange->instructions[lanes_first(exchange->lanes)];
    if (instruction->exchange.kind == EXCHANGE_SYNC)
        note_passage(exchange->warp, (uint16_t)exchange->warp->index, exchange->lanes, instruction);
}

static const Passage *passage_at(uint64_t number) {
    return &passages[number % BARRIERS_REMEMBERED];
}

static uint64_t oldest_passage(void) {
    return passed > BARRIERS_REMEMBERED ? passed - BARRIERS_REMEMBERED : 0;
}

// The last barrier before one side's access, or NULL.
static const Passage *passage_before(const Race *race, unsigned side) {
    for (uint64_t number = passed; number-- > oldest_passage();) {
        const Passage *passage = passage_at(number);
        if (sides_in(race, passage) >> side & 1 && passage->time <= race->stamps[side].time) return passage;
    }
    return NULL;
}

static bool follows_earlier(const Race *race, const Passage *passage) {
    return passage->serial == race->stamps[0].serial && passage->time > race->stamps[0].time;
}

static void add_moments(Race *race, RaceSide earlier, RaceSide later) {
    const Passage *first = passage_before(race, 0), *second = passage_before(race, 1);
    if (first) add_barrier(race, first);
    if (second && second != first && !follows_earlier(race, second)) add_barrier(race, second);
    add_access(race, SIDE_EARLIER, earlier);
    unsigned between = 0;
    for (uint64_t number = oldest_passage(); number < passed; number++) {
        const Passage *passage = passage_at(number);
        if (!sides_in(race, passage) || !follows_earlier(race, passage)) continue;
        if (between++ < SHOWN_BETWEEN) add_barrier(race, passage);
        race->awaited &= ~(sides_in(race, passage) & SIDE_EARLIER);
    }
    add_access(race, SIDE_LATER, later);
}

void trace_race(const char *code, const char *element, RaceSide earlier, RaceSide later) {
    if (!trace_is_on(PICTURE_RACE) || races.count == MAX_RACES) return;
    RaceTrace trace = {finding_code_parse(code), xstrdup(element), xstrdup(earlier.who), xstrdup(later.who),
                       .same_block = earlier.party.stamp.serial == later.party.stamp.serial};
    Race race = {trace, {earlier.party.stamp, later.party.stamp}, .awaited = SIDE_BOTH};
    add_moments(&race, earlier, later);
    VEC_PUSH(&races, race);
}

static void flush(void) {
    VEC_EACH(race, &races) trace_write((Trace){PICTURE_RACE, .race = race->trace});
    VEC_FREE(&races);
}

const Tracer race_tracer = {{.barrier = on_barrier, .exchange = on_exchange}, flush};
