#include "simulator/runtime/toolkit.h"

#include "simulator/runtime/runtime.h"

void toolkit_require(Runtime *runtime) {
    if (warpbook_sim_toolkit_version && warpbook_sim_toolkit_properties) return;
    UNSUPPORTED("%s needs the program to be linked with simulator/toolkit/properties.c", this_thread.call.name);
}

int toolkit_version(Runtime *runtime) {
    toolkit_require(runtime);
    return warpbook_sim_toolkit_version();
}
