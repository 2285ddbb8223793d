// What `nvcc --dryrun` listed, kept for a while, since nvcc starts the host compiler before it says anything.
// A listing depends on the command and the environment, and not on what any source holds.
#pragma once

#include "runner/build/artifact.h"

// False if the command takes options from a file.
bool listing_can_be_reused(const Strings *command);
Key listing_key(const Cache *cache, const Toolchain *toolchain, const Strings *command, bool sandboxed);
// Both take the staged artifact, whose folder a listing may name.
bool listing_recall(const Cache *cache, const Key *key, const Artifact *artifact, Text *listing);
void listing_remember(const Cache *cache, const Key *key, const Artifact *artifact, const char *listing);
