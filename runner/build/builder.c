#include "runner/build/builder.h"

#include <string.h>
#include <sys/stat.h>

#include "runner/build/diagnostics.h"
#include "runner/build/recipe.h"

static const ProcessLimits COMPILER_LIMITS = {.cpu_seconds = 120,
                                              .idle_seconds = 60,
                                              .wall_seconds = 1800,
                                              .memory_bytes = (size_t)4 << 30,
                                              .output_bytes = 8 << 20,
                                              .file_bytes = 512 << 20,
                                              .processes = 64};
static const double CLAIM_RETRY_SECONDS = 0.05;
// Past this, the process that has claimed a piece has probably been suspended.
static const double CLAIM_PATIENCE_SECONDS = 30;

typedef struct {
    Piece *piece;
    Key request;
    int claim;
    bool staged;
    struct timespec staged_at;
    Recipe recipe;
    uint64_t started, done; // a bit for each step
} Job;

typedef struct {
    Job *job;
    size_t step;
} Slot;

typedef struct {
    const Builder *builder;
    VEC(Job) jobs;
    size_t slot_count, running;
    Slot *slots;
    Process **processes; // one for each slot
    double last_progress;
    bool announced, abandoned;
} Schedule;

void builder_close(Builder *builder) {
    toolchain_free(&builder->toolchain);
    cache_close(&builder->cache);
}

static void stop_steps(Schedule *schedule, const Job *job) {
    for (size_t i = 0; i < schedule->slot_count; i++) {
        if (!schedule->processes[i] || schedule->slots[i].job != job) continue;
        process_stop(schedule->processes[i]);
        schedule->processes[i] = NULL;
        schedule->running--;
    }
}

static void note_outcome(Schedule *schedule, const Piece *piece) {
    if (piece->untrusted && piece->name && piece->outcome != PIECE_BUILT) schedule->abandoned = true;
}

static void end_job(Schedule *schedule, Job *job, PieceOutcome outcome, bool lasting) {
    stop_steps(schedule, job);
    job->piece->outcome = outcome;
    if (lasting) piece_store(job->piece, &job->request, &schedule->builder->cache, job->staged_at);
    cache_unclaim(&job->claim);
    note_outcome(schedule, job->piece);
}

static void break_job(Schedule *schedule, Job *job, PieceOutcome outcome, const char *phrase) {
    text_truncate(&job->piece->log, 0);
    text_add(&job->piece->log, phrase);
    end_job(schedule, job, outcome, false);
}

static void begin_recipe(Schedule *schedule, Job *job) {
    job->started = job->done = 0;
    text_truncate(&job->piece->log, 0);
    Error error;
    if (!recipe_prepare(&job->recipe, job->piece, &error)) break_job(schedule, job, PIECE_BROKEN, error.message);
}

// From trimmed headers to whole ones, and from there to plain nvcc.
static void fall_back(Schedule *schedule, Job *job) {
    stop_steps(schedule, job);
    if (job->recipe.trims)
        job->recipe.trims = false;
    else
        recipe_plain(&job->recipe, job->piece, &schedule->builder->toolchain);
    begin_recipe(schedule, job);
}

static void announce(Schedule *schedule, const Piece *piece) {
    const BuildOptions *options = &schedule->builder->options;
    if (schedule->announced || !options->on_start) return;
    schedule->announced = true;
    const char *detail = piece->kind == PIECE_LINK ? "linking"
                         : piece->untrusted        ? "compiling"
                                                   : "preparing the checks";
    options->on_start(detail, options->context);
}

// A piece is claimed only when there is a slot for it, so processes that need the same ones share the work.
static void try_to_stage(Schedule *schedule, Job *job) {
    const Builder *builder = schedule->builder;
    announce(schedule, job->piece);
    if (!cache_claim(&builder->cache, &job->request, &job->claim) &&
        clock_seconds() - schedule->last_progress < CLAIM_PATIENCE_SECONDS)
        return;
    if (piece_load(job->piece, &job->request, &builder->cache)) {
        schedule->last_progress = clock_seconds();
        end_job(schedule, job, job->piece->outcome, false);
        return;
    }
    Error error;
    struct stat status = {0};
    job->staged = piece_stage(job->piece, &builder->cache, &error);
    if (!job->staged) {
        break_job(schedule, job, PIECE_BROKEN, error.message);
        return;
    }
    stat(job->piece->folder.path, &status); // by the clock that stamps files
    job->staged_at = status.st_ctim;
    bool splits = job->piece->kind == PIECE_CUDA && !recipe_plain_forced();
    (splits ? recipe_dry_run : recipe_plain)(&job->recipe, job->piece, &builder->toolchain);
    begin_recipe(schedule, job);
}

