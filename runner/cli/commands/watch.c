// The workbook line by line: it only ever appends plain text, which suits screen readers and dumb terminals.
#include <unistd.h>

#include "runner/cli/checking.h"
#include "runner/cli/learner.h"
#include "runner/present/exercise.h"
#include "runner/present/result.h"
#include "runner/text/styled.h"
#include "runner/workbook/desk.h"
#include "runner/workbook/lab.h"

#define REQUESTS \
    "Type a letter and Enter: h hint, r run, a run under another schedule, p pictures, n next, S skip, " \
    "l lesson, c check all, q quit. Enter alone checks again."

static void print_lesson(const Desk *desk) {
    Lines lines = {0};
    present_lesson(desk->exercise, print_width(), &lines);
    lines_add(&lines);
    if (workbook_asks_prediction(desk->workbook, desk->exercise)) {
        present_question(&desk->exercise->prediction, print_width(), &lines);
        line_add(lines_add(&lines), STYLE_PLAIN, "Type the number of your prediction.");
        lines_add(&lines);
    }
    lines_print(&lines);
    learner_introduce(desk->workbook, desk->exercise);
}

static void print_result(const Desk *desk) {
    Lines lines = {0};
    SCOPED(text_free) Text text = {0};
    if (desk->result.kind == ACTIVITY_RUN) present_output(&desk->result.report, print_width(), &lines);
    lines_print(&lines);
    report_render(&desk->result.report, colour_is_shown(STDOUT_FILENO), &text);
    printf("%s%s", desk->result.kind == ACTIVITY_RUN ? "\nThe run, which is not marked:\n" : "", text_string(&text));
    if (desk->result.kind == ACTIVITY_CHECK && desk->result.report.verdict == VERDICT_PASS)
        puts("Type n for the next exercise.");
}

static void print_pictures(const Desk *desk) {
    Lines lines = {0};
    pictures_present(&desk->trace.report, 0, print_width(), &lines);
    lines_print(&lines);
}

static void print_lab_news(Workbook *workbook) {
    SCOPED(strings_free) Strings news = {0};
    lab_take_news(workbook, &news);
    VEC_EACH(line, &news) command_print("%s", *line);
}

static void print_news(Desk *desk) {
    unsigned events = desk_take_events(desk);
    if (events & DESK_OPENED) print_lesson(desk);
    if (events & DESK_RESULT) print_result(desk);
    if (events & DESK_TRACED) print_pictures(desk);
    if (events & DESK_LAB) print_lab_news(desk->workbook);
    if (events & DESK_MESSAGE) command_print("%s", desk->message.message);
    if (events & DESK_STARTED && desk->running.kind != ACTIVITY_NONE)
        printf("\n%s %s...\n", desk_activity_verb(desk->running.kind), desk->running.exercise->name);
    fflush(stdout);
}

static void hint(Desk *desk) {
    SCOPED_FREE Hints seen = {0};
    Lines lines = {0};
    Error error;
    bool revealed = false;
    if (!hints_reveal(desk->workbook, desk->exercise, &seen, &revealed, &error)) {
        command_print("%s", error.message);
    } else if (revealed && seen.count) {
        present_hint(desk->exercise, &VEC_LAST(&seen), print_width(), &lines);
    } else {
        command_print("There are no more hints. `warpbook hint --seen` shows them again.");
    }
    lines_print(&lines);
}

static bool predict(Desk *desk, int choice) {
    const Prediction *prediction = &desk->exercise->prediction;
    if (choice < 1 || (size_t)choice > prediction->choices.count) return false;
    Lines lines = {0};
    desk_predict(desk, choice);
    present_answer(prediction, choice, print_width(), &lines);
    lines_print(&lines);
    return true;
}

// False to quit.
static bool obey(Desk *desk, const Text *typed) {
    char letter = typed->length > 1 ? '?' : *text_string(typed);
    switch (letter) {
    case 'q': return false;
    case '\0': desk_check(desk); break;
    case 'h': hint(desk); break;
    case 'r':
    case 'a': desk_run(desk, letter == 'a'); break;
    case 'p': desk_trace(desk, desk->result.kind, false); break;
    case 'n': desk_next(desk); break;
    case 'S': desk_skip(desk, desk->exercise); break;
    case 'l': print_lesson(desk); break;
    case '!': desk_ask_for_help(desk); break;
    case 'c': desk_check_all(desk); break;
    default:
        if (!predict(desk, letter - '0')) puts(REQUESTS);
    }
    return true;
}

static void run_loop(Desk *desk) {
    SCOPED(text_free) Text typed = {0};
    int input = STDIN_FILENO;
    for (bool going = true; going;) {
        print_news(desk);
        char byte;
        if (!desk_wait(desk, input)) continue;
        ssize_t count = read(input, &byte, 1);
        if (count <= 0) {
            // Ctrl-D quits. With no terminal there is only the watching left to do.
            going = !isatty(input);
            input = -1;
        } else if (byte == '\n') {
            going = obey(desk, &typed);
            text_truncate(&typed, 0);
        } else if (byte != ' ' && byte != '\r') {
            text_add_char(&typed, byte);
        }
    }
}

static ExitStatus watch(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    Desk desk = {.workbook = workbook, .keeps_seed = arguments_has(arguments, "seed")};
    Error error;
    if (!checking_request(arguments, &desk.settings, &error)) return command_fail(EXIT_USAGE, "%s", error.message);
    puts("Each save of the exercise's file is checked.\n" REQUESTS "\n");
    if (membership_is_active(&workbook->membership)) puts("You are in a lab: ! asks for help.\n");
    desk_open(&desk, exercise);
    run_loop(&desk);
    desk_close(&desk);
    return EXIT_PASSED;
}

const Command watch_command = {
    .name = "watch",
    .operands = "[NAME]",
    .summary = "the workbook line by line, for screen readers",
    .options = (const Option[]){OPTIONS_CHECKING, {0}},
    .run_in_workspace = watch,
};
