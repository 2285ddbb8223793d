// How full the printf buffer and the pool of pending launches became: a gauge, and the level call by call.
#include "runner/pictures/figure.h"

enum { MARGIN = 10, CHART_ROWS = 8, LIMIT_LABEL = 6, ORDER_ROWS = 4 };

#define GLYPH_HELD ((Glyph){"█", "#", STYLE_CODE, "held"})
#define GLYPH_FREE ((Glyph){"·", ".", STYLE_DIM, "free"})
#define GLYPH_LOST ((Glyph){"X", "X", STYLE_BAD, "lost"})

// The highest level in one of `columns` equal stretches of the calls.
static long long level_at(const PoolTrace *pool, int column, int columns) {
    size_t count = pool->levels.count, first = column * count / columns;
    long long level = count ? pool->levels.items[first] : 0;
    for (size_t i = first; i < (column + 1) * count / columns; i++)
        if (pool->levels.items[i] > level) level = pool->levels.items[i];
    return level;
}

static long long peak_of(const PoolTrace *pool) {
    return level_at(pool, 0, 1);
}

static void draw_gauge(Figure *figure, const PoolTrace *pool) {
    long long peak = peak_of(pool);
    int columns = figure->width / 2;
    Line *line = figure_row(figure, MARGIN, "%*s", MARGIN - 2, "fullest");
    for (int i = 0; i < columns; i++)
        figure_add_glyph(figure, line, i * pool->capacity < peak * columns ? GLYPH_HELD : GLYPH_FREE);
    line_addf(line, STYLE_PLAIN, " %lld of %lld", peak, pool->capacity);
}

// Draws the rows for levels from `floor` to `ceiling`, the top one with its number.
static void draw_band(Figure *figure, const PoolTrace *pool, long long floor, long long ceiling, int rows,
                      Glyph shape) {
    int columns = figure->width - MARGIN - LIMIT_LABEL;
    for (int row = rows; row-- > 0;) {
        bool is_top = row == rows - 1, is_limit = is_top && !floor;
        Line *line =
            figure_row(figure, MARGIN - 1, "%*s", MARGIN - 2, is_top ? phrase_format("%lld", ceiling).text : "");
        line_add(line, STYLE_DIM, glyph("│", "|"));
        for (int column = 0; column < columns; column++) {
            bool is_reached = level_at(pool, column, columns) > floor + (ceiling - floor) * row / rows;
            figure_add_glyph(figure, line,
                             is_reached ? shape
                             : is_limit ? (Glyph){"╌", "-", STYLE_DIM, NULL}
                                        : (Glyph){" ", " ", STYLE_PLAIN, NULL});
        }
        if (is_limit) line_add(line, STYLE_STRONG, " limit");
    }
}

static void draw_chart(Figure *figure, const PoolTrace *pool) {
    long long peak = peak_of(pool);
    int lost_rows = 0;
    if (peak > pool->capacity) {
        lost_rows = 1 + (int)((double)(peak - pool->capacity) * (CHART_ROWS - 2) / (double)peak);
        draw_band(figure, pool, pool->capacity, peak, lost_rows, GLYPH_LOST);
    }
    draw_band(figure, pool, 0, pool->capacity, CHART_ROWS - lost_rows, GLYPH_HELD);
    Line *line = figure_row(figure, MARGIN - 1, "%*d", MARGIN - 2, 0);
    line_addf(line, STYLE_DIM, "%s %lld %s, in order ", glyph("└─", "+-"), pool->calls,
              pool->pool == POOL_PRINTF ? "printf calls" : "launches");
    line_fill(line, STYLE_DIM, glyph("─", "-"), figure->width - LIMIT_LABEL - 1);
    line_add(line, STYLE_DIM, glyph("▶", ">"));
}

// The order of the lines is the schedule's choice, which a learner can watch change.
static void draw_order(Figure *figure, const PoolTrace *pool) {
    size_t columns = (size_t)(figure->width - MARGIN), count = pool->order.count;
    if (count > columns * ORDER_ROWS) count = columns * ORDER_ROWS;
    lines_add(&figure->body);
    lines_addf(&figure->body, STYLE_PLAIN, figure->width, "Who printed %s, as this schedule chose:",
               (long long)count < pool->calls ? phrase_format("the first %zu", count).text : "each");
    figure_add_to_legend(figure, STYLE_CODE, "0-9", "the block, by its last digit");
    for (size_t i = 0; i < count; i++) {
        if (i % columns == 0) figure_row(figure, MARGIN, "%*s", MARGIN - 2, i ? "" : "block");
        long long block = pool->order.items[i];
        line_addf(&VEC_LAST(&figure->body), style_of_block(block), "%lld", block % 10);
    }
}

static void write_caption(Figure *figure, const PoolTrace *pool) {
    Text *caption = &figure->caption;
    bool is_printf = pool->pool == POOL_PRINTF;
    text_add(&figure->title, is_printf ? "The printf buffer" : "The pool of pending launches");
    if (is_printf)
        text_addf(caption, "It holds %s until the host waits for the device",
                  phrase_count(pool->capacity, "call").text);
    else
        text_addf(caption, "It has room for %s waiting to start", phrase_count(pool->capacity, "child grid").text);
    if (pool->lost)
        text_addf(caption, ", so %lld of the %lld found it full and %s.", pool->lost, pool->calls,
                  is_printf ? "printed nothing" : "never ran");
    else
        text_addf(caption, ", and it never had more than %lld.", peak_of(pool));
}

static void draw_one(const PoolTrace *pool, int width, Lines *lines) {
    Figure figure = {.width = width, .shows_problem = pool->lost > 0};
    write_caption(&figure, pool);
    figure_source(&figure, &pool->location);
    if (peak_of(pool) * CHART_ROWS > pool->capacity)
        draw_chart(&figure, pool);
    else
        draw_gauge(&figure, pool);
    if (pool->pool == POOL_PRINTF && !pool->lost && pool->calls > 1) draw_order(&figure, pool);
    figure_finish(&figure, lines);
}

void draw_pools(const Traces *traces, int width, Lines *lines) {
    VEC_EACH(trace, traces) {
        if ((*trace)->pool.lost) draw_one(&(*trace)->pool, width, lines);
    }
    VEC_EACH(trace, traces) {
        if (!(*trace)->pool.lost) draw_one(&(*trace)->pool, width, lines);
    }
}
