#include "runner/lab/seat.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/map.h"
#include "runner/os/process/host.h"

#define SEAT_FOLDER ".lab"
#define SEAT_FILE "seat.json"
#define DELIVERY_FILE "link.json"
enum { UNANSWERED_SECONDS = 8 };

static void read_seat(const Text *text, Seat *seat) {
    json_t *json = json_loads(text_string(text), 0, NULL);
    if (field_count(json, "format") == LAB_FORMAT && field_string(json, "address") && field_string(json, "lab") &&
        field_string(json, "secret") && field_string(json, "session")) {
        seat->address = field_copy(json, "address");
        seat->lab = field_copy(json, "lab");
        seat->secret = field_copy(json, "secret");
        seat->session = field_copy(json, "session");
        seat->joined = field_time(json, "joined");
        seat->left = field_true(json, "left");
        seat->help_ticket = field_count(json, "help_ticket");
        seat->help_asked = field_time(json, "help_asked");
        seat->told = field_count(json, "told");
        seat->told_closed = field_true(json, "told_closed");
    }
    json_decref(json);
}

static void read_delivery(const Text *text, Delivery *delivery) {
    json_t *json = json_loads(text_string(text), 0, NULL);
    *delivery = (Delivery){.bell = field_time(json, "bell"),
                           .trouble = field_copy(json, "trouble"),
                           .sent = (uint64_t)json_integer_value(json_object_get(json, "sent")),
                           .unsent = field_true(json, "unsent")};
    json_decref(json);
}

static void read_bell(const Text *text, Seat *seat) {
    json_t *json = json_loads(text_string(text), 0, NULL);
    seat->bell = field_time(json, "ring");
    seat->ringing_since = field_time(json, "since");
    json_decref(json);
}

bool seat_load(Seat *seat, const char *workspace) {
    enum { SEAT, PLAN, DELIVERY, BELL, FILES };
    static const char *const names[FILES] = {SEAT_FILE, PLAN_FILE, DELIVERY_FILE, SEAT_BELL};
    char *folder = path_join(workspace, SEAT_FOLDER);
    Text texts[FILES] = {0};
    uint64_t version = 0;
    Error ignored;
    for (int i = 0; i < FILES && (i == SEAT || texts[SEAT].length); i++) {
        if (document_read(folder, names[i], &texts[i], &ignored))
            version = hash_mix(version, hash_bytes(text_string(&texts[i]), texts[i].length));
    }
    bool changed = version != seat->version;
    if (changed || !seat->folder) {
        seat_free(seat);
        *seat = (Seat){.folder = xstrdup(folder), .version = version};
        read_seat(&texts[SEAT], seat);
        read_bell(&texts[BELL], seat);
        read_delivery(&texts[DELIVERY], &seat->delivery);
        if (plan_parse(&texts[PLAN], &seat->plan, &ignored) && !string_equal(seat->plan.id, seat->lab))
            plan_free(&seat->plan);
    }
    for (int i = 0; i < FILES; i++) text_free(&texts[i]);
    free(folder);
    return changed;
}

static bool save(const Seat *seat, const char *name, json_t *json, Error *error) {
    Text text = {0};
    document_add_line(json, &text);
    bool saved = document_replace(seat->folder, name, &text, S_IRUSR | S_IWUSR, error);
    text_free(&text);
    json_decref(json);
    return saved;
}

bool seat_save(const Seat *seat, Error *error) {
    return save(seat, SEAT_FILE,
                json_pack("{si so ss ss ss so sb si so si sb}", "format", LAB_FORMAT, "address",
                          json_from_string(seat->address), "lab", seat->lab, "secret", seat->secret, "session",
                          seat->session, "joined", json_time(seat->joined), "left", seat->left, "help_ticket",
                          seat->help_ticket, "help_asked", json_time(seat->help_asked), "told", seat->told,
                          "told_closed", seat->told_closed),
                error);
}

bool seat_save_delivery(const Seat *seat, const Delivery *delivery, Error *error) {
    return save(seat, DELIVERY_FILE,
                json_pack("{so so sI sb}", "bell", json_time(delivery->bell), "trouble",
                          json_from_string(delivery->trouble), "sent", (json_int_t)delivery->sent, "unsent",
                          delivery->unsent),
                error);
}

bool seat_take(Seat *seat, const char *workspace, const char *address, const Text *plan_text, Error *error) {
    Plan plan;
    if (!plan_parse(plan_text, &plan, error)) return false;
    seat_load(seat, workspace);
    bool returning = string_equal(seat->lab, plan.id);
    Seat taken = {.folder = xstrdup(seat->folder),
                  .address = xstrdup(address),
                  .lab = xstrdup(plan.id),
                  .secret = returning ? xstrdup(seat->secret) : random_name(),
                  .session = random_name(),
                  .joined = returning ? seat->joined : wall_seconds(),
                  .help_ticket = returning ? seat->help_ticket : 0,
                  .help_asked = seat->help_asked,
                  .told = returning ? seat->told : 0,
                  .plan = plan};
    bool done = mkdir(taken.folder, S_IRWXU) == 0 || errno == EEXIST ||
                error_set(error, "cannot make the folder %s: %s", taken.folder, strerror(errno));
    done = done && seat_save(&taken, error) &&
           document_replace(taken.folder, PLAN_FILE, plan_text, S_IRUSR | S_IWUSR, error) &&
           seat_save_delivery(&taken, &(Delivery){.bell = seat->bell}, error);
    seat_free(&taken);
    seat_load(seat, workspace);
    return done;
}

double seat_ring(const Seat *seat) {
    // Each ring must differ from the last, even within one millisecond.
    double now = wall_seconds(), ring = (double)llround(fmax(now, seat->bell + 0.001) * 1000) / 1000;
    save(seat, SEAT_BELL, json_pack("{sf sf}", "ring", ring, "since", now - seat_silence(seat)), &(Error){0});
    return ring;
}

double seat_silence(const Seat *seat) {
    return seat->delivery.bell < seat->bell ? wall_seconds() - seat->ringing_since : 0;
}

void seat_free(Seat *seat) {
    free(seat->folder);
    free(seat->address);
    free(seat->lab);
    free(seat->secret);
    free(seat->session);
    free(seat->delivery.trouble);
    plan_free(&seat->plan);
    *seat = (Seat){0};
}

bool seat_is_taken(const Seat *seat) {
    return seat->plan.id && !seat->left && seat->plan.closed == 0;
}

bool seat_wants_help(const Seat *seat) {
    return seat_is_taken(seat) && seat->help_ticket && !plan_has_answered(&seat->plan, seat->help_ticket);
}

const char *seat_trouble(const Seat *seat) {
    if (seat->delivery.trouble) return seat->delivery.trouble;
    return seat_silence(seat) > UNANSWERED_SECONDS ? "the lab's folder does not answer" : NULL;
}
