#include "judge/lines.h"

#include "common/session.h"
#include "judge/verdict.h"

#include <stdlib.h>

namespace checker {
namespace {

// Turns the bytes up to `end`, where there is room for a terminator, into a string.
void make_printable(char *line, char *end) {
    while (end > line && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\r')) end--;
    *end = '\0';
    for (; line < end; line++)
        if (*line != '\t' && (*line < ' ' || *line > '~')) *line = '?';
}

Lines read_lines(const char *prefix, bool only_in_time) {
    Bytes file = read_file(session_path("stdout"));
    if (only_in_time && !outcome().ran_main && outcome().printed_in_time < file.size)
        file.size = outcome().printed_in_time;
    char *start = static_cast<char *>(file.data), *end = start + file.size;

    size_t most = 1;
    for (const char *at = start; at < end; at++) most += *at == '\n';
    Lines lines = {0, scratch<const char *>(most)};
    while (start < end) {
        auto *line_end = static_cast<char *>(memchr(start, '\n', end - start));
        if (!line_end) line_end = end;
        make_printable(start, line_end);
        if (*start && strncmp(start, prefix, strlen(prefix)) == 0) lines.items[lines.count++] = start;
        start = line_end + 1;
    }
    return lines;
}

// Pointers to the items, by their text and then by their place.
const char ***sorted(Lines lines) {
    auto *order = scratch<const char **>(lines.count);
    for (int i = 0; i < lines.count; i++) order[i] = &lines.items[i];
    qsort(order, lines.count, sizeof *order, [](const void *left, const void *right) {
        const char **a = *static_cast<const char **const *>(left), **b = *static_cast<const char **const *>(right);
        int by_text = strcmp(*a, *b);
        return by_text ? by_text : static_cast<int>(a - b);
    });
    return order;
}

// The lines of one list that have no partner in the other.
struct Unmatched {
    int count;
    const char **first;
};

Unmatched unmatched(Lines lines, Lines others) {
    const char ***mine = sorted(lines), ***theirs = sorted(others);
    Unmatched result = {};
    for (int i = 0, j = 0; i < lines.count; i++) {
        while (j < others.count && strcmp(*theirs[j], *mine[i]) < 0) j++;
        if (j < others.count && strcmp(*theirs[j], *mine[i]) == 0)
            j++;
        else if (result.count++ == 0 || mine[i] < result.first)
            result.first = mine[i];
    }
    return result;
}

bool expect_same_lines(Lines actual, Lines expected, const char *help) {
    Unmatched missing = unmatched(expected, actual), surplus = unmatched(actual, expected);
    if (missing.count) {
        Text instead = surplus.count ? text("; \"%.100s\" was not expected", *surplus.first) : Text();
        return fail(text("%d of %s never arrived, starting with \"%.100s\"%s", missing.count,
                         counted(expected.count, "line").chars, *missing.first, instead.chars),
                    help);
    }
    if (surplus.count)
        return fail(
            text("%s too many arrived, starting with \"%.100s\"", counted(surplus.count, "line").chars, *surplus.first),
            help);
    return true;
}

} // namespace

Lines printed(const char *prefix) {
    return read_lines(prefix, true);
}

bool expect_these_lines(const char *prefix, Lines expected, Order order, const char *help) {
    if (failed()) return false;
    for (int i = 0; i < expected.count; i++)
        if (strncmp(expected[i], prefix, strlen(prefix)) != 0)
            give_up("the expected line \"%s\" does not start with \"%s\"", expected[i], prefix);

    Lines actual = printed(prefix);
    if (int late = read_lines(prefix, false).count - actual.count)
        return fail(text("the function returned with %s still on the GPU, which a program that ended there would lose",
                         counted(late, "line").chars),
                    "a kernel's output reaches the host only when the host waits for the GPU", "printf-lost");
    if (!expect_same_lines(actual, expected, help)) return false;
    for (int i = 0; order == Order::Exact && i < expected.count; i++)
        if (strcmp(actual[i], expected[i]) != 0)
            return fail(text("the lines are out of order: line %d is \"%.100s\", but should be \"%.100s\"", i + 1,
                             actual[i], expected[i]),
                        help);
    return true;
}

} // namespace checker
