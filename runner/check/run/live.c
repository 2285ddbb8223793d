#include "runner/check/run/live.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "runner/check/judge/locations.h"
#include "runner/data/fields.h"

#define ERASE "\033[K"
#define SAVE_CURSOR_AND_STOP_WRAPPING "\0337\033[?7l"
#define WRAP_AND_RESTORE_CURSOR "\033[?7h\0338"

enum { MOST_FINDINGS = 12, READ_BYTES = 1 << 16 };
static const double FIRST_SECONDS = 1;
// Output may still be on its way to the terminal, through a pipe.
static const double QUIET_SECONDS = 0.2;

static void show(const Text *text) {
    descriptor_write(STDERR_FILENO, text->data, text->length);
}

static void erase_line(void *context) {
    Live *live = context;
    if (live->drawn.length) descriptor_write(STDERR_FILENO, ERASE, strlen(ERASE));
    text_truncate(&live->drawn, 0);
}

static void draw_line(Live *live, double seconds) {
    SCOPED(text_free) Text line = {0}, whole = {0};
    if (live->last_byte != '\n') text_add_char(&line, ' ');
    run_progress_describe(&live->state, seconds, &line);
    if (strcmp(line.data, text_string(&live->drawn)) == 0) return;
    text_set(&live->drawn, line.data);
    text_addf(&whole, ERASE SAVE_CURSOR_AND_STOP_WRAPPING "%s" WRAP_AND_RESTORE_CURSOR, line.data);
    show(&whole);
}

static void take_progress(json_t *json, size_t values, void *context) {
    Live *live = context;
    RunRecord record;
    (void)values;
    if (!run_record_from_json(json, &record)) return;
    if (record.kind == RECORD_PROGRESS)
        run_progress_take(&live->state, &record.progress, clock_seconds() - live->started);
    run_record_free(&record);
}

// Each record is one write, so none is split between two reads.
static void read_progress(Live *live) {
    char bytes[READ_BYTES];
    ssize_t count = read(live->progress[0], bytes, sizeof bytes);
    if (count > 0) json_lines_read(bytes, (size_t)count, take_progress, live);
}

// One that ends the run is in the report a moment later, and a conditional one may never be.
static bool is_worth_showing(const Live *live, const FindingRecord *finding) {
    return !finding->only_if_failed && !finding_code_is_hang(finding->code) && !finding_code_is_ours(finding->code) &&
           live->shown.count < MOST_FINDINGS && !map_find(&live->shown, (uint64_t)finding->id);
}

static void show_finding(Live *live, FindingRecord *record) {
    map_at(&live->shown, (uint64_t)record->id);
    SCOPED(findings_free) Findings found = {0};
    VEC_PUSH(&found, finding_from_record(record));
    locations_resolve(live->check, &found);
    SCOPED(text_free) Text text = {0};
    if (live->last_byte != '\n') text_add_char(&text, '\n');
    text_add(&text, "found ");
    finding_render_briefly(&found.items[0], live->check->request->colour, &text);
    erase_line(live);
    show(&text);
    live->last_byte = '\n';
}

static void take_finding(json_t *json, size_t values, void *context) {
    RunRecord record;
    (void)values;
    if (!run_record_from_json(json, &record)) return;
    if (record.kind == RECORD_FINDING && is_worth_showing(context, &record.finding))
        show_finding(context, &record.finding);
    run_record_free(&record);
}

static void read_findings(Live *live) {
    char bytes[READ_BYTES];
    ssize_t count = pread(live->records, bytes, sizeof bytes, live->records_read);
    if (count <= 0) return;
    // A line that is still being written is read next time. One too long to fit is no finding, and is passed over.
    const char *last_end = memrchr(bytes, '\n', (size_t)count);
    if (last_end) count = last_end + 1 - bytes;
    if (!last_end && count < READ_BYTES) return;
    live->records_read += count;
    json_lines_read(bytes, (size_t)count, take_finding, live);
}

// A terminal that was paused with Ctrl-S must not hold up the supervisor.
static bool may_write(const Live *live) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return (foreground < 0 || foreground == live->group) && poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0;
}

static void tick(void *context, bool is_awake) {
    Live *live = context;
    read_progress(live);
    double now = clock_seconds();
    if (now - live->started < FIRST_SECONDS || !may_write(live)) return;
    bool is_quiet = now - live->last_output >= QUIET_SECONDS;
    if (live->check->request->pass_through && (is_quiet || live->last_byte == '\n')) read_findings(live);
    // A program that sleeps may be waiting for typing, and one that has gone back along its line shows its own
    // progress.
    if (is_awake && is_quiet && live->can_redraw && live->last_byte != '\r')
        draw_line(live, now - live->started);
    else
        erase_line(live);
}

static void before_echo(void *context, const char *bytes, size_t length) {
    Live *live = context;
    erase_line(live);
    live->last_byte = bytes[length - 1];
    live->last_output = clock_seconds();
}

// The program's output would go straight to the terminal, and through our line.
static bool can_relay_output(void) {
    int probe = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    return probe >= 0 && close(probe) == 0;
}

bool live_open(Live *live, const Check *check, int records) {
    const char *terminal = getenv("TERM");
    int ends[2];
    // The program never waits for us: when the pipe is full, a record is lost.
    if (!can_relay_output() || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return false;
    *live = (Live){.watcher = {tick, before_echo, erase_line, live},
                   .progress = {ends[0], ends[1]},
                   .check = check,
                   .group = getpgrp(),
                   .can_redraw = terminal && strcmp(terminal, "dumb") != 0,
                   .started = clock_seconds(),
                   .last_byte = check->request->pass_through ? '\n' : '.', // otherwise it follows the stage
                   .records = records};
    return true;
}

void live_close(Live *live) {
    if (!live->check) return;
    close(live->progress[0]);
    close(live->progress[1]);
    text_free(&live->drawn);
    run_progress_free(&live->state);
    map_free(&live->shown);
}
