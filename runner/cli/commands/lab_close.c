#include "runner/cli/command.h"
#include "runner/lab/collect.h"

static void report(const Room *room, const char *target, const Collection *collection) {
    VEC_EACH(note, &collection->notes) command_print("note: %s", *note);
    command_print("The lab is closed. Collected %zu file%s from %zu learner%s, with " ATTENDANCE_FILE ".",
                  collection->files, plural(collection->files), collection->learners, plural(collection->learners));
    if (!collection->files) return;
    SCOPED(text_free) Text command = {0};
    text_add_shell_word(&command, target);
    text_add(&command, " --db grades.db");
    if (room->plan.course) {
        text_add(&command, " --course ");
        text_add_shell_word(&command, room->plan.course);
    }
    printf("Marks come from running the work again:\n\n");
    command_print("    warpbook grade %s", command.data);
}

static ExitStatus run(const Arguments *arguments) {
    SCOPED(room_close) Room room = {0};
    Collection collection = {0};
    Error error;
    const char *named = arguments_value(arguments, "to");
    bool closed = room_open(&room, arguments_operand(arguments, 0), &error);
    SCOPED_FREE char *target = named ? path_absolute(named) : path_join(room.folder, "collected");
    closed = closed && collect_lab(&room, target, &collection, &error);
    if (closed) report(&room, target, &collection);
    strings_free(&collection.notes);
    return closed ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command lab_close_command = {
    .name = "lab close",
    .operands = "DIR",
    .summary = "end a lab, and collect everyone's last work for `grade`",
    .details = "It writes STUDENT/NAME.cu and " ATTENDANCE_FILE " in DIR/collected, which only you can read.",
    .options = (const Option[]){{"to", "DIR", "collect into this folder"}, {0}},
    .run = run,
};
