#include "runner/cli/learner.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#include "runner/workbook/lab.h"

static void tell_lab_news(Workbook *workbook) {
    Strings news = {0};
    lab_take_news(workbook, &news);
    VEC_EACH(line, &news) command_warn("%s", *line);
    strings_free(&news);
}

ExitStatus learner_run(const Arguments *arguments, const char *name, LearnerAction *action) {
    Workbook workbook;
    Error error;
    ExitStatus status = EXIT_ERROR;
    const Exercise *exercise = NULL;
    if (workbook_open(&workbook, arguments_value(arguments, "workspace"), &error)) {
        tell_lab_news(&workbook);
        VEC_EACH(note, &workbook.notes) command_warn("%s", *note);
        exercise = workbook_find(&workbook, name, &error);
        status = EXIT_USAGE;
    }
    status = exercise ? action(&workbook, exercise, arguments) : command_fail(status, "%s", error.message);
    workbook_close(&workbook);
    return status;
}

bool learner_confirms(const Arguments *arguments, const char *format, ...) {
    if (arguments_has(arguments, "yes") || !isatty(STDIN_FILENO) || !isatty(STDERR_FILENO)) return true;
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputs(" [y/N] ", stderr);
    char answer[64];
    return fgets(answer, sizeof answer, stdin) && tolower((unsigned char)answer[0]) == 'y';
}

void learner_introduce(const Workbook *workbook, const Exercise *exercise) {
    char *file = workbook_file(workbook, exercise);
    command_print("%s: %s (%s)", exercise->name, exercise->title, exercise->chapter->title);
    command_print("Edit %s", file);
    free(file);
}

bool learner_read_attempt(const Arguments *arguments, size_t index, int *number, Error *error) {
    const char *word = arguments_operand(arguments, index);
    if (!word) return true;
    char *end = NULL;
    long parsed = strtol(word, &end, 10);
    if (*end || parsed < 1 || parsed > INT_MAX)
        return error_set(error, "'%s' is not the number of an attempt; `warpbook history` lists them", word);
    *number = (int)parsed;
    return true;
}
