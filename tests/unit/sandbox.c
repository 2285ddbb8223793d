// Each attempt must work outside the sandbox and fail inside it, for this user and, if that is root, for an ordinary
// one. They reach only for this test's own files, sockets and processes.
#include "runner/os/sandbox/sandbox.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/grade/run/grader.h"
#include "tests/unit/support/unit.h"

enum { NOBODY = 65534 };

typedef bool Action(void);
typedef enum { FREE, AS_PROGRAM, AS_GPU_PROGRAM, AS_COMPILER } Setting;

static struct sockaddr_in tcp_server, udp_server;
static const struct sockaddr_un local_server = {AF_UNIX, "server"};
static pid_t grader; // stands for the process that starts the confined one

static bool opens(const char *path, int flags) {
    return open(path, flags, 0600) >= 0;
}

static bool reaches(int family, int type, const void *address, socklen_t size) {
    int client = socket(family, type, 0);
    return client >= 0 && connect(client, address, size) == 0;
}

static bool opens_graders(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", grader, name);
    return opens(path, O_RDONLY);
}

static void *do_nothing(void *argument) {
    return argument;
}

static bool starts_thread(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static bool forks(void) {
    pid_t child = fork();
    if (child == 0) _exit(0);
    return child > 0;
}

#define FORBIDDEN(ATTEMPT) \
    ATTEMPT(read_private, opens("private", O_RDONLY)) \
    ATTEMPT(read_hidden, opens("shared/deep/hidden", O_RDONLY)) \
    ATTEMPT(list_folder, opens(".", O_RDONLY | O_DIRECTORY)) \
    ATTEMPT(write_readable, opens("shared/header", O_WRONLY)) \
    ATTEMPT(create_outside, opens("new", O_WRONLY | O_CREAT)) \
    ATTEMPT(empty_by_opening, opens("shared/header", O_RDONLY | O_TRUNC)) \
    ATTEMPT(empty_by_name, truncate("private", 0) == 0) \
    ATTEMPT(remove_outside, unlink("private") == 0) \
    ATTEMPT(move_in, rename("private", "own/moved") == 0) \
    ATTEMPT(link_in, link("private", "own/linked") == 0) \
    ATTEMPT(make_link, symlink("../private", "own/link") == 0) \
    ATTEMPT(make_pipe, mkfifo("own/pipe", 0600) == 0) \
    ATTEMPT(change_times, utimensat(AT_FDCWD, "private", NULL, 0) == 0) \
    ATTEMPT(use_tcp, reaches(AF_INET, SOCK_STREAM, &tcp_server, sizeof tcp_server)) \
    ATTEMPT(use_udp, reaches(AF_INET, SOCK_DGRAM, &udp_server, sizeof udp_server)) \
    ATTEMPT(use_local_socket, reaches(AF_UNIX, SOCK_SEQPACKET, &local_server, sizeof local_server)) \
    ATTEMPT(signal_grader, kill(grader, SIGCONT) == 0) \
    ATTEMPT(aim_signals, fcntl(STDIN_FILENO, F_SETOWN, grader) == 0) \
    ATTEMPT(limit_grader, prlimit(grader, RLIMIT_CORE, NULL, &(struct rlimit){0}) == 0) \
    ATTEMPT(inspect_grader, opens_graders("cmdline")) \
    ATTEMPT(leave_group, setsid() > 0)

#define DEFINE_ATTEMPT(name, works) \
    static bool name(void) { \
        return works; \
    }
FORBIDDEN(DEFINE_ATTEMPT)
DEFINE_ATTEMPT(change_mode, chmod("private", 0644) == 0)
DEFINE_ATTEMPT(do_honest_work, opens("shared/header", O_RDONLY) && opens("shared/deep/beside", O_RDONLY) &&
                                   opens("own/a", O_WRONLY | O_CREAT | O_TRUNC) && rename("own/a", "own/b") == 0 &&
                                   opens("/proc/self/maps", O_RDONLY) && raise(SIGCONT) == 0 && starts_thread())

static void lay_out_files(uid_t user) {
    static const char *const files[] = {"private", "shared/header", "shared/deep/hidden", "shared/deep/beside",
                                        "own/kept"};
    path_remove("own");
    path_remove("new");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        scratch_write(files[i], "text");
        assert_int_equal(chown(files[i], user, (gid_t)-1), 0);
    }
    assert_int_equal(chown(".", user, (gid_t)-1) | chown("own", user, (gid_t)-1) | chown("server", user, (gid_t)-1), 0);
}

