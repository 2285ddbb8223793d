#include "runner/lab/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "runner/os/process/host.h"
#include "runner/os/process/process.h"

enum { ABANDONED_LOCK_SECONDS = 10, LOCK_POLL_MILLISECONDS = 20 };
enum { LEARNERS_WRITE = S_IWOTH | S_IXOTH, GROUP_WRITES = S_IWGRP | S_IXGRP };

static bool is_safe_from_renaming(const char *path, Error *error) {
    SCOPED_FREE char *folder = xstrdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        struct stat status;
        if (stat(folder, &status) != 0 || (status.st_mode & (S_IWOTH | S_ISVTX)) != S_IWOTH) continue;
        return error_set(error,
                         "anyone can rename what is in %s, and so replace the lab. "
                         "Run `chmod +t` on it, or choose another place",
                         folder);
    }
    return true;
}

void folder_check_reach(const char *path, const char *what, Strings *warnings) {
    SCOPED_FREE char *folder = xstrdup(path);
    for (char *slash; *folder && (slash = strrchr(folder, '/')); *slash = '\0') {
        struct stat status;
        if (stat(folder, &status) != 0 || status.st_mode & S_IXOTH) continue;
        const struct group *group = status.st_mode & S_IXGRP ? getgrgid(status.st_gid) : NULL;
        SCOPED(text_free) Text word = {0};
        text_add_shell_word(&word, folder);
        strings_addf(warnings, "learners%s%s cannot reach %s. To let them, run: chmod o+x %s",
                     group ? " outside the group " : "", group ? group->gr_name : "", what, word.data);
    }
}

static bool set_mode(const char *path, mode_t mode, Error *error) {
    struct stat status;
    if (chmod(path, mode) != 0)
        return error_set(error, "cannot set the permissions of %s: %s. Only its owner can", path, strerror(errno));
    if (stat(path, &status) == 0 && (status.st_mode & ALLPERMS) == mode) return true;
    return error_set(error,
                     "the file system of %s does not keep Unix permissions, so learners' work would not be "
                     "private. Choose a folder on a local disk or NFS",
                     path);
}

static bool set_up(const char *path, gid_t group, mode_t mode, Error *error) {
    struct stat status;
    if (!folder_make(path, error)) return false;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return error_set(error,
                         "%s is not a folder that you own, or its file system does not record owners. Choose a "
                         "new folder on a local disk or NFS",
                         path);
    // An inherited access list could open learners' files to each other, or close them to the staff.
    removexattr(path, "system.posix_acl_access");
    removexattr(path, "system.posix_acl_default");
    if (group != (gid_t)-1 && chown(path, (uid_t)-1, group) != 0)
        return error_set(error, "cannot give %s to the assistants' group: %s. You must be in it", path,
                         strerror(errno));
    return set_mode(path, mode, error);
}

static bool holds_nothing_else(const char *folder, Error *error) {
    SCOPED(strings_free) Strings names = {0};
    if (!folder_has_plan(folder)) folder_list(folder, &names, IGNORE_ERROR);
    return names.count <= (size_t)strings_contain(&names, DROP_FOLDER) ||
           error_set(error, "%s holds other files, and every learner could read them. Name a new folder", folder);
}

bool folder_prepare_lab(const char *folder, const char *assistants, Strings *warnings, Error *error) {
    const struct group *entry = assistants ? getgrnam(assistants) : NULL;
    if (assistants && !entry) return error_set(error, "there is no group '%s'; `groups` lists yours", assistants);
    gid_t group = entry ? entry->gr_gid : (gid_t)-1;
    if (!holds_nothing_else(folder, error) || !is_safe_from_renaming(folder, error)) return false;
    SCOPED_FREE char *drop = path_join(folder, DROP_FOLDER);
    bool prepared =
        set_up(folder, group, entry ? 0775 : 0755, error) && set_up(drop, group, entry ? 01773 : 01733, error);
    if (prepared) folder_check_reach(folder, "the lab", warnings);
    return prepared;
}

bool folder_admit(const char *folder, bool admit, Error *error) {
    SCOPED_FREE char *drop = path_join(folder, DROP_FOLDER);
    struct stat status = {0};
    stat(drop, &status);
    mode_t staff = S_ISVTX | S_IRWXU | (status.st_mode & S_IRGRP ? S_IRWXG : 0);
    return set_mode(drop, admit ? staff | GROUP_WRITES | LEARNERS_WRITE : staff, error);
}

bool folder_has_plan(const char *folder) {
    SCOPED_FREE char *path = path_join(folder, PLAN_FILE);
    return path_is_file(path);
}

bool folder_read_plan(const char *folder, LabPlan *plan, Error *error) {
    *plan = (LabPlan){0};
    if (!folder_has_plan(folder) && errno != EACCES)
        return error_set(error, "there is no lab in %s; `warpbook lab open` starts one", folder);
    SCOPED(text_free) Text text = {0};
    return document_read(folder, PLAN_FILE, &text, error) && plan_parse(&text, plan, error);
}

// Making a file is atomic on NFS, where locks may not work. One that stays the same for long was left by a crash.
static bool take_lock(const char *path, Error *error) {
    struct stat seen = {0}, status;
    for (double since = 0;; sleep_milliseconds(LOCK_POLL_MILLISECONDS)) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
        if (descriptor >= 0) {
            close(descriptor);
            return true;
        }
        if (errno != EEXIST) break;
        if (lstat(path, &status) != 0) continue;
        if (memcmp(&status.st_ctim, &seen.st_ctim, sizeof seen.st_ctim) != 0) since = clock_seconds();
        seen = status;
        if (clock_seconds() - since > ABANDONED_LOCK_SECONDS && unlink(path) != 0 && errno != ENOENT) break;
    }
    if (errno == EACCES) return error_set(error, "only the lab's instructor and assistants can change it");
    return error_set(error, "cannot write %s: %s", path, strerror(errno));
}

static bool write_plan(const char *folder, const LabPlan *plan, Error *error) {
    SCOPED(text_free) Text text = {0};
    plan_write(plan, &text);
    return document_replace(folder, PLAN_FILE, &text, 0644, error);
}

bool folder_change_plan(const char *folder, PlanChange *change, void *context, Error *error) {
    SCOPED_FREE char *lock = path_join(folder, ".lock");
    SCOPED(plan_free) LabPlan plan = {0};
    bool locked = take_lock(lock, error);
    bool changed = locked && (!folder_has_plan(folder) || folder_read_plan(folder, &plan, error)) &&
                   change(&plan, context, error) && write_plan(folder, &plan, error);
    if (locked) unlink(lock);
    return changed;
}
