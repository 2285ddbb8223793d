#include "runner/lab/courier.h"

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
#include "runner/os/files/saves.h"
#include "runner/os/process/host.h"
#include "runner/os/process/process.h"

enum { LOCAL_SECONDS = 1, REMOTE_SECONDS = 2, LONGEST_RETRY_SECONDS = 15 };
// Failed logins in quick succession get an address banned.
enum { REFUSED_SECONDS = 10 * 60 };
enum { IDLE_SECONDS = 30 * 60, GIVE_UP_SECONDS = 12 * 60 * 60 };
enum { WAIT_MILLISECONDS = 300, WAIT_STEP_MILLISECONDS = 4, LOOK_MILLISECONDS = 1000, FILE_NAME_BYTES = 16 };

typedef struct {
    char *workspace, *session;
    Seat seat;
    Link link;
    Delivery delivery;
    uint64_t outbox_sent; // a hash of the whole record that was last sent
    int slot;             // which of the two files to write next
    bool finished;
} Courier;

// Each machine has its own pair of files, so that the board can tell that there are several.
static char *file_name(const Courier *courier) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * FILE_NAME_BYTES + 1], *seed = xasprintf("%s %s", courier->seat.secret, host_name());
    crypto_hash_sha256(hash, (const unsigned char *)seed, strlen(seed));
    free(seed);
    return xasprintf("%s.%d", sodium_bin2hex(hex, sizeof hex, hash, FILE_NAME_BYTES), courier->slot);
}

static bool put_record(Courier *courier, Record *record, const char *work, size_t work_bytes, Error *error) {
    Text stamped = {0};
    record->sent = wall_seconds();
    record_write(record, work, work_bytes, &stamped);
    char *name = file_name(courier);
    bool put = link_put(&courier->link, name, &stamped, error);
    if (put) courier->slot = !courier->slot;
    free(name);
    text_free(&stamped);
    return put;
}

// Sends the outbox if it is new and `may_send`. Either way, notes whether work is waiting.
static bool send_outbox(Courier *courier, bool may_send, Error *error) {
    Text outbox = {0};
    Record record;
    Error ignored;
    document_read(courier->seat.folder, SEAT_OUTBOX, &outbox, &ignored);
    size_t start = record_parse(text_string(&outbox), outbox.length, outbox.length, &record, &ignored);
    bool ours = start && string_equal(record.lab, courier->seat.lab), sent = true;
    if (ours && strcmp(record.host, host_name())) courier->finished = true;
    if (ours && !courier->finished) {
        uint64_t whole = hash_bytes(outbox.data, outbox.length);
        uint64_t work = hash_bytes(outbox.data + start, outbox.length - start);
        bool sends = may_send && whole != courier->outbox_sent;
        sent = !sends || put_record(courier, &record, outbox.data + start, outbox.length - start, error);
        if (sends && sent) {
            courier->outbox_sent = whole;
            courier->delivery.sent = work;
        }
        courier->delivery.unsent = work != courier->delivery.sent;
    }
    record_free(&record);
    text_free(&outbox);
    return sent;
}

static bool is_current(Courier *courier) {
    seat_load(&courier->seat, courier->workspace);
    return string_equal(courier->seat.session, courier->session);
}

static bool keep_plan(Courier *courier, const Plan *plan, Error *error) {
    Text old = {0}, new = {0};
    plan_write(&courier->seat.plan, &old);
    plan_write(plan, &new);
    bool kept = !strcmp(old.data, new.data) || !is_current(courier) ||
                document_replace(courier->seat.folder, PLAN_FILE, &new, S_IRUSR | S_IWUSR, error);
    text_free(&new);
    text_free(&old);
    return kept;
}

static bool fetch_plan(Courier *courier, Plan *plan, Error *error) {
    Text text = {0};
    bool fetched = link_fetch_plan(&courier->link, &text, error) && plan_parse(&text, plan, error);
    if (fetched && !string_equal(plan->id, courier->seat.lab)) {
        // The folder now holds another lab, which the learner has not agreed to join. Theirs is over.
        plan_free(plan);
        text_truncate(&text, 0);
        plan_write(&courier->seat.plan, &text);
        fetched = plan_parse(&text, plan, error);
        plan->closed = wall_seconds();
    }
    text_free(&text);
    return fetched;
}

static void save_delivery(Courier *courier) {
    const Delivery *new = &courier->delivery, *old = &courier->seat.delivery;
    Error ignored;
    if (is_current(courier) && (new->bell != old->bell || new->sent != old->sent || new->unsent != old->unsent ||
                                !string_equal(new->trouble, old->trouble)))
        seat_save_delivery(&courier->seat, new, &ignored);
}

static bool exchange(Courier *courier) {
    Plan plan = {0};
    Error error;
    courier->delivery.bell = courier->seat.bell;
    bool left = courier->seat.left, fetched = fetch_plan(courier, &plan, &error);
    bool done = send_outbox(courier, fetched && plan.closed == 0, &error) && fetched;
    // Whoever sees the closed plan must also see whether all the work arrived.
    if (plan.closed > 0) save_delivery(courier);
    done = fetched && keep_plan(courier, &plan, &error) && done;
    free(courier->delivery.trouble);
    courier->delivery.trouble = done ? NULL : xstrdup(error.message);
    // The folder may come back from a backup, or empty.
    if (!done) courier->outbox_sent = 0;
    courier->finished |= plan.closed > 0 || (left && done);
    plan_free(&plan);
    save_delivery(courier);
    return done;
}

