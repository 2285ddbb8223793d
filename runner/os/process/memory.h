// How much memory this machine has for us.
#pragma once

#include <stddef.h>

// Its physical memory, or the lowest limit of the control groups that we are in, as in a container or a batch job.
size_t machine_memory_bytes(void);
// That limit alone, or SIZE_MAX. `groups` is the text of /proc/self/cgroup, and `mount` is normally /sys/fs/cgroup.
size_t cgroup_memory_limit(const char *groups, const char *mount);
