#include "runner/check/compile/programs.h"

#include <string.h>

#include "runner/build/diagnostics.h"
#include "runner/build/trim/trim.h"
#include "runner/check/compile/build_findings.h"
#include "runner/check/devices/device.h"
#include "runner/os/files/install.h"

// The PTX that the simulator reads also makes machine code for any later card, so one compile serves both.
enum { SHARED_PTX = 80 };

typedef struct {
    Pieces common, driver, judge; // for every device
    Piece *crash;
} Support;

static int ptx_architecture(const Check *check, const Target *target, bool learners) {
    const Architectures *known = &check->builder.toolchain.architectures;
    int wanted = learners && check->flags.architecture > SHARED_PTX ? check->flags.architecture : SHARED_PTX;
    int chosen = known->items[0];
    VEC_EACH(architecture, known) {
        if (*architecture <= wanted && *architecture <= target->architecture) chosen = *architecture;
    }
    return chosen;
}

static bool share_ptx(const Check *check) {
    return check->target_count == 2 &&
           ptx_architecture(check, &check->targets[0], true) == ptx_architecture(check, &check->targets[1], true);
}

static void compile_for(const Check *check, Piece *piece, const Target *targets, size_t count) {
    Architectures machines = {0};
    for (size_t i = 0; i < count; i++) {
        int architecture = targets[i].architecture;
        if (architectures_contain(&check->builder.toolchain.architectures, architecture) &&
            !architectures_contain(&machines, architecture))
            VEC_PUSH(&machines, architecture);
        if (targets[i].device->simulated) piece->register_architecture = architecture;
    }
    piece_set_architectures(piece, ptx_architecture(check, targets, piece->untrusted), &machines);
    VEC_FREE(&machines);
}

static Piece *learner_piece(Check *check, const Target *targets, size_t count) {
    Piece *piece = check_new_piece(check, PIECE_CUDA);
    piece->name = xstrdup(check->name);
    text_add(&piece->source, text_string(&submission_main(&check->submission)->bytes));
    piece->submission = &check->submission;
    piece->untrusted = true;
    piece->relocatable = check->flags.relocatable;
    piece->written_ptx = targets->device->simulated;
    compile_for(check, piece, targets, count);
    // A call that the optimiser turns into a jump would leave no frame to give its line.
    strings_split(&piece->flags, "-lineinfo -Xcompiler -g1,-fno-optimize-sibling-calls", " ");
#ifdef __aarch64__
    // Here a division by zero would quietly give 0. guest/crash.cpp makes it the crash that it is on x86-64.
    strings_split(&piece->flags, "-Xcompiler -fsanitize=integer-divide-by-zero", " ");
#endif
    strings_add_all(&piece->flags, &check->flags.compile);
    piece->whole_headers = trim_could_hide_errors(text_string(&piece->source), &check->flags.compile);
    const char *folder = check->submission.folder;
    if (check_reads_folder(check)) piece_add_link(piece, PIECE_HERE, folder[0] ? folder : ".");
    return piece;
}

static Piece *checker_piece(Check *check, PieceKind kind, const char *path, const char *flags) {
    Piece *piece = check_file_piece(check, kind, path);
    char *support = path_join(install_data_folder(), "kernels/support");
    char *include = path_join(install_data_folder(), "simulator/include");
    piece_add_link(piece, "support", support);
    piece_add_link(piece, "include", include);
    strings_split(&piece->flags, "-std=c++17 -Isupport -Iinclude", " ");
    strings_split(&piece->flags, flags, " ");
    free(include);
    free(support);
    return piece;
}

// `card` is the GPU for which to add the folder's .cu files, or NULL to add its .cpp files.
static void add_support(Check *check, const char *subfolder, const Target *card, Pieces *pieces) {
    char *folder = xasprintf("%s/kernels/support/%s", install_data_folder(), subfolder);
    Strings names = {0};
    Error ignored; // the checker will not compile either, and says which header is missing
    folder_list(folder, &names, &ignored);
    VEC_EACH(name, &names) {
        if (!string_ends_with(*name, card ? ".cu" : ".cpp")) continue;
        char *path = path_join(folder, *name);
        VEC_PUSH(pieces, checker_piece(check, card ? PIECE_CUDA : PIECE_HOST, path, card ? "" : "-O1"));
        if (card) compile_for(check, VEC_LAST(pieces), card, 1);
        free(path);
    }
    strings_free(&names);
    free(folder);
}

