// Runs a table of forms on their inputs and prints the results, one form a line. recording.h describes the lines.
#pragma once

#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../inputs.h"

struct Form {
    const char *name, *sources, *result, *bound;
};

// Each form has a row for each source and one for its result, and a thread has a column.
enum { RESULT_ROW = MAX_BUILTIN_ARGUMENTS, FORM_WORDS = (MAX_BUILTIN_ARGUMENTS + 1) * MAX_CASES };

static void must(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorName(error));
    exit(1);
}

static void print_results(const Form &form, const uint64_t *results, unsigned count) {
    printf("%s\t%s\t%s\t%s\t", form.name, form.sources, form.result, form.bound);
    for (unsigned i = 0; i < count; i++) printf(i ? " %llx" : "%llx", (unsigned long long)results[i]);
    printf("\n");
}

template <size_t count> void run_table(const Form (&forms)[count], void (*kernel)(uint64_t *)) {
    std::vector<uint64_t> words(count * FORM_WORDS);
    for (size_t form = 0; form < count; form++)
        for (unsigned source = 0; forms[form].sources[source]; source++)
            for (unsigned i = 0; i < MAX_CASES; i++)
                words[form * FORM_WORDS + source * MAX_CASES + i] = input_value(forms[form].sources, source, i);

    fesetround(FE_UPWARD); // the host's choice must not reach the device
    uint64_t *device;
    size_t bytes = words.size() * sizeof words[0];
    must(cudaMalloc(&device, bytes));
    must(cudaMemcpy(device, words.data(), bytes, cudaMemcpyHostToDevice));
    kernel<<<1, MAX_CASES>>>(device);
    must(cudaGetLastError());
    must(cudaMemcpy(words.data(), device, bytes, cudaMemcpyDeviceToHost));
    must(cudaFree(device));
    for (size_t form = 0; form < count; form++)
        print_results(forms[form], &words[form * FORM_WORDS + RESULT_ROW * MAX_CASES], case_count(forms[form].sources));
}
