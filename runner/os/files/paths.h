// Paths, and what stands at them. The caller frees every `char *` that these functions return.
#pragma once

#include "base/string_list.h"

// `name` itself when it is absolute.
char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);
// Points into `path`.
const char *path_name(const char *path);
// With links resolved when the path exists.
char *path_absolute(const char *path);
bool path_exists(const char *path);
bool path_is_file(const char *path);
// A file, and not through a link.
bool path_is_plain_file(const char *path);
bool path_is_folder(const char *path);
// The paths in a folder that end in `suffix`, as folder_list orders them; none if it cannot be read.
Strings paths_in(const char *folder, const char *suffix);
// An environment variable, or NULL if it is unset or empty. Do not free it.
const char *environment_value(const char *name);
// The program that a shell would run for this name, or NULL.
char *path_find_program(const char *name);
// Adds every program of that name on PATH.
void path_find_programs(const char *name, Strings *programs);