static void add_objects(Program *program, const Pieces *objects) {
    VEC_EACH(object, objects) VEC_PUSH(&program->objects, *object);
}

static void begin_program(Check *check, const Target *target, Program *program, Piece *device_code) {
    program->device_code = device_code;
    VEC_PUSH(&program->objects, device_code);
    target->device->add_objects(check, program);
}

static void plan_checker(Check *check, Target *target, Piece *judge_half, const Support *support) {
    begin_program(check, target, &target->driver, target->learner);
    target->driver.wraps_main = true;
    VEC_PUSH(&target->driver.objects, support->crash);
    add_objects(&target->driver, &support->driver);
    add_objects(&target->driver, &support->common);
    if (!target->device->simulated) add_support(check, "driver", target, &target->driver.objects);
    begin_program(check, target, &target->judge, judge_half);
    add_objects(&target->judge, &support->judge);
    add_objects(&target->judge, &support->common);
}

// Pieces are built in the order of their making: the learner's first, for early errors, and then the slowest.
static void plan(Check *check) {
    const char *checker = check_judges(check) ? check->request->exercise->checker_path : NULL;
    size_t sharing = share_ptx(check) ? 2 : 1;
    Piece *judge_halves[COUNT_OF(check->targets)] = {0};
    for (size_t i = 0; i < check->target_count; i += sharing) {
        Piece *learner = learner_piece(check, &check->targets[i], sharing);
        Piece *judge_half = checker ? checker_piece(check, PIECE_CUDA, checker, "--extended-lambda") : NULL;
        if (judge_half) compile_for(check, judge_half, &check->targets[i], sharing);
        for (size_t k = i; k < i + sharing; k++) check->targets[k].learner = learner, judge_halves[k] = judge_half;
    }
    Support support = {.crash = check_data_piece(check, PIECE_HOST, "runner/check/guest/crash.cpp")};
    if (checker) {
        VEC_PUSH(&support.driver, checker_piece(check, PIECE_HOST, checker, "-x c++ -DWARPBOOK_DRIVER"));
        add_support(check, "common", NULL, &support.common);
        add_support(check, "driver", NULL, &support.driver);
        add_support(check, "judge", NULL, &support.judge);
    }
    for (size_t i = 0; i < check->target_count; i++) {
        Target *target = &check->targets[i];
        if (checker) plan_checker(check, target, judge_halves[i], &support);
        if (checker && (!check->request->sanitize || target->device->simulated)) continue;
        begin_program(check, target, &target->own_main, target->learner);
        VEC_PUSH(&target->own_main.objects, support.crash);
    }
    VEC_FREE(&support.common);
    VEC_FREE(&support.driver);
    VEC_FREE(&support.judge);
}

static bool wants_relocatable(const Check *check) {
    const Piece *learner = check->targets[0].learner, *other = check->targets[check->target_count - 1].learner;
    return !check_judges(check) && !learner->relocatable &&
           (diagnostics_want_relocatable(text_string(&learner->log)) ||
            diagnostics_want_relocatable(text_string(&other->log)));
}

static void compile_learner_again(Check *check) {
    for (size_t i = 0; i < check->target_count; i++) {
        Piece *learner = check->targets[i].learner;
        learner->outcome = PIECE_PENDING;
        text_truncate(&learner->log, 0);
        cache_release(&learner->folder);
    }
    builder_make(&check->builder, &check->pieces);
}

static bool compile(Check *check) {
    builder_make(&check->builder, &check->pieces);
    if (wants_relocatable(check)) {
        check_note(check, "compiled with -rdc=true, which launching kernels from a kernel needs");
        for (size_t i = 0; i < check->target_count; i++) check->targets[i].learner->relocatable = true;
        compile_learner_again(check);
    }
    return build_findings_add(check, &check->pieces);
}

