#include <string.h>

#include "protocol/codes.h"
#include "runner/check/judge/cases.h"
#include "runner/check/run/records.h"
#include "runner/check/verify.h"
#include "runner/course/explain.h"
#include "runner/data/fields.h"
#include "tests/unit/support/unit.h"

static const char RECORDS[] =
    "{\"record\":\"finding\",\"id\":9,\"code\":\"deadlock\",\"severity\":\"error\",\"message\":\"waited\",\"only_if_"
    "failed\":true}\n"
    "{\"record\":\"finding\",\"id\":4,\"code\":\"race\",\"severity\":\"error\",\"message\":\"early words\"}\n"
    "not JSON\n"
    "{\"record\":\"finding\",\"id\":4,\"code\":\"race\",\"severity\":\"error\",\"message\":\"two \\u001b[2J threads "
    "\xff\","
    "\"file\":\"a.cu\",\"line\":14,\"excerpt\":\"x = 1;\",\"count\":255,\"case\":\"large\",\"threads\":\"block "
    "0\",\"help\":\"wait\","
    "\"related\":[{\"message\":\"the write\",\"file\":\"a.cu\",\"line\":12}]}\n"
    "{\"record\":\"launch\",\"kernel\":\"add\",\"line\":30,\"grid\":[4,2,1],\"block\":[256,1,1],\"count\":1,"
    "\"registers\":16,"
    "\"shared\":0,\"blocks_per_sm\":6,\"occupancy\":0.75,\"limited_by\":\"registers\"}\n"
    "{\"record\":\"line\",\"file\":\"a.cu\",\"line\":5,\"global_requests\":8,\"sectors\":256,\"sectors_needed\":32}\n"
    "{\"record\":\"end\",\"stopped\":\"race\"}\n"
    "{\"record\":\"finding\",\"id\":1,\"code\":\"cut sh";

static Report sample_report(void) {
    Records records;
    records_parse(RECORDS, strlen(RECORDS), &records);
    assert_int_equal(records.end.stopped, FINDING_RACE);
    Report report = {.verdict = VERDICT_FAIL,
                     .scored = true,
                     .score = 2.5,
                     .max_score = 10,
                     .seed = CHECK_SEED_LIMIT - 1,
                     .findings = records.findings,
                     .records = records.others};
    VEC_PUSH(&report.runs, (ReportRun){xstrdup("sim"), xstrdup("simulated GPU"), VERDICT_FAIL});
    VEC_PUSH(&report.runs, (ReportRun){xstrdup("gpu"), xstrdup("Card"), VERDICT_PASS});
    VEC_PUSH(&report.parts, (ReportPart){xstrdup("result"), 2.5, 10});
    VEC_PUSH(&report.timings, (ReportTiming){xstrdup("compile"), 1.5});
    strings_add(&report.notes, "a note");
    text_add_bytes(&report.output, "a\0\xc0\x80", 4);
    return report;
}

static void last_version_of_each_finding_stands(void **state) {
    (void)state;
    Report report = sample_report();
    assert_int_equal(report.findings.count, 2);
    assert_int_equal(report.findings.items[0].count, 255);
    assert_true(!report.findings.items[0].only_if_failed && report.findings.items[1].only_if_failed);
    assert_int_equal(report.records.count, 2);
    report_free(&report);
}

static void json_loses_nothing(void **state) {
    (void)state;
    Report report = sample_report(), copy;
    json_t *json = report_to_json(&report);
    Error error;
    assert_true(report_from_json(json, &copy, &error));
    json_t *again = report_to_json(&copy);
    assert_true(json_equal(json, again));
    assert_true(copy.seed == CHECK_SEED_LIMIT - 1 && copy.score == 2.5);
    assert_string_equal(copy.output.data, "a\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd");
    assert_true(json_is_null(json_object_get(json_array_get(json_object_get(json, "findings"), 1), "line")));
    report_free(&copy);
    json_object_set_new(json, "format", json_integer(2));
    assert_false(report_from_json(json, &copy, &error));
    json_decref(again);
    json_decref(json);
    report_free(&report);
}

// A checker may use a code of its own, and a newer warpbook may have stored one.
static void an_unlisted_code_is_kept_and_fails(void **state) {
    (void)state;
    Report report;
    assert_true(report_deserialize("{\"format\":1,\"verdict\":\"fail\",\"findings\":[{\"code\":\"too-wide\","
                                   "\"message\":\"m\",\"column\":7,\"device\":\"gpu\"},3,{}]}",
                                   &report));
    assert_int_equal(report.findings.count, 1);
    assert_int_equal(findings_verdict(&report.findings), VERDICT_FAIL);
    char *text = report_serialize(&report);
    assert_contains(text, "\"code\":\"too-wide\"");
    assert_contains(text, "\"column\":7,\"excerpt\":null,\"count\":1,\"device\":\"gpu\"");
    free(text);
    report_free(&report);
}

