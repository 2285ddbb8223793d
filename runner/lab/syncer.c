#include "runner/lab/syncer.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/map.h"
#include "runner/lab/record.h"
#include "runner/os/files/watch.h"
#include "runner/os/process/host.h"
#include "runner/os/process/process.h"

enum { LOCAL_SECONDS = 1, REMOTE_SECONDS = 2, LONGEST_RETRY_SECONDS = 15 };
// Failed logins in quick succession get an address banned.
enum { REFUSED_SECONDS = 10 * 60 };
enum { IDLE_SECONDS = 30 * 60, GIVE_UP_SECONDS = 12 * 60 * 60 };
enum { WAIT_MILLISECONDS = 300, WAIT_STEP_MILLISECONDS = 4, LOOK_MILLISECONDS = 1000, FILE_NAME_BYTES = 16 };

typedef struct {
    char *workspace, *session;
    Membership membership;
    Link link;
    SyncStatus sync;
    uint64_t outbox_sent; // a hash of the whole record that was last sent
    int slot;             // which of the two files to write next
    bool finished;
} Syncer;

// Each machine has its own pair of files, so that the board can tell that there are several.
static char *file_name(const Syncer *syncer) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * FILE_NAME_BYTES + 1], *seed = xasprintf("%s %s", syncer->membership.secret, host_name());
    crypto_hash_sha256(hash, (const unsigned char *)seed, strlen(seed));
    free(seed);
    return xasprintf("%s.%d", sodium_bin2hex(hex, sizeof hex, hash, FILE_NAME_BYTES), syncer->slot);
}

static bool put_record(Syncer *syncer, ProgressRecord *record, const char *work, size_t work_bytes, Error *error) {
    SCOPED(text_free) Text stamped = {0};
    record->sent = wall_seconds();
    progress_record_write(record, work, work_bytes, &stamped);
    SCOPED_FREE char *name = file_name(syncer);
    bool put = link_put(&syncer->link, name, &stamped, error);
    if (put) syncer->slot = !syncer->slot;
    return put;
}

// Sends the outbox if it is new and `may_send`. Either way, notes whether work is waiting.
static bool send_outbox(Syncer *syncer, bool may_send, Error *error) {
    SCOPED(text_free) Text outbox = {0};
    SCOPED(progress_record_free) ProgressRecord record = {0};
    document_read(syncer->membership.folder, MEMBERSHIP_OUTBOX, &outbox, IGNORE_ERROR);
    size_t start = progress_record_parse(text_string(&outbox), outbox.length, outbox.length, &record, IGNORE_ERROR);
    bool ours = start && string_equal(record.lab, syncer->membership.lab), sent = true;
    if (ours && strcmp(record.host, host_name())) syncer->finished = true;
    if (ours && !syncer->finished) {
        uint64_t whole = hash_bytes(outbox.data, outbox.length);
        uint64_t work = hash_bytes(outbox.data + start, outbox.length - start);
        bool sends = may_send && whole != syncer->outbox_sent;
        sent = !sends || put_record(syncer, &record, outbox.data + start, outbox.length - start, error);
        if (sends && sent) {
            syncer->outbox_sent = whole;
            syncer->sync.sent = work;
        }
        syncer->sync.unsent = work != syncer->sync.sent;
    }
    return sent;
}

static bool is_current(Syncer *syncer) {
    membership_load(&syncer->membership, syncer->workspace);
    return string_equal(syncer->membership.session, syncer->session);
}

static bool keep_plan(Syncer *syncer, const LabPlan *plan, Error *error) {
    SCOPED(text_free) Text old = {0}, new = {0};
    plan_write(&syncer->membership.plan, &old);
    plan_write(plan, &new);
    return !strcmp(old.data, new.data) || !is_current(syncer) ||
           document_replace(syncer->membership.folder, PLAN_FILE, &new, S_IRUSR | S_IWUSR, error);
}

static bool fetch_plan(Syncer *syncer, LabPlan *plan, Error *error) {
    SCOPED(text_free) Text text = {0};
    if (!link_fetch_plan(&syncer->link, &text, error) || !plan_parse(&text, plan, error)) return false;
    if (string_equal(plan->id, syncer->membership.lab)) return true;
    // The folder now holds another lab, which the learner has not agreed to join. Theirs is over.
    plan_free(plan);
    text_truncate(&text, 0);
    plan_write(&syncer->membership.plan, &text);
    bool parsed = plan_parse(&text, plan, error);
    plan->closed = wall_seconds();
    return parsed;
}

static void save_delivery(Syncer *syncer) {
    const SyncStatus *new = &syncer->sync, *old = &syncer->membership.sync;
    if (is_current(syncer) && (new->bell != old->bell || new->sent != old->sent || new->unsent != old->unsent ||
                               !string_equal(new->trouble, old->trouble)))
        membership_save_sync(&syncer->membership, new, IGNORE_ERROR);
}

static bool exchange(Syncer *syncer) {
    SCOPED(plan_free) LabPlan plan = {0};
    Error error;
    syncer->sync.bell = syncer->membership.bell;
    bool left = syncer->membership.left, fetched = fetch_plan(syncer, &plan, &error);
    bool done = send_outbox(syncer, fetched && plan.closed == 0, &error) && fetched;
    // Whoever sees the closed plan must also see whether all the work arrived.
    if (plan.closed > 0) save_delivery(syncer);
    done = fetched && keep_plan(syncer, &plan, &error) && done;
    free(syncer->sync.trouble);
    syncer->sync.trouble = done ? NULL : xstrdup(error.message);
    // The folder may come back from a backup, or empty.
    if (!done) syncer->outbox_sent = 0;
    syncer->finished |= plan.closed > 0 || (left && done);
    save_delivery(syncer);
    return done;
}

