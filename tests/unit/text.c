#include <locale.h>
#include <string.h>

#include "runner/os/files/files.h"
#include "runner/text/code.h"
#include "runner/text/markdown.h"
#include "tests/unit/support/unit.h"

static void assert_lines(Lines *lines, const char *expected) {
    Text text = {0};
    lines_render(lines, false, &text);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
    lines_free(lines);
}

static void assert_markdown(const char *markdown, int width, const char *expected) {
    Lines lines = {0};
    markdown_render(markdown, width, &lines);
    assert_lines(&lines, expected);
}

static void assert_shown_as(const char *bytes, const char *expected) {
    Lines lines = {0};
    line_add(lines_add(&lines), STYLE_PLAIN, bytes);
    assert_lines(&lines, expected);
}

static int use_unicode(void **state) {
    (void)state;
    return !setlocale(LC_CTYPE, "C.UTF-8");
}

static void any_bytes_are_safe_to_show(void **state) {
    (void)state;
    assert_shown_as("\033[2J\a\r", "\\x1b[2J\\x07\\x0d\n");
    assert_shown_as("caf\xe9 \xc0\xaf \xed\xa0\x80", "caf\\xe9 \\xc0\\xaf \\xed\\xa0\\x80\n");
    assert_shown_as("\xc2\x9b \xe2\x80\xae", "<U+009B> <U+202E>\n"); // NOLINT(misc-misleading-bidirectional)
    assert_shown_as("a\té 漢", "a   é 漢\n");
    setlocale(LC_CTYPE, "C");
    assert_shown_as("4 × 8 ≤ é", "4 x 8 <= <U+00E9>\n");
}

static void wrapping_counts_columns(void **state) {
    (void)state;
    Lines lines = {0};
    lines_addf(&lines, STYLE_PLAIN, 7, "one two three 漢字漢字漢 abcdefghij");
    assert_lines(&lines, "one two\nthree\n漢字漢\n字漢\nabcdefg\nhij\n");
    line_add(lines_add(&lines), STYLE_PLAIN, "漢字漢字");
    line_clip(lines.items, 6);
    assert_lines(&lines, "漢字…\n");
}

static void markdown_blocks_nest(void **state) {
    (void)state;
    assert_markdown(
        "# Hi\ntext &lt;b&gt; <i>\n\n9. one two three four\n   - inner\n10. ten\n\n> said and said again\n", 14,
        "Hi\n══\n\ntext <b> <i>\n\n9. one two\n   three four\n   • inner\n10. ten\n\n│ said and\n│ said again\n");
    assert_markdown("- a\n\n- b\n\n  ```\n  x\n  ```\n", 20, "• a\n\n• b\n\n    x\n");
    assert_markdown("[CUDA](https://a.b)", 40, "CUDA (https://a.b)\n");
}

static void tables_wrap_their_widest_column(void **state) {
    (void)state;
    assert_markdown("|n|meaning|\n|--:|---|\n|100|one two three|\n|2||\n", 14,
                    "  n  meaning\n───  ─────────\n100  one two\n     three\n  2\n");
}

static void code_is_highlighted(void **state) {
    (void)state;
    const char *source = "int x=1.5f;/*if*/\"a\\\"\"<<<blockDim//for",
               *expected = "kkkpppllllpddddddlllllcccccccccccddddd";
    const char letters[] = {
        [STYLE_PLAIN] = 'p', [STYLE_KEYWORD] = 'k', [STYLE_LITERAL] = 'l', [STYLE_DIM] = 'd', [STYLE_CODE] = 'c'};
    Line line = {0};
    Text styles = {0};
    bool in_comment = false;
    code_highlight(&line, (TextLine){source, strlen(source)}, &in_comment);
    VEC_EACH(cell, &line.cells) text_add_char(&styles, letters[cell->style]);
    assert_string_equal(styles.data, expected);
    code_highlight(&line, (TextLine){"/*/", 3}, &in_comment);
    assert_true(in_comment);
    text_free(&styles);
    line_free(&line);
}

static Text text_of(const char *string) {
    return (Text){.data = (char *)string, .length = strlen(string)};
}

