#include "runner/present/list.h"

#include <string.h>

#include "runner/tui/views/views.h"

typedef struct {
    Pane pane;
    Show show;
    Text words;
    bool typing;
    Matches matches;
    size_t selected;
} ListState;

static const Exercise *selection(const ListState *state) {
    return state->selected < state->matches.count ? state->matches.items[state->selected].exercise : NULL;
}

// The selection stays on its exercise, or on the nearest after it that is still shown.
static void find_matches(const App *app, ListState *state, const Exercise *keep) {
    matches_free(&state->matches);
    state->matches = search_exercises(app->workbook, state->show, text_string(&state->words));
    state->selected = 0;
    while (keep && state->selected + 1 < state->matches.count && selection(state) < keep) state->selected++;
}

static void add_title(const ListState *state, Line *title) {
    line_add(title, STYLE_STRONG, "Exercises");
    if (state->show != SHOW_ALL) line_addf(title, STYLE_PLAIN, ": %s", show_name(state->show));
    if (state->words.length || state->show != SHOW_ALL) line_addf(title, STYLE_DIM, " (%zu)", state->matches.count);
}

static void draw_search(const ListState *state, Area *area) {
    Lines lines = {0};
    const char *excerpt = selection(state) ? state->matches.items[state->selected].excerpt : NULL;
    Line *line = lines_add(&lines);
    if (excerpt) line_addf(line, STYLE_DIM, "In the lesson: %s", excerpt);
    line_clip(line, pane_text_width(*area));
    line = lines_add(&lines);
    line_add(line, STYLE_HEADING, "Search: ");
    line_add(line, STYLE_PLAIN, text_string(&state->words));
    line_add(line, STYLE_STRONG, "_");
    area_draw_lines(area_take_bottom(area, 2), &lines);
}

static void draw(App *app, void *context, Area area) {
    ListState *state = context;
    Pane *pane = &state->pane;
    if (state->typing) draw_search(state, &area);
    pane_expire(pane);
    pane_needs_lines(pane, area);
    SCOPED_FREE size_t *rows = xcalloc(state->matches.count + 1, sizeof *rows);
    present_list_heading(app->workbook, pane->width, &pane->heading);
    present_list(app->workbook, &state->matches, selection(state), pane->width, &pane->lines, rows);
    if (selection(state)) pane_select(pane, area, rows[state->selected]);
    if (!selection(state)) line_add(lines_add(&pane->lines), STYLE_PLAIN, "  No exercise matches.");
    add_title(state, &pane->title);
    pane_draw(pane, area, true);
}

static void move(void *context, Motion motion) {
    ListState *state = context;
    state->selected = pane_move_selection(&state->pane, motion, state->selected, state->matches.count);
}

// Keys that are not text, such as Enter and the arrows, keep their usual meaning while typing.
static bool take_key(App *app, void *context, const char *key) {
    ListState *state = context;
    if (!state->typing) return false;
    if (!strcmp(key, "Esc")) {
        state->typing = false;
        text_truncate(&state->words, 0);
        find_matches(app, state, selection(state));
        return true;
    }
    bool edited = key_edit_text(key, &state->words);
    if (edited) find_matches(app, state, NULL);
    return edited;
}

static bool is_typing(const void *context) {
    return ((const ListState *)context)->typing;
}

static void act(App *app, void *context, Action action, const char *key) {
    (void)key;
    ListState *state = context;
    const Exercise *exercise = selection(state);
    if (action == ACTION_OPEN && exercise) {
        if (exercise != app->desk.exercise) desk_open(&app->desk, exercise);
        app_pop(app);
        return;
    }
    if (action == ACTION_SKIP && exercise) desk_skip(&app->desk, exercise);
    if (action == ACTION_FILTER) state->show = (state->show + 1) % SHOW_COUNT;
    if (action == ACTION_SEARCH) state->typing = true;
    find_matches(app, state, exercise);
}

static void release(void *context) {
    ListState *state = context;
    pane_free(&state->pane);
    text_free(&state->words);
    matches_free(&state->matches);
}

static const View list_view = {
    .scope = IN_LIST,
    .state_size = sizeof(ListState),
    .draw = draw,
    .move = move,
    .act = act,
    .take_key = take_key,
    .is_typing = is_typing,
    .release = release,
};

void list_open(App *app, bool searching) {
    Error error;
    if (!workbook_reload(app->workbook, &error)) app_say(app, "%s", error.message);
    ListState *state = app_push(app, &list_view);
    state->typing = searching;
    find_matches(app, state, app->desk.exercise);
}
