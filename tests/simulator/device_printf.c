// The odd corners of device printf. The ordinary formats are tested against a GPU's output in tests/conformance.
#include "tests/unit/support/unit.h"

#include <string.h>

#include "simulator/machine/device_runtime/device_printf.h"

static uint64_t read_argument(void *words, size_t offset, unsigned size) {
    uint64_t value = 0;
    memcpy(&value, (char *)words + offset, size);
    return value;
}

static void read_string(void *words, uint64_t address, Text *out) {
    (void)words;
    text_addf(out, "at %d", (int)address);
}

static void assert_prints(const char *format, uint32_t *words, const char *expected, int returned) {
    Text out = {0};
    assert_int_equal(device_printf_render(format, &(PrintfReader){read_argument, read_string, words}, &out), returned);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

// As an H200 printed them.
static void corners_match_the_hardware(void **state) {
    (void)state;
    assert_prints("%p|%d", (uint32_t[]){0, 0, 9}, "(nil)|9", 2);
    assert_prints("%s|%d", (uint32_t[]){0, 0, 9}, "(null)|9", 2);
    assert_prints("%*d|%d", (uint32_t[]){5, 1, 9}, "    1|9", 3);
    assert_prints("%*d|%d", (uint32_t[]){-5, 1, 9}, "1    |9", 3);
    assert_prints("%y|%d", (uint32_t[]){1, 9}, "%y|1", 1);
    assert_prints("50%\n%d", (uint32_t[]){1, 9}, "50%\n1", 1);
    assert_prints("100%", NULL, "100%", 0);
    assert_prints("%zu", (uint32_t[]){7, 5}, "%zu", 0);
}

static void broken_formats_are_only_text(void **state) {
    (void)state;
    assert_prints("%n %2$s %.*f %hhd %5l", NULL, "%n %2$s %.*f %hhd %5l", 0);
    assert_prints("%d%%\n%ls", (uint32_t[]){1, 0, 4, 0}, "1%\nat 4", 2);
}

static void note(const PrintfConversion *conversion, void *text) {
    text_addf(text, "%.*s=%c%d ", (int)conversion->length, conversion->start, conversion->kind, conversion->size);
}

static void scanning_gives_each_argument(void **state) {
    (void)state;
    Text seen = {0};
    device_printf_scan("%% %-5hd %lu %*.2f %c %s %p %zu %llf %.*s %\n", note, &seen);
    assert_string_equal(text_string(&seen),
                        "%-5hd=i4 %lu=i8 %*.2f=i4 %*.2f=f8 %c=i4 %s=s8 %p=p8 %zu=!0 %llf=!0 %.*s=!0 %=!0 ");
    text_free(&seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(corners_match_the_hardware),
                                       cmocka_unit_test(broken_formats_are_only_text),
                                       cmocka_unit_test(scanning_gives_each_argument)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
