#include "runner/cli/teacher.h"

#include <unistd.h>

enum { MOST_JOBS = 10000, LOGGED_STEPS = 20 };

typedef struct {
    double first_done; // when; the checks before it include building the checkers
} Meter;

char *teacher_join_values(const Arguments *arguments, const char *name) {
    Text values = {0};
    VEC_EACH(option, &arguments->options) {
        if (string_equal(option->name, name)) text_addf(&values, "%s%s", values.length ? " " : "", option->value);
    }
    return values.data;
}

// The value of --db, or NULL after saying that it is needed.
static const char *teacher_database(const Arguments *arguments) {
    const char *path = arguments_value(arguments, "db");
    if (path && path[0]) return path;
    command_fail(EXIT_USAGE, "name the file for this assignment's marks, as in --db grades.db");
    return NULL;
}

static void add_time_left(Text *text, double seconds) {
    if (seconds < 90)
        text_addf(text, ", about %.0f s left", seconds + 0.5);
    else if (seconds < 90 * 60)
        text_addf(text, ", about %.0f min left", seconds / 60);
    else
        text_addf(text, ", about %.1f h left", seconds / 3600);
}

static void show_progress(size_t done, size_t total, void *context) {
    Meter *meter = context;
    if (done == 1) meter->first_done = clock_seconds();
    SCOPED(text_free) Text text = {0};
    text_addf(&text, "graded %zu of %zu distinct file%s", done, total, plural(total));
    if (done > 1 && done < total)
        add_time_left(&text, (clock_seconds() - meter->first_done) / (double)(done - 1) * (double)(total - done));
    if (isatty(STDERR_FILENO))
        checking_status(done < total ? text.data : "");
    else if (!done || done * LOGGED_STEPS / total > (done - 1) * LOGGED_STEPS / total)
        fprintf(stderr, "%s\n", text.data);
}

static void say(const char *words, void *context) {
    (void)context;
    checking_status("");
    command_warn("%s", words);
}

// A site can set it for everyone, in the environment.
static bool read_array_size(const Arguments *arguments, GradingRequest *request, Error *error) {
    const char *sites = request->slurm ? environment_value("WARPBOOK_SLURM_ARRAY_SIZE") : NULL;
    char *end = NULL;
    uint64_t size = sites ? strtoull(sites, &end, 10) : 0;
    if (sites && (*end || size < 1 || size > INT32_MAX))
        return error_set(error, "WARPBOOK_SLURM_ARRAY_SIZE must be a number of tasks, not '%s'", sites);
    bool valid = arguments_number(arguments, "slurm-array-size", 1, INT32_MAX, &size, error);
    request->slurm_array_size = size;
    return valid;
}

static bool read_request(const Arguments *arguments, GradingRequest *request, Error *error) {
    request->student = arguments_value(arguments, "student");
    request->sources = (AssignmentSources){.file = arguments_value(arguments, "assignment"),
                                           .course = arguments_value(arguments, "course"),
                                           .roster = arguments_value(arguments, "roster"),
                                           .times = arguments_value(arguments, "times"),
                                           .groups = arguments_value(arguments, "groups"),
                                           .gradebook = arguments_value(arguments, "gradebook")};
    request->device = arguments_value(arguments, "device");
    request->seeded = arguments_has(arguments, "seed");
    request->unconfined = arguments_has(arguments, "no-sandbox");
    request->slurm = arguments_has(arguments, "slurm") || arguments_has(arguments, "slurm-option") ||
                     arguments_has(arguments, "slurm-array-size");
    VEC_EACH(option, &arguments->options) {
        if (string_equal(option->name, "slurm-option")) strings_add(&request->slurm_options, option->value);
        if (!string_equal(option->name, "allow-read")) continue;
        if (!path_exists(option->value)) return error_set(error, "--allow-read: there is no %s", option->value);
        SCOPED_FREE char *path = path_absolute(option->value);
        strings_add(&request->allowed, path);
    }
    if (request->student && !request->student[0]) return error_set(error, "--student needs an id");
    uint64_t jobs = 0;
    bool valid = read_array_size(arguments, request, error) &&
                 arguments_number(arguments, "jobs", 1, MOST_JOBS, &jobs, error) &&
                 arguments_number(arguments, "seed", 0, CHECK_SEED_LIMIT - 1, &request->seed, error);
    request->jobs = jobs;
    return valid;
}