static double pause_after(const Syncer *syncer, int failures) {
    if (!syncer->link.host) return LOCAL_SECONDS;
    return syncer->link.refused ? REFUSED_SECONDS : fmin(REMOTE_SECONDS + failures, LONGEST_RETRY_SECONDS);
}

static void serve(Syncer *syncer) {
    SCOPED_FREE char *path = path_join(syncer->membership.folder, MEMBERSHIP_BELL);
    FileWatch bell = {0};
    file_watch_start(&bell, path);
    double due = 0, rung = clock_seconds();
    for (int failures = 0; !syncer->finished && is_current(syncer);) {
        bool rang = syncer->membership.bell != syncer->sync.bell;
        if (rang) rung = clock_seconds();
        if (clock_seconds() >= due || (rang && !(failures && syncer->link.host))) {
            failures = exchange(syncer) ? 0 : failures + 1;
            due = clock_seconds() + pause_after(syncer, failures);
            continue;
        }
        if (clock_seconds() - rung > (syncer->sync.unsent ? GIVE_UP_SECONDS : IDLE_SECONDS)) break;
        if (rang) {
            syncer->sync.bell = syncer->membership.bell;
            send_outbox(syncer, false, IGNORE_ERROR);
            save_delivery(syncer);
        }
        poll(&(struct pollfd){.fd = bell.descriptor, .events = POLLIN}, 1, LOOK_MILLISECONDS);
        file_watch_take_save(&bell);
    }
    file_watch_stop(&bell);
}

// Nothing of the command that started it may stay open: least of all a pipe whose reader waits for the end.
static void detach(int lock, const Link *link) {
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    prctl(PR_SET_NAME, "warpbook-lab");
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) dup2(nothing, standard);
    SCOPED(strings_free) Strings open_now = {0};
    folder_list("/proc/self/fd", &open_now, IGNORE_ERROR);
    VEC_EACH(name, &open_now) {
        int descriptor = (int)strtol(*name, NULL, 10);
        bool of_link = link->ssh && (descriptor == link->channel || descriptor == link->error_pipe);
        if (descriptor > STDERR_FILENO && descriptor != lock && !of_link) close(descriptor);
    }
    if (chdir("/") != 0) _exit(1);
}

// Released versions lock a file of this name too.
static int open_lock(const Membership *membership) {
    SCOPED_FREE char *path = xasprintf("%s/courier-%s", membership->folder, host_name());
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

// The syncer's parent is a go-between that exits at once, so nobody has to wait for the syncer itself.
static void spawn(Syncer *syncer, int lock) {
    pid_t child = fork();
    if (child > 0) waitpid(child, NULL, 0);
    if (child != 0) return;
    if (setsid() < 0 || fork() != 0) _exit(0);
    detach(lock, &syncer->link);
    syncer->link.may_prompt = false;
    if (flock(lock, LOCK_EX) == 0) serve(syncer);
    link_close(&syncer->link);
    _exit(0);
}

static Syncer syncer_new(const Membership *membership, const char *workspace) {
    Syncer syncer = {.workspace = xstrdup(workspace), .session = xstrdup(membership->session)};
    syncer.sync.sent = membership->sync.sent;
    membership_load(&syncer.membership, workspace);
    return syncer;
}

static void syncer_free(Syncer *syncer) {
    membership_free(&syncer->membership);
    free(syncer->session);
    free(syncer->workspace);
}

static void start_if_missing(const Membership *membership, const char *workspace) {
    int lock = open_lock(membership);
    if (lock < 0) return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
        SCOPED(syncer_free) Syncer syncer = syncer_new(membership, workspace);
        if (link_open(&syncer.link, membership->address, IGNORE_ERROR)) spawn(&syncer, lock);
        link_close(&syncer.link);
    }
    close(lock);
}

void syncer_call(Membership *membership, const char *workspace, bool wait) {
    membership_load(membership, workspace);
    if (!membership->address) return;
    wait = wait && !membership->sync.trouble && membership_silence(membership) < WAIT_MILLISECONDS / 1e3;
    double ring = membership_ring(membership);
    start_if_missing(membership, workspace);
    for (double until = clock_seconds() + WAIT_MILLISECONDS / 1e3; wait && clock_seconds() < until;) {
        sleep_milliseconds(WAIT_STEP_MILLISECONDS);
        membership_load(membership, workspace);
        wait = membership->sync.bell < ring;
    }
}

bool syncer_start_with(Membership *membership, const char *workspace, Link *link, Error *error) {
    SCOPED(syncer_free) Syncer syncer = syncer_new(membership, workspace);
    syncer.link = *link;
    // Both files are made now, since another NFS client can take a minute to see a new name.
    bool sent = send_outbox(&syncer, true, error);
    syncer.outbox_sent = 0;
    sent = sent && send_outbox(&syncer, true, error);
    int lock = sent ? open_lock(membership) : -1;
    if (lock >= 0) {
        spawn(&syncer, lock);
        close(lock);
        link_let_go(&syncer.link);
    }
    *link = syncer.link;
    return sent;
}