static void plan_link(Check *check, const Target *target, Program *program, Pieces *links) {
    Piece *earlier = program->linked;
    if (!program->objects.count || (earlier && earlier->outcome != PIECE_REJECTED)) return;
    Strings undefined = {0};
    if (earlier) diagnostics_undefined(text_string(&earlier->log), &undefined);
    if (earlier && !undefined.count) return;

    Piece *link = program->linked = check_new_piece(check, PIECE_LINK);
    VEC_EACH(object, &program->objects) piece_add_object(link, *object);
    if (program->wraps_main) strings_split(&link->flags, "-Xlinker --wrap=main", " ");
    if (link->untrusted) {
        strings_add_all(&link->flags, &check->flags.link);
        VEC_EACH(file, &check->flags.files) key_add_stamp(&link->inputs, *file);
    }
    if (target->device->add_runtime(check, target, program, &undefined))
        VEC_PUSH(links, link);
    else
        program->linked = earlier;
    strings_free(&undefined);
}

// A second round lets the device supply what the first could not find. Returns whether all are linked.
static bool make_links(Check *check, Pieces *results) {
    Pieces links = {0};
    for (int round = 0; round < 2; round++) {
        links.count = results->count = 0;
        for (size_t i = 0; i < check->target_count; i++) {
            Target *target = &check->targets[i];
            Program *programs[] = {&target->driver, &target->own_main, &target->judge};
            for (size_t k = 0; k < COUNT_OF(programs); k++) {
                if (!round) programs[k]->linked = NULL;
                plan_link(check, target, programs[k], &links);
                if (programs[k]->linked) VEC_PUSH(results, programs[k]->linked);
            }
        }
        builder_make(&check->builder, &links);
    }
    VEC_FREE(&links);
    VEC_EACH(link, results) {
        if ((*link)->outcome != PIECE_BUILT) return false;
    }
    return true;
}

// Trimming might have left out a definition, so a linker's error too is believed only of the whole text.
static bool link_all(Check *check) {
    Pieces results = {0};
    bool compiled = true;
    if (!make_links(check, &results) && piece_is_trimmed(check->targets[0].learner)) {
        for (size_t i = 0; i < check->target_count; i++) check->targets[i].learner->whole_headers = true;
        compile_learner_again(check);
        for (size_t i = 0; i < check->target_count; i++) compiled &= check->targets[i].learner->outcome == PIECE_BUILT;
        if (compiled) make_links(check, &results);
    }
    bool linked = build_findings_add(check, compiled ? &results : &check->pieces);
    VEC_FREE(&results);
    return linked;
}

// A path in a flag goes through nvcc's lists and then its shell.
static bool flags_suit_nvcc(const Strings *flags, Findings *findings) {
    VEC_EACH(flag, flags) {
        bool unfit = strpbrk(*flag, "\"'`,") || strstr(*flag, "$(") || strstr(*flag, "${");
        if (**flag != '/' || !unfit || !path_exists(*flag)) continue;
        findings_add(findings, "no-toolchain", "nvcc cannot take the path %s in a flag", *flag)->help =
            xstrdup("Move those files to a folder whose path has no quote, comma or '$'.");
        return false;
    }
    return true;
}

// In LD_LIBRARY_PATH, nothing can escape a separator or one of the loader's own variables.
static bool simulator_can_load(Findings *findings) {
    static const char *const unfit[] = {":", ";", "$ORIGIN", "$LIB", "$PLATFORM"};
    for (size_t i = 0; i < COUNT_OF(unfit); i++) {
        if (!strstr(install_library_folder(), unfit[i])) continue;
        findings_add(findings, "no-toolchain", "the simulator cannot be loaded from %s, because that path has '%s'",
                     install_library_folder(), unfit[i])
            ->help = xasprintf("Move warpbook to a folder whose path has no '%s'.", unfit[i]);
        return false;
    }
    return true;
}

static bool paths_are_usable(const Check *check) {
    Findings *findings = &check->report->findings;
    return flags_suit_nvcc(&check->flags.compile, findings) && flags_suit_nvcc(&check->flags.link, findings) &&
           (!check->targets[0].device->simulated || simulator_can_load(findings));
}

bool programs_build(Check *check) {
    if (!paths_are_usable(check)) return false;
    double started = clock_seconds();
    plan(check);
    bool built = compile(check);
    check_time(check, "compile", started);
    if (!built) return false;
    started = clock_seconds();
    built = link_all(check);
    check_time(check, "link", started);
    return built;
}
