// The judge's program. See kernels/support/README.md.
#include "common/session.h"
#include "judge/output.h"
#include "judge/verdict.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

namespace checker {
namespace {

const int INTERFACE_VERSION = 1;
const int SIGNAL_DESCRIPTOR = 5;
const size_t ROOM_FOR_DRIVER = size_t{2} << 30;

void write_string(const char *value) {
    putchar('"');
    for (; *value; value++) {
        auto byte = static_cast<unsigned char>(*value);
        if (byte < ' ' || byte == '"' || byte == '\\')
            printf("\\u%04x", byte);
        else
            putchar(byte);
    }
    putchar('"');
}

void check_cases() {
    bool any_for_learners = false;
    for (const Case &each : cases) {
        if (each.share < 1) give_up("the case \"%s\" needs a weight of at least 1", each.name);
        for (const Case *earlier = cases.begin(); earlier != &each; earlier++)
            if (strcmp(earlier->name, each.name) == 0) give_up("two cases are both called \"%s\"", each.name);
        any_for_learners |= !each.is_grading_only;
    }
    if (!any_for_learners) give_up("a checker needs at least one case that is not grading_only()");
}

void list_cases() {
    check_cases();
    JsonLine("checker").number("version", INTERFACE_VERSION);
    int index = 0;
    for (const Case &each : cases)
        JsonLine("case")
            .number("index", index++)
            .string("name", each.name)
            .string("part", each.part_name)
            .number("weight", each.share)
            .flag("grading_only", each.is_grading_only)
            .flag("fresh", each.is_fresh)
            .flag("measured", each.is_measured);
}

void judge_case() {
    if (verdict_begin()) {
        judge();
        if (take_demand_for_kernels() && !failed()) verdict_judge_decoy_run();
        must(cudaGetLastError(), "launching a checker kernel");
        must(cudaDeviceSynchronize(), "running a checker kernel");
    }
    verdict_end();
}

// The driver is starting too, and must not find the card taken or full.
void start_device_if_shared() {
    int mode;
    if (cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, 0) != cudaSuccess || mode != cudaComputeModeDefault)
        return;
    size_t free_bytes, all_bytes;
    must(cudaMemGetInfo(&free_bytes, &all_bytes), "starting the device");
    if (free_bytes < ROOM_FOR_DRIVER) must(cudaDeviceReset(), "leaving the device");
}

void wait_for_drivers() {
    start_device_if_shared();
    uint64_t signal;
    if (TEMP_FAILURE_RETRY(read(SIGNAL_DESCRIPTOR, &signal, sizeof signal)) <= 0) give_up("no word came to begin");
}

} // namespace

JsonLine::JsonLine(const char *kind) {
    printf("{\"record\": \"%s\"", kind);
}

JsonLine::~JsonLine() {
    puts("}");
}

JsonLine &JsonLine::string(const char *key, const char *value) {
    printf(", \"%s\": ", key);
    if (value)
        write_string(value);
    else
        fputs("null", stdout);
    return *this;
}

JsonLine &JsonLine::number(const char *key, double value) {
    printf(", \"%s\": %.15g", key, value);
    return *this;
}

JsonLine &JsonLine::number_or_null(const char *key, double value) {
    return value != 0 ? number(key, value) : string(key, nullptr);
}

JsonLine &JsonLine::flag(const char *key, bool value) {
    printf(", \"%s\": %s", key, value ? "true" : "false");
    return *this;
}

} // namespace checker

int main(int count, char **arguments) {
    using namespace checker;
    // The judge uses one stream, and a GPU starts in less than half the time with one work queue.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    bool is_early = count > 1 && strcmp(arguments[1], "judge-later") == 0;
    if (is_early) wait_for_drivers();
    if (count == 2 && strcmp(arguments[1], "list") == 0)
        list_cases();
    else if (is_early || (count > 1 && strcmp(arguments[1], "judge") == 0))
        session_run(count - 2, arguments + 2, judge_case);
    else
        give_up("expected `list` or `judge SEED FOLDER INDEX...`");
    if (fflush(stdout) != 0) give_up("cannot write the verdicts");
    return EXIT_SUCCESS;
}
