// The pictures of the result on show, one kind at a time. They are drawn again after each save, and on request.
#include "runner/pictures/pictures.h"

#include <limits.h>

#include "runner/tui/views/views.h"

typedef struct {
    Desk *desk;
    Pane pane;
    PictureKind kind;
    bool is_chosen; // by the learner, so it stays when the pictures are drawn again
} PicturesState;

static size_t position_of(const PicturesState *state, const Pictures *pictures) {
    for (size_t i = 0; state->is_chosen && i < pictures->count; i++)
        if (pictures->kinds[i] == state->kind) return i;
    return 0;
}

static void add_title(const Pictures *pictures, size_t shown, Line *title) {
    line_add(title, STYLE_STRONG, pictures->count ? "Pictures:" : "Pictures");
    for (size_t i = 0; i < pictures->count; i++)
        line_addf(title, i == shown ? STYLE_HEADING : STYLE_PLAIN, i == shown ? " [%s]" : " %s",
                  picture_name(pictures->kinds[i]));
}

static void fill(const Desk *desk, const Pictures *pictures, size_t shown, Pane *pane) {
    if (pictures->count)
        pictures_draw(pictures, pictures->kinds[shown], pane->width, &pane->lines);
    else if (desk->trace.kind != ACTIVITY_NONE)
        pictures_introduce(pictures, pane->width, &pane->lines);
    else
        lines_addf(&pane->lines, STYLE_PLAIN, pane->width, "The pictures appear once your code has been traced.");
}

// Where they come from stays in view, so that a new seed is seen to arrive.
static void add_heading(const Pictures *pictures, Pane *pane) {
    SCOPED(lines_free) Lines lines = {0};
    pictures_introduce(pictures, INT_MAX, &lines);
    line_append(&pane->heading, &lines.items[0]);
    line_clip(&pane->heading, pane->width);
}

static void draw(App *app, void *context, Area area) {
    PicturesState *state = context;
    Pictures pictures = pictures_find(&app->desk.trace.report);
    size_t shown = position_of(state, &pictures);
    if (pane_needs_lines(&state->pane, area)) fill(&app->desk, &pictures, shown, &state->pane);
    add_title(&pictures, shown, &state->pane.title);
    if (pictures.count) add_heading(&pictures, &state->pane);
    pane_draw(&state->pane, area, true);
}

static void move(void *context, Motion motion) {
    pane_scroll(&((PicturesState *)context)->pane, motion);
}

static void turn(App *app, PicturesState *state, bool back) {
    Pictures pictures = pictures_find(&app->desk.trace.report);
    if (!pictures.count) return;
    size_t next = (position_of(state, &pictures) + (back ? pictures.count - 1 : 1)) % pictures.count;
    state->kind = pictures.kinds[next];
    state->is_chosen = true;
    state->pane.top = 0;
    pane_expire(&state->pane);
}

static void act(App *app, void *context, Action action, const char *key) {
    (void)key;
    Desk *desk = &app->desk;
    switch (action) {
    case ACTION_NEXT_PICTURE:
    case ACTION_LAST_PICTURE: turn(app, context, action == ACTION_LAST_PICTURE); break;
    case ACTION_DRAW_AGAIN: desk_trace(desk, desk->trace.kind ?: desk->result.kind, true); break;
    case ACTION_DRAW_RUN: desk_trace(desk, ACTIVITY_RUN, false); break;
    case ACTION_DRAW_CHECK: desk_trace(desk, ACTIVITY_CHECK, false); break;
    default: break;
    }
}

static void notice(App *app, void *context, unsigned events) {
    if (events & DESK_RESULT) desk_trace(&app->desk, app->desk.result.kind, false);
    if (events & (DESK_RESULT | DESK_TRACED)) pane_expire(&((PicturesState *)context)->pane);
}

static void release(void *context) {
    PicturesState *state = context;
    desk_stop_tracing(state->desk);
    pane_free(&state->pane);
}

static const View pictures_view = {
    .scope = IN_PICTURES,
    .state_size = sizeof(PicturesState),
    .draw = draw,
    .move = move,
    .act = act,
    .notice = notice,
    .release = release,
};

void pictures_open(App *app) {
    ((PicturesState *)app_push(app, &pictures_view))->desk = &app->desk;
    if (app->desk.trace.kind == ACTIVITY_NONE) desk_trace(&app->desk, app->desk.result.kind, false);
}
