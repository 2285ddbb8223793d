// printf-format: a device printf whose format does not fit the arguments that the call passes.
#include "simulator/checks/checks.h"
#include "simulator/machine/device_runtime/device_printf.h"

typedef enum { FITS, UNKNOWN_CONVERSION, TOO_FEW, TOO_MANY, WRONG_TYPE } FormatProblem;

typedef struct {
    const BuiltinCall *call;
    int wanted; // arguments that the format has asked for so far
    FormatProblem problem;
    PrintfConversion conversion; // the first that does not fit,
    int index;                   // and its argument
} Comparison;

static FormatProblem judge(const PrintfConversion *conversion, const BuiltinCall *call, int index) {
    if (conversion->kind == '!') return UNKNOWN_CONVERSION;
    if (index >= PRINTF_MAX_ARGUMENTS) return TOO_MANY;
    if (call->argument_count < 0) return FITS;
    if (index >= call->argument_count) return TOO_FEW;
    const PrintfArgument *argument = &call->arguments[index];
    bool kind_fits = argument->kind == '?' || (argument->kind == 'f') == (conversion->kind == 'f');
    return kind_fits && argument->size == conversion->size ? FITS : WRONG_TYPE;
}

static void compare(const PrintfConversion *conversion, void *context) {
    Comparison *comparison = context;
    int index = comparison->wanted++;
    if (comparison->problem != FITS) return;
    comparison->problem = judge(conversion, comparison->call, index);
    comparison->conversion = *conversion;
    comparison->index = index;
}

static const char *name_wanted(const PrintfConversion *conversion) {
    switch (conversion->kind) {
    case 'f': return "a float or a double";
    case 's': return "a string";
    case 'p': return "a pointer";
    default: return conversion->size == 8 ? "a 64-bit integer" : "a 32-bit integer";
    }
}

static const char *name_passed(const PrintfArgument *argument) {
    if (argument->kind == 'f') return "a floating-point number";
    if (argument->size == 4) return "a 32-bit integer";
    if (argument->size != 8) return "a struct, such as __half";
    return argument->kind == 'i' ? "a 64-bit integer or a pointer" : "a 64-bit value";
}

static void explain(Finding *finding, const Comparison *comparison) {
    const PrintfConversion *conversion = &comparison->conversion;
    int length = (int)conversion->length;
    if (comparison->problem == UNKNOWN_CONVERSION) {
        finding_say(finding, "printf on the device does not know `%.*s`", length, conversion->start);
        finding_help(finding, "It knows c, d, i, o, u, x, p, e, f, g, a and s, the sizes h, l and ll, and no `.*`. "
                              "Print a size_t with %%llu, and a percent sign with %%%%.");
    } else if (comparison->problem == TOO_FEW) {
        finding_say(finding, "printf's format needs %d argument%s, but the call passes %d", comparison->wanted,
                    plural(comparison->wanted), comparison->call->argument_count);
        finding_help(finding, "`%.*s` prints whatever lies next in memory. Which value was it meant to show?", length,
                     conversion->start);
    } else if (comparison->problem == TOO_MANY) {
        finding_say(finding, "printf's format needs %d arguments, but the device sends only the first %d",
                    comparison->wanted, PRINTF_MAX_ARGUMENTS);
        finding_help(finding, "The rest come out as rubbish. Split it into several calls.");
    } else {
        finding_say(finding, "printf's `%.*s` needs %s, but argument %d after the format is %s", length,
                    conversion->start, name_wanted(conversion), comparison->index + 1,
                    name_passed(&comparison->call->arguments[comparison->index]));
        finding_help(finding, "printf converts nothing: it reads the bytes as the format says. Use %%d for an int, "
                              "%%lld or %%llu for 64 bits and %%f for a float or a double, or cast the argument.");
    }
}

static void on_print(void *findings, const Print *print) {
    const Step *step = &print->step;
    Comparison comparison = {.call = &step->instruction->builtin};
    if (print->format) device_printf_scan(print->format, compare, &comparison);
    if (comparison.problem == FITS) return;
    Finding *finding =
        finding_in_warp(findings, FINDING_PRINTF_FORMAT, step->warp, step->lanes, step->instruction->place, 0);
    if (!finding_is_new(finding)) return;
    explain(finding, &comparison);
    finding_publish(finding);
}

const Observer printf_format_check = {.print = on_print};
