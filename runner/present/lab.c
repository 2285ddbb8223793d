#include "runner/present/lab.h"

#include "runner/os/process/host.h"

enum { LONGEST_TITLE = 24 };

static void add_item(Line *line, Style style, const char *words) {
    line_addf(line, STYLE_DIM, " %s ", glyph("·", "|"));
    line_add_prose(line, style, words);
}

void present_membership(const Membership *membership, Line *line) {
    SCOPED(line_free) Line title = {0};
    SCOPED(text_free) Text time = {0};
    line_add(&title, STYLE_STRONG, membership->plan.title);
    line_clip(&title, LONGEST_TITLE);
    line_add(line, STYLE_HEADING, "Lab ");
    line_append(line, &title);
    plan_describe_time(&membership->plan, &time);
    bool open = membership_is_active(membership), sending = open && !plan_has_ended(&membership->plan);
    if (time.length) add_item(line, sending ? STYLE_PLAIN : STYLE_WARNING, time.data);
    if (!open && membership->sync.unsent) add_item(line, STYLE_BAD, "your last checks did not reach it");
    if (open && membership_trouble(membership)) add_item(line, STYLE_WARNING, "offline, will catch up");
    if (open && !sending) add_item(line, STYLE_PLAIN, "new work is not sent");
    if (sending && membership_wants_help(membership)) add_item(line, STYLE_WARNING, "you have asked for help");
}

void present_lab_message(const PlanMessage *message, Style style, int width, Lines *lines) {
    SCOPED(text_free) Text clock = {0};
    text_add_time(&clock, "%R", message->time);
    Line line = {0};
    line_addf(&line, STYLE_DIM, "%s %s: ", text_string(&clock), message->from);
    line_add_prose(&line, style, message->text);
    lines_wrap(lines, &line, 2, width);
}

void present_sharing(const Membership *membership, int width, Lines *lines) {
    lines_addf(lines, STYLE_PLAIN, width,
               "Shared with the instructor (%s) and their assistants: your account's and machine's names, and for the "
               "lab's exercises your progress, the hints and solutions that you open, and the source code and result "
               "of your latest check. Other learners cannot read it. "
               "`warpbook lab leave` stops the sharing; what was sent by then stays.",
               membership->plan.instructor);
}

void present_lab(const Membership *membership, int width, Lines *lines) {
    Line line = {0};
    present_membership(membership, &line);
    lines_wrap(lines, &line, 2, width);
    lines_addf(lines, STYLE_DIM, width, "%s", membership->address);
    if (membership_is_active(membership) && membership_trouble(membership))
        lines_addf(lines, STYLE_WARNING, width, "%s", membership_trouble(membership));
    if (membership->plan.messages.count) lines_separate(lines);
    for (size_t i = membership->plan.messages.count; i-- > 0;)
        present_lab_message(&membership->plan.messages.items[i], STYLE_PLAIN, width, lines);
    lines_separate(lines);
    if (membership_is_active(membership)) present_sharing(membership, width, lines);
}
