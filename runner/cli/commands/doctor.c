#include "runner/check/doctor.h"

#include "runner/cli/checking.h"
#include "runner/data/fields.h"
#include "runner/text/styled.h"
#include "runner/workbook/health.h"

enum { HEALTH_WIDTH = 9, DETAIL_COLUMN = 20 };

static const char *const health_names[] = {"ok", "absent", "problem"};

static void show_trying(const char *name) {
    SCOPED_FREE char *words = xasprintf("trying the %s...", name);
    checking_status(words);
}

static void print_json(const Diagnoses *diagnoses, bool ready) {
    json_t *checks = json_array();
    VEC_EACH(diagnosis, diagnoses) {
        json_array_append_new(checks, json_pack("{ss ss so}", "name", diagnosis->name, "status",
                                                health_names[diagnosis->health], "detail",
                                                json_from_string(diagnosis->detail)));
    }
    command_print_json(json_pack("{sb so}", "ready", ready, "checks", checks));
}

static const char *conclusion(const Diagnoses *diagnoses, bool ready) {
    if (!ready) return "Exercises cannot be checked yet.";
    VEC_EACH(diagnosis, diagnoses) {
        if (diagnosis->health == HEALTH_PROBLEM)
            return "Exercises can be checked, unless they need what has a problem.";
    }
    return "Ready to check exercises.";
}

static void print_text(const Diagnoses *diagnoses, bool ready) {
    static const Style styles[] = {STYLE_GOOD, STYLE_DIM, STYLE_BAD};
    Lines lines = {0};
    VEC_EACH(diagnosis, diagnoses) {
        Line line = {0};
        line_add(&line, styles[diagnosis->health], health_names[diagnosis->health]);
        line_pad(&line, HEALTH_WIDTH);
        line_add(&line, STYLE_STRONG, diagnosis->name);
        line_pad(&line, DETAIL_COLUMN);
        line_add(&line, STYLE_PLAIN, diagnosis->detail);
        lines_wrap(&lines, &line, DETAIL_COLUMN, print_width());
    }
    lines_separate(&lines);
    line_add(lines_add(&lines), STYLE_STRONG, conclusion(diagnoses, ready));
    lines_print(&lines);
}

static ExitStatus run(const Arguments *arguments) {
    SCOPED(diagnoses_free) Diagnoses diagnoses = {0};
    bool usable = health_examine(arguments_value(arguments, "workspace"), &diagnoses);
    bool ready = doctor_examine(&diagnoses, show_trying) && usable;
    checking_status("");
    (arguments_has(arguments, "json") ? print_json : print_text)(&diagnoses, ready);
    return ready ? EXIT_PASSED : EXIT_ERROR;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "try the workspace, the toolkit and the devices, and say what is wrong",
    .details = "It exits with 0 when exercises can be checked on some device, and otherwise with 3.",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run = run,
};
