// The view that only shows lines, and the pages that need no file of their own.

#include "runner/course/explain.h"
#include "runner/present/exercise.h"
#include "runner/present/history.h"
#include "runner/present/lab.h"
#include "runner/text/markdown.h"
#include "runner/tui/views/views.h"

// Longer lines of prose are hard to read.
enum { WIDEST_PROSE = 100 };

typedef struct {
    Page page;
    Pane pane;
} OpenPage;

// A little above the first line that was added or removed, after the legend; or the top, when that shows it too.
static int first_change(const Lines *lines, int rows) {
    enum { CONTEXT = 3 };
    for (int row = 1; row < (int)lines->count; row++) {
        VEC_EACH(cell, &lines->items[row].cells) {
            if (cell->style == STYLE_ADDED || cell->style == STYLE_REMOVED)
                return row < rows - CONTEXT ? 0 : row - CONTEXT;
        }
    }
    return 0;
}

static void draw(App *app, void *context, Area area) {
    OpenPage *state = context;
    if (pane_needs_lines(&state->pane, area))
        state->page.fill(app, &state->page, state->pane.width, &state->pane.lines);
    if (state->page.is_diff && !state->pane.rows) state->pane.top = first_change(&state->pane.lines, area.height);
    line_add(&state->pane.title, STYLE_STRONG, state->page.title);
    pane_draw(&state->pane, area, true);
}

static void move(void *context, Motion motion) {
    pane_scroll(&((OpenPage *)context)->pane, motion);
}

static void notice(App *app, void *context, unsigned events) {
    (void)app;
    if (events & (DESK_RESULT | DESK_SAVED | DESK_LAB)) pane_expire(&((OpenPage *)context)->pane);
}

static void release(void *context) {
    pane_free(&((OpenPage *)context)->pane);
}

#define PAGE_VIEW(in) \
    { .scope = (in), .state_size = sizeof(OpenPage), .draw = draw, .move = move, .notice = notice, .release = release }

static const View page_view = PAGE_VIEW(IN_PAGE), welcome_view = PAGE_VIEW(IN_WELCOME);

void page_open(App *app, Page page) {
    ((OpenPage *)app_push(app, &page_view))->page = page;
}

static int prose_width(int width) {
    return width < WIDEST_PROSE ? width : WIDEST_PROSE;
}

static void fill_welcome(App *app, const Page *page, int width, Lines *lines) {
    (void)page;
    width = prose_width(width);
    lines_add(lines);
    markdown_render(
        "You learn CUDA here by fixing and writing real programs, one at a time.\n\n"
        "1. **Read** the lesson.\n"
        "2. **Edit** the exercise's file in any editor, beside this window, or press `e`.\n"
        "3. **Save** it. Hidden checker kernels test your code, and this screen tells you what they saw.\n\n"
        "If you are stuck, `h` gives one hint at a time. "
        "Hints cost no points, and every version that you check is kept.",
        width, lines);
    lines_add(lines);
    lines_addf(lines, STYLE_PLAIN, width, "The device that will judge your code: %s.", app->devices);
    if (app->desk.settings.device != DEVICE_GPU)
        lines_addf(lines, STYLE_PLAIN, width,
                   "The simulated GPU needs no card, and it sees bugs that a card can hide.");
    lines_add(lines);
    lines_addf(lines, STYLE_STRONG, width, "Press Enter for the first lesson.");
}

void welcome_open(App *app) {
    ((OpenPage *)app_push(app, &welcome_view))->page = (Page){.title = "Welcome to warpbook", .fill = fill_welcome};
}

static void fill_help(App *app, const Page *page, int width, Lines *lines) {
    (void)app;
    (void)page;
    keys_help(app_bindings, width, lines);
    lines_add(lines);
    lines_addf(lines, STYLE_PLAIN, width, "Each of these is also a plain command: see `warpbook --help`.");
}

void help_open(App *app) {
    OpenView top = VEC_LAST(&app->views);
    if (top.view == &page_view && ((OpenPage *)top.state)->page.fill == fill_help) {
        app_pop(app);
    } else {
        page_open(app, (Page){.title = "Keys", .fill = fill_help});
    }
}

static void fill_lab(App *app, const Page *page, int width, Lines *lines) {
    (void)page;
    if (app->shows_lab) present_lab(&app->workbook->membership, prose_width(width), lines);
}

void lab_page_open(App *app) {
    OpenView top = VEC_LAST(&app->views);
    if (top.view != &page_view || ((OpenPage *)top.state)->page.fill != fill_lab)
        page_open(app, (Page){.title = "The lab", .fill = fill_lab});
}

static void fill_notes(App *app, const Page *page, int width, Lines *lines) {
    (void)page;
    VEC_EACH(note, &app->workbook->notes) lines_addf(lines, STYLE_PLAIN, width, "%s", *note);
}

const Page notes_page = {.title = "Changes to your files", .fill = fill_notes};

static void fill_solution(App *app, const Page *page, int width, Lines *lines) {
    (void)page;
    SCOPED(text_free) Text own = {0}, solution = {0};
    Error error;
    if (workbook_read(app->workbook, app->desk.exercise, &own, &error) &&
        workbook_solution(app->workbook, app->desk.exercise, &solution, &error)) {
        present_solution(&own, &solution, width, lines);
    } else {
        lines_addf(lines, STYLE_WARNING, width, "%s", error.message);
    }
}

const Page solution_page = {.title = "Solution", .fill = fill_solution, .is_diff = true};

static void fill_explanation(App *app, const Page *page, int width, Lines *lines) {
    (void)page;
    SCOPED(strings_free) Strings explained = {0};
    VEC_EACH(finding, &app->desk.result.report.findings) {
        if (strings_contain(&explained, finding_name(finding))) continue;
        strings_add(&explained, finding_name(finding));
        Error error;
        SCOPED_FREE char *markdown = explain_finding(finding_name(finding), &error);
        lines_separate(lines);
        line_add(lines_add(lines), STYLE_HEADING, finding_name(finding));
        lines_add(lines);
        if (markdown) markdown_render(markdown, prose_width(width), lines);
        if (!markdown) lines_addf(lines, STYLE_WARNING, width, "%s", error.message);
    }
    if (!explained.count) lines_addf(lines, STYLE_PLAIN, width, "The result has no findings to explain.");
}

const Page explanation_page = {.title = "Why", .fill = fill_explanation};

static void fill_summary(App *app, const Page *page, int width, Lines *lines) {
    (void)page;
    Summary summary;
    Error error;
    if (history_summary(app->workbook, &summary, &error)) {
        present_summary(app->workbook, &summary, prose_width(width), lines);
    } else {
        lines_addf(lines, STYLE_WARNING, width, "%s", error.message);
    }
    VEC_FREE(&summary.mistakes);
}

const Page summary_page = {.title = "Summary", .fill = fill_summary};