static ExitStatus finish(const Grading *grading, const Arguments *arguments, const TeacherSteps *steps) {
    SCOPED(book_close) MarkBook before = {0}, after = {0};
    Error error;
    database_begin(grading->grades, DATABASE_READ);
    bool opened = (!grading->base.id || book_open(&before, grading->grades, grading->base.id, &error)) &&
                  book_open(&after, grading->grades, grading->round, &error);
    ExitStatus status = opened ? steps->finish(grading, &before, &after, arguments) : EXIT_ERROR;
    return database_end(grading->grades, &error) && opened ? status : command_fail(EXIT_ERROR, "%s", error.message);
}

ExitStatus teacher_grade(const Arguments *arguments, const char *input, const TeacherSteps *steps) {
    Meter meter = {0};
    GradingRequest request = {.database = teacher_database(arguments),
                              .input = input,
                              .on_progress = show_progress,
                              .say = say,
                              .context = &meter};
    if (!request.database) return EXIT_USAGE;
    Error error;
    Grading grading = {.request_was_wrong = true};
    SCOPED_FREE char *exercises = teacher_join_values(arguments, "exercise");
    bool ready = read_request(arguments, &request, &error);
    *(input ? &request.sources.chosen : &request.only) = exercises;
    ready = ready && grading_open(&grading, &request, &error);
    if (ready && steps->check && !steps->check(&grading, arguments, &error)) {
        ready = false;
        grading.request_was_wrong = true;
    }
    bool graded = ready && grading_run(&grading, &error);
    checking_status("");
    ExitStatus status = graded ? finish(&grading, arguments, steps)
                               : command_fail(grading.request_was_wrong ? EXIT_USAGE : EXIT_ERROR, "%s", error.message);
    grading_close(&grading);
    strings_free(&request.allowed);
    strings_free(&request.slurm_options);
    return status;
}

ExitStatus teacher_run(const Arguments *arguments, int64_t round, DatabaseAccess access, TeacherAction *action) {
    const char *path = teacher_database(arguments);
    if (!path) return EXIT_USAGE;
    Error error;
    Database *grades = grading_open_existing(path, &error);
    if (!grades) return command_fail(EXIT_ERROR, "%s", error.message);
    MarkBook book;
    database_begin(grades, access);
    bool opened = book_open(&book, grades, round, &error);
    ExitStatus status = opened ? action(&book, arguments) : EXIT_ERROR;
    book_close(&book);
    if (!database_end(grades, &error) || !opened) status = command_fail(EXIT_ERROR, "%s", error.message);
    database_close(grades);
    return status;
}

bool teacher_commit(const MarkBook *book) {
    Error error;
    bool committed = database_end(book->grades, &error);
    database_begin(book->grades, DATABASE_READ);
    if (!committed) database_refuse(book->grades, &error);
    return committed;
}

static ExitStatus write_gradebook(const Gradebook *gradebook, const Strings *notes, const char *output) {
    SCOPED(text_free) Text text = {0};
    Error error;
    sheet_write(&gradebook->roster.sheet, &text);
    if (!output) fputs(text.data, stdout);
    if (output && !file_write(output, text.data, text.length, &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    VEC_EACH(note, notes) command_warn("%s: %s", output ? output : "gradebook", *note);
    return EXIT_PASSED;
}

ExitStatus teacher_fill_gradebook(const MarkBook *book, const Arguments *arguments, const char *path,
                                  const char *output) {
    SCOPED(gradebook_free) Gradebook gradebook = {0};
    SCOPED(strings_free) Strings notes = {0};
    Error error;
    bool filled = gradebook_load(path, arguments_value(arguments, "column"), book->round.title, &gradebook, &error) &&
                  gradebook_fill(&gradebook, book, arguments_has(arguments, "comments"), &notes, &error);
    // To a database that has failed, all work looks missing, and would go out as zeros.
    if (database_has_failed(book->grades)) return EXIT_ERROR;
    return filled ? write_gradebook(&gradebook, &notes, output) : command_fail(EXIT_USAGE, "%s", error.message);
}
