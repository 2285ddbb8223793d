#include "runner/lab/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/lab/plan.h"

// No line of JSON can be this, so it marks where our data and the shell's replies start and end.
#define MARK "warpbook-mark"
enum { SILENCE_MILLISECONDS = 20000, REPLY_LIMIT = 32 << 20, ERRORS_LIMIT = 4096 };

// As for scp, a colon before any slash ends a host's name.
bool link_open(Link *link, const char *address, Error *error) {
    *link = (Link){0};
    const char *bracket = strstr(address, "]:"), *colon = bracket ? bracket + 1 : strchr(address, ':');
    if (!colon || memchr(address, '/', (size_t)(colon - address))) {
        link->folder = path_absolute(address);
        return true;
    }
    link->host = xstrndup(address, (size_t)(colon - address));
    link->folder = xstrdup(colon + 1);
    if (*link->host && *link->host != '-' && !strpbrk(link->host, " \t\n'\"`$;&|<>\\") && *link->folder) return true;
    return error_set(error, "'%s' is not the address of a lab; write DIR, HOST:DIR or USER@HOST:DIR", address);
}

char *link_address(const Link *link) {
    return link->host ? xasprintf("%s:%s", link->host, link->folder) : xstrdup(link->folder);
}

static _Noreturn void become_ssh(const Link *link, int channel, int error_pipe) {
    Strings words = {0};
    strings_split(&words,
                  "ssh -T -x -a -o ConnectTimeout=10 -o ServerAliveInterval=5 -o ServerAliveCountMax=3 "
                  "-o ClearAllForwardings=yes -o RemoteCommand=none",
                  " ");
    if (!link->may_prompt) strings_add(&words, "-oBatchMode=yes");
    // ssh takes an IPv6 address without the brackets that HOST:DIR needs.
    Text host = {0};
    for (const char *letter = link->host; *letter; letter++)
        if (!strchr("[]", *letter)) text_add_char(&host, *letter);
    strings_add(&words, "--");
    strings_add(&words, text_string(&host));
    strings_add(&words, "sh");
    dup2(channel, STDIN_FILENO);
    dup2(channel, STDOUT_FILENO);
    dup2(error_pipe, STDERR_FILENO);
    signal(SIGHUP, SIG_IGN); // the login outlives the terminal in which it was made
    execvp(words.items[0], words.items);
    dprintf(STDERR_FILENO, "ssh is not installed");
    _exit(127);
}

