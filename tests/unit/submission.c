// Submissions that exist only in memory, through the whole of check_run.
#include <string.h>

#include "runner/check/check.h"
#include "tests/unit/support/unit.h"

static const char MAIN[] = "#include <cstdio>\n"
                           "#include \"parts/fill.cuh\"\n"
                           "int main() {\n"
                           "    int *data, last = 0;\n"
                           "    cudaMalloc(&data, 4 * sizeof(int));\n"
                           "    fill<<<1, 4>>>(data);\n"
                           "    cudaMemcpy(&last, data + 3, sizeof last, cudaMemcpyDeviceToHost);\n"
                           "    cudaFree(data);\n"
                           "    printf(\"%d\", last);\n"
                           "}\n";

static Text text_of(const char *string) {
    return (Text){.data = (char *)string, .length = strlen(string)};
}

static Report run_with_header(const char *name, const char *statement) {
    char *kernel = xasprintf("__global__ void fill(int *data) {\r\n    %s\r\n}\r\n", statement);
    Text source = text_of(MAIN), header = text_of(kernel);
    Submission submission = submission_of("nowhere/main.cu", &source);
    submission_add(&submission, name, &header);
    Report report;
    check_run(&(CheckRequest){.submission = &submission, .device = DEVICE_SIM}, &report);
    submission_free(&submission);
    free(kernel);
    return report;
}

static void assert_found_in_header(const char *statement, const char *code) {
    Report report = run_with_header("parts/fill.cuh", statement);
    assert_int_equal(report.verdict, VERDICT_FAIL);
    const Finding *finding = &report.findings.items[0];
    assert_string_equal(finding_name(finding), code);
    assert_string_equal(finding->location.file, "nowhere/parts/fill.cuh");
    assert_int_equal(finding->location.line, 2);
    assert_string_equal(finding->location.excerpt, statement);
    report_free(&report);
}

// Only the header changes, so a cache key that left it out would give the first build again.
static void findings_name_and_quote_the_header(void **state) {
    (void)state;
    char *devices = check_describe_devices(DEVICE_SIM), *nvcc = path_find_program("nvcc");
    bool possible = nvcc && strcmp(devices, "no device") != 0;
    free(nvcc);
    free(devices);
    if (!possible) skip();
    Report report = run_with_header("parts/fill.cuh", "data[threadIdx.x] = 7;");
    assert_int_equal(report.verdict, VERDICT_PASS);
    assert_string_equal(text_string(&report.output), "7");
    report_free(&report);
    assert_found_in_header("data[threadIdx.x + 1] = 7;", "out-of-bounds");
    assert_found_in_header("data[threadIdx.x] = seven;", "compile-error");
}

static void files_stay_in_the_main_files_folder(void **state) {
    (void)state;
    static const char *const names[] = {"../fill.cuh", "parts/../../fill.cuh", "/fill.cuh"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Report report = run_with_header(names[i], "");
        assert_int_equal(report.verdict, VERDICT_FAIL);
        assert_contains(report.findings.items[0].message, "outside the main file's folder");
        report_free(&report);
    }
}

static int use_own_cache(void **state) {
    return scratch_enter(state) || setenv("WARPBOOK_CACHE", "cache", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(findings_name_and_quote_the_header),
                                       cmocka_unit_test(files_stay_in_the_main_files_folder)};
    return cmocka_run_group_tests(tests, use_own_cache, scratch_leave);
}
