#include "runner/build/diagnostics.h"

#include <ctype.h>
#include <string.h>

#include "runner/build/log_line.h"

enum { MAX_DIAGNOSTICS = 100, MAX_NOTES = 4, LONGEST_LINE = 2000 };

static Strings split_lines(const char *log) {
    Strings lines = {0};
    strings_split(&lines, log, "\n");
    VEC_EACH(line, &lines) {
        if (strlen(*line) > LONGEST_LINE) (*line)[LONGEST_LINE] = '\0';
    }
    return lines;
}

typedef struct {
    const char *name;
    Findings found;
    bool open;          // lines that follow belong to the last finding
    int including_line; // of the learner's #include that leads to the next diagnostic
} LogParser;

static void move_to_learners_line(LogParser *parser, Finding *finding, int line) {
    if (!finding->location.file || strcmp(finding->location.file, parser->name) == 0 ||
        finding->location.file[0] != '/')
        return;
    finding_add_related(finding, "the compiler noticed it in this header", finding->location.file,
                        finding->location.line);
    free(finding->location.file);
    finding->location.file = xstrdup(parser->name);
    finding->location.line = line;
    finding->column = 0;
}

static bool already_found(const LogParser *parser, const char *file, int line, const char *message) {
    VEC_EACH(finding, &parser->found) {
        if (finding->location.line == line && string_equal(finding->location.file, file) &&
            !strcmp(finding->message, message))
            return true;
    }
    return false;
}

static void add_note(LogParser *parser, const char *message, const char *file, int line) {
    if (parser->open && VEC_LAST(&parser->found).related.count < MAX_NOTES)
        finding_add_related(&VEC_LAST(&parser->found), message, file, line);
}

static void add_diagnostic(LogParser *parser, const LogLine *said) {
    if (said->kind == LOG_NOTE) {
        add_note(parser, said->message, said->file, said->line);
        return;
    }
    bool warning = said->kind == LOG_WARNING;
    // The host's and the device's passes say the same things, and a tool sums up after its errors.
    parser->open = !already_found(parser, said->file, said->line, said->message) &&
                   parser->found.count < (warning ? 1 : 2) * MAX_DIAGNOSTICS &&
                   !strstr(said->message, "aborted due to errors") && !(warning && said->is_nvccs_own);
    if (!parser->open) return;
    Finding *finding =
        findings_add(&parser->found, warning ? FINDING_COMPILE_WARNING : FINDING_COMPILE_ERROR, "%s", said->message);
    finding->severity = warning ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding->location.file = string_copy(said->file);
    finding->location.line = said->line;
    finding->column = said->column;
    if (parser->including_line) move_to_learners_line(parser, finding, parser->including_line);
    parser->including_line = 0;
}

static void parse_line(LogParser *parser, char *line) {
    const char *words = line + strspn(line, " ");
    if (string_starts_with(line, "ptxas info") || string_starts_with(line, "nvlink info")) return;
    int including = log_line_including(line, parser->name), instantiating = log_line_instantiating(line, parser->name);
    LogLine said;
    if (log_line_parse(line, &said))
        add_diagnostic(parser, &said);
    else if (including)
        parser->including_line = including;
    else if (parser->open && instantiating)
        move_to_learners_line(parser, &VEC_LAST(&parser->found), instantiating);
    else if (string_starts_with(words, "argument types are") || string_starts_with(words, "operand types are"))
        add_note(parser, words, NULL, 0);
}

void diagnostics_parse(const char *log, const char *name, Findings *findings) {
    SCOPED(strings_free) Strings lines = split_lines(log);
    LogParser parser = {.name = name};
    VEC_EACH(line, &lines) parse_line(&parser, *line);
    findings_append(findings, &parser.found);
}

void diagnostics_parse_link(const char *log, Findings *findings) {
    SCOPED(strings_free) Strings lines = split_lines(log), seen = {0};
    VEC_EACH(line, &lines) {
        LogLine said;
        if (seen.count == MAX_DIAGNOSTICS || !log_line_parse_link(*line, &said) || strings_contain(&seen, said.message))
            continue;
        strings_add(&seen, said.message);
        Finding *finding = findings_add(findings, FINDING_COMPILE_ERROR, "%s", said.message);
        finding->location.file = string_copy(said.file);
        finding->location.line = said.line;
    }
}

void diagnostics_undefined(const char *log, Strings *symbols) {
    static const char before[] = "undefined reference to `";
    json_auto_t *seen = json_object();
    for (const char *start = log; (start = strstr(start, before));) {
        start += strlen(before);
        size_t length = strcspn(start, "'\n");
        SCOPED_FREE char *symbol = xstrndup(start, length);
        if (!json_object_get(seen, symbol)) strings_add(symbols, symbol);
        json_object_set_nocheck(seen, symbol, json_true());
        start += length;
    }
}

static bool contains_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts)) parts++;
    return *parts != NULL;
}