static void text_reads_like_a_compilers(void **state) {
    (void)state;
    Report report = sample_report();
    Text text = {0};
    report_render(&report, false, &text);
    assert_string_equal(text.data, "error[race]: two \\x1b[2J threads \xef\xbf\xbd\n"
                                   "  --> a.cu:14   x = 1;\n"
                                   "  seen: block 0; case \"large\"; 255 times\n"
                                   "  note: the write\n"
                                   "    --> a.cu:12\n"
                                   "  help: wait\n\n"
                                   "error[deadlock]: waited\n\n"
                                   "note: a note\n"
                                   "failed: 2.5 of 10 points (simulated GPU; Card: pass; seed 9007199254740991)\n");
    report_render_profile(&report, &text);
    assert_contains(text.data, "add<<<4x2, 256>>> at line 30\n    occupancy 75%: 6 blocks an SM, limited by registers");
    assert_contains(text.data, "\n     5         8       256        32         .");
    text_free(&text);
    report_free(&report);
}

static void add_at(Findings *findings, const char *message, int line, const char *case_name) {
    Finding *finding = findings_add(findings, FINDING_RACE, "%s", message);
    finding->location.line = line;
    finding->case_name = xstrdup(case_name);
}

static void one_mistake_in_many_cases_is_one_finding(void **state) {
    (void)state;
    Findings merged = {0}, found = {0};
    add_at(&found, "on `a` of 10", 5, "small");
    add_at(&found, "on `b` of 10", 5, "small");
    add_at(&found, "on `a` of 99", 5, "large");
    add_at(&found, "on `a` of 99", 6, "large");
    findings_merge(&merged, &found);
    assert_int_equal(merged.count, 3);
    assert_int_equal(merged.items[0].count, 2);
    findings_free(&merged);
}

static bool meets(const char *stated, const Report *report) {
    Expectation expectation;
    Error error;
    assert_true(expectation_parse(stated, &expectation, &error));
    bool met = expectation_met(&expectation, report);
    expectation_free(&expectation);
    return met;
}

static void our_failure_is_neither_pass_nor_fail(void **state) {
    (void)state;
    Report report = {.verdict = VERDICT_FAIL};
    findings_add(&report.findings, FINDING_LEAK, "lost")->severity = SEVERITY_WARNING;
    assert_int_equal(findings_verdict(&report.findings), VERDICT_PASS);
    findings_add(&report.findings, FINDING_RACE, "two threads");
    assert_true(meets("crash|race two", &report) && meets("any", &report));
    assert_false(meets("race three", &report) || meets("leak", &report) || meets("pass", &report));
    findings_add(&report.findings, FINDING_UNSUPPORTED, "textures");
    assert_int_equal(findings_verdict(&report.findings), VERDICT_FAIL);
    assert_false(meets("race", &report) || meets("any", &report));
    report.findings.items[1].severity = SEVERITY_WARNING;
    assert_int_equal(findings_verdict(&report.findings), VERDICT_ERROR);
    report_free(&report);
}

static void a_part_needs_all_its_cases(void **state) {
    (void)state;
    Case items[] = {{.part = "result", .weight = 1},
                    {.part = "errors", .weight = 1},
                    {.part = "result", .weight = 1, .failed = true}};
    Report report = {.verdict = VERDICT_FAIL};
    cases_score(&(Cases){.items = items, .count = COUNT_OF(items)}, 10, &report);
    assert_int_equal(report.parts.count, 2);
    assert_true(report.parts.items[0].score == 0 && report.parts.items[0].max_score == 6.67);
    assert_true(report.score == 3.33);
    report_free(&report);
}

static void every_code_is_explained_with_an_example(void **state) {
    (void)state;
    for (FindingCode code = FINDING_NONE + 1; code < FINDING_CODE_COUNT; code++) {
        Error error;
        char *explanation = explain_finding(finding_code_name(code), &error);
        assert_contains(explanation ? explanation : error.message, "```");
        free(explanation);
    }
}

// An error that comes after a flood of warnings is not read, and the run must not pass for that.
static void a_flood_of_records_is_cut_and_never_passes(void **state) {
    (void)state;
    Text text = {0};
    for (int id = 0; id <= 10000; id++)
        text_addf(&text, "{\"record\":\"finding\",\"id\":%d,\"code\":\"leak\",\"severity\":\"%s\",\"message\":\"m\"}\n",
                  id, id < 10000 ? "warning" : "error");
    text_add(&text, "{\"record\":\"line\",\"x\":[");
    for (int i = 0; i < JSON_MOST_VALUES / 2; i++) text_add(&text, "{},");
    text_add(&text, "{}]}\n{\"record\":\"launch\"}\n");
    Records records;
    records_parse(text.data, text.length, &records);
    assert_int_equal(records.findings.count, 10001);
    assert_int_equal(VEC_LAST(&records.findings).code, FINDING_UNSUPPORTED);
    assert_int_equal(findings_verdict(&records.findings), VERDICT_ERROR);
    assert_int_equal(records.others.count, 1);
    records_free(&records);
    text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(last_version_of_each_finding_stands),
        cmocka_unit_test(a_flood_of_records_is_cut_and_never_passes),
        cmocka_unit_test(json_loses_nothing),
        cmocka_unit_test(an_unlisted_code_is_kept_and_fails),
        cmocka_unit_test(text_reads_like_a_compilers),
        cmocka_unit_test(one_mistake_in_many_cases_is_one_finding),
        cmocka_unit_test(our_failure_is_neither_pass_nor_fail),
        cmocka_unit_test(a_part_needs_all_its_cases),
        cmocka_unit_test(every_code_is_explained_with_an_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
