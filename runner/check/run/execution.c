#include "runner/check/run/execution.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runner/os/files/install.h"

enum { CHECK_SECONDS = 20, RUN_SECONDS = 60, JUDGE_SECONDS = 120, WRAPPER_SLOWDOWN = 5 };
enum { RECORDS_LIMIT = 64 << 20, STACK_LIMIT = 1 << 16 };

static ProcessLimits choose_limits(const Check *check, const Execution *execution) {
    bool judges = check_judges(check);
    double seconds = judges ? CHECK_SECONDS : RUN_SECONDS;
    if (check->request->time_limit > 0) seconds = check->request->time_limit;
    if (execution->mode == SIM_MODE_PLAIN) seconds = JUDGE_SECONDS;
    if (execution->wrapper) seconds *= WRAPPER_SLOWDOWN;
    size_t memory = (size_t)(judges ? 4 : 8) << 30;
    if (check->request->memory_limit && execution->mode != SIM_MODE_PLAIN) memory = check->request->memory_limit;
    return (ProcessLimits){.cpu_seconds = seconds,
                           .idle_seconds = seconds,
                           .wall_seconds = seconds,
                           .memory_bytes = memory,
                           .output_bytes = (size_t)(judges ? 16 : 128) << 20,
                           .file_bytes = (size_t)(judges ? 256 : 4096) << 20,
                           .disk_bytes = (size_t)1 << 30,
                           .processes = 64,
                           .threads = 1024};
}

static void add_library_path(const Check *check, RunSetup *setup) {
    Text *path = &setup->library_path;
    VEC_EACH(file, &check->flags.files) {
        if (path_is_folder(*file)) text_addf(path, ":%s", *file);
    }
    const char *inherited = getenv("LD_LIBRARY_PATH");
    if (inherited && inherited[0]) text_addf(path, ":%s", inherited);
    VEC_EACH(folder, &check->builder.toolchain.folders) {
        if (check->flags.libraries.count) text_addf(path, ":%s/lib64:%s/lib", *folder, *folder);
    }
    if (path->length) strings_addf(&setup->environment, "LD_LIBRARY_PATH=%s", path->data + 1);
}

// A file that outlives a program that crashes. It is in memory, or a full disk would swallow findings.
static int open_channel(void) {
    int descriptor = memfd_create("channel", MFD_CLOEXEC);
    if (descriptor >= 0) fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

static void close_channel(int descriptor, size_t limit, Text *content) {
    if (descriptor < 0) return;
    descriptor_read(descriptor, limit, content);
    close(descriptor);
}

static void describe_access(const Check *check, const Execution *execution, SandboxPolicy *access) {
    access->writable = execution->folder ? execution->folder : check->scratch.path;
    strings_add(&access->readable, execution->program->linked->folder.path);
    strings_add(&access->readable, execution->program->device_code->folder.path);
    strings_add_all(&access->readable, &check->builder.toolchain.folders);
    strings_addf(&access->readable, "%s/%s", install_library_folder(), SIM_LIBRARY);
    strings_addf(&access->readable, "%s/carried", install_library_folder());
}

void execution_run(Check *check, Execution *execution) {
    const Device *device = execution->target->device;
    SCOPED(strings_free) Strings arguments = {0};
    if (execution->wrapper) strings_add_all(&arguments, execution->wrapper);
    strings_addf(&arguments, "%s/%s", execution->program->linked->folder.path, ARTIFACT_PROGRAM);
    if (execution->arguments) strings_add_all(&arguments, execution->arguments);
    RunSetup setup = {.program = execution->program,
                      .mode = execution->mode,
                      .waits_for_typing = execution->gets_input && isatty(STDIN_FILENO),
                      .limits = choose_limits(check, execution)};
    device->prepare(check, &setup);
    add_library_path(check, &setup);

    bool replays = !execution->last_with_input || check->input.seen.length || check->input.ended;
    ProcessSpec spec = {.arguments = arguments.items,
                        .environment = setup.environment.items,
                        .folder = execution->folder,
                        .limits = setup.limits,
                        .inherit_input = execution->gets_input && !replays,
                        .input = execution->gets_input ? &check->input : NULL,
                        .echo = execution->echo,
                        .passed = {open_channel(), open_channel()}, // records, and guest/crash.cpp's
                        .passed_count = 2};
    describe_access(check, execution, &setup.policy);
    if (execution->program->linked->untrusted) sandbox_apply(check->request->sandbox, &setup.policy, &spec);
    execution->result = process_run(&spec);

    SCOPED(text_free) Text records = {0};
    close_channel(spec.passed[0], RECORDS_LIMIT, &records);
    close_channel(spec.passed[1], STACK_LIMIT, &execution->stack);
    records_parse(records.data, device->writes_records ? records.length : 0, &execution->records);
    if (device->writes_records && records.length >= RECORDS_LIMIT)
        findings_add(&execution->records.findings, FINDING_UNSUPPORTED,
                     "the simulator's records passed the limit of %d MiB, and the rest were not read",
                     RECORDS_LIMIT >> 20)
            ->help = xstrdup("Launch fewer kernels, or use --device gpu.");
    strings_free(&setup.policy.readable);
    strings_free(&setup.environment);
    text_free(&setup.library_path);
}

void execution_free(Execution *execution) {
    process_result_free(&execution->result);
    records_free(&execution->records);
    text_free(&execution->stack);
}
