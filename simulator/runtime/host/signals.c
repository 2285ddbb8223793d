// These handlers do far more than POSIX allows. That is sound for a touch of guarded memory, which comes from the
// program's own instructions and never from within malloc. The others are about to end the process, and an alarm ends
// it if they get stuck.
#include "simulator/runtime/host/signals.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simulator/checks/host.h"
#include "simulator/runtime/runtime.h"

enum {
    HANDLER_STACK_BYTES = 8 << 20, // the machine runs on it
    CRASH_REPORT_SECONDS = 20,
};

// Nothing between the stack pointer and the stack's top is ever unmapped, unless the stack could not grow.
static bool is_in_stack(Runtime *runtime, const ucontext_t *context, uint64_t address) {
    return address >= processor_stack_floor(context) && address < runtime->threads.main_stack_top &&
           gettid() == getpid();
}

static void die_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

// The stack of a program that has crashed may lead anywhere.
static void examine_stack(Runtime *runtime, HostFault *fault) {
    sigjmp_buf escape;
    if (!sigsetjmp(escape, 1)) {
        this_thread.unwind_escape = &escape;
        fault->call.place = host_line_here(runtime);
        fault->in_thrust = fault->has_address && buffer_near(runtime->machine, fault->address) &&
                           host_line_stack_has(runtime, "/thrust/system/");
    }
    this_thread.unwind_escape = NULL;
}

static void begin_dying(void) {
    this_thread.dying = true;
    signal(SIGALRM, SIG_DFL);
    alarm(CRASH_REPORT_SECONDS);
}

static void on_crash(int number, siginfo_t *information, void *context) {
    Runtime *runtime = &default_runtime;
    if (this_thread.unwind_escape) siglongjmp(*this_thread.unwind_escape, 1);
    if (this_thread.dying) die_by(number);
    shortage_stop_if_tight(runtime); // as when the stack could not grow
    runtime_lock(runtime);
    begin_dying();
    processor_end_single_step(&runtime->trampolines, context);
    uint64_t address = (uintptr_t)information->si_addr;
    bool has_address = number == SIGSEGV && information->si_code != SI_KERNEL && information->si_code > 0;
    HostFault fault = {.signal = number,
                       .has_address = has_address,
                       .address = address,
                       .writes = has_address && processor_fault_writes(context, address),
                       .out_of_stack = number == SIGSEGV && is_in_stack(runtime, context, address),
                       .call.name = this_thread.call.name};
    examine_stack(runtime, &fault);
    if (this_thread.in_machine)
        session_unsupported(runtime, fault.call.place,
                            "the simulator itself crashed (signal %d); host code that writes past an array can "
                            "cause that, and otherwise it is a bug in warpbook",
                            number);
    runtime->findings->in_checker_work = false;
    if (fault.has_address && device_pointer_report(runtime->findings, &fault)) session_stop(runtime);
    crash_report(runtime->findings, &fault);
    session_write_last_records(runtime);
    die_by(number);
}

static bool handle_guarded_access(Runtime *runtime, uint64_t address, ucontext_t *context) {
    runtime_lock(runtime);
    processor_end_single_step(&runtime->trampolines, context); // one instruction may fault on several pages
    Buffer *buffer = buffer_near(runtime->machine, address);
    bool guarded = buffer && guard_covers(&runtime->guard, buffer, address);
    if (guarded && guard_touch(runtime, buffer, address, processor_fault_writes(context, address)))
        this_thread.single_stepping = true;
    if (runtime->machine->interrupted) session_time_out(runtime);
    if (this_thread.single_stepping && !processor_begin_single_step(&runtime->trampolines, context)) {
        this_thread.single_stepping = false;
        guard_abandon_single_step();
    }
    runtime_unlock(runtime);
    return guarded;
}

static void on_fault(int number, siginfo_t *information, void *context) {
    int saved_errno = errno;
    bool may_be_guarded = information->si_code == SEGV_ACCERR && !this_thread.dying && !this_thread.in_machine;
    if (!may_be_guarded || !handle_guarded_access(&default_runtime, (uintptr_t)information->si_addr, context))
        on_crash(number, information, context);
    errno = saved_errno;
}

static void on_trap(int number, siginfo_t *information, void *context) {
    Runtime *runtime = &default_runtime;
    if (!this_thread.single_stepping) on_crash(number, information, context);
    int saved_errno = errno;
    this_thread.single_stepping = false;
    processor_end_single_step(&runtime->trampolines, context);
    runtime_lock(runtime);
    guard_end_single_step(runtime);
    runtime_unlock(runtime);
    errno = saved_errno;
}

// Whoever holds the lock sees the flag, in the machine or at the end of the call.
static void on_terminate(int number, siginfo_t *information, void *context) {
    Runtime *runtime = &default_runtime;
    (void)number;
    (void)information;
    runtime->machine->interrupted = 1;
    if (this_thread.dying || !runtime_try_lock(runtime)) return;
    begin_dying();
    processor_end_single_step(&runtime->trampolines, context);
    session_time_out(runtime);
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    sigaction(number, &action, NULL);
}

void signals_start(Runtime *runtime) {
    runtime->threads.main_stack_top = (uintptr_t)__builtin_frame_address(0);
    void *stack =
        mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) shortage_stop(runtime);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
    handle(SIGSEGV, on_fault);
    handle(SIGTRAP, on_trap);
    handle(SIGTERM, on_terminate);
    const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) handle(crashes[i], on_crash);
}
