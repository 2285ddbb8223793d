#include "runner/workbook/desk.h"

#include <math.h>
#include <poll.h>

#include "runner/workbook/history.h"
#include "runner/workbook/lab.h"
#include "runner/workbook/work_files.h"

#define desk_say(desk, ...) (error_format(&(desk)->message, __VA_ARGS__), (desk)->events |= DESK_MESSAGE)

static void say_error(Desk *desk, const Error *error) {
    desk_say(desk, "%s", error->message);
}

static void stop_task(Desk *desk) {
    job_stop(&desk->job);
    submission_free(&desk->submission);
    desk->task = TASK_NONE;
    desk->task_is_queued = false;
}

static uint64_t next_seed(const Desk *desk) {
    return desk->keeps_seed ? desk->settings.seed : check_fresh_seed();
}

static void watch_file(Desk *desk) {
    free(desk->file);
    desk->file = workbook_file(desk->workbook, desk->exercise);
    saves_stop(&desk->saves);
    saves_start(&desk->saves, desk->file);
    desk->missing_since = 0;
}

static bool bring_back(Desk *desk, const char *file) {
    if (path_exists(file)) return true;
    Strings *notes = &desk->workbook->notes;
    Error error;
    strings_free(notes);
    bool updated = work_files_update(desk->workbook, &error);
    if (!updated)
        desk_say(desk, "%s is gone, and cannot be brought back: %s", file, error.message);
    else if (notes->count > 1)
        desk_say(desk, "Files were missing from work/, and are back as they were at their last checks.");
    else
        desk_say(desk, "%s", notes->count ? notes->items[0] : "Your file was missing, and is back at its starter.");
    // The folder that was watched, or even the current one, may have gone too.
    watch_file(desk);
    return updated;
}

bool desk_ensure_file(Desk *desk) {
    return bring_back(desk, desk->file);
}

// Some editors remove a file for a moment as they save it.
static void notice_deletion(Desk *desk) {
    if (path_exists(desk->file)) {
        desk->missing_since = 0;
    } else if (desk->missing_since == 0) {
        desk->missing_since = clock_seconds();
    } else if (clock_seconds() - desk->missing_since > 1) {
        desk->missing_since = INFINITY;
        desk_say(desk, "%s is gone. Save it again, or press Enter to get back what was last checked.", desk->file);
    }
}

static bool start_task(Desk *desk, Task task, const Exercise *subject) {
    stop_task(desk);
    warm_up_pause(&desk->warm_up);
    char *file = workbook_file(desk->workbook, subject);
    bool present = bring_back(desk, file);
    free(file);
    if (!present) return false;
    CheckRequest request = desk->settings;
    request.submission = &desk->submission;
    request.exercise = subject;
    request.own_main = (task == TASK_TRACE ? desk->to_trace : task) == TASK_RUN;
    request.seed = task == TASK_TRACE ? desk->trace_seed : task == TASK_RUN ? desk->run_seed : next_seed(desk);
    request.pictures = task == TASK_TRACE;
    if (request.pictures) request.device = DEVICE_SIM, request.sanitize = false;
    Error error;
    bool started = workbook_submission(desk->workbook, subject, &desk->submission, &error) &&
                   job_start(&desk->job, &request, &error);
    if (!started) {
        say_error(desk, &error);
        return false;
    }
    desk->task = task;
    desk->subject = subject;
    desk->events |= DESK_STAGE | DESK_STARTED;
    return true;
}

void desk_check(Desk *desk) {
    // The check reads the file as it is now, so a save that is not yet noticed must not restart it.
    saves_take(&desk->saves);
    start_task(desk, TASK_CHECK, desk->exercise);
}

void desk_run(Desk *desk, bool new_schedule) {
    if (new_schedule) desk->run_seed = check_fresh_seed();
    start_task(desk, TASK_RUN, desk->exercise);
}

// Nothing that the learner is waiting for is given up for a picture; "check all" goes on afterwards.
static void continue_trace(Desk *desk) {
    if (desk->to_trace == TASK_NONE || (desk->task != TASK_NONE && !desk->task_is_queued)) return;
    if (!start_task(desk, TASK_TRACE, desk->exercise)) desk->to_trace = TASK_NONE;
}

void desk_stop_tracing(Desk *desk) {
    if (desk->task == TASK_TRACE) stop_task(desk);
    desk->to_trace = TASK_NONE;
}

void desk_trace(Desk *desk, Task task, bool new_schedule) {
    desk_stop_tracing(desk);
    if (new_schedule) desk->trace_seed = check_fresh_seed();
    desk->to_trace = task == TASK_CHECK ? TASK_CHECK : TASK_RUN;
    continue_trace(desk);
}

