// The memory of __device__, __constant__ and __managed__ variables.
#include <string.h>

#include "simulator/machine/device_runtime/builtin.h"
#include "simulator/machine/state.h"

Executable executable = {.builtin_named = builtin_named};

static Buffer *buffer_of(const Symbol *symbol) {
    return symbol && symbol->variable && symbol->address ? buffer_near(symbol->address) : NULL;
}

static bool give_memory(Symbol *symbol, Error *error) {
    const PtxVariable *variable = symbol->variable;
    BufferKind kind = variable->is_managed           ? BUFFER_MANAGED
                      : variable->space == PTX_CONST ? BUFFER_CONSTANT
                                                     : BUFFER_VARIABLE;
    Buffer *buffer = buffer_new(kind, variable->size, NO_PLACE);
    if (!buffer) return error_set(error, "the variable %s does not fit in the simulated GPU's memory", variable->name);
    buffer->is_variable = true;
    buffer->name = symbol_source_name(variable->name);
    symbol->address = buffer->address;
    return true;
}

static void set_first_value(const Symbol *symbol, uint8_t *data) {
    const PtxVariable *variable = symbol->variable;
    memset(data, 0, variable->size);
    if (variable->initial_size) memcpy(data, variable->initial, variable->initial_size);
    for (size_t i = 0; i < variable->relocation_count; i++) {
        const PtxRelocation *relocation = &variable->relocations[i];
        const Symbol *target = symbol_named(&executable, symbol->module, relocation->symbol);
        // A table of virtual functions may name one that is defined nowhere.
        uint64_t address = target ? target->address + (uint64_t)relocation->addend : 0;
        if (relocation->byte < 0)
            memcpy(data + relocation->offset, &address, sizeof address);
        else
            data[relocation->offset] = (uint8_t)(address >> relocation->byte * 8);
    }
}

void machine_reset_variables(void) {
    VEC_EACH(symbol, &executable.symbols) {
        const Buffer *buffer = buffer_of(*symbol);
        if (buffer && buffer->data) set_first_value(*symbol, buffer->data);
    }
}

bool machine_link(Error *error) {
    executable_link(&executable);
    VEC_EACH(item, &executable.symbols) {
        Symbol *symbol = *item;
        if (symbol->variable && symbol->variable->space != PTX_SHARED && !give_memory(symbol, error)) return false;
    }
    machine_reset_variables();
    return true;
}

Buffer *machine_variable(const char *name) {
    return buffer_of(executable_symbol(&executable, name));
}
