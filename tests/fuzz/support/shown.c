#include "tests/fuzz/support/shown.h"

#include <locale.h>
#include <unistd.h>

#include "runner/data/utf8.h"
#include "runner/present/result.h"

enum { NARROWEST = 40, WIDTHS = 123 };

int screen_choose(size_t input_size) {
    static locale_t unicode;
    if (!unicode) unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    REQUIRE(unicode);
    uselocale(input_size % 4 ? unicode : LC_GLOBAL_LOCALE);
    return NARROWEST + (int)(input_size % WIDTHS);
}

static char *scratch, *home;

void scratch_enter(void) {
    const char *temporary = getenv("TMPDIR");
    home = path_absolute(".");
    scratch = xasprintf("%s/warpbook-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    REQUIRE_OF(scratch, mkdtemp(scratch) && !chdir(scratch));
}

void scratch_leave(void) {
    REQUIRE_OF(home, !chdir(home));
    path_remove(scratch);
    free(scratch);
    free(home);
}

void scratch_put(const char *path, const Part *content) {
    char *folder = path_folder(path);
    Error error;
    REQUIRE_OF(error.message,
               folder_make(folder, &error) && file_write_scratch(path, content->text, content->length, &error));
    free(folder);
}

void require_visible(const Text *text) {
    const unsigned char *bytes = (const unsigned char *)text->data;
    for (size_t i = 0, size; i < text->length; i += size) {
        size = utf8_character_size(text->data + i, text->length - i);
        REQUIRE_OF(text->data, size);
        bool is_control = bytes[i] < ' ' || bytes[i] == 0x7f || (bytes[i] == 0xc2 && bytes[i + 1] < 0xa0);
        REQUIRE_OF(text->data, !is_control || bytes[i] == '\n' || bytes[i] == '\t');
    }
}

void require_lines(Lines *lines, int width) {
    Text text = {0};
    lines_render(lines, false, &text);
    require_visible(&text);
    VEC_EACH(line, lines) REQUIRE_OF(text.data, !width || line->width <= width);
    text_free(&text);
    lines_free(lines);
}

void require_json(json_t *json) {
    char *written = json_dumps(json, JSON_COMPACT);
    REQUIRE(written);
    json_t *read = json_loads(written, 0, NULL);
    REQUIRE_OF(written, json_equal(json, read));
    json_decref(read);
    json_decref(json);
    free(written);
}

void require_cause(const Error *error) {
    REQUIRE_OF(error->message, strchr(error->message, ' ') && !strstr(error->message, "(null)"));
}

static void require_stored(const Report *report) {
    json_t *json = report_to_json(report);
    Report stored;
    Error error;
    REQUIRE_OF(error.message, report_from_json(json, &stored, &error));
    REQUIRE(stored.verdict == report->verdict && stored.findings.count == report->findings.count);
    REQUIRE(findings_verdict(&stored.findings) == findings_verdict(&report->findings));
    report_free(&stored);
    require_json(json);
}

void require_report(const Report *report, int width) {
    Text text = {0};
    report_render(report, false, &text);
    report_render_profile(report, &text);
    require_visible(&text);
    text_free(&text);
    Lines lines = {0};
    present_verdict(report, lines_add(&lines));
    require_lines(&lines, 0);
    present_findings(report, "a.cu", width, &lines);
    present_output(report, width, &lines);
    require_lines(&lines, width);
    require_stored(report);
}