static void show_trace(Desk *desk, Task task, Report *report) {
    report_free(&desk->trace);
    desk->trace = *report;
    *report = (Report){0};
    desk->traced = task;
}

void desk_predict(Desk *desk, int choice) {
    Error error;
    if (!workbook_predict(desk->workbook, desk->exercise, choice, &error)) say_error(desk, &error);
    desk_run(desk, false);
}

static void show_report(Desk *desk, Task task, Report *report) {
    report_free(&desk->report);
    desk->report = *report;
    *report = (Report){0};
    desk->reported = task;
    show_trace(desk, TASK_NONE, &(Report){0});
    if (task != TASK_NONE) desk->run_seed = desk->report.seed;
    desk->trace_seed = desk->run_seed;
    if (task == TASK_NONE) return;
    if (desk->to_trace != TASK_NONE) desk->to_trace = task;
    desk->events |= DESK_RESULT;
}

// A stored `error` is worth trying again: the toolkit may have been installed since.
static bool show_stored_report(Desk *desk) {
    Text source = {0};
    Report report = {0};
    Error unused;
    bool stands = workbook_read(desk->workbook, desk->exercise, &source, &unused) &&
                  history_last_report(desk->workbook, desk->exercise, &source, &report) &&
                  report.verdict != VERDICT_ERROR;
    if (stands) show_report(desk, TASK_CHECK, &report);
    report_free(&report);
    text_free(&source);
    return stands;
}

void desk_open(Desk *desk, const Exercise *exercise) {
    Error error;
    if (!desk->task_is_queued) stop_task(desk);
    if (!workbook_go_to(desk->workbook, exercise, &error)) say_error(desk, &error);
    desk->exercise = exercise;
    desk->to_trace = TASK_NONE;
    desk->events |= DESK_OPENED;
    watch_file(desk);
    desk->run_seed = next_seed(desk);
    warm_up_plan(&desk->warm_up, exercise, workbook_next(desk->workbook, exercise));
    show_report(desk, TASK_NONE, &(Report){0});
    if (!workbook_asks_prediction(desk->workbook, exercise) && !show_stored_report(desk)) desk_check(desk);
}

bool desk_next(Desk *desk) {
    Error error;
    const Exercise *next = NULL;
    if (!workbook_reload(desk->workbook, &error)) {
        say_error(desk, &error);
    } else if (workbook_progress(desk->workbook, desk->exercise)->status != STATUS_PASSED) {
        desk_say(desk, "%s is not passed yet. Press S to skip it for now.", desk->exercise->name);
    } else if (!(next = workbook_next(desk->workbook, desk->exercise))) {
        desk_say(desk, "%s", workbook_congratulation(desk->workbook));
    }
    if (next) desk_open(desk, next);
    return next != NULL;
}

void desk_skip(Desk *desk, const Exercise *exercise) {
    Error error;
    const Exercise *next = workbook_next(desk->workbook, exercise);
    if (!workbook_skip(desk->workbook, exercise, &error)) {
        say_error(desk, &error);
    } else if (exercise == desk->exercise && next) {
        desk_open(desk, next);
    } else if (exercise == desk->exercise) {
        desk_say(desk, "There is no other exercise left to go to.");
    }
}

void desk_reset(Desk *desk) {
    Error error;
    int kept = 0;
    // A check of the old text must not finish afterwards and give the pass back.
    stop_task(desk);
    if (history_reset(desk->workbook, desk->exercise, &kept, &error)) {
        desk_open(desk, desk->exercise);
        if (kept) desk_say(desk, "The starter is back. Your code is attempt %d in the history.", kept);
    } else {
        say_error(desk, &error);
    }
}

void desk_restore(Desk *desk, int number) {
    Error error;
    int kept = 0;
    if (history_restore(desk->workbook, desk->exercise, number, &kept, &error)) {
        desk_check(desk);
        desk->events |= DESK_SAVED;
        desk_say(desk, "Your file is back at attempt %d. Reload it in your editor.", number);
    } else {
        say_error(desk, &error);
    }
}

static void clear_queue(Desk *desk) {
    VEC_FREE(&desk->queue);
    strings_free(&desk->not_passing);
    desk->queue_done = 0;
}

void desk_check_all(Desk *desk) {
    if (desk->task_is_queued) stop_task(desk);
    clear_queue(desk);
    VEC_EACH(exercise, &desk->workbook->course.exercises) {
        if (lab_offers(desk->workbook, exercise) && workbook_is_edited(desk->workbook, exercise))
            VEC_PUSH(&desk->queue, exercise);
    }
    if (!desk->queue.count) desk_say(desk, "There is nothing to check: you have not edited any exercise yet.");
}

