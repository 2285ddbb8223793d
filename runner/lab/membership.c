#include "runner/lab/membership.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/map.h"
#include "runner/os/process/host.h"

#define MEMBERSHIP_FOLDER ".lab"
#define MEMBERSHIP_FILE "seat.json" // the name in released workspaces
#define SYNC_FILE "link.json"
enum { UNANSWERED_SECONDS = 8 };

static void read_membership(const Text *text, Membership *membership) {
    json_auto_t *json = json_loads(text_string(text), 0, NULL);
    if (field_count(json, "format") == LAB_FORMAT && field_string(json, "address") && field_string(json, "lab") &&
        field_string(json, "secret") && field_string(json, "session")) {
        membership->address = field_copy(json, "address");
        membership->lab = field_copy(json, "lab");
        membership->secret = field_copy(json, "secret");
        membership->session = field_copy(json, "session");
        membership->joined = field_time(json, "joined");
        membership->left = field_true(json, "left");
        membership->help_ticket = field_count(json, "help_ticket");
        membership->help_asked = field_time(json, "help_asked");
        membership->told = field_count(json, "told");
        membership->told_closed = field_true(json, "told_closed");
    }
}

static void read_sync_status(const Text *text, SyncStatus *sync) {
    json_auto_t *json = json_loads(text_string(text), 0, NULL);
    *sync = (SyncStatus){.bell = field_time(json, "bell"),
                         .trouble = field_copy(json, "trouble"),
                         .sent = (uint64_t)json_integer_value(json_object_get(json, "sent")),
                         .unsent = field_true(json, "unsent")};
}

static void read_bell(const Text *text, Membership *membership) {
    json_auto_t *json = json_loads(text_string(text), 0, NULL);
    membership->bell = field_time(json, "ring");
    membership->ringing_since = field_time(json, "since");
}

bool membership_load(Membership *membership, const char *workspace) {
    enum { MEMBERSHIP, PLAN, SYNC, BELL, FILES };
    static const char *const names[FILES] = {MEMBERSHIP_FILE, PLAN_FILE, SYNC_FILE, MEMBERSHIP_BELL};
    SCOPED_FREE char *folder = path_join(workspace, MEMBERSHIP_FOLDER);
    Text texts[FILES] = {0};
    uint64_t version = 0;
    for (int i = 0; i < FILES && (i == MEMBERSHIP || texts[MEMBERSHIP].length); i++) {
        if (document_read(folder, names[i], &texts[i], IGNORE_ERROR))
            version = hash_mix(version, hash_bytes(text_string(&texts[i]), texts[i].length));
    }
    bool changed = version != membership->version;
    if (changed || !membership->folder) {
        membership_free(membership);
        *membership = (Membership){.folder = xstrdup(folder), .version = version};
        read_membership(&texts[MEMBERSHIP], membership);
        read_bell(&texts[BELL], membership);
        read_sync_status(&texts[SYNC], &membership->sync);
        if (plan_parse(&texts[PLAN], &membership->plan, IGNORE_ERROR) &&
            !string_equal(membership->plan.id, membership->lab))
            plan_free(&membership->plan);
    }
    for (int i = 0; i < FILES; i++) text_free(&texts[i]);
    return changed;
}

static bool save(const Membership *membership, const char *name, json_t *json, Error *error) {
    SCOPED(text_free) Text text = {0};
    document_add_line(json, &text);
    bool saved = document_replace(membership->folder, name, &text, S_IRUSR | S_IWUSR, error);
    json_decref(json);
    return saved;
}

bool membership_save(const Membership *membership, Error *error) {
    return save(membership, MEMBERSHIP_FILE,
                json_pack("{si so ss ss ss so sb si so si sb}", "format", LAB_FORMAT, "address",
                          json_from_string(membership->address), "lab", membership->lab, "secret", membership->secret,
                          "session", membership->session, "joined", json_time(membership->joined), "left",
                          membership->left, "help_ticket", membership->help_ticket, "help_asked",
                          json_time(membership->help_asked), "told", membership->told, "told_closed",
                          membership->told_closed),
                error);
}

bool membership_save_sync(const Membership *membership, const SyncStatus *sync, Error *error) {
    return save(membership, SYNC_FILE,
                json_pack("{so so sI sb}", "bell", json_time(sync->bell), "trouble", json_from_string(sync->trouble),
                          "sent", (json_int_t)sync->sent, "unsent", sync->unsent),
                error);
}

bool membership_begin(Membership *membership, const char *workspace, const char *address, const Text *plan_text,
                      Error *error) {
    LabPlan plan;
    if (!plan_parse(plan_text, &plan, error)) return false;
    membership_load(membership, workspace);
    bool returning = string_equal(membership->lab, plan.id);
    SCOPED(membership_free)
    Membership taken = {.folder = xstrdup(membership->folder),
                        .address = xstrdup(address),
                        .lab = xstrdup(plan.id),
                        .secret = returning ? xstrdup(membership->secret) : random_name(),
                        .session = random_name(),
                        .joined = returning ? membership->joined : wall_seconds(),
                        .help_ticket = returning ? membership->help_ticket : 0,
                        .help_asked = membership->help_asked,
                        .told = returning ? membership->told : 0,
                        .plan = plan};
    bool done = mkdir(taken.folder, S_IRWXU) == 0 || errno == EEXIST ||
                error_set(error, "cannot make the folder %s: %s", taken.folder, strerror(errno));
    done = done && membership_save(&taken, error) &&
           document_replace(taken.folder, PLAN_FILE, plan_text, S_IRUSR | S_IWUSR, error) &&
           membership_save_sync(&taken, &(SyncStatus){.bell = membership->bell}, error);
    membership_load(membership, workspace);
    return done;
}

double membership_ring(const Membership *membership) {
    // Each ring must differ from the last, even within one millisecond.
    double now = wall_seconds(), ring = (double)llround(fmax(now, membership->bell + 0.001) * 1000) / 1000;
    save(membership, MEMBERSHIP_BELL, json_pack("{sf sf}", "ring", ring, "since", now - membership_silence(membership)),
         IGNORE_ERROR);
    return ring;
}

double membership_silence(const Membership *membership) {
    return membership->sync.bell < membership->bell ? wall_seconds() - membership->ringing_since : 0;
}

void membership_free(Membership *membership) {
    free(membership->folder);
    free(membership->address);
    free(membership->lab);
    free(membership->secret);
    free(membership->session);
    free(membership->sync.trouble);
    plan_free(&membership->plan);
    *membership = (Membership){0};
}

bool membership_is_active(const Membership *membership) {
    return membership->plan.id && !membership->left && membership->plan.closed == 0;
}

bool membership_wants_help(const Membership *membership) {
    return membership_is_active(membership) && membership->help_ticket &&
           !plan_has_answered(&membership->plan, membership->help_ticket);
}

const char *membership_trouble(const Membership *membership) {
    if (membership->sync.trouble) return membership->sync.trouble;
    return membership_silence(membership) > UNANSWERED_SECONDS ? "the lab's folder does not answer" : NULL;
}
