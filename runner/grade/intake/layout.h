// Whose each item is: by a platform's naming, by its folder, or by its bundle's manifest.
// What a platform or the instructor's folders say always beats what the student's own files say.
#pragma once

#include "runner/grade/intake/names.h"
#include "runner/grade/intake/unpack.h"

typedef struct {
    const DownloadItem *item;
    char *file;         // its name as the student gave it
    PlatformName owner; // with a NULL id when it is nobody's
} OwnedItem;

typedef VEC(OwnedItem) OwnedItems;

// One for each item, each student's together. `input` is the path that was unpacked.
// With a `student`, everything is theirs.
void layout_read(const DownloadItems *items, const char *input, const char *student, Database *grades,
                 OwnedItems *owned_items);
void owned_items_free(OwnedItems *owned_items);
