#include <unistd.h>

#include "runner/cli/command.h"
#include "runner/present/room.h"
#include "runner/tui/board/board.h"

static ExitStatus print_code(const Room *room, const char *name, const char *exercise) {
    Error error;
    const Learner *learner = room_find(room, name, &error);
    if (!learner) return command_fail(EXIT_USAGE, "%s", error.message);
    const PlanExercise *planned = plan_find(&room->plan, exercise);
    if (exercise && !planned) return command_fail(EXIT_USAGE, "this lab has no exercise '%s'", exercise);
    Lines lines = {0};
    present_work(room, learner, planned ? (size_t)(planned - room->plan.exercises.items) : learner->at, print_width(),
                 &lines);
    lines_print(&lines);
    return EXIT_PASSED;
}

static ExitStatus watch(Room *room, const Arguments *arguments) {
    const char *learner = arguments_value(arguments, "learner"), *exercise = arguments_value(arguments, "exercise");
    bool anonymous = arguments_has(arguments, "projector"), json = arguments_has(arguments, "json");
    Error error;
    if (learner ? json : exercise != NULL)
        return command_fail(EXIT_USAGE, "--exercise needs --learner, which has no --json");
    if (learner) return print_code(room, learner, exercise);
    if (json) {
        command_print_json(room_to_json(room, anonymous));
    } else if (arguments_has(arguments, "once") || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        Lines lines = {0};
        present_room(room, anonymous, print_width(), &lines);
        lines_print(&lines);
    } else if (!board_run(room, anonymous, &error)) {
        return command_fail(EXIT_ERROR, "%s", error.message);
    }
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    SCOPED(room_close) Room room = {0};
    Error error;
    if (!room_open(&room, arguments_operand(arguments, 0), &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    return watch(&room, arguments);
}

const Command lab_watch_command = {
    .name = "lab watch",
    .operands = "DIR",
    .summary = "the board: who is stuck, and on what",
    .details = ROOM_CAVEAT " Any number of boards can watch one lab.",
    .options = (const Option[]){{"projector", NULL, "hide names"},
                                {"once", NULL, "print the board as plain text"},
                                {"learner", "LEARNER", "print this learner's latest code and findings"},
                                {"exercise", "NAME", "with --learner, for this exercise"},
                                OPTION_JSON,
                                {0}},
    .run = run,
};
