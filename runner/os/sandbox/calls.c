// Whatever is not listed here fails with ENOSYS, which makes the C library fall back to an older call where it has one.
// So a call that a later kernel adds is refused too.
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/os/sandbox/sandbox.h"

static const char harmless[] =
    // Memory.
    "brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock membarrier memfd_create "
    "get_mempolicy set_mempolicy mbind "
    // Descriptors that it has, and paths, which Landlock judges.
    "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3 "
    "pipe pipe2 ftruncate fsync fdatasync fadvise64 getdents getdents64 stat lstat fstat newfstatat statx statfs "
    "fstatfs access faccessat faccessat2 readlink readlinkat getcwd chdir fchdir umask creat rename renameat "
    "renameat2 unlink unlinkat mkdir mkdirat execve "
    // Waiting, and time.
    "futex poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd eventfd2 "
    "nanosleep clock_nanosleep pause sched_yield wait4 waitid time gettimeofday clock_gettime clock_getres times alarm "
    "getitimer setitimer timer_create timer_settime timer_gettime timer_delete timerfd_create timerfd_settime "
    // Itself.
    "exit exit_group restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend "
    "rt_sigtimedwait sigaltstack arch_prctl set_tid_address set_robust_list rseq getpid getppid gettid getpgrp getuid "
    "geteuid getgid getegid getresuid getresgid getgroups getrlimit setrlimit getrusage getpriority getcpu getrandom "
    "uname sysinfo sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min";

// The linker makes its output executable. No code of the learner's runs in a compiler.
static const char for_compilers[] = "fork vfork clone chmod fchmod fchmodat fallocate";

// CUDA listens on a socket of its own, and will not start without it. It cannot connect to anything.
static const char for_gpus[] = "bind listen setsockopt getsockopt getsockname shutdown";

typedef struct {
    scmp_filter_ctx context;
    int failure; // the first, as a negative errno
} Filter;

// With a mask of 0 the rule holds whatever the arguments.
static void add_rule(Filter *filter, uint32_t action, const char *name, unsigned argument, uint32_t mask,
                     uint32_t value) {
    int number = seccomp_syscall_resolve_name(name);
    if (number < 0 || filter->failure) return; // this processor has no such call
    struct scmp_arg_cmp test = {argument, SCMP_CMP_MASKED_EQ, mask, value};
    filter->failure = seccomp_rule_add_array(filter->context, action, number, mask ? 1 : 0, &test);
}

static void allow_calls(Filter *filter, const char *list) {
    SCOPED(strings_free) Strings names = {0};
    strings_split(&names, list, " ");
    VEC_EACH(name, &names) add_rule(filter, SCMP_ACT_ALLOW, *name, 0, 0, 0);
}

static void allow_values(Filter *filter, const char *name, unsigned argument, const uint32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) add_rule(filter, SCMP_ACT_ALLOW, name, argument, UINT32_MAX, values[i]);
}

#define ALLOW_VALUES(filter, name, argument, ...) \
    allow_values(filter, name, argument, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

// Before Landlock 3, opening a file to read it could also empty it.
static void allow_opening(Filter *filter, const char *name, unsigned flags) {
    add_rule(filter, SCMP_ACT_ALLOW, name, flags, O_ACCMODE | O_TRUNC, O_RDONLY);
    add_rule(filter, SCMP_ACT_ALLOW, name, flags, O_ACCMODE, O_WRONLY);
    add_rule(filter, SCMP_ACT_ALLOW, name, flags, O_ACCMODE, O_RDWR);
}

static void allow_on_itself(Filter *filter) {
    uint32_t self = (uint32_t)getpid();
    ALLOW_VALUES(filter, "kill", 0, self);
    ALLOW_VALUES(filter, "tgkill", 0, self);
    ALLOW_VALUES(filter, "prlimit64", 0, 0, self);
    ALLOW_VALUES(filter, "sched_setaffinity", 0, 0, self);
#ifndef SYS_getpgrp // as on arm64, where the C library makes it of this
    ALLOW_VALUES(filter, "getpgid", 0, 0);
#endif
    ALLOW_VALUES(filter, "prctl", 0, PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ);
    // Not F_SETOWN, which aims signals, nor locks and leases, which others would wait for.
    ALLOW_VALUES(filter, "fcntl", 1, F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL);
    ALLOW_VALUES(filter, "ioctl", 1, TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX);
}

// Counting processes comes too late for a program whose children all fork, so it may have none.
static void allow_only_threads(Filter *filter) {
    add_rule(filter, SCMP_ACT_ALLOW, "clone", 0, CLONE_THREAD, CLONE_THREAD);
    add_rule(filter, SCMP_ACT_ERRNO(EAGAIN), "clone", 0, CLONE_THREAD, 0);
}

static void allow_gpu(Filter *filter) {
    enum { REQUEST_TYPE = 0xff00, UNIFIED_MEMORY_TYPES = 0xf800, SOCKET_TYPE = 0xf };
    allow_calls(filter, for_gpus);
    struct scmp_arg_cmp local[] = {{0, SCMP_CMP_EQ, AF_UNIX, 0}, {1, SCMP_CMP_MASKED_EQ, SOCKET_TYPE, SOCK_SEQPACKET}};
    if (!filter->failure)
        filter->failure = seccomp_rule_add_array(filter->context, SCMP_ACT_ALLOW, SCMP_SYS(socket), 2, local);
    add_rule(filter, SCMP_ACT_ERRNO(ENOENT), "connect", 0, 0, 0); // it looks for NVIDIA's sharing service
    add_rule(filter, SCMP_ACT_ALLOW, "ioctl", 1, REQUEST_TYPE, 'F' << 8);
    add_rule(filter, SCMP_ACT_ALLOW, "ioctl", 1, REQUEST_TYPE, 'G' << 8); // under WSL
    add_rule(filter, SCMP_ACT_ALLOW, "ioctl", 1, UNIFIED_MEMORY_TYPES, 0);
}

bool sandbox_restrict_calls(const SandboxPolicy *policy, Error *error) {
    Filter filter = {.context = seccomp_init(SCMP_ACT_ERRNO(ENOSYS))};
    if (!filter.context) return error_set(error, "the sandbox cannot use seccomp");
    allow_calls(&filter, harmless);
    allow_opening(&filter, "open", 1);
    allow_opening(&filter, "openat", 2);
    allow_on_itself(&filter);
    if (policy->compiler)
        allow_calls(&filter, for_compilers);
    else
        allow_only_threads(&filter);
    if (policy->gpu) allow_gpu(&filter);
    int failure = filter.failure ? filter.failure : seccomp_load(filter.context);
    seccomp_release(filter.context);
    return !failure || error_set(error, "the sandbox cannot restrict system calls: %s", strerror(-failure));
}