static void diffs_show_changes_with_context(void **state) {
    (void)state;
    Text before = text_of("a\nb\nc\nd\ne\nf\ng\n"), after = text_of("a\r\nb\r\nC\nd\ne\nf\ng\nh"), empty = {0};
    Lines lines = {0};
    assert_true(diff_render(&before, &after, 1, 40, &lines));
    assert_lines(&lines, " ...\n   2   b\n   3 - c\n   3 + C\n   4   d\n ...\n   7   g\n   8 + h\n");
    assert_false(diff_render(&before, &before, 1, 40, &lines));
    assert_false(diff_render(&empty, &empty, 1, 40, &lines));
    assert_int_equal(lines.count, 0);
}

static unsigned next_random(unsigned *seed) {
    return (*seed = *seed * 1103515245 + 12345) >> 16;
}

static Text random_text(unsigned *seed, const char *const *pieces, size_t count, unsigned most) {
    Text text = {0};
    for (unsigned left = next_random(seed) % most; left > 0; left--) text_add(&text, pieces[next_random(seed) % count]);
    return text;
}

static void a_whole_diff_holds_both_versions(void **state) {
    (void)state;
    static const char *const pieces[] = {"a\n", "b\n", "c\n"};
    for (unsigned round = 0, seed = 1; round < 500; round++) {
        Text before = random_text(&seed, pieces, 3, 9), after = random_text(&seed, pieces, 3, 9), old = {0}, new = {0};
        Lines lines = {0};
        bool differs = diff_render(&before, &after, DIFF_WHOLE_FILE, 40, &lines);
        VEC_EACH(line, &lines) {
            char mark = (char)line->cells.items[5].character, letter = (char)line->cells.items[7].character;
            if (mark != '+') text_addf(&old, "%c\n", letter);
            if (mark != '-') text_addf(&new, "%c\n", letter);
        }
        assert_string_equal(text_string(differs ? &old : &after), text_string(&before));
        assert_string_equal(text_string(differs ? &new : &before), text_string(&after));
        lines_free(&lines);
        text_free(&before);
        text_free(&after);
        text_free(&old);
        text_free(&new);
    }
}

static void any_markdown_gives_printable_cells(void **state) {
    (void)state;
    static const char *const pieces[] = {"\n", "\n\n", "- ",   "1. ",  "> ",   "```cuda\n", "|a|b|\n|---|---|\n",
                                         "|",  "# ",   "*",    "`",    "word", " ",         "漢",
                                         "\t", "\033", "\xff", "[a](", ")",    "\"",        "/*",
                                         "\\", "---",  "&amp;"};
    for (unsigned round = 0, seed = 1; round < 2000; round++) {
        Text markdown = random_text(&seed, pieces, COUNT_OF(pieces), 40);
        Lines lines = {0};
        markdown_render(text_string(&markdown), (int)(round % 40), &lines);
        VEC_EACH(line, &lines) {
            int width = 0;
            VEC_EACH(cell, &line->cells) {
                assert_int_in_range(wcwidth(cell->character), 1, 2);
                width += wcwidth(cell->character);
            }
            assert_int_equal(line->width, width);
        }
        lines_free(&lines);
        text_free(&markdown);
    }
}

static void assert_read_as(const char *bytes, const char *expected) {
    Text text = {0};
    text_addf(&text, "ID,Name\n1,%s\n", bytes);
    assert_true(file_decode_text(&text, &(Error){0}));
    text_truncate(&text, text.length - 1);
    assert_string_equal(text.data + strlen("ID,Name\n1,"), expected);
    text_free(&text);
}

static void one_name_is_enough_to_tell_the_encoding(void **state) {
    (void)state;
    static const char *const names[][2] = {{"M\xfcller", "Müller"}, {"Jos\xe9", "José"},       {"Zo\xeb", "Zoë"},
                                           {"O\x92Neil", "O’Neil"}, {"\x8f\xe9", "\xc2\x8fé"}, {"李", "李"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_read_as(names[i][0], names[i][1]);
        assert_read_as(names[i][1], names[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_name_is_enough_to_tell_the_encoding),
        cmocka_unit_test_setup(any_bytes_are_safe_to_show, use_unicode),
        cmocka_unit_test_setup(wrapping_counts_columns, use_unicode),
        cmocka_unit_test_setup(markdown_blocks_nest, use_unicode),
        cmocka_unit_test_setup(tables_wrap_their_widest_column, use_unicode),
        cmocka_unit_test_setup(code_is_highlighted, use_unicode),
        cmocka_unit_test_setup(diffs_show_changes_with_context, use_unicode),
        cmocka_unit_test_setup(a_whole_diff_holds_both_versions, use_unicode),
        cmocka_unit_test_setup(any_markdown_gives_printable_cells, use_unicode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
