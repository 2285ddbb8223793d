#include "protocol/codes.h"

#include "base/text.h"

#define NAME(constant, name, ...) [constant] = name,
const char *const finding_code_names[FINDING_CODE_COUNT] = {FINDING_CODES(NAME)};

#define PROPERTIES(constant, name, ...) [constant] = {__VA_ARGS__},
static const struct {
    enum { ERROR, WARNING } severity;
    enum { LEARNER, WARPBOOK } at_fault;
    bool is_hang;
} properties[FINDING_CODE_COUNT] = {FINDING_CODES(PROPERTIES)};

const char *finding_code_name(FindingCode code) {
    return finding_code_names[code];
}

FindingCode finding_code_parse(const char *name) {
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++)
        if (string_equal(name, finding_code_names[code])) return code;
    return FINDING_NONE;
}

bool finding_code_is_error(FindingCode code) {
    return properties[code].severity == ERROR;
}

bool finding_code_is_ours(FindingCode code) {
    return properties[code].at_fault == WARPBOOK;
}

bool finding_code_is_hang(FindingCode code) {
    return properties[code].is_hang;
}
