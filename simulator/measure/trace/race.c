// The two accesses of a race, among the barriers that their threads passed before, between and after them.
#include "simulator/measure/trace/tracer.h"

enum { MAX_RACES = 3, BARRIERS_REMEMBERED = 1 << 14, SHOWN_BETWEEN = 3, WHOLE_BLOCK = UINT16_MAX };

typedef struct {
    uint32_t serial, time; // as in a Stamp
    LaneMask lanes;
    uint16_t warp; // or WHOLE_BLOCK
    Place place;
    bool is_syncwarp;
} PassedBarrier;

typedef struct {
    RaceTrace trace;
    Stamp stamps[2];
    unsigned awaited; // the sides whose next barrier is still to come
} Race;

typedef struct {
    Tracer base;
    PassedBarrier passages[BARRIERS_REMEMBERED]; // a ring
    uint64_t passed;
    VEC(Race) races;
} RaceTracer;

static unsigned sides_in(const Race *race, const PassedBarrier *passage) {
    unsigned sides = 0;
    for (unsigned side = 0; side < 2; side++) {
        Stamp stamp = race->stamps[side];
        bool is_among = passage->warp == WHOLE_BLOCK ||
                        (passage->warp == stamp.thread / WARP_SIZE && passage->lanes >> stamp.thread % WARP_SIZE & 1);
        if (stamp.serial == passage->serial && is_among) sides |= 1U << side;
    }
    return sides;
}

static void add_barrier(Race *race, const PassedBarrier *passage) {
    RaceMoment moment = {sides_in(race, passage), .location = trace_location(passage->place)};
    moment.barrier = passage->is_syncwarp ? MOMENT_SYNCWARP : MOMENT_SYNCTHREADS;
    VEC_PUSH(&race->trace.moments, moment);
}

static void add_access(Race *race, unsigned side, ConflictSide access) {
    VEC_PUSH(&race->trace.moments,
             (RaceMoment){side, xstrdup(access.verb), MOMENT_ACCESS, trace_location(access.place)});
}

static void note_passage(RaceTracer *tracer, const Warp *warp, uint16_t index, LaneMask lanes,
                         const Instruction *instruction) {
    if (!tracer->base.hb || warp_task(warp)->from_checker) return;
    const BlockOrder *order = order_of_block(tracer->base.hb, warp->block);

    PassedBarrier *passage = &tracer->passages[tracer->passed++ % BARRIERS_REMEMBERED];
    *passage = (PassedBarrier){order->serial, order->now,         lanes,
                               index,         instruction->place, instruction->opcode == OP_EXCHANGE};
    VEC_EACH(race, &tracer->races) {
        if (!(race->awaited & sides_in(race, passage))) continue;
        race->awaited &= ~sides_in(race, passage);
        add_barrier(race, passage);
    }
}

static void on_barrier(void *state, const BarrierPass *pass) {
    RaceTracer *tracer = state;
    for (const Warp *warp = pass->block->warps; warp < pass->block->warps + pass->block->warp_count; warp++) {
        LaneMask lanes = pass->lanes[warp->index];
        if (!lanes) continue;
        note_passage(tracer, warp, pass->whole_block ? WHOLE_BLOCK : (uint16_t)warp->index, lanes,
                     warp_waits_at(warp, lanes_first(lanes)));
        if (pass->whole_block) return;
    }
}

static void on_exchange(void *state, const Exchange *exchange) {
    RaceTracer *tracer = state;
    const Instruction *instruction = exchange->instructions[lanes_first(exchange->lanes)];
    if (instruction->exchange.kind == EXCHANGE_SYNC)
        note_passage(tracer, exchange->warp, (uint16_t)exchange->warp->index, exchange->lanes, instruction);
}

static const PassedBarrier *passage_at(RaceTracer *tracer, uint64_t number) {
    return &tracer->passages[number % BARRIERS_REMEMBERED];
}

static uint64_t oldest_passage(RaceTracer *tracer) {
    return tracer->passed > BARRIERS_REMEMBERED ? tracer->passed - BARRIERS_REMEMBERED : 0;
}

// The last barrier before one side's access, or NULL.
static const PassedBarrier *passage_before(RaceTracer *tracer, const Race *race, unsigned side) {
    for (uint64_t number = tracer->passed; number-- > oldest_passage(tracer);) {
        const PassedBarrier *passage = passage_at(tracer, number);
        if (sides_in(race, passage) >> side & 1 && passage->time <= race->stamps[side].time) return passage;
    }
    return NULL;
}

static bool follows_earlier(const Race *race, const PassedBarrier *passage) {
    return passage->serial == race->stamps[0].serial && passage->time > race->stamps[0].time;
}

static void add_moments(RaceTracer *tracer, Race *race, ConflictSide earlier, ConflictSide later) {
    const PassedBarrier *first = passage_before(tracer, race, 0), *second = passage_before(tracer, race, 1);
    if (first) add_barrier(race, first);
    if (second && second != first && !follows_earlier(race, second)) add_barrier(race, second);
    add_access(race, SIDE_EARLIER, earlier);
    unsigned between = 0;
    for (uint64_t number = oldest_passage(tracer); number < tracer->passed; number++) {
        const PassedBarrier *passage = passage_at(tracer, number);
        if (!sides_in(race, passage) || !follows_earlier(race, passage)) continue;
        if (between++ < SHOWN_BETWEEN) add_barrier(race, passage);
        race->awaited &= ~(sides_in(race, passage) & SIDE_EARLIER);
    }
    add_access(race, SIDE_LATER, later);
}

void trace_race(void *state, const WordedConflict *conflict) {
    RaceTracer *tracer = state;
    ConflictSide earlier = conflict->earlier, later = conflict->later;
    if (tracer->races.count == MAX_RACES) return;
    RaceTrace trace = {conflict->code, xstrdup(conflict->element), xstrdup(earlier.who), xstrdup(later.who),
                       .same_block = earlier.stamp.serial == later.stamp.serial};
    Race race = {trace, {earlier.stamp, later.stamp}, .awaited = SIDE_BOTH};
    add_moments(tracer, &race, earlier, later);
    VEC_PUSH(&tracer->races, race);
}

static void flush(void *state) {
    RaceTracer *tracer = state;
    VEC_EACH(race, &tracer->races) trace_write(&tracer->base, (Trace){PICTURE_RACE, .race = race->trace});
    VEC_FREE(&tracer->races);
}

const TracerKind race_tracer = {
    sizeof(RaceTracer), {.barrier = on_barrier, .exchange = on_exchange, .free = flush}, flush};
