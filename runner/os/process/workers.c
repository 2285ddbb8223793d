#include "runner/os/process/workers.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/os/files/files.h"

typedef struct {
    pid_t pid;
    int answer;
    size_t task;
} Worker;

typedef VEC(Worker) RunningWorkers;

static void start(const Workers *workers, size_t task, RunningWorkers *running) {
    if (workers->prepare && !workers->prepare(task, workers->context)) return;
    pid_t parent = getpid();
    Worker worker = {.answer = memfd_create("answer", MFD_CLOEXEC), .task = task};
    worker.pid = worker.answer < 0 ? -1 : fork();
    if (worker.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) _exit(1);
        Text answer = {0};
        workers->work(task, &answer, workers->context);
        _exit(!descriptor_write(worker.answer, answer.data, answer.length));
    }
    if (worker.pid > 0) {
        VEC_PUSH(running, worker);
        return;
    }
    if (worker.answer >= 0) close(worker.answer);
    workers->done(task, NULL, workers->context);
}

static void finish_one(const Workers *workers, RunningWorkers *running) {
    int status = 0;
    pid_t pid = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, &status, 0));
    VEC_EACH(slot, running) {
        if (slot->pid != pid && pid > 0) continue;
        Worker worker = *slot;
        *slot = running->items[--running->count];
        SCOPED(text_free) Text answer = {0};
        descriptor_read(worker.answer, SIZE_MAX, &answer);
        close(worker.answer);
        workers->done(worker.task, pid > 0 && status == 0 ? &answer : NULL, workers->context);
        return;
    }
}

void workers_run(const Workers *workers) {
    signal(SIGCHLD, SIG_DFL); // if our parent ignores it, so do we, and then there is no status to wait for
    SCOPED_FREE RunningWorkers running = {0};
    for (size_t next = 0; next < workers->count || running.count;) {
        if (next < workers->count && (running.count < workers->at_once || !running.count))
            start(workers, next++, &running);
        else
            finish_one(workers, &running);
    }
}
