#include "runner/check/run/own_main.h"

#include <signal.h>
#include <string.h>

#include "runner/check/judge/locations.h"
#include "runner/check/run/execution.h"

static Execution describe_run(const Check *check, const TargetDevice *target, SimMode mode) {
    return (Execution){.target = target,
                       .program = &target->programs[ROLE_OWN_MAIN],
                       .mode = mode,
                       .arguments = &check->request->arguments,
                       .gets_input = check->request->pass_through};
}

static void take_text(Text *into, Text *from) {
    text_free(into);
    *into = *from;
    *from = (Text){0};
}

bool own_main_run(Check *check, TargetDevice *target, bool echo) {
    const CheckRequest *request = check->request;
    SCOPED(execution_free) Execution execution = describe_run(check, target, SIM_MODE_CHECK);
    execution.echo = echo;
    execution.last_with_input = echo && !request->profile && !request->pictures && !request->sanitize;
    execution_run(check, &execution);

    // As in a shell, a program whose reader has gone, such as `head`, has done nothing wrong.
    const ProcessResult *result = &execution.result;
    bool cut_short = echo && result->end == PROCESS_SIGNALLED && result->status == SIGPIPE;
    Report *report = check->report;
    report->exited = !cut_short && !execution_explain_ending(check, &execution);
    report->exit_status = report->exited ? result->status : 0;
    if (result->echo_errno)
        findings_add(&target->findings, FINDING_CHECKER_ERROR, "could not write the program's output: %s",
                     strerror(result->echo_errno));
    take_text(&report->output, &execution.result.output);
    take_text(&report->error_output, &execution.result.errors);

    Findings *findings = &execution.records.findings;
    bool failed = report->exit_status != 0 || findings_have_sure_error(findings);
    if (!failed) findings_drop_conditional(findings);
    findings_append(&target->findings, findings);
    locations_keep_records(check, &execution.records.others);
    return report->exit_status == 0;
}

void own_main_profile(Check *check, const TargetDevice *target) {
    SCOPED(execution_free) Execution execution = describe_run(check, target, SIM_MODE_PROFILE);
    execution_run(check, &execution);
    const Finding *ending = execution_explain_ending(check, &execution);
    if (ending && check->request->profile) check_note(check, "the profile is incomplete: %s", ending->message);
    bool launched = false;
    VEC_EACH(record, &execution.records.others) launched |= record->kind == RECORD_LAUNCH;
    if (!launched && !ending && check->request->profile)
        check_note(check, "there is no profile, because no kernel ran");
    locations_keep_records(check, &execution.records.others);
}
