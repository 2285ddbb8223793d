#include "runner/grade/grading.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cores.h"
#include "runner/build/key.h"
#include "runner/check/check.h"
#include "runner/grade/run/slurm.h"

typedef struct {
    const Grading *grading;
    size_t done, total;
    Error *error;
} Recorder;

Database *grading_open_existing(const char *path, Error *error) {
    if (database_is_empty(path))
        error_format(error, "%s is empty, as after a failed copy or a full disk. Put back a copy of it", path);
    else if (!path_exists(path))
        error_format(error, "there are no marks in %s; `warpbook grade SUBMISSIONS --db FILE` makes them", path);
    else
        return grades_open(path, error);
    return NULL;
}

// Two runs on one database would grade everything twice. The kernel drops the lock however the holder ends.
static bool take_lock(Grading *grading, Error *error) {
    SCOPED_FREE char *path = xasprintf("%s.lock", grading->request->database);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return error_set(error, "cannot write %s: %s. Name a --db in a folder that is writable and has disk space",
                         path, strerror(errno));
    struct stat status;
    if ((lockf(lock, F_TLOCK, 0) != 0 && errno != ENOLCK) || (fstat(lock, &status) == 0 && !status.st_nlink)) {
        close(lock);
        return error_set(error, "another warpbook is grading into %s; wait for it, or stop it",
                         grading->request->database);
    }
    grading->lock = lock;
    grading->lock_path = xstrdup(path);
    return true;
}

