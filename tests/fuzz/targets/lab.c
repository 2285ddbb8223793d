// A lab's files, through to what its staff and its learners see.
// Parts: one of `FILES`; `address` or `end` and what a person typed; or else a learner's file in drop/. There, the word
// LENGTH stands for the length of the second line, which random changes would seldom keep right.
#include <sys/stat.h>
#include <unistd.h>

#include "runner/lab/link.h"
#include "runner/lab/opening.h"
#include "runner/present/lab.h"
#include "runner/present/room.h"
#include "tests/fuzz/support/shown.h"

enum { MOST_DROPPED = 8, FIRST_ACCOUNT = 61000, NOW = 1800000000 };

static const char *const FILES[] = {PLAN_FILE, "seat.json", "link.json", MEMBERSHIP_BELL};

// What is read can be written, and is then read as the same.
static void read_plan(const Part *part) {
    LabPlan plan, again;
    Error error = {""};
    Text first = {0};
    if (!plan_parse(&(Text){part->text, part->length, 0}, &plan, &error)) {
        require_cause(&error);
        return;
    }
    VEC_EACH(exercise, &plan.exercises) REQUIRE(!strchr(exercise->name, '/') && exercise->name[0] != '.');
    plan_add_message(&plan, "staff", "hello");
    plan_write(&plan, &first);
    REQUIRE_OF(first.data, plan_parse(&first, &again, &error));
    REQUIRE_OF(first.data,
               again.exercises.count == plan.exercises.count && again.messages.count == plan.messages.count);
    REQUIRE_OF(first.data, VEC_LAST(&again.messages).number > 0);
    text_free(&first);
    plan_free(&again);
    plan_free(&plan);
}

static void read_record(const Text *file) {
    ProgressRecord record, again;
    Error error = {""};
    size_t start = progress_record_parse(text_string(file), file->length, file->length, &record, &error);
    if (!start) {
        require_cause(&error);
        return;
    }
    Text written = {0};
    progress_record_write(&record, file->data + start, file->length - start, &written);
    REQUIRE_OF(written.data, progress_record_parse(written.data, written.length, written.length, &again, &error));
    REQUIRE(again.exercises.count == record.exercises.count);
    text_free(&written);
    progress_record_free(&again);
    progress_record_free(&record);
}

// Files come in pairs, and each account has two pairs. Only root can give them away; otherwise one learner has them
// all.
static void drop(const Part *part, unsigned number) {
    const char *word = strstr(part->text, "LENGTH"), *work = word ? strchr(word, '\n') : NULL;
    Text file = {0};
    const char *rest = work ? word + strlen("LENGTH") : part->text, *end = part->text + part->length;
    if (work) text_addf(&file, "%.*s%td", (int)(word - part->text), part->text, end - work - 1);
    text_add_bytes(&file, rest, (size_t)(end - rest));
    read_record(&file);
    char *path = xasprintf(".lab/" DROP_FOLDER "/%u.%u", number / 2, number % 2);
    scratch_put(path, &(Part){file.data, file.length});
    REQUIRE(!chmod(path, 0644));
    (void)!chown(path, FIRST_ACCOUNT + number / 2 % 3, (gid_t)-1);
    free(path);
    text_free(&file);
}

// Opening a link connects to nothing. Its host goes to ssh, which must not take it for an option.
static void read_address(const Part *typed) {
    Link link;
    Error error = {""};
    if (link_open(&link, typed->text, &error))
        REQUIRE(*link.folder && (!link.host || *link.host != '-'));
    else
        require_cause(&error);
    link_close(&link);
}

static void read_end(const Part *typed) {
    double ends = 0;
    Error error = {""};
    if (opening_parse_end(typed->text, NOW, &ends, &error))
        REQUIRE(ends > NOW || !strcmp(typed->text, "none"));
    else
        require_cause(&error);
}

static void show_room(int width, bool anonymous) {
    Room room;
    Error error = {""};
    Lines lines = {0};
    if (room_open(&room, ".lab", &error)) {
        present_room(&room, anonymous, width, &lines);
        VEC_EACH(learner, &room.learners) {
            for (size_t i = 0; i < room.plan.exercises.count; i++) present_work(&room, learner, i, width, &lines);
        }
        require_json(room_to_json(&room, anonymous));
    } else {
        require_cause(&error);
    }
    require_lines(&lines, 0);
    room_close(&room);
}

static void show_membership(int width) {
    Membership membership = {0};
    Lines lines = {0};
    membership_load(&membership, ".");
    if (membership.plan.id) present_lab(&membership, width, &lines);
    require_lines(&lines, width);
    membership_free(&membership);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int width = screen_choose(size);
    scratch_enter();
    Parts parts = parts_split(data, size);
    unsigned dropped = 0;
    VEC_EACH(part, &parts) {
        size_t i = 0;
        while (i < COUNT_OF(FILES) && !part_is(part, FILES[i])) i++;
        if (i < COUNT_OF(FILES)) {
            char *path = path_join(".lab", FILES[i]);
            scratch_put(path, part);
            free(path);
            if (i == 0) read_plan(part);
        } else if (part_is(part, "address")) {
            read_address(part);
        } else if (part_is(part, "end")) {
            read_end(part);
        } else if (dropped < MOST_DROPPED) {
            drop(part, dropped++);
        }
    }
    show_room(width, size % 3 == 0);
    show_membership(width);
    parts_free(&parts);
    scratch_leave();
    return 0;
}
