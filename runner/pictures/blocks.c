// SMs against time: a row for each block that an SM holds at once, and above them the blocks that wait for room.
#include <string.h>

#include "runner/pictures/figure.h"

enum { MARGIN = 8, SMS_SHOWN = 4, SLOTS_SHOWN = 4, MOST_SLOTS = 64 };

#define GLYPH_RUNNING ((Glyph){"━", "=", STYLE_LITERAL, "running"})
#define GLYPH_WAITING ((Glyph){"~", "~", STYLE_BAD, "waiting"})
#define GLYPH_QUEUED ((Glyph){"░", ":", STYLE_WARNING, "not started, for lack of room"})

typedef struct {
    Figure figure;
    const BlocksTrace *trace;
    long long duration;
    int columns;
    bool is_numbered;
} Timeline;

static int column_at(const Timeline *timeline, long long time) {
    if (time > timeline->duration) time = timeline->duration;
    return MARGIN + (int)(time * timeline->columns / timeline->duration);
}

static char kernel_letter(long long number) {
    return (char)('a' + number % 26);
}

static Phrase label_of(const Timeline *timeline, const BlockSpan *span) {
    if (timeline->trace->kernels.count <= 1) return phrase_format("[%lld", span->block);
    return phrase_format("[%c%lld", kernel_letter(span->kernel), span->block);
}

// Numbers on only some of the blocks would be clutter.
static bool numbers_fit(const Timeline *timeline) {
    size_t cramped = 0;
    VEC_EACH(span, &timeline->trace->spans) {
        int room = column_at(timeline, span->end) - column_at(timeline, span->start);
        cramped += room < (int)strlen(label_of(timeline, span).text);
    }
    return cramped * 4 <= timeline->trace->spans.count;
}

static void draw_span(Timeline *timeline, Line *line, const BlockSpan *span) {
    int start = column_at(timeline, span->start), end = column_at(timeline, span->end);
    int wait_start = column_at(timeline, span->wait_start), wait_end = column_at(timeline, span->wait_end);
    if (end <= line->width || end <= start) return;
    line_pad(line, start);
    Phrase label = label_of(timeline, span);
    if (timeline->is_numbered && line->width + (int)strlen(label.text) <= end) {
        line_add(line, STYLE_STRONG, label.text);
    } else if (timeline->trace->kernels.count > 1) {
        line_addf(line, STYLE_STRONG, "%c", kernel_letter(span->kernel));
    } else if (line->width + 1 < end) {
        figure_add_glyph(&timeline->figure, line, (Glyph){"[", "[", STYLE_STRONG, "a block starts"});
    }
    while (line->width < end)
        figure_add_glyph(&timeline->figure, line,
                         line->width >= wait_start && line->width < wait_end ? GLYPH_WAITING : GLYPH_RUNNING);
}

static void draw_sm(Timeline *timeline, long long sm) {
    Lines *body = &timeline->figure.body;
    long long busy_until[MOST_SLOTS];
    size_t first_row = body->count, slots = 0;
    figure_row(&timeline->figure, MARGIN, "SM %lld", sm);
    VEC_EACH(span, &timeline->trace->spans) {
        if (span->sm != sm) continue;
        size_t slot = 0;
        while (slot < slots && busy_until[slot] > span->start) slot++;
        if (slot == MOST_SLOTS) continue;
        if (slot == slots && slot > 0 && slot < SLOTS_SHOWN) figure_row(&timeline->figure, MARGIN, "%s", "");
        if (slot == slots) slots++;
        busy_until[slot] = span->end;
        if (slot < SLOTS_SHOWN) draw_span(timeline, &body->items[first_row + slot], span);
    }
    if (!slots) line_add(&VEC_LAST(body), STYLE_DIM, "idle");
    if (slots <= SLOTS_SHOWN) return;
    line_free(&body->items[--body->count]);
    line_addf(figure_row(&timeline->figure, MARGIN, "%s", ""), STYLE_DIM, "and %zu more at a time",
              slots - SLOTS_SHOWN + 1);
}

static void draw_queue(Timeline *timeline) {
    const BlocksTrace *trace = timeline->trace;
    long long never = trace->never_started, most = trace->most_queued;
    if (!most && !never) return;
    Line *line = figure_row(&timeline->figure, MARGIN, "queue");
    Phrase label = never ? phrase_format(" %s never started ", phrase_count(never, "block").text)
                         : phrase_format(" up to %s ", phrase_count(most, "block").text);
    int end = column_at(timeline, trace->queued_until), length = (int)strlen(label.text);
    int label_at = MARGIN + length + 2 <= end ? (MARGIN + end - length) / 2 : end;
    while (line->width < label_at) figure_add_glyph(&timeline->figure, line, GLYPH_QUEUED);
    line_add(line, never ? STYLE_BAD : STYLE_PLAIN, label.text);
    while (line->width < end) figure_add_glyph(&timeline->figure, line, GLYPH_QUEUED);
}