static bool open_database(Grading *grading, Error *error) {
    const GradingRequest *request = grading->request;
    // A script may well hand us a new file from mktemp.
    if (request->input && database_is_empty(request->database)) {
        SCOPED_FREE char *words = xasprintf("%s was empty, so it starts anew. If it held marks or overrides, put back "
                                            "a copy of it and grade again",
                                            request->database);
        request->say(words, request->context);
    }
    grading->is_unused = request->input && !path_exists(request->database);
    grading->grades = (request->input ? grades_open : grading_open_existing)(request->database, error);
    if (!grading->grades) return false;
    database_begin(grading->grades, DATABASE_READ);
    grades_read_round(grading->grades, grades_find_round(grading->grades, ROUND_CURRENT), &grading->base);
    return database_end(grading->grades, error) &&
           (request->input || grading->base.id || error_set(error, "%s holds no marks to regrade", request->database));
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

static bool load_assignment(Grading *grading, Error *error) {
    const GradingRequest *request = grading->request;
    const AssignmentSources *given = &request->sources;
    const GradingRound *base = &grading->base;
    grading->sources = (AssignmentSources){either(given->file, base->assignment),
                                           either(given->course, base->course),
                                           either(given->roster, base->roster),
                                           either(given->times, base->times),
                                           given->file ? given->chosen : either(given->chosen, base->chosen),
                                           either(given->groups, base->groups),
                                           either(given->gradebook, base->gradebook)};
    if (!assignment_load(&grading->sources, &grading->assignment, error)) return false;
    Grader *grader = &grading->grader;
    if (!devices_parse(either(request->device, either(grading->assignment.device, "auto")), &grader->devices, error))
        return false;
    if (grader->devices == DEVICES_AUTO && base->id) devices_parse(base->devices, &grader->devices, error);
    // What this machine has says nothing about the nodes.
    if (grader->devices == DEVICES_AUTO && request->slurm)
        grader->devices = WARPBOOK_SIMULATOR ? DEVICES_SIM : DEVICES_GPU;
    return !request->input || path_exists(request->input) ||
           error_set(error, "cannot read %s: %s", request->input, strerror(errno));
}

static bool open_grader(Grading *grading, Error *error) {
    const GradingRequest *request = grading->request;
    Grader *grader = &grading->grader;
    grader->seed = request->seeded ? request->seed : grading->base.id ? grading->base.seed : check_fresh_seed();
    grader->limits = grading->assignment.limits;
    grader->unconfined = request->unconfined;
    strings_add_all(&grader->allowed, &request->allowed);
    const char *private[] = {request->database,
                             request->input,
                             grading->sources.file,
                             grading->assignment.roster.path,
                             grading->assignment.times.path,
                             grading->assignment.groups.path,
                             grading->assignment.gradebook.path};
    for (size_t i = 0; i < COUNT_OF(private); i++) grader_hide(grader, private[i]);
    return grader_open(grader, &grading->assignment.course, error);
}

bool grading_open(Grading *grading, const GradingRequest *request, Error *error) {
    *grading = (Grading){.request = request};
    bool exists = path_exists(request->database) || !request->input;
    if (!take_lock(grading, error) || (exists && !open_database(grading, error))) return false;
    grading->request_was_wrong = !load_assignment(grading, error);
    if (grading->request_was_wrong || !open_grader(grading, error) || (!exists && !open_database(grading, error)))
        return false;
    database_begin(grading->grades, DATABASE_WRITE_CAREFULLY);
    Error refusal;
    // Once the database has failed, the input only seems to be wrong.
    if (!grading_choose_round(grading, &refusal) && !database_refuse(grading->grades, &refusal))
        grading->request_was_wrong = false;
    return database_end(grading->grades, error);
}

static bool read_source(const BatchItem *item, Text *source, void *context) {
    const Recorder *recorder = context;
    Database *grades = recorder->grading->grades;
    database_begin(grades, DATABASE_READ);
    store_read_source(grades, item->source, source);
    return database_end(grades, recorder->error);
}

static bool record(const BatchItem *item, const json_t *outcome, void *context) {
    Recorder *recorder = context;
    const Grading *grading = recorder->grading;
    Result result;
    outcome_to_result(outcome, &result);
    database_begin(grading->grades, DATABASE_WRITE);
    grades_put_result(grading->grades, grading->round, item->exercise->name, item->source, &result);
    result_free(&result);
    if (!database_end(grading->grades, recorder->error)) return false;
    grading->request->on_progress(++recorder->done, recorder->total, grading->request->context);
    return true;
}

static void say(const char *words, void *context) {
    const GradingRequest *request = ((const Recorder *)context)->grading->request;
    request->say(words, request->context);
}

// `key` gets all that the outcomes depend on.
static bool list_pending(const Grading *grading, Batch *batch, Key *key, Error *error) {
    SCOPED(questions_free) Questions questions = {0};
    SCOPED_FREE PendingSources pending = {0};
    SCOPED(round_free) GradingRound round = {0};
    database_begin(grading->grades, DATABASE_READ);
    grades_read_round(grading->grades, grading->round, &round);
    grades_questions(grading->grades, round.id, &questions);
    grades_pending(grading->grades, round.id, &pending);
    if (!database_end(grading->grades, error)) return false;
    for (size_t i = 0; i < pending.count; i++) {
        const char *name = questions.items[pending.items[i].question].name;
        VEC_PUSH(&batch->items, (BatchItem){course_find(&grading->assignment.course, name), pending.items[i].source});
    }
    key_add_bytes(key, (int64_t[]){round.id, round.time, (int64_t)round.seed}, 3 * sizeof(int64_t));
    VEC_EACH(question, &questions) key_add(key, question->fingerprint);
    return true;
}

static bool run_on_slurm(const Grading *grading, const Batch *batch, const Key *key, Error *error) {
    SCOPED_FREE char *database = path_absolute(grading->request->database);
    SCOPED_FREE char *folder = xasprintf("%s.slurm-%.8s", database, key->hex);
    SlurmRequest request = {folder, &grading->assignment.course, &grading->request->slurm_options,
                            grading->request->slurm_array_size, say};
    return slurm_run(batch, &request, error);
}

bool grading_run(Grading *grading, Error *error) {
    const GradingRequest *request = grading->request;
    grading->is_unused = false;
    Recorder recorder = {.grading = grading, .error = error};
    Batch batch = {.grader = &grading->grader,
                   .jobs = request->jobs || request->slurm ? request->jobs : core_count(),
                   .read = read_source,
                   .record = record,
                   .context = &recorder};
    Key key = {0};
    bool done = list_pending(grading, &batch, &key, error);
    recorder.total = batch.items.count;
    if (done && batch.items.count) {
        request->on_progress(0, recorder.total, request->context);
        done = request->slurm ? run_on_slurm(grading, &batch, &key, error) : batch_run(&batch);
    }
    VEC_FREE(&batch.items);
    return done;
}

void grading_close(Grading *grading) {
    grader_close(&grading->grader);
    assignment_free(&grading->assignment);
    round_free(&grading->base);
    database_close(grading->grades);
    // A run that was refused leaves no new file behind.
    if (grading->is_unused) unlink(grading->request->database);
    if (!grading->lock_path) return;
    unlink(grading->lock_path);
    close(grading->lock);
    free(grading->lock_path);
}
