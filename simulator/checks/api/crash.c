// crash: the host's own code died of a signal.
#include <signal.h>

#include "simulator/checks/host.h"

enum { NULL_PAGE_BYTES = 4096 };

static void describe_access(Finding *finding, const HostFault *fault) {
    const char *who = fault->call.name ? fault->call.name : "host code";
    if (fault->out_of_stack) {
        finding_say(finding, "host code ran out of stack");
        finding_help(finding,
                     "A large array belongs on the heap (malloc, new or std::vector), and recursion must end.");
        return;
    }
    if (!fault->has_address)
        finding_say(finding, "%s crashed on an address that is not valid", who);
    else
        finding_say(finding, "%s crashed %s %s", who, fault->writes ? "writing through" : "reading through",
                    fault->address < NULL_PAGE_BYTES ? "a null pointer" : "a pointer to memory that is not its own");
    if (fault->call.name)
        finding_help(finding,
                     "Check each host pointer that the call is given, and that its size fits the host's array.");
    else
        finding_help(finding, "Was the pointer allocated, and is the index inside it?");
}

void crash_report(FindingLog *findings, const HostFault *fault) {
    Finding *finding = finding_at(findings, FINDING_CRASH, fault->call.place, 0, 1);
    switch (fault->signal) {
    case SIGABRT:
        finding_say(finding, "host code aborted");
        finding_help(finding, "A failed assert, an uncaught exception or a damaged heap does that, and prints why.");
        break;
    case SIGFPE:
        finding_say(finding, "host code crashed in an integer division");
        finding_help(finding, "Can the divisor be zero?");
        break;
    case SIGILL:
    case SIGTRAP:
        finding_say(finding, "host code ran into an instruction that stops it");
        finding_help(finding, "Does a function that should return a value reach its end without one?");
        break;
    default: describe_access(finding, fault);
    }
    finding_rank(finding, RANK_CONSEQUENCE);
    finding_publish(finding);
    finding_ends_run(finding);
}
