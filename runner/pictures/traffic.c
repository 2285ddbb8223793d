// One warp's costliest access: the sectors of global memory that it fetched, or its passes through the shared banks.
#include "runner/pictures/figure.h"

enum { LANES = TRAFFIC_LANES, SECTOR_BYTES = 32, BANKS = 32, WORD_BYTES = 4, LARGEST_ACCESS = 32 };
enum { SECTOR_COLUMNS = 12, BANK_MARGIN = 8, BANK_COLUMNS = 4, PASSES_SHOWN = 8 };

typedef struct {
    const TrafficTrace *trace;
    long long offsets[LANES]; // below zero for a lane that takes no part
    int size, lanes;
} WarpAccess;

static WarpAccess read_access(const TrafficTrace *trace) {
    long long size = trace->size;
    WarpAccess access = {.trace = trace, .size = size < 1 ? 1 : size > LARGEST_ACCESS ? LARGEST_ACCESS : (int)size};
    for (size_t lane = 0; lane < LANES; lane++) {
        access.offsets[lane] = lane < trace->offsets.count ? trace->offsets.items[lane] : -1;
        access.lanes += access.offsets[lane] >= 0;
    }
    return access;
}

// The lanes that want any of these bytes, a bit for each.
static uint32_t lanes_within(const WarpAccess *access, long long start, int bytes) {
    uint32_t lanes = 0;
    for (int lane = 0; lane < LANES; lane++) {
        long long offset = access->offsets[lane];
        if (offset >= 0 && offset < start + bytes && offset + access->size > start) lanes |= 1U << lane;
    }
    return lanes;
}

// The lowest sector after `previous` that a lane wants, or -1.
static long long next_sector(const WarpAccess *access, long long previous) {
    long long next = -1;
    for (int lane = 0; lane < LANES; lane++) {
        long long sector = access->offsets[lane] / SECTOR_BYTES;
        if (access->offsets[lane] >= 0 && sector > previous && (next < 0 || sector < next)) next = sector;
    }
    return next;
}

static Phrase name_lanes(uint32_t lanes) {
    int first = __builtin_ctz(lanes), count = __builtin_popcount(lanes), last = LANES - 1 - __builtin_clz(lanes);
    if (count == 1) return phrase_format("lane %d", first);
    if (count == last - first + 1) return phrase_format("lanes %d-%d", first, last);
    return count == 2 ? phrase_format("lanes %d,%d", first, last) : phrase_format("%d lanes", count);
}

static int draw_sectors(Figure *figure, const WarpAccess *access) {
    int count = 0, in_a_row = figure->width / SECTOR_COLUMNS;
    for (long long sector = -1; (sector = next_sector(access, sector)) >= 0; count++) {
        if (count % in_a_row == 0) { // a line of labels, and one of boxes
            lines_add(&figure->body);
            lines_add(&figure->body);
        }
        Line *box = &VEC_LAST(&figure->body), *label = box - 1;
        line_pad(label, count % in_a_row * SECTOR_COLUMNS);
        line_pad(box, label->width);
        line_add(label, STYLE_PLAIN, name_lanes(lanes_within(access, sector * SECTOR_BYTES, SECTOR_BYTES)).text);
        figure_add_to_legend(figure, STYLE_PLAIN, "[ ]", "a sector of 32 bytes");
        line_add(box, STYLE_PLAIN, "[");
        for (int byte = 0; byte < SECTOR_BYTES; byte += WORD_BYTES)
            figure_add_glyph(figure, box,
                             lanes_within(access, sector * SECTOR_BYTES + byte, WORD_BYTES)
                                 ? (Glyph){"█", "#", STYLE_LITERAL, "4 bytes in use"}
                                 : (Glyph){"·", ".", STYLE_REMOVED, "moved for nothing"});
        line_add(box, STYLE_PLAIN, "]");
    }
    return count;
}

// The distance between all neighbouring lanes, or 0.
static long long stride_of(const WarpAccess *access) {
    long long stride = access->offsets[1] - access->offsets[0];
    for (int lane = 1; lane < access->lanes; lane++)
        if (access->offsets[lane - 1] < 0 || access->offsets[lane] - access->offsets[lane - 1] != stride) return 0;
    return access->lanes > 1 ? llabs(stride) : 0;
}

static void describe_stride(Figure *figure, const WarpAccess *access) {
    if (stride_of(access) > access->size)
        text_addf(&figure->caption, "Neighbouring lanes are %lld bytes apart, so this", stride_of(access));
    else
        text_add(&figure->caption, "This");
}

static void draw_global(Figure *figure, const WarpAccess *access) {
    int sectors = draw_sectors(figure, access);
    if (figure->shows_problem) {
        describe_stride(figure, access);
        text_addf(&figure->caption, " access moves %d sectors where %lld would hold its bytes", sectors,
                  sectors - access->trace->waste);
    } else {
        text_addf(&figure->caption, "Every access is coalesced: this one moves %s, the fewest that hold its bytes",
                  phrase_count(sectors, "sector").text);
    }
}

// For each pass and bank, the lanes that are served. Lanes that want one word share it.
typedef struct {
    uint32_t lanes[LANES][BANKS];
    int count;
} Passes;