static bool connect_ssh(Link *link, Error *error) {
    int channel[2], error_pipe[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return error_set(error, "cannot start ssh: %s", strerror(errno));
    bool piped = pipe2(error_pipe, O_CLOEXEC | O_NONBLOCK) == 0;
    pid_t child = piped ? fork() : -1;
    if (child == 0) become_ssh(link, channel[1], error_pipe[1]);
    if (child < 0) error_format(error, "cannot start ssh: %s", strerror(errno));
    close(channel[1]);
    if (piped) close(error_pipe[1]);
    if (child < 0) {
        close(channel[0]);
        if (piped) close(error_pipe[0]);
        return false;
    }
    link->ssh = child;
    link->channel = channel[0];
    link->error_pipe = error_pipe[0];
    return true;
}

void link_let_go(Link *link) {
    if (!link->ssh) return;
    close(link->channel);
    close(link->error_pipe);
    link->ssh = 0;
}

static void disconnect(Link *link) {
    pid_t ssh = link->ssh;
    link_let_go(link);
    // One that another process started is not ours to signal. It ends on seeing its input close.
    if (ssh && waitpid(ssh, NULL, WNOHANG) == 0 && kill(ssh, SIGKILL) == 0) waitpid(ssh, NULL, 0);
}

void link_read_ssh_errors(Link *link, const char *errors, Error *error) {
    SCOPED_FREE char *trimmed = string_trim(errors, strlen(errors));
    const char *newline = strrchr(trimmed, '\n'), *reason = newline ? newline + 1 : trimmed;
    link->refused = strstr(errors, "Permission denied") || strstr(errors, "Host key verification failed");
    error_format(error, "cannot reach %s: %s%s", link->host, *reason ? reason : "it does not answer",
                 link->refused && !link->may_prompt ? " To log in again, run `warpbook lab join`." : "");
}

static void lose_connection(Link *link, Error *error) {
    char errors[ERRORS_LIMIT + 1] = "";
    poll(&(struct pollfd){.fd = link->error_pipe, .events = POLLIN}, 1, 100);
    if (read(link->error_pipe, errors, ERRORS_LIMIT) < 0) errors[0] = '\0';
    link_read_ssh_errors(link, errors, error);
    disconnect(link);
}

// The line break before the last line, if that is the one with the exit status.
static const char *find_end(const Text *reply) {
    if (!reply->length || reply->data[reply->length - 1] != '\n') return NULL;
    const char *end = memrchr(reply->data, '\n', reply->length - 1);
    return end && string_starts_with(end, "\n" MARK " ") ? end : NULL;
}

static bool send_and_receive(const Link *link, const Text *script, Text *reply) {
    for (size_t sent = 0; !find_end(reply);) {
        struct pollfd channel = {.fd = link->channel, .events = POLLIN | (sent < script->length ? POLLOUT : 0)};
        int ready = poll(&channel, 1, link->may_prompt ? -1 : SILENCE_MILLISECONDS);
        if (ready < 0 && errno == EINTR) continue;
        if (ready <= 0 || reply->length > REPLY_LIMIT) return false;
        char bytes[1 << 16];
        bool writes = channel.revents == POLLOUT;
        ssize_t count =
            writes ? send(link->channel, script->data + sent, script->length - sent, MSG_NOSIGNAL | MSG_DONTWAIT)
                   : recv(link->channel, bytes, sizeof bytes, 0);
        if (count < 0 && errno == EAGAIN) continue;
        if (count <= 0) return false;
        if (writes) sent += (size_t)count;
        if (!writes) text_add_bytes(reply, bytes, (size_t)count);
    }
    return true;
}

// reply := WHAT_A_LOGIN_SCRIPT_PRINTS MARK '\n' OUTPUT '\n' MARK ' ' EXIT_STATUS '\n'
LinkReply link_read_reply(const Link *link, const Text *reply, Text *output, Error *error) {
    const char *mark = memmem(text_string(reply), reply->length, MARK "\n", strlen(MARK "\n"));
    const char *start = mark ? mark + strlen(MARK "\n") : NULL, *end = find_end(reply);
    if (!start || !end || start > end) return REPLY_CUT_SHORT;
    text_add_bytes(output, start, (size_t)(end - start));
    if (string_ends_with(end, " 0\n")) return REPLY_SUCCEEDED;
    const char *colon = strrchr(text_string(output), ':'), *cause = colon ? colon : "";
    error_format(error, "cannot use %s:%s%.*s", link->host, link->folder, (int)strcspn(cause, "\n"), cause);
    return REPLY_FAILED;
}

// The braces keep the shell from running any of a command that a lost connection has cut short.
static bool run_remotely(Link *link, const Text *command, Text *output, Error *error) {
    if (!link->ssh && !connect_ssh(link, error)) return false;
    SCOPED(text_free) Text script = {0}, reply = {0};
    text_addf(&script, "{ echo " MARK "; (%s\n) 2>&1; printf '\\n" MARK " %%s\\n' $?; }\n", command->data);
    LinkReply result =
        send_and_receive(link, &script, &reply) ? link_read_reply(link, &reply, output, error) : REPLY_CUT_SHORT;
    link->refused = false;
    if (result == REPLY_CUT_SHORT) lose_connection(link, error);
    return result == REPLY_SUCCEEDED;
}

// A leading ~ or ~USER is left for the shell.
static void add_remote_path(const Link *link, const char *name, Text *command) {
    SCOPED_FREE char *path = path_join(link->folder, name);
    size_t home =
        path[0] == '~' ? 1 + strspn(path + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") : 0;
    home = home && path[home] == '/' ? home + 1 : 0;
    text_add_bytes(command, path, home);
    text_add_shell_word(command, path + home);
}

bool link_fetch_plan(Link *link, Text *plan, Error *error) {
    if (!link->host) return document_read(link->folder, PLAN_FILE, plan, error);
    SCOPED(text_free) Text command = {0};
    text_add(&command, "exec cat <");
    add_remote_path(link, PLAN_FILE, &command);
    return run_remotely(link, &command, plan, error);
}

// The staff must be able to read it, whatever the learner's umask. Its name is what keeps other learners out.
static bool put_locally(const Link *link, const char *name, const Text *content, Error *error) {
    SCOPED_FREE char *path = path_join(link->folder, name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
    bool put = descriptor >= 0 && fchmod(descriptor, 0644) == 0 &&
               descriptor_write(descriptor, content->data, content->length);
    put = descriptor >= 0 && close(descriptor) == 0 && put;
    if (!put) error_format(error, "cannot write in %s/" DROP_FOLDER ": %s", link->folder, strerror(errno));
    return put;
}

static bool put_remotely(Link *link, const char *name, const Text *content, Error *error) {
    SCOPED(text_free) Text command = {0}, output = {0};
    text_add(&command, "umask 022; exec cat >");
    add_remote_path(link, name, &command);
    text_addf(&command, " <<'" MARK "'\n%s" MARK, text_string(content));
    return run_remotely(link, &command, &output, error);
}

bool link_put(Link *link, const char *name, const Text *content, Error *error) {
    SCOPED_FREE char *inside = path_join(DROP_FOLDER, name);
    return link->host ? put_remotely(link, inside, content, error) : put_locally(link, inside, content, error);
}

void link_close(Link *link) {
    disconnect(link);
    free(link->host);
    free(link->folder);
    *link = (Link){0};
}