static void draw_axis(Timeline *timeline) {
    long long stalled_at = timeline->trace->stalled_at;
    Line *line = figure_row(&timeline->figure, MARGIN, "time");
    const char *rule = glyph("─", "-");
    if (stalled_at) {
        const char *words = timeline->trace->halted ? " stuck for ever " : " the wait times out ";
        int column = column_at(timeline, stalled_at) - 1, length = (int)strlen(words);
        bool fits_before = column - length > MARGIN;
        line_fill(line, STYLE_DIM, rule, fits_before ? column - length : column);
        line_addf(line, STYLE_BAD, "%s%s%s", fits_before ? words : "", glyph("▼", "v"), fits_before ? "" : words);
    }
    line_fill(line, STYLE_DIM, rule, MARGIN + timeline->columns - 1);
    if (line->width < MARGIN + timeline->columns) line_add(line, STYLE_DIM, glyph("▶", ">"));
}

static void write_caption(Figure *figure, const BlocksTrace *trace) {
    const ResidentKernel *kernel = trace->kernels.count ? trace->kernels.items : &(ResidentKernel){0};
    long long blocks = trace->blocks, sms = trace->sms;
    long long queued = trace->stalled_queued, resident = trace->stalled_resident;
    Phrase room = phrase_format("An SM holds %lld of these blocks, limited by %s", kernel->blocks_per_sm,
                                kernel->limited_by ?: "its size");
    Text *caption = &figure->caption;
    figure->shows_problem = trace->stalled_at > 0;
    if (figure->shows_problem && queued)
        text_addf(caption, "%s: %lld are resident and wait, and %lld more cannot start until one of those ends.",
                  room.text, resident, queued);
    else if (figure->shows_problem)
        text_add(caption, "Every block has started, so room is not the trouble: those that are left all wait.");
    else if (trace->kernels.count > 1)
        text_addf(caption, "%s of several kernels share the SMs, and each starts as soon as it has room.",
                  phrase_count(blocks, "block").text);
    else if (trace->most_queued)
        text_addf(caption, "%s, so the %lld run in waves: a block starts only when another ends.", room.text, blocks);
    else if (blocks < sms)
        text_addf(caption, "With only %s, %lld of the %lld SMs %s nothing to do.", phrase_count(blocks, "block").text,
                  sms - blocks, sms, sms - blocks == 1 ? "has" : "have");
    else
        text_addf(caption, "%s, so all %lld are resident at once.", room.text, blocks);
}

static void name_kernels(Timeline *timeline) {
    Figure *figure = &timeline->figure;
    text_add(&figure->title, "Blocks on the SMs: ");
    if (timeline->trace->kernels.count <= 1 && timeline->is_numbered)
        figure_add_to_legend(figure, STYLE_STRONG, "[7", "block 7");
    for (size_t i = 0; i < timeline->trace->kernels.count; i++) {
        const KernelLaunch *launch = &timeline->trace->kernels.items[i].launch;
        const char *name = launch->kernel ?: "?";
        text_addf(&figure->title, "%s`%s`", i ? ", " : "", name);
        if (timeline->trace->kernels.count == 1)
            text_addf(&figure->title, ", as %s", phrase_launch(launch).text);
        else if (!timeline->is_numbered)
            figure_add_to_legend(figure, STYLE_STRONG, phrase_format("%c", kernel_letter((long long)i)).text,
                                 phrase_format("is %s", name).text);
        else
            figure_add_to_legend(figure, STYLE_STRONG, phrase_format("[%c7", kernel_letter((long long)i)).text,
                                 phrase_format("block 7 of %s", name).text);
    }
}

void draw_blocks(const Traces *traces, int width, Lines *lines) {
    const BlocksTrace *trace = &traces->items[0]->blocks;
    Timeline timeline = {{.width = width}, trace, trace->end ?: 1, width - MARGIN, false};
    timeline.is_numbered = numbers_fit(&timeline);
    Figure *figure = &timeline.figure;
    long long sms = trace->sms;
    name_kernels(&timeline);
    write_caption(figure, trace);
    draw_axis(&timeline);
    draw_queue(&timeline);
    for (long long sm = 0; sm < sms && sm < SMS_SHOWN; sm++) draw_sm(&timeline, sm);
    if (sms > SMS_SHOWN) lines_addf(&figure->body, STYLE_DIM, width, "and %lld more SMs", sms - SMS_SHOWN);
    if (trace->partial) lines_addf(&figure->body, STYLE_DIM, width, "Only the start of the run is shown.");
    figure_finish(figure, lines);
}
