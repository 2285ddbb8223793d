// What the machine's own files share.
//
// A round gives each resident warp one turn, in an order drawn from the seed. Within a warp, the lanes with the deepest
// calls and then the lowest program counter run, and the rest are parked until those catch up or wait.
#pragma once

#include "simulator/machine/events.h"
#include "simulator/machine/machine.h"

// The rounds since any thread last got anywhere.
typedef struct {
    uint64_t rounds, skipped_ns;
    uint64_t last_stir;    // the last of them in which a waiting loop's own counters changed
    bool waits_for_time;   // a loop depends on the clock, or a thread slept
    bool waits_for_memory; // a loop polls
    bool only_delays;      // some loop needs nothing but time to end
    bool reported;
    uint64_t tries_to_skip; // on each pass of a wait that counts them
} Lull;

typedef struct {
    uint64_t random, steps, max_steps, skipped_ns;
    uint64_t memory_version; // counts changes to memory that other threads could see
    bool progressed;         // in this round
    Lull lull;
    CudaError fault;
    bool halted;

    VEC(Task *) ready;
    size_t unfinished_tasks, pending_launches;
    VEC(Grid *) grids; // with blocks that have not finished
    VEC(Block *) resident;
    uint32_t (*sm_use)[RESOURCE_COUNT];
    bool may_dispatch;
    Buffer *recent_buffers[256];
} Machine;

extern Machine machine;

// machine.c
uint32_t machine_random(uint32_t bound);
void machine_halt(HaltKind kind, const Step *step, const char *feature);
// Stops the warp; the others finish their turns, and then every task ends.
void machine_raise(Warp *warp, CudaError fault);

// task.c
void task_submit_child(Task *child, const Step *launcher);
// Stops early once `goal`, if there is one, is done.
void tasks_start_ready(const Task *goal);
// Returns whether any child was being kept back.
bool task_release_children(Task *task);
void task_end_blocks(Task *task);

// grid.c
Grid *grid_new(Task *task, const void *parameters);
void grid_start(Grid *grid);
void grid_free(Grid *grid);
void grids_dispatch(void);
// Removes the blocks whose threads have all exited, or after a fault all of them.
void grids_retire(void);

// execute.c
void warp_take_turn(Warp *warp, uint32_t steps);

// divergence.c
void warp_park(Warp *warp, LaneMask lanes, uint32_t pc);
// Leaves the active lanes at `pc`, as members of `set`.
void warp_suspend(Warp *warp, LaneMask *set);
// Moves lanes from `set` on to the instruction after the one at which they waited.
void warp_resume(Warp *warp, LaneMask *set, LaneMask lanes);
// Picks the lanes that run next. False when there are none, or when all that could run have yielded.
bool warp_regroup(Warp *warp);
void warp_call(const Step *step);
void warp_return(Warp *warp);
void warp_exit(Warp *warp);

// wait.c
// Notes that the active lanes go round a loop again; true when they should let others run.
bool wait_note_pass(Warp *warp, int32_t loop);
void wait_sleep(const Step *step);
void wait_wake(Warp *warp);
// After a round without progress: moves the clock if that can help, and returns false when nothing can.
bool wait_out_lull(bool host_is_looking);

// access.c
void access_run(const Step *step);
void access_fail(const BadAccess *access, CudaError fault);
// Reads one thread's memory with no event; false when the bytes are not all there.
bool access_peek(Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size);
// An ordinary store by one thread.
void access_poke(const Step *step, uint64_t address, uint64_t value, unsigned size);

// barrier.c, exchange.c, special.c
void barrier_arrive(const Step *step);
void barriers_retry(Block *block);
void exchange_arrive(const Step *step);
void exchanges_retry(Warp *warp);
// When no lane of the warp can run: completes an exchange whose mask can never be met.
void exchanges_force(Warp *warp);
void special_read(const Step *step);
