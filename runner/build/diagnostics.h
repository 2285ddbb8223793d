// What the compilers and the linker printed, as findings. Files are named as the compiler named them.
#pragma once

#include "runner/report/report.h"

typedef enum {
    CAUSE_UNKNOWN,
    CAUSE_SOURCE,        // the same source will fail the same way again
    CAUSE_MISSING_FILE,  // a header or library, which may turn up
    CAUSE_FLAGS,         // nvcc refused its command line
    CAUSE_HOST_COMPILER, // missing, or not one that the toolkit supports
    CAUSE_MACHINE,       // a full disk, no memory, a tool that crashed
} LogCause;

// Why a failed command failed.
LogCause diagnostics_cause(const char *log);
// Whether it failed because the machine refused it memory, or killed it.
bool diagnostics_show_shortage(const char *log);
// Adds `compile-error` and `compile-warning` findings. An error in a header that a template or an #include of the
// file `name` leads to is put on that file's line.
void diagnostics_parse(const char *log, const char *name, Findings *findings);
// The line that best says what went wrong. The caller frees it.
char *diagnostics_summary(const char *log);
// Whether the errors say that the source needs -rdc=true.
bool diagnostics_want_relocatable(const char *log);

// The symbols that the linker could not find, demangled, each once.
void diagnostics_undefined(const char *log, Strings *symbols);
// Adds the linker's errors.
void diagnostics_parse_link(const char *log, Findings *findings);
// Whether it is a C function of one of NVIDIA's libraries. `library` gets the name for -l, or NULL for the runtime.
bool symbol_is_nvidias(const char *symbol, const char **library);
