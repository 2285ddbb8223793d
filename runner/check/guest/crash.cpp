// Linked into the learner's program: when a signal ends it, writes the addresses on its stack for the runner to turn
// into a line. It is installed before any library starts, so handlers that the simulator or the learner add come first.
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

namespace {

constexpr int STACK_DESCRIPTOR = 4, MAX_FRAMES = 64;

ElfW(Addr) load_offset;
struct stat stack_file;
char handler_stack[1 << 16]; // the program's own may have overflowed

_Unwind_Reason_Code write_frame(_Unwind_Context *context, void *frames) {
    int exact = 0;
    _Unwind_Ptr address = _Unwind_GetIPInfo(context, &exact);
    char line[32];
    // A return address belongs to the instruction after the call.
    int length = snprintf(line, sizeof line, "%lx\n", (unsigned long)(address - !exact - load_offset));
    bool more = write(STACK_DESCRIPTOR, line, length) > 0 && ++*static_cast<int *>(frames) < MAX_FRAMES;
    return more ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void on_signal(int number) {
    signal(number, SIG_DFL);
    // The program may have closed the descriptor and opened a file of its own there.
    struct stat now;
    int frames = 0;
    if (fstat(STACK_DESCRIPTOR, &now) == 0 && now.st_ino == stack_file.st_ino && now.st_dev == stack_file.st_dev)
        _Unwind_Backtrace(write_frame, &frames);
    raise(number);
}

int note_program(dl_phdr_info *program, size_t, void *) {
    load_offset = program->dlpi_addr;
    return 1;
}

void install(int, char **, char **) {
    if (fstat(STACK_DESCRIPTOR, &stack_file) != 0) return;
    dl_iterate_phdr(note_program, nullptr);
    stack_t stack = {handler_stack, 0, sizeof handler_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGTERM};
    for (int number : numbers) sigaction(number, &action, nullptr);
}

__attribute__((section(".preinit_array"), used)) void (*const install_first)(int, char **, char **) = install;

} // namespace

#ifdef __aarch64__
// The compiler calls this before an integer division by zero. It is weak, in case the program has a sanitizer's own.
extern "C" __attribute__((weak)) void __ubsan_handle_divrem_overflow(void *, void *, void *) {
    raise(SIGFPE);
}
#endif
