#include "runner/cli/command.h"
#include "runner/lab/room.h"
#include "runner/lab/staff.h"

static ExitStatus run(const Arguments *arguments) {
    SCOPED(room_close) Room room = {0};
    Error error;
    if (!room_open(&room, arguments_operand(arguments, 0), &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    const char *name = arguments_operand(arguments, 1);
    const Learner *learner = name ? room_find(&room, name, &error) : room.learners.items;
    if (name && !learner) return command_fail(EXIT_USAGE, "%s", error.message);
    if (!learner || learner->state != LEARNER_HELP)
        return command_fail(EXIT_FAILED, "%s is %swaiting for help", name ? name : "nobody", name ? "not " : "");
    if (!staff_answer(room.folder, learner->help->record.help_ticket, &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    command_print("%s, on %s and at %s, is told that you are coming.", learner->name, learner->help->record.host,
                  room.plan.exercises.items[learner->at].name);
    return EXIT_PASSED;
}

const Command lab_answer_command = {
    .name = "lab answer",
    .operands = "DIR [LEARNER]",
    .summary = "take the first learner, or this one, off the queue for help",
    .run = run,
};
