// The files of a new exercise that already works, made from those in runner/course/template/.
#pragma once

#include "runner/course/course.h"
#include "runner/course/new_files.h"

// Whether the course can take an exercise of this name in this chapter. `chapter` is a chapter's folder or name, which
// need not exist yet, or NULL for the last one.
bool scaffold_accepts(const Course *course, const char *name, const char *chapter, Error *error);
// Adds the files of an exercise that was accepted, at the end of its chapter.
bool scaffold_plan(const Course *course, const char *name, const char *chapter, NewFiles *files, Error *error);
