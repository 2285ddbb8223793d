#include "simulator/runtime/host/debug_info.h"

#include <dwarf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

static int note_segments(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    DebugInfo *info = context;
    info->bias = object->dlpi_addr;
    info->start = UINTPTR_MAX;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD) continue;
        uintptr_t start = info->bias + segment->p_vaddr;
        if (start < info->start) info->start = start;
        if (start + segment->p_memsz > info->end) info->end = start + segment->p_memsz;
    }
    return 1; // The program itself comes first.
}

void debug_info_start(DebugInfo *info) {
    info->descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (info->descriptor < 0) info->descriptor = open((const char *)getauxval(AT_EXECFN), O_RDONLY | O_CLOEXEC);
    dl_iterate_phdr(note_segments, info);
}

Dwarf *debug_info_dwarf(DebugInfo *info) {
    if (!info->dwarf_tried && info->descriptor >= 0) info->dwarf = dwarf_begin(info->descriptor, DWARF_C_READ);
    info->dwarf_tried = true;
    return info->dwarf;
}

Dwarf_Line *debug_info_row(DebugInfo *info, uintptr_t address, Dwarf_Die *unit) {
    if (!debug_info_covers(info, address)) return NULL;
    for (Dwarf_CU *next = NULL; !dwarf_get_units(debug_info_dwarf(info), next, &next, NULL, NULL, unit, NULL);)
        if (dwarf_haspc(unit, address - info->bias) > 0) return dwarf_getsrc_die(unit, address - info->bias);
    return NULL;
}

// dwarf_getscopes would leave out what surrounds an inlined call. A lambda's code is described inside its type, in the
// function that makes it, which only a `thorough` search finds.
static bool add_scopes(Dwarf_Die *parent, Dwarf_Addr address, bool thorough, Scopes *scopes) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            VEC_PUSH(scopes, child);
            add_scopes(&child, address, false, scopes);
            return true;
        }
        if ((thorough || dwarf_tag(&child) == DW_TAG_namespace) && add_scopes(&child, address, thorough, scopes))
            return true;
    }
    return false;
}

Scopes debug_info_scopes(const DebugInfo *info, Dwarf_Die *unit, uintptr_t address) {
    Scopes scopes = {0};
    if (!add_scopes(unit, address - info->bias, false, &scopes)) add_scopes(unit, address - info->bias, true, &scopes);
    return scopes;
}

const char *debug_info_function(DebugInfo *info, uintptr_t address) {
    Dwarf_Die unit;
    if (!debug_info_row(info, address, &unit)) return NULL;
    SCOPED_FREE Scopes scopes = debug_info_scopes(info, &unit, address);
    for (size_t i = scopes.count; i--;)
        if (dwarf_tag(&scopes.items[i]) != DW_TAG_lexical_block) return dwarf_diename(&scopes.items[i]);
    return NULL;
}

Dwarf_Word debug_info_number(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) ? 0 : number;
}
