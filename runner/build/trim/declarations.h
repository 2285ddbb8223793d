// Cuts preprocessed C++ into the declarations that stand at the top or in a namespace.
#pragma once

#include "base/string_list.h"
#include "base/text.h"
#include "runner/build/trim/head.h"

typedef struct {
    const char *start, *end; // in the text
    Names names;             // none when it must stay: it is not a library's, or not of a known form
} Declaration;

typedef VEC(Declaration) Declarations;

// A library's code is that from system headers and from under these folders.
void declarations_find(const char *text, const Strings *library_folders, Declarations *declarations);
// Whether a directive belongs to the code after it, and must go when that does.
bool directive_is_attached(Token directive);
