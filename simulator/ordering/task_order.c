// The order of whole tasks, and what the host knows of them.
#include "simulator/machine/machine.h"
#include "simulator/ordering/order.h"

// No grid gets this far within the limit on steps.
enum { MAX_SERIALS_OF_A_GRID = 1 << 27 };
// Between grids, so that a long queue of them cannot fill the memory.
enum { MAX_FLAGS_KEPT = 1 << 16 };

static VEC(TaskOrder *) started; // in order of serial
static uint32_t next_serial = 1;
static size_t running;
static TaskOrder host = {.settled = 1};

static TaskOrder *order_of(const Task *task) {
    return task->notes[NOTE_ORDER];
}

const TaskOrder *order_task_of(uint32_t serial) {
    static const TaskOrder *last;
    if (last && serial - last->first_serial < last->serial_count) return last;
    size_t low = 0, high = started.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(started.items[middle]->first_serial <= serial ? &low : &high) = middle;
    }
    return last = started.items[low];
}

bool order_clock_has(const Clock *clock, Stamp stamp) {
    if (!clock) return false;
    return clock_time(clock, order_key(stamp.serial, KEY_BLOCK)) > stamp.time ||
           clock_time(clock, order_key(order_task_of(stamp.serial)->first_serial, KEY_TASK)) ||
           clock_time(clock, order_key(stamp.serial, KEY_FIRST_WARP + stamp.thread / WARP_SIZE)) > stamp.time ||
           clock_time(clock, order_key(stamp.serial, stamp.thread)) > stamp.time;
}

static bool follows(const Task *later, const Task *earlier) {
    return clock_time(order_of(later)->end, order_key(order_of(earlier)->first_serial, KEY_TASK)) != 0;
}

bool order_tasks_are_concurrent(const Task *one, const Task *other) {
    return !follows(one, other) && !follows(other, one);
}

static void settle(TaskOrder *order, size_t known_to_be_settled) {
    size_t count = order->settled_tasks > known_to_be_settled ? order->settled_tasks : known_to_be_settled;
    while (count < started.count && clock_time(order->start, order_key(started.items[count]->first_serial, KEY_TASK)))
        count++;
    order->settled_tasks = count;
    order->settled = count < started.count ? started.items[count]->first_serial : next_serial;
}

static void on_submitted(const Submission *submission) {
    Task *task = submission->task;
    TaskOrder *order = task->notes[NOTE_ORDER] = xcalloc(1, sizeof *order);
    order->task = task;
    if (submission->launcher)
        order->start = order_snapshot(submission->launcher);
    else
        clock_set(&order->start, host.start);
    order->settled_tasks = task->parent ? order_of(task->parent)->settled_tasks : host.settled_tasks;
}

static void on_started(Task *task) {
    TaskOrder *order = order_of(task);
    if (task->is_tail) clock_join(&order->start, order_of(task->parent)->end);
    VEC_EACH(earlier, &task->earlier) clock_join(&order->start, order_of(*earlier)->end);
    VEC_EACH(earlier, &task->earlier) settle(order, order_of(*earlier)->settled_tasks);
    settle(order, 0);
    uint64_t blocks = task->launch.kernel ? dim3_volume(task->launch.grid) : 1;
    order->first_serial = next_serial;
    order->serial_count = blocks < MAX_SERIALS_OF_A_GRID ? (uint32_t)blocks : MAX_SERIALS_OF_A_GRID;
    next_serial += order->serial_count;
    VEC_PUSH(&started, order);
    if (task->launch.kernel && !running++ && order_flag_count() > MAX_FLAGS_KEPT) order_forget_flags();
}

static void end_own_work(Task *task) {
    TaskOrder *order = order_of(task);
    clock_join(&order->end, order->start);
    clock_raise(&order->end, order_key(order->first_serial, KEY_TASK), 1);
    clock_set(&order->start, NULL);
}

static void on_finished(Task *task) {
    if (task->launch.kernel)
        running--;
    else
        end_own_work(task);
    if (task->parent) clock_join(&order_of(task->parent)->end, order_of(task)->end);
}

static void on_awaited(Task *task) {
    clock_join(&host.start, order_of(task)->end);
    settle(&host, order_of(task)->settled_tasks);
    // A flag outlives its kernel, until all that is still to come follows that kernel anyway.
    if (host.settled_tasks == started.count && !machine_unfinished_tasks()) order_forget_flags();
}

void order_host_reads(uint64_t address) {
    clock_join(&host.start, order_flag_clock(address));
}

const Clock *order_host_clock(void) {
    return host.start;
}

Viewer order_view_task(const Task *task) {
    const TaskOrder *order = order_of(task);
    return (Viewer){.task = order, .settled = order->settled, .serial = order->first_serial};
}

Viewer order_view_host(void) {
    return (Viewer){.settled = host.settled};
}

const Observer task_order_observer = {.task_submitted = on_submitted,
                                      .task_started = on_started,
                                      .blocks_finished = end_own_work,
                                      .task_finished = on_finished,
                                      .task_awaited = on_awaited};
