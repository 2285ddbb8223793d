#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runner/check/toolkit/toolkit.h"
#include "runner/cli/checking.h"
#include "runner/data/fields.h"
#include "runner/os/files/install.h"
#include "runner/os/files/tools.h"

// The script takes this process's place, so that its questions, its progress and Ctrl-C are the terminal's.
static ExitStatus install(int cuda, bool agreed) {
    SCOPED_FREE char *program = path_absolute("/proc/self/exe"), *version = xasprintf("%d", cuda);
    setenv("WARPBOOK_TOOLS", tools_folder(), 1);
    execlp("bash", "bash", install_data_path("scripts/install-toolkit"), program, version, agreed ? "yes" : "ask",
           NULL);
    return command_fail(EXIT_ERROR, "cannot run bash, which the installer needs: %s", strerror(errno));
}

static ExitStatus report(const ToolkitAssessment *assessment, bool as_json) {
    const char *account = assessment->account.message;
    bool ready = assessment->state == TOOLKIT_READY;
    if (as_json)
        command_print_json(json_pack("{sb so so}", "ready", ready, "nvcc", json_from_string(assessment->nvcc), "detail",
                                     json_from_string(account)));
    else if (ready)
        command_print("%s.", account);
    else
        command_warn("%s", account);
    if (ready) return EXIT_PASSED;
    return assessment->state == TOOLKIT_WRONG_FOR_CARD ? EXIT_FAILED : EXIT_ERROR;
}

static ExitStatus run(const Arguments *arguments) {
    bool only_checks = arguments_has(arguments, "check");
    if (arguments_has(arguments, "json") && !only_checks) return command_fail(EXIT_USAGE, "--json goes with --check");
    checking_status("trying the CUDA toolkit...");
    ToolkitAssessment assessment = toolkit_assess();
    checking_status("");
    bool installs = !only_checks && (assessment.state == TOOLKIT_LACKING || assessment.state == TOOLKIT_WRONG_FOR_CARD);
    // Only the cause is said: the remedy is this very command.
    if (installs) command_warn("%.*s", (int)strcspn(assessment.account.message, ";"), assessment.account.message);
    ExitStatus status = installs ? install(assessment.best_cuda, arguments_has(arguments, "yes"))
                                 : report(&assessment, arguments_has(arguments, "json"));
    free(assessment.nvcc);
    return status;
}

const Command setup_command = {
    .name = "setup",
    .summary = "install nvcc and a host compiler, unless some already work",
    .details = "It needs no root. At a terminal it asks first, because nvcc comes under NVIDIA's own\n"
               "licence. It installs into $WARPBOOK_TOOLS; or else, for root, into " TOOLS_SHARED_FOLDER ",\n"
               "where every user finds it; or else into ~/.local/share/warpbook.",
    .options = (const Option[]){{"yes", NULL, "do not ask"},
                                {"check", NULL, "install nothing; exit 0 if ready, 1 if the card cannot be used, or 3"},
                                OPTION_JSON,
                                {0}},
    .run = run,
};
