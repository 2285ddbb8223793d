// A small checker, linked with the real judge of kernels/support, for the target `judge`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SAMPLE_CASES = 4 };

enum {
    SAMPLE_OUTCOME,
    SAMPLE_LAUNCHES,
    SAMPLE_COPIES,
    SAMPLE_INPUT,
    SAMPLE_OUTPUT,
    SAMPLE_OUTPUT_OUTCOME,
    SAMPLE_RETURNED,
    SAMPLE_STDOUT,
    SAMPLE_FILE,
    SAMPLE_GPU,
    SAMPLE_PARTS
};

typedef struct {
    const char *bytes; // NULL keeps what a right answer leaves
    size_t size;
} SamplePart;

// Writes each case's files in the current folder, and judges them. Is false if the judge gave up.
// The caller frees all that the judge printed.
bool sample_judge(const SamplePart changes[SAMPLE_PARTS], char **printed);

#ifdef __cplusplus
}
#endif
