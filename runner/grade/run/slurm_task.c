// A task's side. Slurm may start a task again from the top, so it skips what already has an outcome.
#include <string.h>

#include "runner/data/fields.h"
#include "runner/grade/run/slurm.h"

typedef struct {
    const char *folder;
    json_t *plan, *sources;
    Course course;
    Grader grader;
    Error *error;
} SlurmTask;

static json_t *read_json(const SlurmTask *task, const char *name) {
    SCOPED_FREE char *path = path_join(task->folder, name);
    json_error_t failure;
    json_t *json = json_load_file(path, 0, &failure);
    if (!json)
        error_format(task->error, "cannot read %s: %s. The nodes must share the database's folder", path, failure.text);
    return json;
}

static int64_t source_of(const json_t *entry) {
    return json_integer_value(json_object_get(entry, "source"));
}

static bool read_source(const BatchItem *item, Text *source, void *context) {
    const SlurmTask *task = context;
    JSON_EACH(entry, task->sources) {
        if (source_of(entry) == item->source && !source->length) text_add(source, field_string(entry, "text"));
    }
    return true;
}

static bool write_outcome(const BatchItem *item, const json_t *outcome, void *context) {
    const SlurmTask *task = context;
    SCOPED_FREE char *path = slurm_outcome_path(task->folder, item), *text = json_dumps(outcome, JSON_COMPACT);
    return text && file_write(path, text, strlen(text), task->error);
}

static bool add_item(SlurmTask *task, const json_t *entry, Batch *batch) {
    const char *name = field_string(entry, "exercise");
    BatchItem item = {name ? course_find(&task->course, name) : NULL, source_of(entry)};
    SCOPED_FREE char *fingerprint = item.exercise ? grader_fingerprint(&task->grader, item.exercise) : NULL;
    bool same = fingerprint && field_is(json_object_get(task->plan, "fingerprints"), name, fingerprint);
    if (!same || !field_string(entry, "text"))
        return error_set(task->error, "the course or warpbook has changed since the job was sent");
    SCOPED_FREE char *path = slurm_outcome_path(task->folder, &item);
    if (!path_exists(path)) VEC_PUSH(&batch->items, item);
    return true;
}

static bool open_grader(SlurmTask *task) {
    const char *toolkit = field_string(task->plan, "toolkit");
    grader_from_json(json_object_get(task->plan, "grader"), &task->grader);
    grader_hide(&task->grader, task->folder);
    if (!course_load(field_string(task->plan, "course"), &task->course, task->error) ||
        !grader_open(&task->grader, &task->course, task->error))
        return false;
    return string_equal(toolkit, task->grader.toolkit) ||
           error_set(task->error, "this node has CUDA %s, and the class is being graded with %s", task->grader.toolkit,
                     toolkit ? toolkit : "another");
}

bool slurm_task_run(const char *folder, size_t number, Error *error) {
    SlurmTask task = {.folder = folder, .error = error};
    Batch batch = {.grader = &task.grader, .jobs = 1, .read = read_source, .record = write_outcome, .context = &task};
    const char *cores = getenv("SLURM_CPUS_PER_TASK");
    if (cores && strtol(cores, NULL, 10) > 1) batch.jobs = strtoul(cores, NULL, 10);
    SCOPED_FREE char *name = xasprintf("task-%zu.json", number);
    bool done =
        (task.plan = read_json(&task, "plan.json")) && (task.sources = read_json(&task, name)) && open_grader(&task);
    JSON_EACH(entry, task.sources) done = done && add_item(&task, entry, &batch);
    done = done && batch_run(&batch);
    VEC_FREE(&batch.items);
    grader_close(&task.grader);
    course_free(&task.course);
    json_decref(task.sources);
    json_decref(task.plan);
    return done;
}
