#include "runner/check/compile/disk_space.h"

#include <sys/statvfs.h>

enum { LEAST_FREE_MIB = 32 };

bool disk_space_suffices(const char *folder, Error *error) {
    struct statvfs disk;
    // A file system that does not know its size says 0.
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks) return true;
    unsigned long long free_mib = (unsigned long long)disk.f_bavail * disk.f_frsize >> 20;
    return free_mib >= LEAST_FREE_MIB ||
           error_set(error,
                     "the disk that holds the build cache has %llu MiB free, and a check needs %d. Free some disk "
                     "space, or set WARPBOOK_CACHE to a folder on another disk",
                     free_mib, LEAST_FREE_MIB);
}

void disk_space_review(Check *check) {
    Report *report = check->report;
    Error error;
    if (!check->scratch.path || findings_verdict(&report->findings) == VERDICT_PASS ||
        folder_takes_writes(check->scratch.path, &error))
        return;
    findings_free(&report->findings);
    VEC_EACH(run, &report->runs) run->verdict = VERDICT_ERROR;
    findings_add(&report->findings, FINDING_CHECKER_ERROR, "%s", error.message)->help =
        xasprintf("This says nothing about your code. "
                  "Delete the builds in %s, or set WARPBOOK_CACHE to a folder on another disk.",
                  check->builder.cache.root);
}
