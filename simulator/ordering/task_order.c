// The order of whole tasks, and what the host knows of them.
#include "simulator/ordering/order.h"

// No grid gets this far within the limit on steps.
enum { MAX_SERIALS_OF_A_GRID = 1 << 27 };
// Between grids, so that a long queue of them cannot fill the memory.
enum { MAX_FLAGS_KEPT = 1 << 16 };

static TaskOrder *order_of(const HappensBefore *hb, const Task *task) {
    return note_get(&task->notes, hb->key);
}

const TaskOrder *order_task_of(HappensBefore *hb, uint32_t serial) {
    const TaskOrder *last = hb->last_found;
    if (last && serial - last->first_serial < last->serial_count) return last;
    size_t low = 0, high = hb->started.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (hb->started.items[middle]->first_serial <= serial)
            low = middle;
        else
            high = middle;
    }
    return hb->last_found = hb->started.items[low];
}

bool order_clock_holds(HappensBefore *hb, const VectorClock *clock, Stamp stamp) {

    return clock_time(clock, order_key(stamp.serial, KEY_BLOCK)) > stamp.time ||
           clock_time(clock, order_key(order_task_of(hb, stamp.serial)->first_serial, KEY_TASK)) ||
           clock_time(clock, order_key(stamp.serial, KEY_FIRST_WARP + stamp.thread / WARP_SIZE)) > stamp.time ||
           clock_time(clock, order_key(stamp.serial, stamp.thread)) > stamp.time;
}

static bool follows(const HappensBefore *hb, const Task *later, const Task *earlier) {
    return clock_time(order_of(hb, later)->end, order_key(order_of(hb, earlier)->first_serial, KEY_TASK)) != 0;
}

bool order_tasks_are_concurrent(HappensBefore *hb, const Task *one, const Task *other) {
    return !follows(hb, one, other) && !follows(hb, other, one);
}

static void settle(HappensBefore *hb, TaskOrder *order, size_t known_to_be_settled) {
    size_t count = order->settled_tasks > known_to_be_settled ? order->settled_tasks : known_to_be_settled;
    while (count < hb->started.count &&
           clock_time(order->start, order_key(hb->started.items[count]->first_serial, KEY_TASK)))
        count++;
    order->settled_tasks = count;
    order->settled = count < hb->started.count ? hb->started.items[count]->first_serial : hb->next_serial;
}

static void on_submitted(void *state, const QueuedTask *submission) {
    HappensBefore *hb = state;
    Task *task = submission->task;
    TaskOrder *order = note_set(&task->notes, hb->key, machine_alloc(hb->machine, sizeof *order));
    order->task = task;
    if (submission->launcher)
        order->start = order_snapshot(hb, submission->launcher);
    else
        clock_set(&order->start, hb->host.start);
    order->settled_tasks = task->parent ? order_of(hb, task->parent)->settled_tasks : hb->host.settled_tasks;
}

static void on_started(void *state, Task *task) {
    HappensBefore *hb = state;
    TaskOrder *order = order_of(hb, task);
    if (task->is_tail) clock_join(&order->start, order_of(hb, task->parent)->end);
    VEC_EACH(earlier, &task->earlier) clock_join(&order->start, order_of(hb, *earlier)->end);
    VEC_EACH(earlier, &task->earlier) settle(hb, order, order_of(hb, *earlier)->settled_tasks);
    settle(hb, order, 0);
    uint64_t blocks = task->launch.kernel ? dim3_volume(task->launch.grid) : 1;
    order->first_serial = hb->next_serial;
    order->serial_count = blocks < MAX_SERIALS_OF_A_GRID ? (uint32_t)blocks : MAX_SERIALS_OF_A_GRID;
    hb->next_serial += order->serial_count;
    VEC_PUSH(&hb->started, order);
    if (task->launch.kernel && !hb->running_grids++ && hb->flags.count > MAX_FLAGS_KEPT) order_forget_flags(hb);
}

static void end_own_work(void *state, Task *task) {
    HappensBefore *hb = state;
    TaskOrder *order = order_of(hb, task);
    clock_join(&order->end, order->start);
    clock_raise(hb->clocks, &order->end, order_key(order->first_serial, KEY_TASK), 1);
    clock_set(&order->start, NULL);
}

static void on_finished(void *state, Task *task) {
    HappensBefore *hb = state;
    if (task->launch.kernel)
        hb->running_grids--;
    else
        end_own_work(hb, task);
    if (task->parent) clock_join(&order_of(hb, task->parent)->end, order_of(hb, task)->end);
}

static void on_awaited(void *state, Task *task) {
    HappensBefore *hb = state;
    clock_join(&hb->host.start, order_of(hb, task)->end);
    settle(hb, &hb->host, order_of(hb, task)->settled_tasks);
    // A flag outlives its kernel, until all that is still to come follows that kernel anyway.
    if (hb->host.settled_tasks < hb->started.count || hb->machine->unfinished_tasks) return;
    order_forget_flags(hb);
    hb->forgotten = hb->host.settled;
}

void order_host_reads(HappensBefore *hb, uint64_t address) {
    clock_join(&hb->host.start, order_flag_clock(hb, address));
}

Viewpoint order_view_task(HappensBefore *hb, const Task *task) {
    const TaskOrder *order = order_of(hb, task);
    return (Viewpoint){.hb = hb, .task = order, .settled = order->settled, .serial = order->first_serial};
}

Viewpoint order_view_host(HappensBefore *hb) {
    return (Viewpoint){.hb = hb, .settled = hb->host.settled};
}

static void free_order(void *state) {
    HappensBefore *hb = state;
    clock_pool_free(hb->clocks);
    VEC_FREE(&hb->started);
    map_free(&hb->flags);
}

HappensBefore *order_start(Machine *machine) {
    static const Observer TASKS = {.task_submitted = on_submitted,
                                   .task_started = on_started,
                                   .blocks_finished = end_own_work,
                                   .task_finished = on_finished,
                                   .task_awaited = on_awaited,
                                   .free = free_order};
    HappensBefore *hb = machine_alloc(machine, sizeof *hb);
    *hb =
        (HappensBefore){machine, machine_new_note_key(machine), clock_pool_new(), .next_serial = 1, .host.settled = 1};
    machine_observe(machine, &TASKS, hb);
    machine_observe(machine, &thread_order_observer, hb);
    return hb;
}
