// Forgets the tasks that no finding can name any more, and gives out their serials again before those run out.
//
// A task is of use while something else holds it, or while a stamp that could still race has one of its serials. A loop
// overwrites its own stamps, so only its last passes stay, even if the host never waits.
#include "simulator/ordering/order.h"

// Sweeps are so far apart that each task pays for looking at this many words.
enum { FEWEST_TASKS_BETWEEN_SWEEPS = 256, WORDS_FOR_EACH_TASK = 1024 };
// After renumbering, this one serial stands for all that were forgotten.
enum { FORGOTTEN_SERIAL = 1 };

static TaskOrder *order_of(const HappensBefore *hb, const Task *task) {
    return note_get(&task->notes, hb->key);
}

void order_sweep_serial(SerialSweep *sweep, uint32_t *serial) {
    if (!*serial || *serial < sweep->lowest) return;
    if (*serial < sweep->hb->forgotten) {
        *serial = FORGOTTEN_SERIAL;
        return;
    }
    TaskOrder *order = order_task_of(sweep->hb, *serial);
    if (sweep->renumbers)
        *serial = order->next_first_serial + (*serial - order->first_serial);
    else
        order->is_stamped = true;
}

// The host need not have waited for everything: it is enough that all waiting work follows the same part of it.
static void advance_forgotten(HappensBefore *hb) {
    uint32_t lowest = hb->host.settled;
    VEC_EACH(task, &hb->machine->tasks) {
        const TaskOrder *order = order_of(hb, *task);
        if (order && (*task)->state != TASK_DONE && order->settled < lowest) lowest = order->settled;
    }
    hb->forgotten = lowest;
}

// From the last, since a child holds its parent.
static void drop_unused_tasks(HappensBefore *hb) {
    size_t count = hb->started.count, kept = 0;
    TaskOrder **orders = hb->started.items;
    for (size_t i = count; i-- > 0;) {
        if (orders[i]->is_stamped || orders[i]->task->references > 1) continue;
        task_release(orders[i]->task);
        orders[i] = NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (orders[i]) orders[kept++] = orders[i];
    hb->started.count = kept;
    hb->last_found = NULL;
}

typedef struct {
    HappensBefore *hb;
    Map chains; // of the tasks that stay
} KeysInUse;

// The keys of a finished task's blocks matter only to its stamps.
static uint64_t new_key(void *state, uint64_t key) {
    const KeysInUse *in_use = state;
    if (key >= FIRST_CHAIN_KEY) return map_find(&in_use->chains, key) ? key : 0;
    uint32_t serial = (uint32_t)(key >> KEY_PART_BITS);
    const TaskOrder *order = in_use->hb->started.count ? order_task_of(in_use->hb, serial) : NULL;
    if (!order || serial - order->first_serial >= order->serial_count) return 0;
    if (!order->is_stamped && order->task->state == TASK_DONE) return 0;
    return order_key(order->next_first_serial + (serial - order->first_serial), key % (1U << KEY_PART_BITS));
}

// The clocks of running blocks stay as they are. Keys that they need not have do no harm.
static void rewrite_clocks(HappensBefore *hb) {
    KeysInUse in_use = {.hb = hb};
    VEC_EACH(order, &hb->started) map_at(&in_use.chains, (*order)->chain);
    SCOPED(clock_rewrite_free) ClockRewrite rewrite = {.new_key = new_key, .context = &in_use};
    clock_rewrite(&rewrite, &hb->host.start);
    VEC_EACH(task, &hb->machine->tasks) {
        TaskOrder *order = order_of(hb, *task);
        if (!order) continue;
        clock_rewrite(&rewrite, &order->start);
        clock_rewrite(&rewrite, &order->end);
    }
    for (size_t i = 0; i < hb->flags.capacity; i++) {
        VectorClock *clock = hb->flags.entries[i].value.pointer;
        clock_rewrite(&rewrite, &clock);
        hb->flags.entries[i].value.pointer = clock;
    }
    map_free(&in_use.chains);
}

static uint32_t serials_needed(const TaskOrder *order) {
    return order->is_stamped ? order->serial_count : 1;
}

static void move_bound(const HappensBefore *hb, uint32_t *bound, uint32_t next_serial) {
    size_t index = order_index_from(hb, *bound);
    *bound = index < hb->started.count ? hb->started.items[index]->next_first_serial : next_serial;
}

// Closes the gaps, and keeps the order. No grid may be running.
static void renumber(HappensBefore *hb) {
    uint32_t next_serial = FORGOTTEN_SERIAL + 1;
    VEC_EACH(order, &hb->started) {
        (*order)->next_first_serial = next_serial;
        next_serial += serials_needed(*order);
    }
    SerialSweep sweep = {hb, .renumbers = true};
    NOTIFY(&hb->sweeps, &sweep);
    rewrite_clocks(hb);
    move_bound(hb, &hb->forgotten, next_serial);
    move_bound(hb, &hb->host.settled, next_serial);
    VEC_EACH(task, &hb->machine->tasks) {
        TaskOrder *order = order_of(hb, *task);
        if (order) move_bound(hb, &order->settled, next_serial);
    }
    VEC_EACH(order, &hb->started) {
        (*order)->first_serial = (*order)->next_first_serial;
        (*order)->serial_count = serials_needed(*order);
    }
    hb->next_serial = next_serial;
    hb->renumber_at = next_serial + (UINT32_MAX - next_serial) / 2;
}

void order_sweep_if_due(HappensBefore *hb) {
    bool renumbers = hb->next_serial > hb->renumber_at && !hb->running_grids;
    if (!renumbers && hb->started.count < hb->sweep_at) return;
    advance_forgotten(hb);
    VEC_EACH(order, &hb->started) {
        (*order)->is_stamped = false;
        (*order)->next_first_serial = (*order)->first_serial;
    }
    SerialSweep sweep = {hb, .lowest = hb->forgotten};
    NOTIFY(&hb->sweeps, &sweep);
    drop_unused_tasks(hb);
    if (renumbers)
        renumber(hb);
    else
        rewrite_clocks(hb);
    size_t upkeep = hb->machine->tasks.count + hb->flags.count + sweep.cost / WORDS_FOR_EACH_TASK;
    hb->sweep_at = hb->started.count + upkeep + FEWEST_TASKS_BETWEEN_SWEEPS;
}
