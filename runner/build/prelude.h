// The headers that nvcc puts before every file, preprocessed once for each set of flags.
//
// A prelude is an artifact with an empty source. For the host's pass and for the device's it keeps the preprocessed
// text of those headers, and the macros that they define. A real file is then preprocessed with those macros in place
// of the headers, and the text is put back before it. That takes a tenth of the time, and gives the same tokens.
#pragma once

#include "runner/build/artifact.h"

// In the preprocessor's command, this brings in the headers.
#define PRELUDE_OPTION " -include \"cuda_runtime.h\""

typedef enum { PRELUDE_DEVICE, PRELUDE_HOST } PreludePass;

// A new, pending prelude for the flags of this CUDA artifact.
Artifact *prelude_new(const Artifact *artifact);

// Keeps the text and the macros of the file at `path`, which the command `options` made with -dD. False if that is not
// of the known form, or a header does what macros cannot repeat.
bool prelude_keep(const Artifact *prelude, PreludePass pass, const char *options, const char *path);

// Writes the macros to the file at `path`.
bool prelude_copy_macros(const Artifact *prelude, PreludePass pass, const char *path, Error *error);
// Puts the headers' text into the file at `path`, which the preprocessor made of the source `name` with those macros.
// False if its `options` were not the prelude's, as when an nvcc that is a script has come to call another toolkit.
bool prelude_insert(const Artifact *prelude, PreludePass pass, const char *options, const char *name, const char *path);
