#include <stdint.h>
#include <string.h>

#include "runner/text/code.h"

// Past this many pairs of lines, the changed middle is shown as removed and then added whole.
enum { LARGEST_TABLE = 4 << 20 };

typedef struct {
    char mark;     // ' ', '-' or '+'
    size_t number; // in the version that has the line; the newer, if both do
    TextLine text;
} Edit;

typedef VEC(Edit) Edits;

static bool same_line(TextLine a, TextLine b) {
    return a.length == b.length && !memcmp(a.start, b.start, a.length);
}

// Entry (i, j) is the length of the longest common subsequence of a[i..] and b[j..].
static uint16_t *common_lengths(const TextLine *a, size_t a_count, const TextLine *b, size_t b_count) {
    size_t stride = b_count + 1;
    if ((a_count + 1) * stride > LARGEST_TABLE) return NULL;
    uint16_t *table = xcalloc((a_count + 1) * stride, sizeof *table);
    for (size_t i = a_count; i-- > 0;) {
        for (size_t j = b_count; j-- > 0;) {
            uint16_t *here = &table[i * stride + j], below = here[stride], beside = here[1];
            *here = same_line(a[i], b[j]) ? here[stride + 1] + 1 : below > beside ? below : beside;
        }
    }
    return table;
}

static Edits find_edits(const TextLines *before, const TextLines *after) {
    static const TextLine none[1];
    const TextLine *a = before->items ? before->items : none, *b = after->items ? after->items : none;
    size_t head = 0, a_end = before->count, b_end = after->count;
    while (head < a_end && head < b_end && same_line(a[head], b[head])) head++;
    while (a_end > head && b_end > head && same_line(a[a_end - 1], b[b_end - 1])) {
        a_end--;
        b_end--;
    }
    size_t stride = b_end - head + 1;
    SCOPED_FREE uint16_t *table = common_lengths(a + head, a_end - head, b + head, b_end - head);

    Edits edits = {0};
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        bool a_left = i >= head && i < a_end, b_left = j >= head && j < b_end;
        char mark = a_left ? '-' : b_left ? '+' : ' ';
        if (a_left && b_left && table) {
            const uint16_t *here = &table[(i - head) * stride + j - head];
            mark = same_line(a[i], b[j]) ? ' ' : here[stride] >= here[1] ? '-' : '+';
        }
        VEC_PUSH(&edits, mark == '-' ? (Edit){mark, i + 1, a[i]} : (Edit){mark, j + 1, b[j]});
        i += mark != '+';
        j += mark != '-';
    }
    return edits;
}

static void add_edit(const Edit *edit, bool *in_comment, int width, Lines *lines) {
    Line line = {0};
    line_addf(&line, STYLE_DIM, "%4zu %c ", edit->number, edit->mark);
    int column = line.width;
    code_highlight(&line, edit->text, edit->mark == '-' ? &(bool){false} : in_comment);
    if (edit->mark != ' ') line_restyle(&line, edit->mark == '+' ? STYLE_ADDED : STYLE_REMOVED);
    code_wrap(lines, &line, column, width);
}

static size_t next_change(const Edits *edits, size_t from) {
    while (from < edits->count && edits->items[from].mark == ' ') from++;
    return from;
}

bool diff_render(const Text *before, const Text *after, int context, int width, Lines *lines) {
    SCOPED_FREE TextLines old_lines = text_split_lines(before), new_lines = text_split_lines(after);
    SCOPED_FREE Edits edits = find_edits(&old_lines, &new_lines);
    size_t change = next_change(&edits, 0), shown_until = 0;
    bool differs = change < edits.count, in_comment = false, in_gap = false;
    for (size_t i = 0; differs && i < edits.count; i++) {
        if (i == change) {
            shown_until = i + 1 + (size_t)context;
            change = next_change(&edits, i + 1);
        }
        bool shown = i < shown_until || (change < edits.count && change - i <= (size_t)context);
        if (shown) add_edit(&edits.items[i], &in_comment, width, lines);
        if (!shown && !in_gap) line_add(lines_add(lines), STYLE_DIM, " ...");
        if (!shown) in_comment = false;
        in_gap = !shown;
    }
    return differs;
}
