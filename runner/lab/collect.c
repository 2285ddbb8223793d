#include "runner/lab/collect.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/data/sheet.h"
#include "runner/lab/folder.h"
#include "runner/os/process/host.h"

enum { SETTLE_TRIES = 25, SETTLE_MILLISECONDS = 100, LATE_GRACE_SECONDS = 60 };

static bool mark_closed(LabPlan *plan, void *folder, Error *error) {
    if (plan->closed == 0) plan->closed = ceil(wall_seconds());
    return folder_admit(folder, false, error);
}

static bool prepare_target(const char *target, Error *error) {
    SCOPED(strings_free) Strings names = {0};
    if (!folder_make(target, error) || !folder_list(target, &names, error)) return false;
    if (names.count && !strings_contain(&names, ATTENDANCE_FILE))
        return error_set(error, "%s holds other files; name a new folder with --to", target);
    return chmod(target, S_IRWXU) == 0 || error_set(error, "%s is not yours; name another with --to", target);
}

// Lets files that were being written at the moment of closing arrive.
static bool wait_for_arrivals(Room *room, Error *error) {
    for (int tries = 0; room_refresh(room, error); tries++) {
        bool arriving = false;
        VEC_EACH(file, &room->drop.files) arriving |= drop_is_arriving(file);
        if (!arriving || tries == SETTLE_TRIES) return true;
        sleep_milliseconds(SETTLE_MILLISECONDS);
    }
    return false;
}

static bool collect_file(const Room *room, const Learner *learner, size_t exercise, const char *folder,
                         Collection *collection, Error *error) {
    const ReportedProgress *reported = learner->work[exercise].reported;
    const char *name = room->plan.exercises.items[exercise].name;
    if (reported->checked == 0) return true;
    SCOPED(text_free) Text source = {0};
    SCOPED(report_free) Report report = {0};
    if (!room_read_work(room, learner, exercise, &source, &report, error)) {
        strings_addf(&collection->notes, "%s: %s was not collected: %s", learner->name, name, error->message);
        return true;
    }
    if (reported->status == STATUS_PASSED && reported->verdict == VERDICT_FAIL)
        strings_addf(&collection->notes, "%s: %s passed earlier, but its last version fails", learner->name, name);
    SCOPED_FREE char *path = xasprintf("%s/%s.cu", folder, name);
    bool written = file_write_scratch(path, source.data, source.length, error);
    collection->files += written;
    return written;
}

static bool collect_learner(const Room *room, const Learner *learner, const char *target, Collection *collection,
                            Error *error) {
    SCOPED_FREE char *folder = path_join(target, learner->name);
    bool collected = folder_make(folder, error);
    for (size_t i = 0; collected && i < room->plan.exercises.count; i++)
        collected = collect_file(room, learner, i, folder, collection, error);
    if (room->plan.ends > 0 && learner->arrived > room->plan.ends + LATE_GRACE_SECONDS)
        strings_addf(&collection->notes, "%s: their last report arrived %.0f min after the end time", learner->name,
                     (learner->arrived - room->plan.ends) / 60);
    collection->learners++;
    return collected;
}

static void add_time(Text *sheet, double seconds) {
    text_add_char(sheet, ',');
    text_add_time(sheet, "%FT%T%z", seconds);
}

static void add_row(const Room *room, const Learner *learner, Text *sheet) {
    SCOPED_FREE char *full_name = account_full_name(learner->account);
    SCOPED(text_free) Text hosts = {0};
    VEC_EACH(host, &learner->hosts) text_addf(&hosts, "%s%s", hosts.length ? " " : "", *host);
    int checks = 0, hints = 0;
    for (size_t i = 0; i < room->plan.exercises.count; i++) {
        checks += learner->work[i].reported->checks;
        hints += learner->work[i].reported->hints;
    }
    sheet_add_cell(sheet, learner->name);
    text_add_char(sheet, ',');
    sheet_add_cell(sheet, full_name);
    add_time(sheet, learner->joined);
    add_time(sheet, learner->arrived);
    text_addf(sheet, ",%s,", learner->state == LEARNER_LEFT ? "yes" : "no");
    sheet_add_cell(sheet, text_string(&hosts));
    text_addf(sheet, ",%d,%d,%d\r\n", checks, hints, learner->passed);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Learner *)left)->name, ((const Learner *)right)->name);
}

static bool write_attendance(const Room *room, const char *target, Error *error) {
    SCOPED(text_free) Text sheet = {0};
    text_add(&sheet, "student,name,joined,last_report,left,machines,checks,hints,self_reported_passes\r\n");
    VEC_EACH(learner, &room->learners) add_row(room, learner, &sheet);
    SCOPED_FREE char *path = path_join(target, ATTENDANCE_FILE);
    return file_write(path, sheet.data, sheet.length, error);
}

bool collect_lab(Room *room, const char *target, Collection *collection, Error *error) {
    *collection = (Collection){0};
    struct stat status;
    if (stat(room->folder, &status) == 0 && geteuid() != status.st_uid && geteuid() != 0)
        return error_set(error, "only %s, who opened the lab, can close it", room->plan.instructor);
    if (!prepare_target(target, error) || !folder_change_plan(room->folder, mark_closed, room->folder, error) ||
        !wait_for_arrivals(room, error))
        return false;
    VEC_SORT(&room->learners, compare_names);
    // It comes first, as it is what marks the folder as a collection that may be filled again.
    bool collected = write_attendance(room, target, error);
    VEC_EACH(learner, &room->learners)
        collected = collected && collect_learner(room, learner, target, collection, error);
    VEC_EACH(note, &room->notes) {
        SCOPED(text_free) Text text = {0};
        room_describe_note(note, false, &text);
        strings_add(&collection->notes, text.data);
    }
    return collected;
}
