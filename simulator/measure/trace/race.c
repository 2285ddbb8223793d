// The two accesses of a race, among the barriers that their threads passed before, between and after them.
#include "simulator/measure/trace/trace.h"

enum { MAX_RACES = 3, BARRIERS_REMEMBERED = 1 << 14, SHOWN_BETWEEN = 3, WHOLE_BLOCK = UINT16_MAX };
enum { EARLIER = 1, LATER = 2, BOTH = EARLIER | LATER };

typedef struct {
    uint32_t serial, time; // as in a Stamp
    LaneMask lanes;
    uint16_t warp; // or WHOLE_BLOCK
    Place place;
    bool is_syncwarp;
} Passage;

// An access, or with no verb a barrier.
typedef struct {
    unsigned sides;
    Place place;
    const char *verb;
    bool is_syncwarp;
} Moment;

typedef struct {
    const char *code;
    char *element, *who[2];
    Stamp stamps[2];
    VEC(Moment) moments;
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
    VEC_PUSH(&race->moments, (Moment){sides_in(race, passage), passage->place, NULL, passage->is_syncwarp});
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
    VEC_PUSH(&race->moments, (Moment){EARLIER, earlier.place, earlier.verb, false});
    unsigned between = 0;
    for (uint64_t number = oldest_passage(); number < passed; number++) {
        const Passage *passage = passage_at(number);
        if (!sides_in(race, passage) || !follows_earlier(race, passage)) continue;
        if (between++ < SHOWN_BETWEEN) add_barrier(race, passage);
        race->awaited &= ~(sides_in(race, passage) & EARLIER);
    }
    VEC_PUSH(&race->moments, (Moment){LATER, later.place, later.verb, false});
}

void trace_race(const char *code, const char *element, RaceSide earlier, RaceSide later) {
    if (!trace_is_on(&race_tracer) || races.count == MAX_RACES) return;
    Race race = {code,
                 xstrdup(element),
                 {xstrdup(earlier.who), xstrdup(later.who)},
                 {earlier.party.stamp, later.party.stamp},
                 .awaited = BOTH};
    add_moments(&race, earlier, later);
    VEC_PUSH(&races, race);
}

static void write_race(const Race *race) {
    Record record = trace_record(&race_tracer);
    record_string(&record, "code", race->code);
    record_string(&record, "element", race->element);
    record_string(&record, "earlier", race->who[0]);
    record_string(&record, "later", race->who[1]);
    record_bool(&record, "same_block", race->stamps[0].serial == race->stamps[1].serial);
    record_open(&record, "moments", '[');
    VEC_EACH(moment, &race->moments) {
        record_open(&record, NULL, '{');
        record_number(&record, "sides", moment->sides);
        record_string(&record, "access", moment->verb);
        record_string(&record, "barrier", moment->verb ? NULL : moment->is_syncwarp ? "warp" : "block");
        record_place(&record, moment->place);
        record_close(&record, '}');
    }
    record_close(&record, ']');
    record_end(&record);
}

static void flush(void) {
    VEC_EACH(race, &races) {
        write_race(race);
        free(race->element);
        free(race->who[0]);
        free(race->who[1]);
        VEC_FREE(&race->moments);
    }
    VEC_FREE(&races);
}

const Tracer race_tracer = {"race", {.barrier = on_barrier, .exchange = on_exchange}, flush};
