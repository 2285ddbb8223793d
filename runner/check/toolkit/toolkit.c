#include "runner/check/toolkit/toolkit.h"

#include "runner/check/compile/disk_space.h"
#include "runner/check/devices/probe.h"
#include "runner/check/toolkit/candidates.h"
#include "runner/check/toolkit/card.h"
#include "runner/check/toolkit/trial.h"

// From worst to best. Checks can use the last three.
typedef enum { FIT_NONE, FIT_NOT_NVCC, FIT_CANNOT_BUILD, FIT_UNKNOWN, FIT_PARTLY, FIT_NOT_FOR_CARD, FIT_WHOLLY } Fit;

// The slow trials are worth running only when `warpbook setup` has installed a toolkit to use instead.
static Fit measure_fit(Builder *builder, const char *nvcc, Card card, bool replaceable, Error *error) {
    if (!toolchain_examine(&builder->cache, nvcc, &builder->toolchain, error)) {
        toolchain_free(&builder->toolchain);
        return FIT_NOT_NVCC;
    }
    if (builder->options.sandbox) toolchain_find_wrappers(&builder->toolchain);
    TrialResult basic = trial_run(builder, TRIAL_BASIC, error);
    if (basic != TRIAL_PASSED) return basic == TRIAL_FAILED ? FIT_CANNOT_BUILD : FIT_UNKNOWN;
    if (replaceable && trial_run_all(builder, error) == TRIAL_FAILED) return FIT_PARTLY;
    return card_suits(card, &builder->toolchain) ? FIT_WHOLLY : FIT_NOT_FOR_CARD;
}

static Fit choose(Builder *builder, Error *error) {
    SCOPED(strings_free) Strings programs = {0};
    size_t machines_own = candidates_list(&programs);
    const char *named = environment_value("CUDACXX");
    if (named)
        error_format(error, "CUDACXX is '%s', which is not a program; set it to nvcc's path, or unset it", named);
    else
        error_format(error, "nvcc was not found; %s, or put yours on PATH (on a cluster, `module load cuda`)",
                     toolchain_remedy());
    Card card = programs.count > 1 ? card_find(&builder->cache) : (Card){0};
    Fit best = FIT_NONE;
    for (size_t i = 0; i < programs.count && best != FIT_WHOLLY; i++) {
        Builder trying = *builder;
        Error trouble = {""};
        bool replaceable = machines_own < programs.count && i + 1 < programs.count;
        Fit fit = measure_fit(&trying, programs.items[i], card, replaceable, &trouble);
        toolchain_free(fit > best ? &builder->toolchain : &trying.toolchain);
        if (fit <= best) continue;
        best = fit;
        builder->toolchain = trying.toolchain;
        *error = trouble;
    }
    return best;
}

// With too little room every toolkit would seem broken.
static bool open_cache(Builder *builder, Error *error) {
    return cache_open(&builder->cache, error) && disk_space_suffices(builder->cache.root, error);
}

bool toolkit_open(Builder *builder, const BuildOptions *options, Error *error) {
    *builder = (Builder){.options = options ? *options : (BuildOptions){0}};
    return open_cache(builder, error) && choose(builder, error) >= FIT_PARTLY;
}

bool toolkit_open_untried(Builder *builder, Error *error) {
    *builder = (Builder){.cached_only = true};
    return cache_open(&builder->cache, error) && choose(builder, error) >= FIT_PARTLY;
}

static ToolkitState assess(Builder *builder, Card card, Error *why) {
    TrialResult result = trial_run_all(builder, why);
    if (result != TRIAL_PASSED) return result == TRIAL_FAILED ? TOOLKIT_LACKING : TOOLKIT_UNKNOWN;
    const Toolchain *toolchain = &builder->toolchain;
    ProbedGpu gpu;
    // NVIDIA's compatibility packages let some cards run a toolkit that is too new for their driver.
    if (card_suits(card, toolchain) || probe_gpu(builder, false, &gpu, why)) {
        error_format(why, "CUDA %s, at %s, is ready", toolchain->version, toolchain->nvcc);
        return TOOLKIT_READY;
    }
    error_format(why, "CUDA %s, at %s, is too new for this machine's card (sm_%d) or its driver (%d)",
                 toolchain->version, toolchain->nvcc, card.architecture, card.driver);
    return TOOLKIT_WRONG_FOR_CARD;
}

ToolkitAssessment toolkit_assess(void) {
    SCOPED(builder_close) Builder builder = {0};
    ToolkitAssessment assessment = {.state = TOOLKIT_UNKNOWN};
    if (!open_cache(&builder, &assessment.account)) return assessment;
    Card card = card_find(&builder.cache);
    assessment.best_cuda = card_best_cuda(card);
    Fit fit = choose(&builder, &assessment.account);
    if (fit >= FIT_PARTLY) {
        assessment.nvcc = xstrdup(builder.toolchain.nvcc);
        assessment.state = assess(&builder, card, &assessment.account);
    } else if (fit != FIT_UNKNOWN) {
        assessment.state = TOOLKIT_LACKING;
    }
    return assessment;
}
