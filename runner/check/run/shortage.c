#include "runner/check/run/shortage.h"

#include <signal.h>

// We send SIGKILL only at a limit. A program that sends it to itself looks the same, and gains no pass by it.
static bool was_killed(const Execution *execution) {
    return execution->result.end == PROCESS_SIGNALLED && execution->result.status == SIGKILL;
}

bool shortage_ended(const Execution *execution) {
    return was_killed(execution) || (execution->records.end.out_of_memory && execution->result.end != PROCESS_LIMITED);
}

Finding *shortage_report(const Execution *execution, const char *who, Findings *findings) {
    const char *cause = was_killed(execution)
                            ? "was killed (SIGKILL), most likely because this machine ran out of memory"
                            : "was stopped, because this machine ran out of memory";
    Finding *finding = findings_add(findings, FINDING_CHECKER_ERROR, "%s %s", who, cause);
    finding->help = xstrdup(SHORTAGE_HELP);
    return finding;
}