static const char *const SHORTAGE_SIGNS[] = {"out of memory",
                                             "Out of memory",
                                             "Cannot allocate memory",
                                             "memory exhausted",
                                             "Memory allocation failure",
                                             "instance of 'std::bad_alloc'",
                                             "failed to map segment",
                                             "cannot map zero-fill pages",
                                             "cannot allocate TLS",
                                             "Killed",
                                             "due to signal 9",
                                             NULL};

static LogCause cause_of_error(const Finding *error) {
    static const char *const machine[] = {"No space left on device", "Disk quota exceeded", NULL};
    if (error->location.file && string_ends_with(error->location.file, "/crt/host_config.h"))
        return CAUSE_HOST_COMPILER;
    if (!error->location.file && strstr(error->message, "host compiler")) return CAUSE_HOST_COMPILER;
    bool quotes_source =
        string_starts_with(error->message, "#") || string_starts_with(error->message, "static assertion");
    if (quotes_source) return CAUSE_SOURCE;
    // The front end names the line that it had reached when memory ran out.
    if (contains_any(error->message, machine) || !strcmp(error->message, "out of memory")) return CAUSE_MACHINE;
    if (strstr(error->message, ": No such file") || strstr(error->message, ": Permission denied"))
        return CAUSE_MISSING_FILE;
    return CAUSE_SOURCE;
}

LogCause diagnostics_cause(const char *log) {
    static const char *const host_compiler[] = {"cc1plus'", "gcc: No such file", "g++: No such file", NULL};
    static const char *const machine[] = {"No space left on device",
                                          "Disk quota exceeded",
                                          "died due to signal",
                                          "terminated with signal",
                                          "Segmentation fault",
                                          "internal compiler error",
                                          NULL};
    if (!log[strspn(log, " \n")]) return CAUSE_MACHINE; // a compiler that rejects a file says why
    SCOPED(findings_free) Findings findings = {0};
    diagnostics_parse(log, "", &findings);
    if (findings_verdict(&findings) == VERDICT_PASS) diagnostics_parse_link(log, &findings);
    LogCause cause = CAUSE_UNKNOWN;
    bool placed = false;
    VEC_EACH(finding, &findings) {
        if (cause != CAUSE_UNKNOWN || finding->severity != SEVERITY_ERROR) continue;
        cause = cause_of_error(finding);
        placed = finding->location.file != NULL;
    }
    // A log quotes the source, so its bare words count only when no error names a line.
    if (placed) return cause;
    if (contains_any(log, SHORTAGE_SIGNS)) return CAUSE_MACHINE;
    if (cause == CAUSE_HOST_COMPILER) return cause;
    if (contains_any(log, host_compiler)) return CAUSE_HOST_COMPILER;
    if (contains_any(log, machine)) return CAUSE_MACHINE;
    if (strstr(log, "nvcc fatal") || strstr(log, "unrecognized command")) return CAUSE_FLAGS;
    return strstr(log, "cannot find -l") ? CAUSE_MISSING_FILE : cause;
}

bool diagnostics_show_shortage(const char *log) {
    return diagnostics_cause(log) == CAUSE_MACHINE && contains_any(log, SHORTAGE_SIGNS);
}

char *diagnostics_summary(const char *log) {
    static const char *const telling[] = {"error", "fatal", "cannot", "undefined", "multiple definition", NULL};
    SCOPED(strings_free) Strings lines = split_lines(log);
    size_t index = 0;
    while (index + 1 < lines.count && !contains_any(lines.items[index], telling)) index++;
    return lines.count ? string_trim(lines.items[index], strlen(lines.items[index])) : xstrdup("no message");
}

bool diagnostics_want_relocatable(const char *log) {
    static const char *const signs[] = {"requires separate compilation mode", "Unresolved extern function '__cudaCDP",
                                        "Unresolved extern function 'cuda", "requires relocatable device code", NULL};
    return contains_any(log, signs);
}

bool symbol_is_nvidias(const char *symbol, const char **library) {
    static const struct {
        const char *prefix, *library;
    } families[] = {{"cuda", NULL},           {"__cuda", NULL},         {"cublasLt", "cublasLt"},
                    {"cublas", "cublas"},     {"cufft", "cufft"},       {"curand", "curand"},
                    {"cudnn", "cudnn"},       {"cusolver", "cusolver"}, {"cusparse", "cusparse"},
                    {"cutensor", "cutensor"}, {"cupti", "cupti"},       {"cu", "cuda"},
                    {"nccl", "nccl"},         {"nvrtc", "nvrtc"},       {"nvml", "nvidia-ml"},
                    {"nvjpeg", "nvjpeg"},     {"nvtx", "nvToolsExt"},   {"nvJitLink", "nvJitLink"},
                    {"nppi", "nppc"},         {"npps", "npps"},         {"npp", "nppc"}};
    for (const char *letter = symbol; *letter; letter++) {
        if (!isalnum((unsigned char)*letter) && *letter != '_') return false;
    }
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *prefix = families[i].prefix;
        if (!string_starts_with(symbol, prefix) || !isupper((unsigned char)symbol[strlen(prefix)])) continue;
        *library = families[i].library;
        return true;
    }
    return false;
}
