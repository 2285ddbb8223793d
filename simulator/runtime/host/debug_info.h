// The running program's own debugging information. The caller holds the lock.
#pragma once

#include <elfutils/libdw.h>

#include "base/vec.h"
#include "simulator/runtime/call.h"

typedef struct {
    int descriptor;             // of the program's file
    uintptr_t bias, start, end; // of all its segments in memory
    bool dwarf_tried;
    Dwarf *dwarf;
} DebugInfo;

// Opens the program's file before it can change folder. It is read on first need.
void debug_info_start(DebugInfo *info);
static inline bool debug_info_covers(const DebugInfo *info, uintptr_t address) {
    return address >= info->start && address < info->end;
}
// NULL if the program has none.
Dwarf *debug_info_dwarf(DebugInfo *info);

// Finds the compilation unit of the code at this address, and its row of the line table.
Dwarf_Line *debug_info_row(DebugInfo *info, uintptr_t address, Dwarf_Die *unit);

typedef VEC(Dwarf_Die) Scopes;
// The function, blocks and inlined calls that the code is in, outermost first. The caller frees the list.
Scopes debug_info_scopes(const DebugInfo *info, Dwarf_Die *unit, uintptr_t address);
// The name of the innermost of those functions, or NULL.
const char *debug_info_function(DebugInfo *info, uintptr_t address);

// 0 if the entry lacks the attribute.
Dwarf_Word debug_info_number(Dwarf_Die *entry, unsigned attribute);
