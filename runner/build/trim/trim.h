// Blanks the declarations of library headers that a preprocessed program has no way to reach.
//
// nvcc puts some 35,000 lines of headers before every file, and its compilers spend most of their time reading them.
// A function, class, concept or alias can be reached only by spelling its name. So we start from the words of all that
// is not a library's, keep every declaration of each such word, overloads and specialisations included, and go on with
// the words in those. What is left means the same and keeps its lines and columns, so it compiles to the same code.
// Should something be missed, the compiler fails, and the builder tries again with the whole text.
#pragma once

#include "runner/os/files/files.h"

// A library's code is that from system headers and from under these folders.
void trim_text(Text *text, const Strings *library_folders);
// Rewrites the file, unless it is very large.
bool trim_file(const char *path, const Strings *library_folders, Error *error);
// A macro that is defined before a header can break any part of it, and the learner must get that error as from nvcc.
bool trim_could_hide_errors(const char *source, const Strings *flags);
