// The logs are in the words of compute-sanitizer from CUDA 13.0.
#include "runner/check/run/sanitizer.h"

#include "tests/unit/support/unit.h"

#define BAD_WRITE(thread) \
    "========= Invalid __global__ write of size 8 bytes\n" \
    "=========     at launch_rows(const double *, double *, int)+0x240 in a.cu:14\n" \
    "=========     by thread (" thread ",0,0) in block (8,0,0)\n" \
    "=========     Access to 0x7f14b2c09d60 is out of bounds\n" \
    "=========     and is 39,777 bytes after the nearest allocation at 0x7f14b2c00000 of size 512 bytes\n" \
    "=========     Saved host backtrace up to driver entry point at kernel launch time\n" \
    "=========         Host Frame: launch_rows(double const*, double*, int) in a.cu:12 [0x92df] in program\n" \
    "=========         Host Frame: fill_table(double const*, double*, double*, int) in a.cu:30 [0xaf46] in program\n" \
    "=========         Host Frame: main in a.cu:41 [0xb174] in program\n" \
    "========= \n"

static void repeats_are_counted_and_echoes_dropped(void **state) {
    (void)state;
    Findings findings = {0};
    sanitizer_parse("========= COMPUTE-SANITIZER\n" BAD_WRITE("96")
                        BAD_WRITE("97") "========= Program hit cudaErrorLaunchFailure (error 719) due to \"unspecified "
                                        "launch failure\" on CUDA API call to cudaFree.\n"
                                        "========= Leaked 256 bytes at 0x7f0124800000\n"
                                        "========= ERROR SUMMARY: 4 errors\n",
                    "a.cu", &findings);
    assert_int_equal(findings.count, 1);
    const Finding *finding = &findings.items[0];
    assert_string_equal(finding_name(finding), "out-of-bounds");
    assert_int_equal(finding->location.line, 14);
    assert_int_equal(finding->count, 2);
    assert_string_equal(finding->threads, "thread (96,0,0) in block (8,0,0)");
    assert_int_equal(finding->related.count, 3);
    assert_string_equal(finding->related.items[1].message,
                        "the address is 39,777 bytes after the nearest allocation, of size 512 bytes");
    assert_int_equal(finding->related.items[2].location.line, 30);
    findings_free(&findings);
}

static void a_race_names_both_lines(void **state) {
    (void)state;
    Findings findings = {0};
    sanitizer_parse("========= Error: Race reported between Read access at copy_row(const int *)+0x80 in a.cu:10\n"
                    "=========     and Write access at copy_row(const int *)+0x110 in a.cu:9 [32 hazards]\n"
                    "========= \n"
                    "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)\n",
                    "a.cu", &findings);
    assert_int_equal(findings.count, 1);
    assert_string_equal(finding_name(findings.items), "race");
    assert_int_equal(findings.items[0].location.line, 10);
    assert_int_equal(VEC_LAST(&findings.items[0].related).location.line, 9);
    findings_free(&findings);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(repeats_are_counted_and_echoes_dropped),
                                       cmocka_unit_test(a_race_names_both_lines)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
