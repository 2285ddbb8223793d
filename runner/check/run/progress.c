#include "runner/check/run/progress.h"

#include <math.h>
#include <string.h>

#include "runner/data/utf8.h"

enum { LONGEST_NAME = 32 };
// A kernel's name outlasts it by this much, so that a loop of short launches does not flicker.
static const double LINGER_SECONDS = 0.5;
// A pace is not judged from less.
static const double SHORTEST_SAMPLE_SECONDS = 0.5;

void run_progress_take(RunProgress *progress, const DeviceProgress *record, double now) {
    DeviceProgress *latest = &progress->latest;
    progress->has_ended = !record->kernel;
    latest->launches = record->launches;
    if (!record->kernel) return;
    bool is_new = !latest->kernel || record->task != latest->task;
    if (is_new) {
        progress->first_heard = now;
        progress->first_done = record->blocks_done;
    }
    if (is_new || record->blocks_done > latest->blocks_done) progress->advanced = now;
    progress->heard = now;
    free(latest->kernel);
    *latest = *record;
    latest->kernel = xstrdup(record->kernel);
}

static void add_name(Text *text, const char *kernel) {
    size_t length = strcspn(kernel, "\n");
    text_add_char(text, '`');
    text_add_visible(text, kernel, length < LONGEST_NAME ? length : LONGEST_NAME);
    text_add(text, kernel[length] || length > LONGEST_NAME ? "...`" : "`");
}

static void add_duration(Text *text, double seconds) {
    if (seconds < 100)
        text_addf(text, "%.0f s", seconds);
    else if (seconds < 100 * 60)
        text_addf(text, "%.0f min", seconds / 60);
    else
        text_addf(text, "%.0f h", seconds / 3600);
}

// Blocks finish in waves, so the pace is taken up to the last that did.
static void add_time_left(const RunProgress *progress, double now, Text *text) {
    const DeviceProgress *latest = &progress->latest;
    double seconds = progress->advanced - progress->first_heard;
    long long done = latest->blocks_done - progress->first_done;
    if (progress->has_ended || done <= 0 || seconds < SHORTEST_SAMPLE_SECONDS) return;
    double left = (double)(latest->blocks - latest->blocks_done) * seconds / (double)done - (now - progress->advanced);
    if (left <= 0) return;
    text_add(text, ", about ");
    add_duration(text, ceil(left));
    text_add(text, " left");
}

void run_progress_describe(const RunProgress *progress, double now, Text *text) {
    const DeviceProgress *latest = &progress->latest;
    text_add_char(text, '[');
    add_duration(text, floor(now));
    text_add(text, "] ");
    if (!latest->kernel) {
        text_add(text, "running");
        return;
    }
    if (progress->has_ended && now - progress->heard > LINGER_SECONDS) {
        text_add(text, "running, after ");
        add_name(text, latest->kernel);
        return;
    }
    if (latest->launches > 1) text_addf(text, "launch %lld, ", latest->launches);
    add_name(text, latest->kernel);
    text_addf(text, ": %lld of %lld block%s", latest->blocks_done, latest->blocks, latest->blocks == 1 ? "" : "s");
    add_time_left(progress, now, text);
}

void run_progress_free(RunProgress *progress) {
    free(progress->latest.kernel);
}
