// The students' copy of a course: its exercises and checkers, without solutions, attempts or grading-only code.
#pragma once

#include "runner/course/course.h"
#include "runner/course/new_files.h"

typedef struct {
    NewFiles files;
    size_t exercises, passages_removed;
} Export;

// Whether the copy may go into this folder: one that is new or empty, and no part of what is copied.
bool export_accepts(const Course *course, const char *destination, Error *error);
// Reads the exercises with these names, or all of them if there are none. A mistake is reported with its file and line.
// The caller frees export->files, also after a failure.
bool export_plan(const Course *course, const Strings *names, const char *destination, Export *export, Error *error);
