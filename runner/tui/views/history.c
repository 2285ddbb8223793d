#include "runner/present/history.h"
#include "runner/present/result.h"
#include "runner/text/code.h"
#include "runner/tui/views/views.h"

typedef struct {
    Pane list, changes;
    Attempts attempts; // oldest first, and shown newest first
    size_t selected;   // from the top
    int marked;        // an attempt's number, or 0
} HistoryState;

static const Attempt *attempt_at(const HistoryState *state, size_t row) {
    return row < state->attempts.count ? &state->attempts.items[state->attempts.count - 1 - row] : NULL;
}

static void load(App *app, HistoryState *state) {
    size_t before = state->attempts.count;
    Error error;
    VEC_FREE(&state->attempts);
    if (!history_list(app->workbook, app->desk.exercise, &state->attempts, &error)) app_say(app, "%s", error.message);
    // New attempts come in above the selection, which stays on its own.
    state->selected = before && before <= state->attempts.count ? state->selected + state->attempts.count - before : 0;
    pane_expire(&state->changes);
}

static void fill_changes(App *app, const Page *page, int width, Lines *lines) {
    Error error;
    if (!present_attempt_changes(app->workbook, app->desk.exercise, page->first, page->second, width, lines, &error))
        lines_addf(lines, STYLE_WARNING, width, "%s", error.message);
}

static void fill_attempt(App *app, const Page *page, int width, Lines *lines) {
    SCOPED(report_free) Report report = {0};
    SCOPED(text_free) Text source = {0};
    Error error;
    Line *heading = lines_add(lines);
    line_addf(heading, STYLE_HEADING, "Attempt %d  ", page->first);
    if (history_report(app->workbook, app->desk.exercise, page->first, &report)) {
        present_verdict(&report, heading);
        present_findings(&report, app->desk.file.path, width, lines);
    }
    lines_separate(lines);
    if (!history_source(app->workbook, app->desk.exercise, page->first, &source, &error))
        lines_addf(lines, STYLE_WARNING, width, "%s", error.message);
    code_render(&source, true, width, lines);
}

static void draw_changes(App *app, HistoryState *state, Area area) {
    const Attempt *attempt = attempt_at(state, state->selected), *previous = attempt_at(state, state->selected + 1);
    Pane *pane = &state->changes;
    line_addf(&pane->title, STYLE_STRONG, "What changed in attempt %d", attempt->number);
    if (pane_needs_lines(pane, area)) {
        if (previous)
            fill_changes(app, &(Page){.first = previous->number, .second = attempt->number}, pane->width, &pane->lines);
        if (!previous) line_add(lines_add(&pane->lines), STYLE_DIM, "This was the first.");
    }
    pane_draw(pane, area, false);
}

static void draw(App *app, void *context, Area area) {
    HistoryState *state = context;
    Pane *pane = &state->list;
    pane_expire(pane);
    pane_needs_lines(pane, area);
    line_addf(&pane->title, STYLE_STRONG, "History of %s", app->desk.exercise->name);
    Line *heading = &pane->heading;
    line_add(heading, STYLE_PLAIN,
             state->attempts.count ? "  " : "Nothing yet. Each check is kept here, with its code.");
    if (state->attempts.count) present_attempt_heading(heading);
    for (size_t row = 0; row < state->attempts.count; row++) {
        const Attempt *attempt = attempt_at(state, row);
        Line *line = lines_add(&pane->lines);
        line_addf(line, STYLE_STRONG, "%c%c", row == state->selected ? '>' : ' ',
                  attempt->number == state->marked ? '*' : ' ');
        present_attempt(attempt, line);
    }
    if (state->attempts.count) {
        int wanted = (int)pane->lines.count + 3, rows = wanted < area.height / 2 ? wanted : area.height / 2;
        draw_changes(app, state, area_take_bottom(&area, area.height - rows));
        pane_select(pane, area, state->selected);
    }
    pane_draw(pane, area, true);
}

static void move(void *context, Motion motion) {
    HistoryState *state = context;
    state->selected = pane_move_selection(&state->list, motion, state->selected, state->attempts.count);
    pane_expire(&state->changes);
}

static void restore(App *app, void *context) {
    const HistoryState *state = context;
    const Attempt *attempt = attempt_at(state, state->selected); // the list may have been read again since
    if (attempt) desk_restore(&app->desk, attempt->number);
    app_pop(app);
}

static void act(App *app, void *context, Action action, const char *key) {
    (void)key;
    HistoryState *state = context;
    const Attempt *attempt = attempt_at(state, state->selected);
    if (!attempt) return;
    int number = attempt->number, other = state->marked == number ? 0 : state->marked;
    bool other_is_older = other && other < number;
    switch (action) {
    case ACTION_SHOW: page_open(app, (Page){"History", fill_attempt, .first = number}); break;
    case ACTION_MARK: state->marked = state->marked == number ? 0 : number; break;
    case ACTION_DIFF:
        page_open(app, (Page){"Changes", fill_changes, .first = other_is_older ? other : number,
                              .second = other_is_older ? number : other});
        break;
    case ACTION_RESTORE:
        app_ask(app, restore, "Put attempt %d back in your file? What it holds now is kept.", number);
        break;
    default: break;
    }
}

static void release(void *context) {
    HistoryState *state = context;
    pane_free(&state->list);
    pane_free(&state->changes);
    VEC_FREE(&state->attempts);
}

static void notice(App *app, void *context, unsigned events) {
    if (events & DESK_OPENED) { // a lab has moved the learner to another exercise
        release(context);
        *(HistoryState *)context = (HistoryState){0};
    }
    if (events & (DESK_OPENED | DESK_RESULT)) load(app, context);
}

static const View history_view = {
    .scope = IN_HISTORY,
    .state_size = sizeof(HistoryState),
    .draw = draw,
    .move = move,
    .act = act,
    .notice = notice,
    .release = release,
};

void history_open(App *app) {
    load(app, app_push(app, &history_view));
}
