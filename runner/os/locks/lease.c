#include "runner/os/locks/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "runner/os/process/host.h"
#include "runner/os/process/process.h"

enum { RENEW_SECONDS = 2, TRIES = 3, LONGEST_PAUSE_MILLISECONDS = 100 };

static bool is_on_network(const char *file) {
    // NFS, SMB, CIFS, SMB2, AFS, kAFS, Ceph, Lustre, GPFS, BeeGFS and PanFS.
    static const unsigned kinds[] = {0x6969,     0x517b,     0xff534d42, 0xfe534d42, 0x5346414f, 0x6b414653,
                                     0x00c36400, 0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea};
    SCOPED_FREE char *folder = path_folder(file);
    struct statfs system;
    bool known = statfs(folder, &system) == 0;
    for (size_t i = 0; known && i < COUNT_OF(kinds); i++)
        if ((unsigned)system.f_type == kinds[i]) return true;
    return false;
}

// Opening, unlike stat, makes an NFS client ask the server. 0 if the file is gone.
static time_t touched_at(const char *path) {
    struct stat status = {0};
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return 0;
    fstat(descriptor, &status);
    close(descriptor);
    return status.st_mtime;
}

// Removes a claim that has run out. Fails on another host's that has not.
static bool weigh_claim(const Lease *lease, const char *name, time_t now, Error *error) {
    const char *plus = strchr(name, '+');
    if (!plus) return true;
    SCOPED_FREE char *path = path_join(lease->folder, name), *host = xstrndup(name, (size_t)(plus - name));
    long left = (long)(touched_at(path) + LEASE_SECONDS - now);
    bool ours = !strcmp(host, host_name());
    pid_t process = (pid_t)strtol(plus + 1, NULL, 10);
    if (ours ? process <= 0 || (kill(process, 0) != 0 && errno == ESRCH) : left <= 0) unlink(path);
    return ours || left <= 0 ||
           error_set(error,
                     "%s is in use on the machine %s, and can serve only one at a time. Quit warpbook there. If "
                     "that machine crashed, try again in %ld s. To take over from it, remove %s",
                     lease->file, host, left, path);
}

static bool stands_alone(Lease *lease, Error *error) {
    SCOPED(strings_free) Strings names = {0};
    double started = clock_seconds();
    time_t now = touched_at(lease->claim);
    bool alone = folder_list(lease->folder, &names, error);
    VEC_EACH(name, &names) alone = alone && weigh_claim(lease, *name, now, error);
    if (alone) lease->renewed = started;
    return alone;
}

static bool make_claim(const Lease *lease) {
    if (mkdir(lease->folder, 0777) != 0 && errno != EEXIST) return false;
    int descriptor = open(lease->claim, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return descriptor >= 0 && close(descriptor) == 0;
}

bool lease_take(Lease *lease, const char *file, Error *error) {
    static unsigned taken;
    *lease = (Lease){.file = xstrdup(file), .folder = xasprintf("%s.lease", file)};
    lease->claim = xasprintf("%s/%s+%d-%u", lease->folder, host_name(), getpid(), taken++);
    bool unneeded = !is_on_network(file) && !path_is_folder(lease->folder);
    for (int tries = 0; !unneeded && tries < TRIES; tries++) {
        // Two hosts that arrive together see each other and both step back, each for a different time.
        if (tries) sleep_milliseconds((int)((long)(clock_seconds() * 1e6) % LONGEST_PAUSE_MILLISECONDS));
        if (!make_claim(lease)) {
            // Whoever cannot write here cannot change the file either.
            unneeded = errno == EACCES || errno == EROFS;
            error_format(error, "cannot write %s: %s. Check the disk space and your quota", lease->claim,
                         strerror(errno));
            break;
        }
        if (stands_alone(lease, error)) return true;
        unlink(lease->claim);
    }
    lease_release(lease);
    return unneeded;
}

bool lease_renew(Lease *lease, Error *error) {
    if (!lease->claim) return true;
    bool kept = touched_at(lease->claim) != 0;
    if (kept && clock_seconds() - lease->renewed < RENEW_SECONDS) return true;
    if (kept && utimensat(AT_FDCWD, lease->claim, NULL, 0) == 0) return stands_alone(lease, error);
    return error_set(error, "another machine has taken over %s. Quit warpbook and start it again; your files are safe",
                     lease->file);
}

void lease_release(Lease *lease) {
    if (lease->claim) unlink(lease->claim);
    free(lease->claim);
    free(lease->folder);
    free(lease->file);
    *lease = (Lease){0};
}