static ProcessLimits limits_for(const Schedule *schedule, const Piece *piece) {
    double seconds = schedule->builder->options.time_limit;
    ProcessLimits limits = COMPILER_LIMITS;
    if (piece->untrusted && seconds > 0) limits.cpu_seconds = limits.idle_seconds = seconds;
    return limits;
}

static void start_step(Schedule *schedule, Job *job, size_t step) {
    const Piece *piece = job->piece;
    Strings environment = {0};
    strings_add_all(&environment, &job->recipe.environment);
    strings_split(&environment, "LC_ALL=C GCC_COLORS= TMPDIR=.", " ");
    ProcessSpec spec = {.arguments = job->recipe.steps.items[step].arguments.items,
                        .environment = environment.items,
                        .folder = piece->folder.path,
                        .limits = limits_for(schedule, piece),
                        .merge_errors = true};
    SandboxPolicy policy = {.compiler = true, .writable = piece->folder.path};
    strings_add_all(&policy.readable, &schedule->builder->toolchain.folders);
    strings_add_all(&policy.readable, &schedule->builder->toolchain.wrappers);
    VEC_EACH(link, &piece->links) strings_add(&policy.readable, link->target);
    if (piece->untrusted) sandbox_apply(schedule->builder->options.sandbox, &policy, &spec);

    size_t slot = 0;
    while (schedule->processes[slot]) slot++;
    schedule->slots[slot] = (Slot){job, step};
    schedule->processes[slot] = process_start(&spec);
    schedule->running++;
    job->started |= UINT64_C(1) << step;
    strings_free(&policy.readable);
    strings_free(&environment);
}

static bool has_room(const Schedule *schedule, const Job *job) {
    return schedule->running < schedule->slot_count && !schedule->abandoned && job->piece->outcome == PIECE_PENDING;
}

// Returns whether there is still work to wait for.
static bool start_what_is_ready(Schedule *schedule) {
    bool pending = false;
    VEC_EACH(job, &schedule->jobs) {
        if (!job->staged && has_room(schedule, job)) try_to_stage(schedule, job);
        for (size_t step = 0; step < job->recipe.steps.count && has_room(schedule, job); step++) {
            if (!(job->started >> step & 1) && !(job->recipe.steps.items[step].needs & ~job->done))
                start_step(schedule, job, step);
        }
        pending |= job->piece->outcome == PIECE_PENDING;
    }
    return pending && !schedule->abandoned;
}

static void handle_failure(Schedule *schedule, Job *job, size_t step, const ProcessResult *result) {
    Piece *piece = job->piece;
    const char *output = text_string(&result->output);
    bool ended_itself = result->end == PROCESS_EXITED || result->end == PROCESS_SIGNALLED;
    LogCause cause = diagnostics_cause(output);
    // No error is believed until the compiler has seen the whole text.
    bool read_trimmed = job->recipe.trims && job->recipe.steps.items[step].needs;
    bool explained = !read_trimmed && (cause == CAUSE_SOURCE || cause == CAUSE_MISSING_FILE);
    if (ended_itself && job->recipe.form != RECIPE_PLAIN && !explained) {
        fall_back(schedule, job);
    } else if (result->end == PROCESS_EXITED) {
        text_add(&piece->log, output);
        // A failure can be kept only if the preprocessor, which comes first, has listed all the headers.
        bool inputs_known = piece->kind == PIECE_LINK || job->recipe.steps.items[step].needs;
        // This one depends only on the two compilers, and would otherwise be found again before every check.
        bool refuses_compiler = cause == CAUSE_HOST_COMPILER && strstr(output, "unsupported GNU version");
        end_job(schedule, job, PIECE_REJECTED, (cause == CAUSE_SOURCE && inputs_known) || refuses_compiler);
    } else {
        char *phrase = xasprintf("the compiler %s", result->ending.data);
        PieceOutcome outcome = result->end == PROCESS_LIMITED ? PIECE_LIMITED : PIECE_BROKEN;
        break_job(schedule, job, result->end == PROCESS_TIMED_OUT ? PIECE_TIMED_OUT : outcome, phrase);
        free(phrase);
    }
}

