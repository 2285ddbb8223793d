#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner/cli/command.h"
#include "runner/cli/completion.h"
#include "runner/os/files/tools.h"

// The next file opened would take a closed stream's number, and get our output. Opened the wrong way round, each
// stand-in still fails when it is used.
static void hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) return;
    }
}

// A batch job that has ended may leave it naming a folder that is gone, and nvcc then seems broken.
static void forget_unusable_tmpdir(void) {
    const char *folder = getenv("TMPDIR");
    if (folder && access(folder, W_OK | X_OK) != 0) unsetenv("TMPDIR");
}

int main(int count, char **words) {
    hold_closed_streams();
    forget_unusable_tmpdir();
    tools_put_on_path();
    // Only the character set follows the user's locale: numbers in JSON and settings must not.
    setlocale(LC_CTYPE, "");
    bool completes = count > 2 && !strcmp(words[1], COMPLETION_COMMAND);
    ExitStatus status = completes ? completion_main(count - 2, words + 2) : command_main(count - 1, words + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = command_fail(EXIT_ERROR, "could not write the output: %s", strerror(errno));
    return (int)status;
}
