#include "simulator/runtime/session.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "simulator/checks/host.h"
#include "simulator/checks/record.h"
#include "simulator/measure/trace/trace.h"
#include "simulator/runtime/runtime.h"
#include "simulator/simulation/simulation.h"

#define DEFAULT_MEMORY (UINT64_C(2) << 30)

static const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static uint64_t number_setting(Runtime *runtime, const char *name, uint64_t fallback) {
    const char *value = setting(name, NULL);
    if (!value) return fallback;
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    if (*end || errno || *value == '-')
        session_unsupported(runtime, NO_PLACE, "%s must be a number, not '%s'", name, value);
    return number;
}

static void each_line(Runtime *runtime, const char *lines, void (*visit)(Runtime *runtime, const char *line)) {
    char *copy = xstrdup(lines), *rest;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) visit(runtime, line);
    free(copy);
}

static Text read_input(Runtime *runtime, const char *path) {
    Text text = {0};
    FILE *file = fopen(path, "re");
    char chunk[1 << 14];
    for (size_t length; file && (length = fread(chunk, 1, sizeof chunk, file));) text_add_bytes(&text, chunk, length);
    if (!file || ferror(file))
        session_unsupported(runtime, NO_PLACE, "the simulator cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return text;
}

static void load_module(Runtime *runtime, const char *path) {
    static const char directive[] = ".target sm_";
    Text ptx = read_input(runtime, path);
    const char *target = strstr(text_string(&ptx), directive);
    if (target && !runtime->session.ptx_target)
        runtime->session.ptx_target = (int)strtol(target + strlen(directive), NULL, 10);
    Error error;
    if (!executable_add_module(&executable, text_string(&ptx), ptx.length, &error))
        session_unsupported(runtime, NO_PLACE, "the simulator cannot read the PTX in %s: %s", path, error.message);
    text_free(&ptx);
}

static void load_optimised(Runtime *runtime, const char *path) {
    Text ptx = read_input(runtime, path);
    Error error;
    if (!executable_add_optimised(&executable, text_string(&ptx), ptx.length, &error))
        session_unsupported(runtime, NO_PLACE, "the simulator cannot read the PTX in %s: %s", path, error.message);
    text_free(&ptx);
}

static void set_register_count(Runtime *runtime, const char *line) {
    (void)runtime;
    size_t length = strcspn(line, " ");
    char *symbol = xstrndup(line, length);
    Kernel *kernel = executable_kernel(&executable, symbol);
    if (kernel) kernel->registers = (uint32_t)strtoul(line + length, NULL, 10);
    free(symbol);
}

static void load_program(Runtime *runtime) {
    each_line(runtime, setting("WARPBOOK_SIM_PTX", ""), load_module);
    each_line(runtime, setting("WARPBOOK_SIM_OPTIMISED_PTX", ""), load_optimised);
    Error error;
    if (!machine_link(&error))
        session_unsupported(runtime, NO_PLACE, "the simulator cannot link the PTX: %s", error.message);
    const char *path = setting("WARPBOOK_SIM_REGISTERS", NULL);
    if (path) {
        Text counts = read_input(runtime, path);
        each_line(runtime, text_string(&counts), set_register_count);
        text_free(&counts);
    }
    Buffer *variable;
    for (size_t i = 0; (variable = buffer_at(i)); i++)
        if (variable->kind == BUFFER_MANAGED) guard_add(&runtime->guard, variable);
}

static CheckMode chosen_mode(Runtime *runtime) {
    static const char *const names[] = {[MODE_CHECK] = "check", [MODE_PROFILE] = "profile", [MODE_PLAIN] = "plain"};
    const char *name = setting("WARPBOOK_SIM_MODE", names[MODE_CHECK]);
    for (CheckMode mode = 0; mode < COUNT_OF(names); mode++)
        if (!strcmp(name, names[mode])) return mode;
    session_unsupported(runtime, NO_PLACE, "WARPBOOK_SIM_MODE must be check, profile or plain, not '%s'", name);
}

void session_select_gpu(Runtime *runtime) {
    const char *model = setting("WARPBOOK_SIM_GPU", "small");
    if (!gpu_select(model))
        session_unsupported(runtime, NO_PLACE, "WARPBOOK_SIM_GPU must be small or h100, not '%s'", model);
}

void session_start(Runtime *runtime) {
    if (runtime->session.owner) return;
    runtime->session.owner = getpid();
    this_thread.in_machine = true;
    session_select_gpu(runtime);
    buffer_set_capacity(number_setting(runtime, "WARPBOOK_SIM_MEMORY", DEFAULT_MEMORY));
    checks_start(chosen_mode(runtime));
    const char *traces = setting("WARPBOOK_SIM_TRACE", "");
    if (!trace_start(traces))
        session_unsupported(runtime, NO_PLACE, "WARPBOOK_SIM_TRACE must be all or a list of pictures, not '%s'",
                            traces);
    machine_start((MachineSettings){.seed = number_setting(runtime, "WARPBOOK_SIM_SEED", 0),
                                    .max_steps = number_setting(runtime, "WARPBOOK_SIM_STEPS", UINT64_MAX)});
    load_program(runtime);
    this_thread.in_machine = false;
}

static void write_end(Runtime *runtime, const char *stopped) {
    if (runtime->session.owner) checks_finish();
    findings_flush();
    Record record = record_begin("end");
    record_string(&record, "stopped", stopped);
    record_end(&record);
}

void session_write_last_records(Runtime *runtime) {
    write_end(runtime, findings_stop_code());
    // What the program has printed would otherwise be lost, but another thread may be in the middle of printing.
    if (ftrylockfile(stdout)) return;
    fflush(stdout);
    funlockfile(stdout);
}

void session_stop(Runtime *runtime) {
    session_write_last_records(runtime);
    _exit(SESSION_STOPPED_STATUS);
}

void session_unsupported(Runtime *runtime, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    unsupported_report(place, message);
    free(message);
    session_stop(runtime);
}

void session_time_out(Runtime *runtime) {
    queue_stop_if_stalled(runtime);
    findings_set_own_work(false);
    Finding *finding = finding_at(FINDING_TIMEOUT, host_line_here(runtime), 0, 1);
    finding_say(finding, "the program ran out of time while the host was at this line");
    finding_help(finding, "If this is in a loop, what is meant to end it?");
    finding_publish(finding);
    session_stop(runtime);
}

static void add_foreign_folder(Runtime *runtime, const char *folder) {
    (void)runtime;
    places_add_foreign_folder(&executable.places, folder);
}

__attribute__((constructor)) static void session_load(void) {
    Runtime *runtime = &default_runtime;
    threads_add_current(&runtime->threads);
    records_open((int)number_setting(runtime, "WARPBOOK_SIM_FD", STDERR_FILENO));
    shortage_watch(runtime, number_setting(runtime, "WARPBOOK_SIM_HOST_MEMORY", 0));
    each_line(runtime, setting("WARPBOOK_SIM_FOREIGN", ""), add_foreign_folder);
    host_line_start(runtime);
    signals_start(runtime);
}

// A library's destructor runs after the program's own, which may still free memory.
__attribute__((destructor)) static void session_end(void) {
    Runtime *runtime = &default_runtime;
    if (runtime->session.owner && runtime->session.owner != getpid()) return;
    runtime_lock(runtime);
    if (runtime->session.owner) {
        queue_finish(runtime);
        printf_lost_report();
        // After a fault nothing can be freed.
        if (!machine_fault()) leak_report();
    }
    write_end(runtime, NULL);
    runtime_unlock(runtime);
}
