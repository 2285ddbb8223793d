#include "simulator/runtime/host/line.h"

#include <dwarf.h>
#include <string.h>
#include <unwind.h>

#include "base/text.h"
#include "simulator/runtime/runtime.h"

enum { MAX_FRAMES_WALKED = 200 };

static Place place_in_unit(Runtime *runtime, Dwarf_Die *unit, const char *file, unsigned line) {
    if (!file || string_ends_with(file, ".stub.c") || string_ends_with(file, ".cudafe1.cpp")) return NO_PLACE;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (file[0] == '/' || !folder) return place_at(&runtime->machine->executable.places, file, line);
    SCOPED_FREE char *path = xasprintf("%s/%s", folder, file);
    return place_at(&runtime->machine->executable.places, path, line);
}

// NULL unless the scope is an inlined call.
static const char *calling_file(Dwarf_Die *unit, Dwarf_Die *scope) {
    Dwarf_Files *files;
    if (dwarf_tag(scope) != DW_TAG_inlined_subroutine || dwarf_getsrcfiles(unit, &files, NULL)) return NULL;
    return dwarf_filesrc(files, debug_info_number(scope, DW_AT_call_file), NULL, NULL);
}

static Place look_up(Runtime *runtime, uintptr_t address) {
    Dwarf_Die unit;
    Dwarf_Line *row = debug_info_row(&runtime->debug_info, address, &unit);
    int line;
    if (dwarf_lineno(row, &line)) return NO_PLACE;
    Place place = place_in_unit(runtime, &unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
    if (place) return place;
    SCOPED_FREE Scopes scopes = debug_info_scopes(&runtime->debug_info, &unit, address);
    for (size_t i = scopes.count; i-- && !place;)
        place = place_in_unit(runtime, &unit, calling_file(&unit, &scopes.items[i]),
                              (unsigned)debug_info_number(&scopes.items[i], DW_AT_call_line));
    return place;
}

Place host_line_of_code(Runtime *runtime, uintptr_t address) {
    if (!debug_info_covers(&runtime->debug_info, address)) return NO_PLACE;
    const MapValue *known = map_find(&runtime->host_lines, address);
    if (known) return known->pointer;
    Place place = look_up(runtime, address);
    map_at(&runtime->host_lines, address)->pointer = (void *)place;
    return place;
}

Place host_line_of_declaration(Runtime *runtime, Dwarf_Die *unit, Dwarf_Die *variable) {
    return place_in_unit(runtime, unit, dwarf_decl_file(variable),
                         (unsigned)debug_info_number(variable, DW_AT_decl_line));
}

typedef struct {
    Runtime *runtime;
    unsigned frames;
    Place place;
    const char *folder;
    bool has_folder;
} StackWalk;

// A return address may already belong to the line after the call.
static uintptr_t code_of(struct _Unwind_Context *frame) {
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    return interrupted ? address : address - 1;
}

static _Unwind_Reason_Code find_place(struct _Unwind_Context *frame, void *context) {
    StackWalk *walk = context;
    walk->place = host_line_of_code(walk->runtime, code_of(frame));
    return walk->place || ++walk->frames == MAX_FRAMES_WALKED ? _URC_END_OF_STACK : _URC_NO_REASON;
}

Place host_line_here(Runtime *runtime) {
    StackWalk walk = {.runtime = runtime};
    _Unwind_Backtrace(find_place, &walk);
    return walk.place;
}

Place host_line_of_call(Runtime *runtime, void *return_address) {
    Place place = host_line_of_code(runtime, (uintptr_t)return_address - 1);
    return place ? place : host_line_here(runtime);
}

static bool is_from_folder(DebugInfo *info, uintptr_t address, const char *folder) {
    Dwarf_Die unit;
    const char *file = dwarf_linesrc(debug_info_row(info, address, &unit), NULL, NULL);
    if (!file) return false;
    bool found = strstr(file, folder);
    SCOPED_FREE Scopes scopes = debug_info_scopes(info, &unit, address);
    VEC_EACH(scope, &scopes) found |= (file = calling_file(&unit, scope)) && strstr(file, folder);
    return found;
}

static _Unwind_Reason_Code find_folder(struct _Unwind_Context *frame, void *context) {
    StackWalk *walk = context;
    walk->has_folder = is_from_folder(&walk->runtime->debug_info, code_of(frame), walk->folder);
    return walk->has_folder || ++walk->frames == MAX_FRAMES_WALKED ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool host_line_stack_has(Runtime *runtime, const char *folder) {
    StackWalk walk = {.runtime = runtime, .folder = folder};
    _Unwind_Backtrace(find_folder, &walk);
    return walk.has_folder;
}
