#include "runner/present/exercise.h"

#include "runner/present/history.h"
#include "runner/text/code.h"
#include "runner/text/markdown.h"

void present_lesson(const Exercise *exercise, int width, Lines *lines) {
    SCOPED(text_free) Text markdown = {0};
    Error error;
    if (file_read_text(exercise->lesson_path, COURSE_FILE_LIMIT, &markdown, &error)) {
        markdown_render(text_string(&markdown), width, lines);
    } else {
        lines_addf(lines, STYLE_BAD, width, "%s", error.message);
    }
}

void present_hint(const Exercise *exercise, const Hint *hint, int width, Lines *lines) {
    lines_separate(lines);
    if (hint->code) {
        line_addf(lines_add(lines), STYLE_HEADING, "Hint about %s", finding_code_name(hint->code));
    } else {
        line_addf(lines_add(lines), STYLE_HEADING, "Hint %d of %zu", hint->number, exercise->hints.count);
    }
    markdown_render(hint->text, width, lines);
}

void present_question(const Prediction *prediction, int width, Lines *lines) {
    lines_addf(lines, STYLE_STRONG, width, "%s", prediction->question);
    for (size_t i = 0; i < prediction->choices.count; i++) {
        Line line = {0};
        line_addf(&line, STYLE_HEADING, "  %zu  ", i + 1);
        int hang = line.width;
        line_add_prose(&line, STYLE_PLAIN, prediction->choices.items[i]);
        lines_wrap(lines, &line, hang, width);
    }
}

static void add_choice(Style style, const char *label, const char *choice, int width, Lines *lines) {
    Line line = {0};
    line_add(&line, style, label);
    line_add_prose(&line, STYLE_PLAIN, choice);
    lines_wrap(lines, &line, 2, width);
}

void present_answer(const Prediction *prediction, int choice, int width, Lines *lines) {
    size_t chosen = (size_t)choice - 1;
    bool right = chosen == prediction->answer;
    // A course update may have taken the learner's choice away.
    if (!right && chosen < prediction->choices.count)
        add_choice(STYLE_WARNING, "You predicted: ", prediction->choices.items[chosen], width, lines);
    add_choice(STYLE_GOOD, right ? "You predicted right: " : "In fact: ", prediction->choices.items[prediction->answer],
               width, lines);
    lines_addf(lines, STYLE_PLAIN, width, "%s", prediction->explanation);
}

void present_solution(const Text *own, const Text *solution, int width, Lines *lines) {
    if (!present_changes("your code", own, "the solution", solution, DIFF_WHOLE_FILE, width, lines)) {
        lines_add(lines);
        code_render(solution, true, width, lines);
    }
}
