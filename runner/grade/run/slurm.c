// The collector's side.
#include "runner/grade/run/slurm.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/data/fields.h"
#include "runner/os/process/process.h"

// Slurm's default allows an array 1,001 tasks. Small tasks spread a small class; large ones save on starts.
enum { MOST_TASKS = 1000, FEWEST_TASKS = 8, USUAL_TASK_SIZE = 10, ATTEMPTS = 3, FAILED_QUERIES = 20 };
static const double LONGEST_PAUSE_SECONDS = 10;

typedef struct {
    const Batch *batch;
    const SlurmRequest *request;
    VEC(BatchItem) left;
    char *job;           // or NULL
    const char *cluster; // in the same string; NULL for the local one
    Error *error;
} Collector;

char *slurm_outcome_path(const char *folder, const BatchItem *item) {
    return xasprintf("%s/outcomes/%s-%" PRId64 ".json", folder, item->exercise->name, item->source);
}

static bool write_file(const Collector *collector, const char *name, const char *content) {
    SCOPED_FREE char *path = path_join(collector->request->folder, name);
    return file_write(path, content, strlen(content), collector->error);
}

static bool write_json(const Collector *collector, const char *name, const json_t *json) {
    SCOPED_FREE char *text = json_dumps(json, JSON_COMPACT);
    return text && write_file(collector, name, text);
}

static bool write_plan(const Collector *collector) {
    const Grader *grader = collector->batch->grader;
    json_t *fingerprints = json_object();
    VEC_EACH(exercise, &collector->request->course->exercises) {
        SCOPED_FREE char *fingerprint = grader_fingerprint(grader, exercise);
        json_object_set_new(fingerprints, exercise->name, json_string(fingerprint));
    }
    json_auto_t *plan =
        json_pack("{so so ss so}", "course", json_from_string(collector->request->course->root), "grader",
                  grader_to_json(grader), "toolkit", grader->toolkit, "fingerprints", fingerprints);
    return write_json(collector, "plan.json", plan) && write_file(collector, "task.sh", "#!/bin/sh\nexec \"$@\"\n");
}

static bool write_task(const Collector *collector, size_t task, size_t size) {
    json_auto_t *items = json_array();
    bool read = true;
    for (size_t i = task * size; read && i < (task + 1) * size && i < collector->left.count; i++) {
        const BatchItem *item = &collector->left.items[i];
        SCOPED(text_free) Text source = {0};
        read = collector->batch->read(item, &source, collector->batch->context);
        json_array_append_new(items,
                              json_pack("{ss sI so}", "exercise", item->exercise->name, "source",
                                        (json_int_t)item->source, "text", json_from_bytes(source.data, source.length)));
    }
    SCOPED_FREE char *name = xasprintf("task-%zu.json", task);
    return write_json(collector, name, items) && read;
}

// Gives what it printed, which the caller frees; or NULL, with its complaint.
static char *ask_slurm(const Strings *arguments, const char *folder, Error *error) {
    ProcessSpec spec = {.arguments = arguments->items, .folder = folder, .limits = {.wall_seconds = 300}};
    SCOPED(process_result_free) ProcessResult result = process_run(&spec);
    if (process_succeeded(&result)) return string_trim(text_string(&result.output), result.output.length);
    SCOPED_FREE char *complaint = string_trim(text_string(&result.errors), result.errors.length);
    error_format(error, "%s %s%s%s", arguments->items[0], result.ending.data, complaint[0] ? ": " : "", complaint);
    return NULL;
}

// sbatch prints ID or ID;CLUSTER. On another cluster, that id is no job or somebody else's.
static void split_job(Collector *collector) {
    char *semicolon = strchr(collector->job, ';');
    if (semicolon) *semicolon = '\0';
    collector->cluster = semicolon && semicolon[1] ? semicolon + 1 : NULL;
}

static void say(const Collector *collector, const char *verb) {
    Phrase place = collector->cluster ? phrase_format(" on the cluster %s", collector->cluster) : (Phrase){""};
    SCOPED_FREE char *words =
        xasprintf("%s Slurm job %s%s, for %zu source%s. "
                  "If you stop this command the job goes on, and the same command collects it.",
                  verb, collector->job, place.text, collector->left.count, plural(collector->left.count));
    collector->request->say(words, collector->batch->context);
}

