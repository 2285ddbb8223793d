#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/cli/teacher.h"
#include "runner/grade/output/output.h"
#include "runner/grade/policy/assignment.h"

typedef struct {
    const char *name;
    void (*print)(const MarkBook *book, FILE *stream);
    bool (*write_folder)(const MarkBook *book, const char *folder, Error *error);
} ReportFormat; // with neither, it fills in a gradebook

static const ReportFormat formats[] = {
    {"text", output_text, NULL},   {"json", output_json, NULL},
    {"csv", output_csv, NULL},     {"canvas", NULL, NULL},
    {"moodle", NULL, NULL},        {"junit", output_junit, NULL},
    {"html", output_html, NULL},   {"feedback", NULL, output_feedback},
    {"jplag", NULL, output_jplag}, {"gradescope", output_gradescope, NULL},
};

static const ReportFormat *find_format(const Arguments *arguments) {
    const char *name = arguments_value(arguments, "format");
    if (!name)
        name = arguments_has(arguments, "json") ? "json" : arguments_has(arguments, "gradebook") ? "canvas" : "text";
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!strcmp(formats[i].name, name)) return &formats[i];
    }
    return NULL;
}

static bool print_and_close(const ReportFormat *format, const MarkBook *book, FILE *stream) {
    format->print(book, stream);
    bool whole = !ferror(stream);
    return fclose(stream) == 0 && whole && !database_has_failed(book->grades);
}

// Under another name first, so that nobody reads half a report. One that was private stays so.
static ExitStatus print_to_file(const ReportFormat *format, const MarkBook *book, const char *path) {
    struct stat old;
    bool exists = lstat(path, &old) == 0, replaces = !exists || S_ISREG(old.st_mode);
    SCOPED_FREE char *written = replaces ? xasprintf("%s.%d.tmp", path, getpid()) : xstrdup(path);
    FILE *stream = fopen(written, "we");
    if (stream && exists && replaces) fchmod(fileno(stream), old.st_mode);
    bool whole = stream && print_and_close(format, book, stream) && (!replaces || rename(written, path) == 0);
    if (!whole && !database_has_failed(book->grades))
        command_fail(EXIT_ERROR, "cannot write %s: %s", path, strerror(errno));
    if (!whole && replaces) unlink(written);
    return whole ? EXIT_PASSED : EXIT_ERROR;
}

// Marks that could not be read would show as zeros.
static ExitStatus print_when_whole(const ReportFormat *format, const MarkBook *book) {
    SCOPED_FREE char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    bool whole = stream && print_and_close(format, book, stream);
    if (whole) fwrite(bytes, 1, length, stdout);
    if (!whole && !database_has_failed(book->grades)) command_fail(EXIT_ERROR, "out of memory; use --output FILE");
    return whole ? EXIT_PASSED : EXIT_ERROR;
}

static ExitStatus write_folder(const ReportFormat *format, const MarkBook *book, const char *folder) {
    Error error;
    bool written = format->write_folder(book, folder, &error);
    if (database_has_failed(book->grades)) return EXIT_ERROR;
    if (!written) return command_fail(EXIT_ERROR, "%s", error.message);
    if (format->write_folder == output_jplag)
        command_print("In %s, run: java -jar jplag.jar -l cpp --suffixes .cu --base-code base-code submissions",
                      folder);
    else
        command_print("Wrote a file for each of %zu students in %s", book->students.count, folder);
    return EXIT_PASSED;
}

static ExitStatus fill_gradebook(const ReportFormat *format, const MarkBook *book, const Arguments *arguments,
                                 const char *output) {
    const char *named = arguments_value(arguments, "gradebook");
    SCOPED_FREE char *path = string_copy(named ? named : book->round.roster);
    if (!path && book->round.assignment) path = assignment_roster_path(book->round.assignment);
    if (path) return teacher_fill_gradebook(book, arguments, path, output);
    return command_fail(EXIT_USAGE,
                        "--format %s fills in your gradebook: export that as CSV, and name it with --gradebook",
                        format->name);
}

static ExitStatus report(const MarkBook *book, const Arguments *arguments) {
    const ReportFormat *format = find_format(arguments);
    const char *output = arguments_value(arguments, "output");
    if (format->write_folder) return write_folder(format, book, output ? output : format->name);
    if (!format->print) return fill_gradebook(format, book, arguments, output);
    if (format->print == output_gradescope && book->students.count != 1)
        return command_fail(EXIT_USAGE,
                            "Gradescope's results are for one student; `warpbook gradescope` builds an autograder");
    return output ? print_to_file(format, book, output) : print_when_whole(format, book);
}

static ExitStatus run(const Arguments *arguments) {
    uint64_t round = 0;
    Error error;
    if (!find_format(arguments))
        return command_fail(EXIT_USAGE, "there is no format '%s'; `warpbook report --help` lists them",
                            arguments_value(arguments, "format"));
    if (arguments_has(arguments, "json") && find_format(arguments)->print != output_json)
        return command_fail(EXIT_USAGE, "--json is short for --format json; give only one of them");
    if (!arguments_number(arguments, "round", 1, INT32_MAX, &round, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    return teacher_run(arguments, (int64_t)round, DATABASE_READ, report);
}

const Command report_command = {
    .name = "report",
    .summary = "write the marks as a table, a gradebook, a page or feedback",
    .details = "The formats canvas and moodle fill in --gradebook, feedback and jplag write a folder,\n"
               "and gradescope is one student's results.json.",
    .options = (const Option[]){OPTION_DATABASE,
                                {"format", "text|json|csv|junit|html|canvas|moodle|feedback|jplag|gradescope",
                                 "the default is text"},
                                {"output", "PATH", "the default is stdout, or a folder named after the format"},
                                OPTIONS_GRADEBOOK,
                                {"round", "N", "the marks as they were in an earlier round"},
                                OPTION_JSON,
                                {0}},
    .run = run,
};
