#include "runner/check/doctor.h"

#include <string.h>

#include "runner/check/compile/disk_space.h"
#include "runner/check/devices/device.h"
#include "runner/check/devices/probe.h"
#include "runner/check/toolkit/toolkit.h"
#include "runner/check/toolkit/trial.h"
#include "runner/os/files/install.h"

typedef struct {
    Diagnoses *diagnoses;
    void (*on_trying)(const char *name);
    Builder builder;
} Doctor;

static void begin(Doctor *doctor, const char *name) {
    VEC_PUSH(doctor->diagnoses, (Diagnosis){.name = name});
    if (doctor->on_trying) doctor->on_trying(name);
}

// Takes over the detail, and returns whether all is well.
static bool conclude(Doctor *doctor, Health health, char *detail) {
    VEC_LAST(doctor->diagnoses).health = health;
    VEC_LAST(doctor->diagnoses).detail = detail;
    return health == HEALTH_OK;
}

static bool try_cache(Doctor *doctor) {
    begin(doctor, "cache");
    SCOPED(cache_close) Cache cache = {0};
    Error error;
    if (!cache_open(&cache, &error) || !disk_space_suffices(cache.root, &error))
        return conclude(doctor, HEALTH_PROBLEM, xstrdup(error.message));
    return conclude(doctor, HEALTH_OK,
                    xasprintf("%zu of %zu MiB used in %s", path_size(cache.root) >> 20, cache.limit >> 20, cache.root));
}

// One that is there and cannot build is the next trial's to report.
static bool try_toolkit(Doctor *doctor) {
    begin(doctor, "toolkit");
    const Toolchain *toolchain = &doctor->builder.toolchain;
    Error error;
    if (!toolkit_open(&doctor->builder, NULL, &error) && !toolchain->nvcc)
        return conclude(doctor, HEALTH_PROBLEM, xstrdup(error.message));
    return conclude(doctor, HEALTH_OK,
                    xasprintf("CUDA %s at %s, for sm_%d to sm_%d", toolchain->version, toolchain->nvcc,
                              toolchain->architectures.items[0], VEC_LAST(&toolchain->architectures)));
}

static bool try_building(Doctor *doctor, const char *name, ToolkitTrial trial, const char *success) {
    begin(doctor, name);
    Error error;
    bool works = trial_run(&doctor->builder, trial, &error) == TRIAL_PASSED;
    return conclude(doctor, works ? HEALTH_OK : HEALTH_PROBLEM, xstrdup(works ? success : error.message));
}

static bool try_simulator(Doctor *doctor) {
    begin(doctor, "simulator");
    Error error;
    if (!sim_installed(&error))
        return conclude(doctor, WARPBOOK_SIMULATOR ? HEALTH_PROBLEM : HEALTH_ABSENT, xstrdup(error.message));
    SCOPED(submission_free) Submission probe = {0};
    SCOPED(report_free) Report report = {0};
    if (submission_read(&probe, install_data_path(PROBE_SOURCE), &error))
        check_run(&(CheckRequest){.submission = &probe, .device = DEVICE_SIM}, &report);
    else
        text_add(&report.output, error.message);
    bool works = report.verdict == VERDICT_PASS && strstr(text_string(&report.output), "cudaSuccess");
    const char *reason = report.findings.count ? report.findings.items[0].message : text_string(&report.output);
    char *detail = works ? xstrdup("ran a test kernel") : xasprintf("a test kernel failed: %s", reason);
    return conclude(doctor, works ? HEALTH_OK : HEALTH_PROBLEM, detail);
}

static bool try_gpu(Doctor *doctor) {
    begin(doctor, "gpu");
    ProbedGpu gpu;
    Error error;
    if (!probe_gpu(&doctor->builder, true, &gpu, &error))
        return conclude(doctor, probe_driver_present() ? HEALTH_PROBLEM : HEALTH_ABSENT, xstrdup(error.message));
    return conclude(doctor, HEALTH_OK,
                    xasprintf("%s (sm_%d) ran a test kernel; its driver supports CUDA up to %d.%d", gpu.name,
                              gpu.architecture, gpu.driver_release / 1000, gpu.driver_release % 1000 / 10));
}

static void try_sanitizer(Doctor *doctor) {
    begin(doctor, "sanitizer");
    char *path = toolchain_program(&doctor->builder.toolchain, "compute-sanitizer");
    conclude(doctor, path ? HEALTH_OK : HEALTH_ABSENT,
             path ? path : xstrdup("compute-sanitizer is not installed; only --sanitize needs it"));
}

bool doctor_examine(Diagnoses *diagnoses, void (*on_trying)(const char *name)) {
    Doctor doctor = {.diagnoses = diagnoses, .on_trying = on_trying};
    bool builds = try_cache(&doctor) && try_toolkit(&doctor) &&
                  try_building(&doctor, "compiler", TRIAL_BASIC,
                               "nvcc and the host compiler built a test kernel, with whole headers");
    if (builds) {
        try_building(&doctor, "rdc", TRIAL_RELOCATABLE, "built a program with -rdc, whose kernel launches a kernel");
        try_building(&doctor, "libraries", TRIAL_LIBRARIES,
                     "compiled a kernel that uses CUB, with the usual C++ and CUDA headers");
    }
    bool simulator = builds && try_simulator(&doctor), gpu = builds && try_gpu(&doctor);
    if (gpu) try_sanitizer(&doctor);
    builder_close(&doctor.builder);
    return simulator || gpu;
}

void diagnoses_free(Diagnoses *diagnoses) {
    VEC_EACH(diagnosis, diagnoses) free(diagnosis->detail);
    VEC_FREE(diagnoses);
}
