// What differs between running on the simulator and on a GPU. Everything else treats the two alike.
#pragma once

#include "runner/check/state.h"

#define SIM_LIBRARY "libwarpbook-sim.so"

typedef enum {
    MODE_CHECK,   // the learner's code, with every check that the device has
    MODE_PROFILE, // the learner's code as optimised, to be measured
    MODE_PLAIN,   // our own code
} RunMode;

struct Device {
    const char *name;   // as reports spell it
    const char *phrase; // to follow "running on"
    bool simulated;
    // Fills in the target's description and architecture, or says why this machine has no such device.
    bool (*open)(Check *check, Target *target, Error *error);
    // Adds what any program needs, before anything is compiled.
    void (*add_objects)(Check *check, Program *program);
    // Adds the runtime to a link. `undefined` holds what an earlier try could not find; false if it has none of that.
    bool (*add_runtime)(Check *check, const Target *target, Program *program, const Strings *undefined);
    // Sets up one run.
    void (*prepare)(const Check *check, const Program *program, RunMode mode, Strings *environment,
                    ProcessLimits *limits);
};

extern const Device sim_device, gpu_device;

// Whether this warpbook has its simulator.
bool sim_installed(Error *error);
