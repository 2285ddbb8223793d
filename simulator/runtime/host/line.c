#include "simulator/runtime/host/line.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include "base/text.h"
#include "simulator/runtime/runtime.h"

enum { MAX_FRAMES_WALKED = 200 };

static int note_code_range(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    HostLines *lines = context;
    lines->bias = object->dlpi_addr;
    lines->start = UINTPTR_MAX;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        uintptr_t start = lines->bias + segment->p_vaddr;
        if (start < lines->start) lines->start = start;
        if (start + segment->p_memsz > lines->end) lines->end = start + segment->p_memsz;
    }
    return 1; // The program itself comes first.
}

void host_line_start(Runtime *runtime) {
    runtime->lines.descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (runtime->lines.descriptor < 0)
        runtime->lines.descriptor = open((const char *)getauxval(AT_EXECFN), O_RDONLY | O_CLOEXEC);
    dl_iterate_phdr(note_code_range, &runtime->lines);
}

static Place place_in_unit(Runtime *runtime, Dwarf_Die *unit, const char *file, unsigned line) {
    if (!file || string_ends_with(file, ".stub.c") || string_ends_with(file, ".cudafe1.cpp")) return NO_PLACE;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (file[0] == '/' || !folder) return place_at(&runtime->machine->executable.places, file, line);
    SCOPED_FREE char *path = xasprintf("%s/%s", folder, file);
    return place_at(&runtime->machine->executable.places, path, line);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) ? 0 : number;
}

// The innermost call of the learner's that was inlined at this address, looking under `scope`.
static Place place_of_inlining(Runtime *runtime, Dwarf_Die *unit, Dwarf_Die *scope, Dwarf_Addr address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0) continue;
        Place place = place_of_inlining(runtime, unit, &child, address);
        Dwarf_Files *files;
        if (!place && tag == DW_TAG_inlined_subroutine && !dwarf_getsrcfiles(unit, &files, NULL))
            place = place_in_unit(runtime, unit, dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL, NULL),
                                  (unsigned)number_of(&child, DW_AT_call_line));
        if (place) return place;
    }
    return NO_PLACE;
}

static Place look_up(Runtime *runtime, Dwarf_Addr address) {
    if (!runtime->lines.dwarf_tried && runtime->lines.descriptor >= 0)
        runtime->lines.dwarf = dwarf_begin(runtime->lines.descriptor, DWARF_C_READ);
    runtime->lines.dwarf_tried = true;
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; !dwarf_get_units(runtime->lines.dwarf, next, &next, NULL, NULL, &unit, NULL);) {
        if (dwarf_haspc(&unit, address) <= 0) continue;
        Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
        int line;
        if (dwarf_lineno(row, &line)) return NO_PLACE;
        Place place = place_in_unit(runtime, &unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
        return place ? place : place_of_inlining(runtime, &unit, &unit, address);
    }
    return NO_PLACE;
}

static Place place_of_code(Runtime *runtime, uintptr_t address) {
    if (address < runtime->lines.start || address >= runtime->lines.end) return NO_PLACE;
    const MapValue *known = map_find(&runtime->lines.places, address);
    if (known) return known->pointer;
    Place place = look_up(runtime, address - runtime->lines.bias);
    map_at(&runtime->lines.places, address)->pointer = (void *)place;
    return place;
}

typedef struct {
    Runtime *runtime;
    Place place;
    unsigned frames;
} StackWalk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    StackWalk *walk = context;
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    // A return address may already belong to the line after the call.
    walk->place = place_of_code(walk->runtime, interrupted ? address : address - 1);
    return walk->place || ++walk->frames == MAX_FRAMES_WALKED ? _URC_END_OF_STACK : _URC_NO_REASON;
}

Place host_line_here(Runtime *runtime) {
    StackWalk walk = {.runtime = runtime};
    _Unwind_Backtrace(visit_frame, &walk);
    return walk.place;
}

Place host_line_of_call(Runtime *runtime, void *return_address) {
    Place place = place_of_code(runtime, (uintptr_t)return_address - 1);
    return place ? place : host_line_here(runtime);
}