static size_t divide_up(size_t dividend, size_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

static bool asks_for_gpus(const char *option) {
    return string_starts_with(option, "-G") || string_starts_with(option, "--gpus") ||
           (string_starts_with(option, "--gres") && strstr(option, "gpu"));
}

static bool explain_refusal(size_t tasks, Error *error) {
    if (tasks > 1 && (strstr(error->message, "job array") || strcasestr(error->message, "submit")))
        error_format(error, "%s. If your site allows fewer than %zu tasks in an array, add --slurm-array-size N",
                     error->message, tasks);
    return false;
}

static bool submit(Collector *collector) {
    const Batch *batch = collector->batch;
    size_t count = collector->left.count, size = divide_up(count, FEWEST_TASKS);
    if (size > USUAL_TASK_SIZE) size = USUAL_TASK_SIZE;
    size_t most = collector->request->array_size ? collector->request->array_size : MOST_TASKS;
    if (size < divide_up(count, most)) size = divide_up(count, most);
    size_t tasks = divide_up(count, size);
    for (size_t task = 0; task < tasks; task++) {
        if (!write_task(collector, task, size)) return false;
    }
    SCOPED(strings_free) Strings arguments = {0};
    strings_split(&arguments, "sbatch --parsable --job-name=warpbook --output=log-%A-%a", " ");
    strings_addf(&arguments, batch->jobs ? "--array=0-%zu%%%zu" : "--array=0-%zu", tasks - 1, batch->jobs);
    bool own_gpus = false;
    VEC_EACH(option, collector->request->options) own_gpus |= asks_for_gpus(*option);
    if (batch->grader->devices != DEVICES_SIM && !own_gpus) strings_add(&arguments, "--gres=gpu:1");
    strings_add_all(&arguments, collector->request->options);
    SCOPED_FREE char *program = path_absolute("/proc/self/exe");
    const char *command[] = {"task.sh", program, "grade-task", collector->request->folder};
    for (size_t i = 0; i < COUNT_OF(command); i++) strings_add(&arguments, command[i]);
    collector->job = ask_slurm(&arguments, collector->request->folder, collector->error);
    if (!collector->job) return explain_refusal(tasks, collector->error);
    if (!write_file(collector, "job", collector->job)) return false;
    split_job(collector);
    say(collector, "Sent");
    return true;
}

static bool collect(Collector *collector) {
    size_t kept = 0;
    bool recorded = true;
    VEC_EACH(item, &collector->left) {
        SCOPED_FREE char *path = slurm_outcome_path(collector->request->folder, item);
        json_auto_t *outcome = recorded ? json_load_file(path, 0, NULL) : NULL;
        if (outcome)
            recorded = collector->batch->record(item, outcome, collector->batch->context);
        else
            collector->left.items[kept++] = *item;
        if (outcome && recorded) unlink(path);
    }
    collector->left.count = kept;
    return recorded;
}

// Even without a header, squeue may print CLUSTER: NAME.
static bool lists_a_job(const char *answer) {
    SCOPED(strings_free) Strings lines = {0};
    strings_split(&lines, answer, "\n");
    VEC_EACH(line, &lines) {
        if (!string_starts_with(*line, "CLUSTER:")) return true;
    }
    return false;
}

// Slurm forgets a job soon after its end, and then calls its id invalid.
static bool is_queued(const Collector *collector, bool *queued) {
    SCOPED(strings_free) Strings arguments = {0};
    strings_split(&arguments, "squeue --noheader --format=%i --jobs", " ");
    strings_add(&arguments, collector->job);
    if (collector->cluster) strings_addf(&arguments, "--clusters=%s", collector->cluster);
    Error failure;
    SCOPED_FREE char *answer = ask_slurm(&arguments, NULL, &failure);
    bool known = answer || strstr(failure.message, "Invalid job id");
    *queued = !known || (answer && lists_a_job(answer));
    if (!known) *collector->error = failure;
    return known;
}

static bool wait_for_job(Collector *collector) {
    double started = clock_seconds();
    bool queued = true;
    for (int failures = 0; queued && collector->left.count;) {
        // A long job is asked about seldom, because the controller serves the whole cluster.
        double pause = 0.25 + (clock_seconds() - started) / 20;
        usleep((useconds_t)(1e6 * (pause < LONGEST_PAUSE_SECONDS ? pause : LONGEST_PAUSE_SECONDS)));
        failures = is_queued(collector, &queued) ? 0 : failures + 1;
        if (!collect(collector) || failures == FAILED_QUERIES) return false;
    }
    free(collector->job);
    collector->job = NULL;
    return true;
}

static bool take_up_job(Collector *collector) {
    SCOPED_FREE char *path = path_join(collector->request->folder, "job");
    Text job = {0};
    file_read(path, 256, &job, IGNORE_ERROR);
    collector->job = job.data;
    if (!collector->job) return true;
    split_job(collector);
    say(collector, "Collecting");
    return wait_for_job(collector);
}

static bool give_up(const Collector *collector) {
    json_auto_t *outcome = outcome_of_failure("Slurm gave no result in %d attempts; the tasks' logs are in %s",
                                              ATTEMPTS, collector->request->folder);
    bool recorded = true;
    VEC_EACH(item, &collector->left)
        recorded = recorded && collector->batch->record(item, outcome, collector->batch->context);
    return recorded;
}

bool slurm_run(const Batch *batch, const SlurmRequest *request, Error *error) {
    Collector collector = {.batch = batch, .request = request, .error = error};
    VEC_EACH(item, &batch->items) VEC_PUSH(&collector.left, *item);
    SCOPED_FREE char *outcomes = path_join(request->folder, "outcomes");
    mkdir(request->folder, 0700); // it holds the seed and everyone's work
    bool going = folder_make(outcomes, error) && write_plan(&collector) && take_up_job(&collector);
    for (int attempt = 0; going && collector.left.count && attempt < ATTEMPTS; attempt++)
        going = submit(&collector) && wait_for_job(&collector);
    if (going && !collector.left.count) path_remove(request->folder);
    going = going && give_up(&collector);
    free(collector.job);
    VEC_FREE(&collector.left);
    return going;
}
