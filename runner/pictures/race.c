// Two threads side by side, with time running down: their accesses, and the barriers that each passed.
#include <string.h>

#include "runner/pictures/figure.h"
#include "runner/text/code.h"

enum { WIDEST_SIDE = 60, INDENT = 2 };

static int side_width(const Figure *figure) {
    return figure->width / 2 < WIDEST_SIDE ? figure->width / 2 : WIDEST_SIDE;
}

static void add_thread(Line *line) {
    line_add(line, STYLE_DIM, glyph("│", "|"));
}

// Sets the lines of one side beside the other side's idle thread, and frees them.
static void draw_side(Figure *figure, long long side, Lines *own) {
    VEC_EACH(text, own) {
        Line *line = lines_add(&figure->body);
        if (side == SIDE_LATER) {
            add_thread(line);
            line_pad(line, side_width(figure));
            line_append(line, text);
        } else {
            line_append(line, text);
            line_pad(line, side_width(figure));
            add_thread(line);
        }
    }
    lines_free(own);
}

static void draw_names(Figure *figure, const RaceTrace *trace) {
    SCOPED(lines_free) Lines earlier = {0}, later = {0};
    int width = side_width(figure);
    lines_addf(&earlier, STYLE_STRONG, width - INDENT, "%s", trace->earlier ?: "?");
    lines_addf(&later, STYLE_STRONG, width - INDENT, "%s", trace->later ?: "?");
    for (size_t row = 0; row < earlier.count || row < later.count; row++) {
        Line *line = lines_add(&figure->body);
        if (row < earlier.count) line_append(line, &earlier.items[row]);
        line_pad(line, width);
        if (row < later.count) line_append(line, &later.items[row]);
    }
}

static void draw_access(Figure *figure, const RaceMoment *moment) {
    Lines own = {0};
    int width = side_width(figure) - 2 * INDENT;
    const char *excerpt = moment->location.excerpt;
    Line *line = lines_add(&own);
    figure_add_glyph(figure, line, (Glyph){"●", "*", STYLE_BAD, "an access"});
    line_addf(line, STYLE_BAD, " %s it", moment->access);
    if (moment->location.line) line_addf(line, STYLE_PLAIN, " at line %d", moment->location.line);
    line_clip(line, width + INDENT);
    if (excerpt) {
        Line code = {0};
        code_highlight(&code, (TextLine){excerpt, strlen(excerpt)}, &(bool){false});
        lines_wrap(&own, &code, INDENT, width);
        lines_prefix(&own, 1, STYLE_DIM, glyph("│ ", "| "), glyph("│ ", "| "));
    }
    draw_side(figure, moment->sides, &own);
}

static void draw_barrier(Figure *figure, const RaceMoment *moment) {
    const Glyph shape = {"═", "=", STYLE_GOOD, "a barrier"};
    long long sides = moment->sides;
    Lines own = {0};
    Line *line = lines_add(sides == SIDE_BOTH ? &figure->body : &own);
    figure_add_glyph(figure, line, shape);
    figure_add_glyph(figure, line, shape);
    line_addf(line, STYLE_GOOD, " %s", moment->barrier == MOMENT_SYNCWARP ? "__syncwarp" : "__syncthreads");
    if (moment->location.line) line_addf(line, STYLE_PLAIN, ", line %d", moment->location.line);
    line_add(line, STYLE_PLAIN, " ");
    int end = side_width(figure) * (sides == SIDE_BOTH ? 2 : 1) - INDENT;
    line_clip(line, end);
    while (line->width < end) figure_add_glyph(figure, line, shape);
    draw_side(figure, sides, &own);
}

static void draw_gap(Figure *figure, const char *words) {
    Line *line = lines_add(&figure->body);
    add_thread(line);
    line_place(line, (side_width(figure) - (int)strlen(words)) / 2 + 1, side_width(figure), STYLE_WARNING, "%s", words);
    line_pad(line, side_width(figure));
    add_thread(line);
}

static void write_caption(Figure *figure, const RaceTrace *trace, bool has_barriers) {
    figure->shows_problem = trace->code != FINDING_SAME_VALUE_RACE;
    const char *why = trace->code == FINDING_MISSING_SYNC ? "No wait or event ties these two together"
                      : trace->same_block ? "No barrier that both threads pass lies between the accesses"
                      : has_barriers ? "A barrier holds only its own block, and these threads are in different ones"
                                     : "These two are in different blocks, and nothing makes one wait for the other";
    text_addf(&figure->caption, "%s, so %s.", why,
              figure->shows_problem ? "another schedule may swap them"
                                    : "either may come last, though with the same value");
}

static void draw_one(const RaceTrace *trace, int width, Lines *lines) {
    Figure figure = {.width = width};
    text_addf(&figure.title, "A race for %s", trace->element ?: "memory");
    figure_add_to_legend(&figure, STYLE_DIM, glyph("│", "|"), "time, running down");
    draw_names(&figure, trace);
    bool has_barriers = false;
    VEC_EACH(moment, &trace->moments) {
        bool is_access = moment->access != NULL;
        draw_gap(&figure, is_access && moment->sides == SIDE_LATER ? "<- nothing orders these ->" : "");
        if (is_access)
            draw_access(&figure, moment);
        else
            draw_barrier(&figure, moment);
        has_barriers |= !is_access;
    }
    draw_gap(&figure, "");
    write_caption(&figure, trace, has_barriers);
    figure_finish(&figure, lines);
}

void draw_race(const Traces *traces, int width, Lines *lines) {
    VEC_EACH(trace, traces) {
        if ((*trace)->race.code != FINDING_SAME_VALUE_RACE) draw_one(&(*trace)->race, width, lines);
    }
    VEC_EACH(trace, traces) {
        if ((*trace)->race.code == FINDING_SAME_VALUE_RACE) draw_one(&(*trace)->race, width, lines);
    }
}