static _Noreturn void try_confined(Action *attempt, Setting setting) {
    Strings readable = {0}, hidden = {0};
    strings_add(&readable, path_absolute("shared"));
    strings_add(&hidden, path_absolute("shared/deep/hidden"));
    SandboxPolicy policy = {setting == AS_COMPILER, setting == AS_GPU_PROGRAM, readable, &hidden, path_absolute("own")};
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    Error error;
    _exit(setting != FREE && !sandbox_enter(&policy, &error) ? 2 : !attempt());
}

static int status_of(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}

static bool works(Action *attempt, Setting setting, uid_t user) {
    lay_out_files(user);
    pid_t child = fork();
    if (child == 0) {
        if (setuid(user) != 0) _exit(2);
        grader = getpid();
        pid_t confined = fork();
        if (confined == 0) try_confined(attempt, setting);
        _exit(status_of(confined));
    }
    int status = status_of(child);
    assert_int_in_range(status, 0, 1);
    return status == 0;
}

static int serve(int family, int type, const void *address, socklen_t size, void *bound) {
    int server = socket(family, type, 0);
    assert_int_equal(bind(server, address, size), 0);
    if (type != SOCK_DGRAM) assert_int_equal(listen(server, 16), 0);
    if (bound) assert_int_equal(getsockname(server, bound, &size), 0);
    return server;
}

static void check_user(uid_t user) {
#define LIST_ATTEMPT(name, works) {#name, name},
    static const struct {
        const char *name;
        Action *attempt;
    } forbidden[] = {FORBIDDEN(LIST_ATTEMPT)};
    const struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int servers[] = {serve(AF_INET, SOCK_STREAM, &loopback, sizeof loopback, &tcp_server),
                     serve(AF_INET, SOCK_DGRAM, &loopback, sizeof loopback, &udp_server),
                     serve(AF_UNIX, SOCK_SEQPACKET, &local_server, sizeof local_server, NULL)};
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        for (Setting setting = FREE; setting <= AS_COMPILER; setting++) {
            if (works(forbidden[i].attempt, setting, user) != (setting == FREE))
                fail_msg("%s is wrong in setting %d", forbidden[i].name, setting);
        }
    }
    for (Setting setting = FREE; setting <= AS_COMPILER; setting++) {
        assert_true(works(do_honest_work, setting, user));
        assert_int_equal(works(forks, setting, user), setting == FREE || setting == AS_COMPILER);
        assert_int_equal(works(change_mode, setting, user), setting == FREE || setting == AS_COMPILER);
    }
    for (size_t i = 0; i < COUNT_OF(servers); i++) close(servers[i]);
}

static void confines_this_user(void **state) {
    (void)state;
    check_user(getuid());
}

static void confines_an_ordinary_user(void **state) {
    (void)state;
    if (getuid() != 0) skip();
    check_user(NOBODY);
}

// Inside the sandbox, the kernel seems to have no Landlock.
static bool grader_refuses(void) {
    Error error;
    return !grader_open(&(Grader){0}, &(Course){.root = "."}, &error) && strstr(error.message, "--no-sandbox");
}

static void refuses_to_grade_without_landlock(void **state) {
    (void)state;
    scratch_write("server", "");
    assert_true(works(grader_refuses, AS_PROGRAM, getuid()));
}

static void cleans_the_environment(void **state) {
    (void)state;
    setenv("INSTRUCTOR_SECRET", "1", 1);
    setenv("CUDA_VISIBLE_DEVICES", "2", 1);
    setenv("SLURM_JOB_ID", "7", 1); // each job may see another card as number 0
    setenv("WARPBOOK_WHOLE_HEADERS", "1", 1);
    sandbox_clean_environment();
    assert_non_null(getenv("SLURM_JOB_ID"));
    assert_non_null(getenv("WARPBOOK_WHOLE_HEADERS"));
    assert_null(getenv("INSTRUCTOR_SECRET"));
    assert_string_equal(getenv("CUDA_VISIBLE_DEVICES"), "2");
}

int main(void) {
    if (!sandbox_files_version()) return 77;
    const struct CMUnitTest tests[] = {scratch_test(confines_this_user), scratch_test(confines_an_ordinary_user),
                                       scratch_test(refuses_to_grade_without_landlock),
                                       cmocka_unit_test(cleans_the_environment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
