#include "tests/fuzz/support/learner.h"

#include "runner/check/judge/places.h"

// A check that has a sandbox reads no file that its findings name.
static bool refuse(const CheckAccess *access, void *context, Error *error) {
    (void)access, (void)context;
    return error_set(error, "nothing is run here");
}

Check check_of_sample(Report *report) {
    static const CheckRequest request = {.file = "work/a.cu", .confine = refuse};
    Check check = {.request = &request, .report = report, .name = xstrdup("a.cu")};
    check.builder.toolchain.version = xstrdup("13.0.88");
    check.builder.cache.root = xstrdup("cache");
    text_add(&check.source,
             "// \033[2J \xe6\x97\xa5\xe6\x9c\xac\n\t__global__ void fill(int *out) { out[0] = '\"'; }\n\n"
             "cudaMalloc(&sums, 4); /* ");
    for (int i = 0; i < 150; i++) text_add(&check.source, "\xc3\xa9");
    places_find_lines(&check.source, &check.line_starts);
    return check;
}
