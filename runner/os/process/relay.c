#include "runner/os/process/relay.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int open_other_end(int reader) {
    char name[64];
    if (grantpt(reader) != 0 || unlockpt(reader) != 0 || ptsname_r(reader, name, sizeof name) != 0) return -1;
    return open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
}

int relay_open(TerminalRelay *relay, int terminal) {
    struct termios settings;
    if (tcgetattr(terminal, &settings) != 0) return -1;
    int reader = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (reader < 0) return -1;
    int writer = open_other_end(reader);
    if (writer < 0) {
        close(reader);
        return -1;
    }
    settings.c_oflag &= ~(tcflag_t)OPOST; // the real terminal does that
    tcsetattr(writer, TCSANOW, &settings);
    *relay = (TerminalRelay){terminal, reader, settings.c_lflag};
    relay_update(relay);
    return writer;
}

void relay_update(TerminalRelay *relay) {
    if (!relay->reader) return;
    struct winsize size;
    if (ioctl(relay->terminal, TIOCGWINSZ, &size) == 0) ioctl(relay->reader, TIOCSWINSZ, &size);
    struct termios wanted, real;
    if (tcgetattr(relay->reader, &wanted) != 0 || wanted.c_lflag == relay->modes) return;
    relay->modes = wanted.c_lflag;
    if (tcgetattr(relay->terminal, &real) != 0) return;
    wanted.c_oflag = real.c_oflag;
    tcsetattr(relay->terminal, TCSANOW, &wanted);
}
