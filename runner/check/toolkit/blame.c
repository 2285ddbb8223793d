#include "runner/check/toolkit/blame.h"

#include <stdio.h>
#include <string.h>

#include "runner/check/build/diagnostics.h"
#include "runner/check/toolkit/trial.h"

#define NO_SUCH_FILE ": No such file or directory"

// NVIDIA's whole toolkit has these, and a compiler installed by itself does not.
#define OPTIONAL_HEADERS \
    "cublas.h cublas_v2.h cublasLt.h cublasXt.h cuda_profiler_api.h cufft.h cufftXt.h curand.h curand_kernel.h " \
    "cusolverDn.h cusolverSp.h cusparse.h cusparse_v2.h npp.h nvjpeg.h nvml.h nvrtc.h nvtx3/nvToolsExt.h " \
    "nvtx3/nvtx3.hpp"

// With its place as the compiler gave it, which may be in a header. The caller frees it.
static Finding first_error(const Piece *piece) {
    Findings findings = {0};
    Finding first = {0};
    diagnostics_parse(text_string(&piece->log), "", &findings);
    VEC_EACH(finding, &findings) {
        if (!first.message && finding->severity == SEVERITY_ERROR)
            first = *finding;
        else
            finding_free(finding);
    }
    VEC_FREE(&findings);
    return first;
}

static bool lacks_header(const Builder *builder, const char *message, Error *why) {
    char *header = xstrndup(message, strlen(message) - strlen(NO_SUCH_FILE));
    Strings optional = {0};
    strings_split(&optional, OPTIONAL_HEADERS, " ");
    bool lacks = strings_contain(&optional, header);
    if (lacks)
        error_format(why,
                     "CUDA %s, at %s, came without the library that has <%s>; install the whole toolkit, from "
                     "https://developer.nvidia.com/cuda-downloads, and point CUDACXX to its nvcc",
                     builder->toolchain.version, builder->toolchain.nvcc, header);
    // CUB, Thrust and libcu++ come together. Where they are present, the name is mistyped.
    if (string_starts_with(header, "cub/") || string_starts_with(header, "thrust/") ||
        string_starts_with(header, "cuda/"))
        lacks = !trial_run(builder, TRIAL_LIBRARIES, why);
    strings_free(&optional);
    free(header);
    return lacks;
}

static bool is_public_header(const char *name) {
    return name[0] != '/' && !strstr(name, "..") && !strstr(name, "detail/") && !strstr(name, "__") &&
           (!strstr(name, "bits/") || !strcmp(name, "bits/stdc++.h"));
}

// The file's library headers and nothing else: none of its code, and none of its macros.
static void copy_includes(const Piece *learners, Piece *control) {
    Strings lines = {0};
    strings_split(&lines, text_string(&learners->source), "\n");
    VEC_EACH(line, &lines) {
        char name[256];
        if (sscanf(*line, " # include %*1[<\"]%255[^>\"]", name) == 1 && is_public_header(name))
            text_addf(&control->source, "#if __has_include(<%s>)\n#include <%s>\n#endif\n", name, name);
    }
    strings_free(&lines);
    for (size_t i = 0; i < learners->flags.count; i++) {
        const char *flag = learners->flags.items[i];
        bool is_dialect = strstr(flag, "-std") || (i && string_ends_with(learners->flags.items[i - 1], "-std"));
        if (is_dialect || string_starts_with(flag, "-arch=")) strings_add(&control->flags, flag);
    }
}

static bool headers_fail_alone(const Builder *builder, const Piece *learners, const Finding *error, Error *why) {
    Piece control = {.kind = PIECE_CUDA, .name = xstrdup("headers.cu"), .whole_headers = true, .untrusted = true};
    copy_includes(learners, &control);
    builder_make(builder, &(Pieces){.items = (Piece *[]){&control}, .count = 1});
    Finding again = first_error(&control);
    bool same = control.outcome == PIECE_REJECTED && string_equal(again.message, error->message) &&
                string_equal(again.file, error->file) && again.line == error->line;
    if (same)
        error_format(why,
                     "CUDA %s, at %s, cannot compile the headers that this file includes, even with none of its "
                     "code; use a toolkit that suits this machine's compiler, and point CUDACXX to its nvcc. "
                     "nvcc said: %s:%d: %s",
                     builder->toolchain.version, builder->toolchain.nvcc, error->file, error->line, error->message);
    finding_free(&again);
    piece_free(&control);
    return same;
}

bool blame_toolkit(const Builder *builder, const Piece *rejected, Error *why) {
    // Every other kind of link was tried before the check began.
    if (rejected->kind == PIECE_LINK) return rejected->relocatable && !trial_run(builder, TRIAL_RELOCATABLE, why);
    Finding error = first_error(rejected);
    bool missing = error.message && string_ends_with(error.message, NO_SUCH_FILE);
    // With #error, a header says that it is being misused.
    bool in_library = error.message && error.file && error.file[0] == '/' && error.message[0] != '#';
    bool toolkits = (missing && lacks_header(builder, error.message, why)) ||
                    (in_library && headers_fail_alone(builder, rejected, &error, why));
    finding_free(&error);
    return toolkits;
}