static double pause_after(const Courier *courier, int failures) {
    if (!courier->link.host) return LOCAL_SECONDS;
    return courier->link.refused ? REFUSED_SECONDS : fmin(REMOTE_SECONDS + failures, LONGEST_RETRY_SECONDS);
}

static void serve(Courier *courier) {
    char *path = path_join(courier->seat.folder, SEAT_BELL);
    Saves bell = {0};
    saves_start(&bell, path);
    double due = 0, rung = clock_seconds();
    for (int failures = 0; !courier->finished && is_current(courier);) {
        bool rang = courier->seat.bell != courier->delivery.bell;
        if (rang) rung = clock_seconds();
        if (clock_seconds() >= due || (rang && !(failures && courier->link.host))) {
            failures = exchange(courier) ? 0 : failures + 1;
            due = clock_seconds() + pause_after(courier, failures);
            continue;
        }
        if (clock_seconds() - rung > (courier->delivery.unsent ? GIVE_UP_SECONDS : IDLE_SECONDS)) break;
        if (rang) {
            courier->delivery.bell = courier->seat.bell;
            send_outbox(courier, false, &(Error){0});
            save_delivery(courier);
        }
        poll(&(struct pollfd){.fd = bell.descriptor, .events = POLLIN}, 1, LOOK_MILLISECONDS);
        saves_take(&bell);
    }
    saves_stop(&bell);
    free(path);
}

// Nothing of the command that started it may stay open: least of all a pipe whose reader waits for the end.
static void detach(int lock, const Link *link) {
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    prctl(PR_SET_NAME, "warpbook-lab");
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) dup2(nothing, standard);
    Strings open_now = {0};
    folder_list("/proc/self/fd", &open_now, &(Error){0});
    VEC_EACH(name, &open_now) {
        int descriptor = (int)strtol(*name, NULL, 10);
        bool of_link = link->ssh && (descriptor == link->channel || descriptor == link->error_pipe);
        if (descriptor > STDERR_FILENO && descriptor != lock && !of_link) close(descriptor);
    }
    strings_free(&open_now);
    if (chdir("/") != 0) _exit(1);
}

static int open_lock(const Seat *seat) {
    char *path = xasprintf("%s/courier-%s", seat->folder, host_name());
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    free(path);
    return lock;
}

// The courier's parent is a go-between that exits at once, so nobody has to wait for the courier itself.
static void spawn(Courier *courier, int lock) {
    pid_t child = fork();
    if (child > 0) waitpid(child, NULL, 0);
    if (child != 0) return;
    if (setsid() < 0 || fork() != 0) _exit(0);
    detach(lock, &courier->link);
    courier->link.may_prompt = false;
    if (flock(lock, LOCK_EX) == 0) serve(courier);
    link_close(&courier->link);
    _exit(0);
}

static Courier courier_new(const Seat *seat, const char *workspace) {
    Courier courier = {.workspace = xstrdup(workspace), .session = xstrdup(seat->session)};
    courier.delivery.sent = seat->delivery.sent;
    seat_load(&courier.seat, workspace);
    return courier;
}

static void courier_free(Courier *courier) {
    seat_free(&courier->seat);
    free(courier->session);
    free(courier->workspace);
}

static void start_if_missing(const Seat *seat, const char *workspace) {
    int lock = open_lock(seat);
    if (lock < 0) return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
        Courier courier = courier_new(seat, workspace);
        if (link_open(&courier.link, seat->address, &(Error){0})) spawn(&courier, lock);
        link_close(&courier.link);
        courier_free(&courier);
    }
    close(lock);
}

void courier_call(Seat *seat, const char *workspace, bool wait) {
    seat_load(seat, workspace);
    if (!seat->address) return;
    wait = wait && !seat->delivery.trouble && seat_silence(seat) < WAIT_MILLISECONDS / 1e3;
    double ring = seat_ring(seat);
    start_if_missing(seat, workspace);
    for (double until = clock_seconds() + WAIT_MILLISECONDS / 1e3; wait && clock_seconds() < until;) {
        sleep_milliseconds(WAIT_STEP_MILLISECONDS);
        seat_load(seat, workspace);
        wait = seat->delivery.bell < ring;
    }
}

bool courier_start_with(Seat *seat, const char *workspace, Link *link, Error *error) {
    Courier courier = courier_new(seat, workspace);
    courier.link = *link;
    // Both files are made now, since another NFS client can take a minute to see a new name.
    bool sent = send_outbox(&courier, true, error);
    courier.outbox_sent = 0;
    sent = sent && send_outbox(&courier, true, error);
    int lock = sent ? open_lock(seat) : -1;
    if (lock >= 0) {
        spawn(&courier, lock);
        close(lock);
        link_let_go(&courier.link);
    }
    *link = courier.link;
    courier_free(&courier);
    return sent;
}
