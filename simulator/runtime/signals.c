// These handlers do far more than POSIX allows. That is sound for a touch of guarded memory, which comes from the
// program's own instructions and never from within malloc. The others are about to end the process, and an alarm ends
// it if they get stuck.
#include "simulator/runtime/signals.h"

#include <errno.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simulator/checks/host.h"
#include "simulator/machine/machine.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/guard.h"
#include "simulator/runtime/host_line.h"
#include "simulator/runtime/processor.h"
#include "simulator/runtime/session.h"
#include "simulator/runtime/shortage.h"
#include "simulator/runtime/threads.h"

enum {
    HANDLER_STACK_BYTES = 8 << 20, // the machine runs on it
    LAST_WORDS_SECONDS = 20,
};

static uint64_t main_stack_top;
static THREAD_LOCAL sigjmp_buf *walk_rescue;
static THREAD_LOCAL bool dying, stepping;

// Nothing between the stack pointer and the stack's top is ever unmapped, unless the stack could not grow.
static bool is_in_stack(const ucontext_t *context, uint64_t address) {
    return address >= processor_stack_floor(context) && address < main_stack_top && gettid() == getpid();
}

static void die_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

// The stack of a program that has crashed may lead anywhere.
static Place place_of_crash(void) {
    sigjmp_buf rescue;
    if (sigsetjmp(rescue, 1)) {
        walk_rescue = NULL;
        return NO_PLACE;
    }
    walk_rescue = &rescue;
    Place place = host_line_here();
    walk_rescue = NULL;
    return place;
}

static void begin_dying(void) {
    dying = true;
    signal(SIGALRM, SIG_DFL);
    alarm(LAST_WORDS_SECONDS);
}

static void on_crash(int number, siginfo_t *information, void *context) {
    if (walk_rescue) siglongjmp(*walk_rescue, 1);
    if (dying) die_by(number);
    shortage_stop_if_tight(); // as when the stack could not grow
    runtime_lock();
    begin_dying();
    processor_end_step(context);
    Place place = place_of_crash();
    if (this_thread.in_machine)
        session_unsupported(place,
                            "the simulator itself crashed (signal %d); host code that writes past an array can "
                            "cause that, and otherwise it is a bug in warpbook",
                            number);
    uint64_t address = (uintptr_t)information->si_addr;
    bool has_address = number == SIGSEGV && information->si_code != SI_KERNEL && information->si_code > 0;
    HostFault fault = {.signal = number,
                       .has_address = has_address,
                       .address = address,
                       .writes = has_address && processor_fault_writes(context, address),
                       .out_of_stack = number == SIGSEGV && is_in_stack(context, address),
                       .call = {call_name(), place}};
    findings_set_own_work(false);
    if (fault.has_address && device_pointer_report(&fault)) session_stop();
    crash_report(&fault);
    session_write_last_records();
    die_by(number);
}

static bool pass_guard(uint64_t address, ucontext_t *context) {
    runtime_lock();
    processor_end_step(context); // one instruction may fault on several pages
    Buffer *buffer = buffer_near(address);
    bool guarded = buffer && guard_covers(buffer, address);
    if (guarded && guard_touch(buffer, address, processor_fault_writes(context, address))) stepping = true;
    if (machine_interrupted) session_time_out();
    if (stepping && !processor_begin_step(context)) {
        stepping = false;
        guard_abandon_step();
    }
    runtime_unlock();
    return guarded;
}

static void on_fault(int number, siginfo_t *information, void *context) {
    int saved_errno = errno;
    bool may_be_guarded = information->si_code == SEGV_ACCERR && !dying && !this_thread.in_machine;
    if (!may_be_guarded || !pass_guard((uintptr_t)information->si_addr, context))
        on_crash(number, information, context);
    errno = saved_errno;
}

static void on_trap(int number, siginfo_t *information, void *context) {
    if (!stepping) on_crash(number, information, context);
    int saved_errno = errno;
    stepping = false;
    processor_end_step(context);
    runtime_lock();
    guard_end_step();
    runtime_unlock();
    errno = saved_errno;
}

// Whoever holds the lock sees the flag, in the machine or at the end of the call.
static void on_terminate(int number, siginfo_t *information, void *context) {
    (void)number, (void)information;
    machine_interrupted = 1;
    if (dying || !runtime_try_lock()) return;
    begin_dying();
    processor_end_step(context);
    session_time_out();
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    sigaction(number, &action, NULL);
}

void signals_start(void) {
    main_stack_top = (uintptr_t)__builtin_frame_address(0);
    void *stack =
        mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) shortage_stop();
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
    handle(SIGSEGV, on_fault);
    handle(SIGTRAP, on_trap);
    handle(SIGTERM, on_terminate);
    const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) handle(crashes[i], on_crash);
}
