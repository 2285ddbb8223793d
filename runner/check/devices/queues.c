#include "runner/check/devices/queues.h"

#include <string.h>

static bool mentions(const Text *text, const char *word) {
    return memmem(text_string(text), text->length, word, strlen(word)) != NULL;
}

// An object spells the name of each function that it calls.
static bool may_call(const ProgramBuild *program, const char *parts_of_names) {
    SCOPED(strings_free) Strings parts = {0};
    strings_split(&parts, parts_of_names, " ");
    VEC_EACH(object, &program->objects) {
        SCOPED(text_free) Text bytes = {0};
        if (!artifact_read(*object, ARTIFACT_OBJECT, &bytes)) return true;
        VEC_EACH(part, &parts)
            if (mentions(&bytes, *part)) return true;
    }
    return false;
}

bool queues_one_is_enough(const Check *check, const ProgramBuild *program) {
    if (!check_judges(check) || program->device_code->relocatable) return false;
    if (check->flags.libraries.count || check->flags.link.count) return false;
    // This stream is a constant, which leaves no name in an object.
    VEC_EACH(file, &check->submission.files)
        if (mentions(&file->bytes, "cudaStreamPerThread")) return false;
    // The last two end the functions for a stream per thread.
    return !may_call(program, "StreamCreate EventCreate GraphLaunch _ptsz _ptds");
}

bool queues_can_share_card(const Check *check, const ProgramBuild *program) {
    return queues_one_is_enough(check, program) && !may_call(program, "MemGetInfo");
}