static void handle_success(Schedule *schedule, Job *job, size_t step, const char *output) {
    const Toolchain *toolchain = &schedule->builder->toolchain;
    if (job->recipe.form == RECIPE_DRY_RUN) {
        if (!recipe_split(&job->recipe, job->piece, toolchain, output))
            recipe_plain(&job->recipe, job->piece, toolchain);
        begin_recipe(schedule, job);
        return;
    }
    Error error;
    if (!recipe_finish_step(&job->recipe, step, job->piece, toolchain, &error)) {
        break_job(schedule, job, PIECE_BROKEN, error.message);
        return;
    }
    if (!job->recipe.steps.items[step].repeats) text_add(&job->piece->log, output);
    job->done |= UINT64_C(1) << step;
    if (job->done != (UINT64_C(1) << job->recipe.steps.count) - 1) return;
    if (recipe_collect(&job->recipe, job->piece, &error))
        end_job(schedule, job, PIECE_BUILT, true);
    else
        break_job(schedule, job, PIECE_BROKEN, error.message);
}

static void finish_step(Schedule *schedule, size_t index) {
    Slot slot = schedule->slots[index];
    ProcessResult result;
    process_finish(schedule->processes[index], &result);
    schedule->processes[index] = NULL;
    schedule->running--;
    schedule->last_progress = clock_seconds();
    if (process_succeeded(&result))
        handle_success(schedule, slot.job, slot.step, text_string(&result.output));
    else
        handle_failure(schedule, slot.job, slot.step, &result);
    process_result_free(&result);
}

void builder_make(const Builder *builder, const Pieces *pieces) {
    Schedule schedule = {.builder = builder, .last_progress = clock_seconds()};
    schedule.slot_count = builder->options.jobs ? builder->options.jobs : core_count();
    schedule.slots = xcalloc(schedule.slot_count, sizeof *schedule.slots);
    schedule.processes = xcalloc(schedule.slot_count, sizeof(Process *));
    VEC_EACH(piece, pieces) {
        if ((*piece)->outcome != PIECE_PENDING) continue;
        Job job = {.piece = *piece, .request = piece_request_key(*piece, &builder->toolchain), .claim = -1};
        if (piece_load(*piece, &job.request, &builder->cache))
            note_outcome(&schedule, *piece);
        else if (!builder->cached_only)
            VEC_PUSH(&schedule.jobs, job);
    }
    while (start_what_is_ready(&schedule)) {
        double seconds = schedule.running < schedule.slot_count ? CLAIM_RETRY_SECONDS : -1;
        size_t index = process_wait_any(schedule.processes, schedule.slot_count, seconds);
        if (index < schedule.slot_count) finish_step(&schedule, index);
    }
    VEC_EACH(job, &schedule.jobs) {
        stop_steps(&schedule, job);
        cache_unclaim(&job->claim);
        recipe_free(&job->recipe);
        if (job->piece->outcome == PIECE_PENDING) cache_release(&job->piece->folder);
    }
    VEC_FREE(&schedule.jobs);
    free(schedule.processes);
    free(schedule.slots);
}

char *builder_explain_failure(const Builder *builder, const Piece *piece) {
    const char *log = text_string(&piece->log);
    char *summary = diagnostics_summary(log), *explanation = NULL;
    LogCause cause = piece->outcome == PIECE_REJECTED ? diagnostics_cause(log) : CAUSE_UNKNOWN;
    const char *directive = strstr(summary, "#error");
    if (cause == CAUSE_HOST_COMPILER)
        explanation = xasprintf("CUDA %s has no host compiler that it supports; %s, or name a g++ that it accepts, "
                                "as in NVCC_PREPEND_FLAGS='-ccbin g++-12'. nvcc said: %s",
                                builder->toolchain.version, toolchain_remedy(),
                                directive ? directive + strspn(directive, "#ero -") : summary);
    else if (cause == CAUSE_MACHINE)
        explanation = xasprintf("the compiler could not work in %s: %s", builder->cache.root, summary);
    else
        explanation = xasprintf("%s could not be built: %s", piece->name ? piece->name : "a program", summary);
    free(summary);
    return explanation;
}
