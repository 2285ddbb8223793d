#include "runner/check/toolkit/trial.h"

#include "runner/check/build/diagnostics.h"
#include "runner/os/install.h"

static const struct {
    const char *source;
    const char *link_flags; // NULL only compiles
    const char *task;       // to follow "cannot"
} trials[] = {
    [TRIAL_BASIC] = {"runner/check/guest/trial_basic.cu",
                     "--cudart none --cudadevrt none --no-device-link -Xlinker --unresolved-symbols=ignore-all",
                     "build a correct program with this machine's compiler and C library"},
    [TRIAL_RELOCATABLE] = {"runner/check/guest/trial_relocatable.cu", "", "build a correct program with -rdc"},
    [TRIAL_LIBRARIES] = {"runner/check/guest/trial_libraries.cu", NULL,
                         "compile a correct program that uses CUB and the C++ library"},
};

static bool make(const Builder *builder, Trial trial, Piece *piece, Error *error) {
    builder_make(builder, &(Pieces){.items = &piece, .count = 1});
    // It stays pending only when the builder may not compile, and then nothing speaks against the toolkit.
    if (piece->outcome == PIECE_BUILT || piece->outcome == PIECE_PENDING) return true;
    const char *log = text_string(&piece->log);
    LogCause cause = diagnostics_cause(log);
    if (piece->outcome != PIECE_REJECTED || cause == CAUSE_HOST_COMPILER || cause == CAUSE_MACHINE) {
        char *explanation = builder_explain_failure(builder, piece);
        error_format(error, "%s", explanation);
        free(explanation);
        return false;
    }
    char *summary = diagnostics_summary(log);
    error_format(error, "CUDA %s, at %s, cannot %s; %s. nvcc said: %s", builder->toolchain.version,
                 builder->toolchain.nvcc, trials[trial].task, toolchain_remedy(), summary);
    free(summary);
    return false;
}

bool trial_run(const Builder *builder, Trial trial, Error *error) {
    int oldest = builder->toolchain.architectures.items[0];
    bool relocatable = trial == TRIAL_RELOCATABLE;
    Piece object = {.kind = PIECE_CUDA, .whole_headers = true, .relocatable = relocatable};
    Piece program = {.kind = PIECE_LINK, .relocatable = relocatable};
    char *source = path_join(install_data_folder(), trials[trial].source);
    piece_read_source(&object, source);
    piece_set_architectures(&object, oldest, &(Architectures){.items = &oldest, .count = 1});
    bool works = make(builder, trial, &object, error);
    if (object.outcome == PIECE_BUILT && trials[trial].link_flags) {
        piece_add_object(&program, &object);
        strings_addf(&program.flags, "-arch=sm_%d", oldest);
        strings_split(&program.flags, trials[trial].link_flags, " ");
        works = make(builder, trial, &program, error);
    }
    free(source);
    piece_free(&program);
    piece_free(&object);
    return works;
}

bool trial_run_all(const Builder *builder, Error *error) {
    return trial_run(builder, TRIAL_BASIC, error) && trial_run(builder, TRIAL_RELOCATABLE, error) &&
           trial_run(builder, TRIAL_LIBRARIES, error);
}
