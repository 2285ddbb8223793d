#include "simulator/runtime/host_line.h"
#include "simulator/machine/machine.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unwind.h>

#include "base/map.h"
#include "base/text.h"

enum { MAX_FRAMES_WALKED = 200 };

static struct {
    int descriptor;
    uintptr_t bias, start, end; // of its code in memory
    bool read;
    Dwarf *dwarf;
    Map places; // by code address
} program;

static int note_code_range(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    program.bias = object->dlpi_addr;
    program.start = UINTPTR_MAX;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        uintptr_t start = program.bias + segment->p_vaddr;
        if (start < program.start) program.start = start;
        if (start + segment->p_memsz > program.end) program.end = start + segment->p_memsz;
    }
    return 1; // The program itself comes first.
}

void host_line_start(void) {
    program.descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (program.descriptor < 0) program.descriptor = open((const char *)getauxval(AT_EXECFN), O_RDONLY | O_CLOEXEC);
    dl_iterate_phdr(note_code_range, NULL);
}

static Place place_in_unit(Dwarf_Die *unit, const char *file, unsigned line) {
    if (!file || string_ends_with(file, ".stub.c") || string_ends_with(file, ".cudafe1.cpp")) return NO_PLACE;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (file[0] == '/' || !folder) return place_at(&executable.places, file, line);
    char *path = xasprintf("%s/%s", folder, file);
    Place place = place_at(&executable.places, path, line);
    free(path);
    return place;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) ? 0 : number;
}

// The innermost call of the learner's that was inlined at this address, looking under `scope`.
static Place place_of_inlining(Dwarf_Die *unit, Dwarf_Die *scope, Dwarf_Addr address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0) continue;
        Place place = place_of_inlining(unit, &child, address);
        Dwarf_Files *files;
        if (!place && tag == DW_TAG_inlined_subroutine && !dwarf_getsrcfiles(unit, &files, NULL))
            place = place_in_unit(unit, dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL, NULL),
                                  (unsigned)number_of(&child, DW_AT_call_line));
        if (place) return place;
    }
    return NO_PLACE;
}

static Place look_up(Dwarf_Addr address) {
    if (!program.read && program.descriptor >= 0) program.dwarf = dwarf_begin(program.descriptor, DWARF_C_READ);
    program.read = true;
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; !dwarf_get_units(program.dwarf, next, &next, NULL, NULL, &unit, NULL);) {
        if (dwarf_haspc(&unit, address) <= 0) continue;
        Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
        int line;
        if (dwarf_lineno(row, &line)) return NO_PLACE;
        Place place = place_in_unit(&unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
        return place ? place : place_of_inlining(&unit, &unit, address);
    }
    return NO_PLACE;
}

static Place place_of_code(uintptr_t address) {
    if (address < program.start || address >= program.end) return NO_PLACE;
    const MapValue *known = map_find(&program.places, address);
    if (known) return known->pointer;
    Place place = look_up(address - program.bias);
    map_at(&program.places, address)->pointer = (void *)place;
    return place;
}

typedef struct {
    Place place;
    unsigned frames;
} Walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    Walk *walk = context;
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    // A return address may already belong to the line after the call.
    walk->place = place_of_code(interrupted ? address : address - 1);
    return walk->place || ++walk->frames == MAX_FRAMES_WALKED ? _URC_END_OF_STACK : _URC_NO_REASON;
}

Place host_line_here(void) {
    Walk walk = {0};
    _Unwind_Backtrace(visit_frame, &walk);
    return walk.place;
}

Place host_line_of_call(void *return_address) {
    Place place = place_of_code((uintptr_t)return_address - 1);
    return place ? place : host_line_here();
}