static void finish_queued(Desk *desk, bool passed) {
    if (!passed) strings_add(&desk->not_passing, desk->queue.items[desk->queue_done]->name);
    if (++desk->queue_done < desk->queue.count) return;
    Text names = {0};
    VEC_EACH(name, &desk->not_passing) text_addf(&names, "%s%s", names.length ? ", " : " Not passing: ", *name);
    desk_say(desk, "Checked %zu edited exercise%s: %zu passed.%s", desk->queue.count, plural(desk->queue.count),
             desk->queue.count - desk->not_passing.count, text_string(&names));
    text_free(&names);
    clear_queue(desk);
}

static void continue_queue(Desk *desk) {
    while (desk->task == TASK_NONE && desk->queue.count) {
        desk->task_is_queued = start_task(desk, TASK_CHECK, desk->queue.items[desk->queue_done]);
        if (!desk->task_is_queued) finish_queued(desk, false);
    }
}

static void finish_task(Desk *desk, Report *report) {
    Error error;
    report->scored = desk->task == TASK_CHECK;
    if (desk->task_is_queued) finish_queued(desk, report->verdict == VERDICT_PASS);
    if (desk->task == TASK_CHECK && !workbook_record(desk->workbook, desk->subject, &desk->submission, report, &error))
        say_error(desk, &error);
    if (desk->task == TASK_TRACE) {
        show_trace(desk, desk->to_trace, report);
        desk->to_trace = TASK_NONE;
        desk->events |= DESK_TRACED;
    } else if (desk->subject == desk->exercise) {
        show_report(desk, desk->task, report);
    }
    report_free(report);
    stop_task(desk);
    desk->events |= DESK_STAGE;
}

void desk_ask_for_help(Desk *desk) {
    Error error;
    desk->awaits_help = !seat_wants_help(&desk->workbook->seat);
    if (!lab_ask_for_help(desk->workbook, desk->awaits_help, &error))
        say_error(desk, &error);
    else
        desk_say(desk, desk->awaits_help ? "You are in the queue for help. `!` again takes you out."
                                         : "You are out of the queue for help.");
}

static void keep_up_with_lab(Desk *desk) {
    const Seat *seat = &desk->workbook->seat;
    if (lab_keep_up(desk->workbook)) desk->events |= DESK_LAB;
    if (desk->awaits_help && seat_is_taken(seat) && plan_has_answered(&seat->plan, seat->help_ticket))
        desk_say(desk, "Someone is coming to help you.");
    desk->awaits_help = seat_wants_help(seat);
    // The lab was joined in another terminal, or has taken this exercise out.
    const Exercise *current = lab_offers(desk->workbook, desk->exercise) ? NULL : workbook_current(desk->workbook);
    if (current && current != desk->exercise) desk_open(desk, current);
}

bool desk_wait(Desk *desk, int input) {
    continue_trace(desk);
    continue_queue(desk);
    if (desk->task == TASK_NONE) warm_up_continue(&desk->warm_up, &desk->settings);
    struct pollfd descriptors[] = {
        {.fd = input, .events = POLLIN},
        {.fd = desk->saves.descriptor, .events = POLLIN},
        {.fd = job_is_running(&desk->job) ? desk->job.descriptor : -1, .events = POLLIN},
    };
    poll(descriptors, COUNT_OF(descriptors), desk->events ? 0 : SAVES_POLL_MILLISECONDS);
    if (saves_take(&desk->saves)) {
        desk->events |= DESK_SAVED;
        desk_check(desk);
    }
    notice_deletion(desk);
    keep_up_with_lab(desk);
    Report report = {0};
    JobEvent event = job_step(&desk->job, &report);
    if (event == JOB_NEW_STAGE) desk->events |= DESK_STAGE;
    if (event == JOB_FINISHED) finish_task(desk, &report);
    return descriptors[0].revents != 0;
}

unsigned desk_take_events(Desk *desk) {
    unsigned events = desk->events;
    desk->events = 0;
    return events;
}

const char *desk_task_verb(Task task) {
    return task == TASK_TRACE ? "Tracing" : task == TASK_RUN ? "Running" : "Checking";
}

void desk_describe_task(const Desk *desk, Text *text) {
    if (desk->task == TASK_NONE) return;
    text_add(text, desk_task_verb(desk->task));
    if (desk->task_is_queued)
        text_addf(text, " %s (%zu of %zu)", desk->subject->name, desk->queue_done + 1, desk->queue.count);
    text_addf(text, ": %s", desk->job.stage);
}

void desk_close(Desk *desk) {
    warm_up_pause(&desk->warm_up);
    stop_task(desk);
    clear_queue(desk);
    saves_stop(&desk->saves);
    report_free(&desk->report);
    report_free(&desk->trace);
    free(desk->file);
    desk->file = NULL;
}
