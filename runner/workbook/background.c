// The child writes a line for each stage, and then the report as one line of JSON.
#include "runner/workbook/background.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void send_stage(CheckStage stage, const char *detail, void *context) {
    (void)stage;
    dprintf(*(int *)context, "%s\n", detail);
}

// The screen's signal handlers and its terminal are not the child's to use.
static void leave_terminal(pid_t parent) {
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) dup2(nothing, standard);
    if (nothing > STDERR_FILENO) close(nothing);
}

static _Noreturn void run_child(CheckRequest request, int descriptor) {
    request.on_stage = send_stage;
    request.context = &descriptor;
    Report report = {0};
    check_run(&request, &report);
    char *json = report_serialize(&report);
    _exit(json && descriptor_write(descriptor, json, strlen(json)) ? 0 : 1);
}

bool background_start(BackgroundCheck *check, const CheckRequest *request, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return error_set(error, "cannot start a check: %s", strerror(errno));
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        close(ends[0]);
        leave_terminal(parent);
        run_child(*request, ends[1]);
    }
    if (child < 0) error_format(error, "cannot start a check: %s", strerror(errno));
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *check = (BackgroundCheck){.child = child, .descriptor = ends[0], .stage = "starting"};
    return true;
}

bool background_is_running(const BackgroundCheck *check) {
    return check->child != 0;
}

static BackgroundEvent take_stages(BackgroundCheck *check) {
    BackgroundEvent event = BACKGROUND_QUIET;
    Text *received = &check->received;
    for (char *end; (end = memchr(received->data + check->scanned, '\n', received->length - check->scanned));) {
        size_t length = (size_t)(end - received->data);
        snprintf(check->stage, sizeof check->stage, "%.*s", (int)length, received->data);
        memmove(received->data, end + 1, received->length - length - 1);
        text_truncate(received, received->length - length - 1);
        check->scanned = 0;
        event = BACKGROUND_NEW_STAGE;
    }
    check->scanned = received->length;
    return event;
}

static void take_report(BackgroundCheck *check, Report *report) {
    if (!report_deserialize(text_string(&check->received), report)) {
        *report = (Report){.verdict = VERDICT_ERROR};
        findings_add(&report->findings, FINDING_CHECKER_ERROR, "the check ended without a result while %s",
                     check->stage)
            ->help = xstrdup("this is no fault in your code: check again");
    }
    background_stop(check);
}

BackgroundEvent background_step(BackgroundCheck *check, Report *report) {
    if (!background_is_running(check)) return BACKGROUND_QUIET;
    char bytes[1 << 16];
    ssize_t count = read(check->descriptor, bytes, sizeof bytes);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return BACKGROUND_QUIET;
    if (count <= 0) {
        take_report(check, report);
        return BACKGROUND_FINISHED;
    }
    text_add_bytes(&check->received, bytes, (size_t)count);
    return take_stages(check);
}

void background_stop(BackgroundCheck *check) {
    if (!background_is_running(check)) return;
    kill(check->child, SIGKILL);
    while (waitpid(check->child, NULL, 0) < 0 && errno == EINTR) {
    }
    close(check->descriptor);
    text_free(&check->received);
    *check = (BackgroundCheck){0};
}
