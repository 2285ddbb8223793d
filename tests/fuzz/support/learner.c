#include "tests/fuzz/support/learner.h"

Check check_of_sample(Report *report) {
    // A check that has a sandbox reads no file that its findings name.
    static const SandboxPolicy sandbox;
    static const CheckRequest request = {.sandbox = &sandbox};
    Check check = {.request = &request, .report = report, .name = xstrdup("a.cu")};
    check.builder.toolchain.version = xstrdup("13.0.88");
    check.builder.cache.root = xstrdup("cache");
    Text source = {0};
    text_add(&source, "// \033[2J \xe6\x97\xa5\xe6\x9c\xac\n\t__global__ void fill(int *out) { out[0] = '\"'; }\n\n"
                      "cudaMalloc(&sums, 4); /* ");
    for (int i = 0; i < 150; i++) text_add(&source, "\xc3\xa9");
    Submission given = submission_of("work/a.cu", &source);
    submission_add(&given, "a.h", &source);
    submission_decode(&given, &check.submission, &report->findings);
    submission_free(&given);
    text_free(&source);
    return check;
}