static void plan_passes(const WarpAccess *access, Passes *passes) {
    long long group = access->trace->lanes_per_pass ?: LANES;
    for (int lane = 0, first_pass = 0; lane < LANES; lane++) {
        if (lane % group == 0) first_pass = passes->count;
        if (access->offsets[lane] < 0) continue;
        long long word = access->offsets[lane] / WORD_BYTES;
        int pass = first_pass, bank = (int)(word % BANKS);
        while (passes->lanes[pass][bank] &&
               access->offsets[__builtin_ctz(passes->lanes[pass][bank])] / WORD_BYTES != word)
            pass++;
        for (int i = 0; i * WORD_BYTES < access->size && bank + i < BANKS; i++)
            passes->lanes[pass][bank + i] |= 1U << lane;
        if (pass >= passes->count) passes->count = pass + 1;
    }
}

static void draw_pass(Figure *figure, const uint32_t *banks, int count, int pass) {
    Line *line = figure_row(figure, BANK_MARGIN, "pass %d", pass + 1);
    for (int bank = 0; bank < count; bank++) {
        bool is_shared = __builtin_popcount(banks[bank]) > 1;
        if (banks[bank]) {
            line_addf(line, pass && figure->shows_problem ? STYLE_BAD : STYLE_LITERAL, "%3d%s",
                      __builtin_ctz(banks[bank]), is_shared ? "*" : " ");
        } else {
            line_add(line, STYLE_PLAIN, "  ");
            figure_add_glyph(figure, line, (Glyph){"·", ".", STYLE_DIM, "the bank is idle"});
            line_add(line, STYLE_PLAIN, " ");
        }
        if (is_shared) figure_add_to_legend(figure, STYLE_LITERAL, "*", "others share its word, for free");
    }
}

// Draws as many banks as fit, from `first`, for as many passes as any of them is busy.
static void draw_banks(Figure *figure, const Passes *passes, int first, int count) {
    int busy = 0;
    for (int i = 0; i < passes->count * count; i++)
        if (passes->lanes[i / count][first + i % count]) busy = i / count + 1;
    lines_separate(&figure->body);
    if (!busy) {
        lines_addf(&figure->body, STYLE_DIM, figure->width, "Banks %d-%d are idle.", first, first + count - 1);
        return;
    }
    Line *line = figure_row(figure, BANK_MARGIN, "bank");
    for (int bank = first; bank < first + count; bank++) line_addf(line, STYLE_STRONG, "%3d ", bank);
    for (int pass = 0; pass < busy; pass++) {
        if (busy > PASSES_SHOWN && pass == PASSES_SHOWN - 2) {
            lines_addf(&figure->body, STYLE_DIM, figure->width, "... %d more passes", busy - 1 - pass);
            pass = busy - 1;
        }
        draw_pass(figure, &passes->lanes[pass][first], count, pass);
    }
}

static void draw_shared(Figure *figure, const WarpAccess *access) {
    Passes passes = {0};
    plan_passes(access, &passes);
    figure_add_to_legend(figure, STYLE_LITERAL, "0-31", "the lane that a bank serves");
    int at_once = BANKS;
    while (BANK_MARGIN + at_once * BANK_COLUMNS > figure->width) at_once /= 2;
    for (int first = 0; first < BANKS; first += at_once) draw_banks(figure, &passes, first, at_once);
    if (figure->shows_problem) {
        describe_stride(figure, access);
        text_addf(&figure->caption, " access wants different words of one bank, and takes %d passes instead of %lld",
                  passes.count, passes.count - access->trace->waste);
    } else {
        text_add(&figure->caption, "No access has a bank conflict: each bank is asked for one word at a time");
    }
}

static void draw_one(const TrafficTrace *trace, int width, Lines *lines) {
    Figure figure = {.width = width, .shows_problem = trace->waste > 0};
    WarpAccess access = read_access(trace);
    bool is_shared = trace->buffer.space == SPACE_SHARED;
    text_addf(&figure.title, "%s: warp %lld of block %lld %s %s", is_shared ? "Banks" : "Sectors", trace->warp,
              trace->block, trace->writes ? "writes" : "reads", phrase_buffer(&trace->buffer).text);
    figure_source(&figure, &trace->location);
    if (is_shared)
        draw_shared(&figure, &access);
    else
        draw_global(&figure, &access);
    text_add(&figure.caption, ".");
    if (figure.shows_problem && trace->requests > 1)
        lines_addf(&figure.body, STYLE_DIM, width,
                   "This is the worst of %lld accesses, of which %lld cost more than they need%s.", trace->requests,
                   trace->wasteful_requests, trace->optimised ? "" : ", as written: the compiler may merge some");
    figure_finish(&figure, lines);
}

void draw_traffic(const Traces *traces, int width, Lines *lines) {
    // Of the two, the one that wastes more comes first.
    size_t count = traces->count;
    bool reversed = VEC_LAST(traces)->traffic.waste > traces->items[0]->traffic.waste;
    for (size_t i = 0; i < count; i++) draw_one(&traces->items[reversed ? count - 1 - i : i]->traffic, width, lines);
}
