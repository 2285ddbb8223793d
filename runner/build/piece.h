// One cached product of nvcc: an object or a program. A Piece owns all that it points to.
//
// Each is built in a folder of its own, from a copy of its source, and reaches other files only through links with
// fixed names. So no command or key holds a path, and equal sources share one build wherever they lie.
#pragma once

#include "runner/build/submission.h"
#include "runner/build/toolchain.h"

// The files in a built piece's folder.
#define PIECE_OBJECT "unit.o"
#define PIECE_PROGRAM "program"
#define PIECE_OPTIMISED_PTX "optimised.ptx"
#define PIECE_WRITTEN_PTX "written.ptx"
#define PIECE_REGISTERS "registers"
#define PIECE_MODULE_ID "module-id"
#define PIECE_TRIMMED "trimmed" // empty; there if the headers were
// Where #include "..." looks: a link to the original source's folder, or a folder with a submission's other files.
#define PIECE_HERE "here"

typedef enum { PIECE_HOST, PIECE_CUDA, PIECE_LINK } PieceKind;

typedef enum {
    PIECE_PENDING,
    PIECE_BUILT,
    PIECE_REJECTED,  // by the compiler or the linker: see the log
    PIECE_TIMED_OUT, // for these three, the log is a phrase that says how the compiler ended
    PIECE_LIMITED,
    PIECE_BROKEN,
} PieceOutcome;

typedef struct {
    char *name, *target;
} PieceLink;

typedef struct {
    PieceKind kind;
    char *name; // of its source in the build folder; NULL for a link
    Text source;
    const Submission *submission; // optional, and borrowed: the one whose main file `source` is
    Strings flags;
    VEC(PieceLink) links;
    Key inputs;                // whatever else decides it, such as the objects that it links
    int register_architecture; // PIECE_CUDA: whose register counts to keep, or 0
    bool written_ptx;          // PIECE_CUDA: also make the unoptimised PTX
    bool whole_headers;        // PIECE_CUDA: do not trim them
    bool relocatable;
    bool untrusted; // it holds the learner's code

    PieceOutcome outcome;
    Text log;
    CacheFolder folder;
    Key key; // of the result, with its headers
} Piece;

// Takes its name, its source and its `here` from this file. If that cannot be read, the piece is broken.
void piece_read_source(Piece *piece, const char *path);
// PTX for the first, machine code for each of the others.
void piece_set_architectures(Piece *piece, int ptx, const Architectures *machines);
void piece_add_link(Piece *piece, const char *name, const char *target);
// Links the other's object into this program.
void piece_add_object(Piece *program, const Piece *object);
// The caller frees it.
char *piece_file(const Piece *piece, const char *name);
bool piece_has(const Piece *piece, const char *name);
bool piece_read(const Piece *piece, const char *name, Text *content);
bool piece_write(const Piece *piece, const char *name, const Text *content, Error *error);
// Forgets the outcome, so that it can be changed and made again.
void piece_reset(Piece *piece);
void piece_free(Piece *piece);

// For builder.c.

Key piece_request_key(const Piece *piece, const Toolchain *toolchain);
// Takes the outcome from the cache, if neither the request nor any header has changed.
bool piece_load(Piece *piece, const Key *request, const Cache *cache);
// Makes its folder, with the source and the links.
bool piece_stage(Piece *piece, const Cache *cache, Error *error);
// Keeps only the products, and caches them unless a header changed after `started`.
void piece_store(Piece *piece, const Key *request, const Cache *cache, struct timespec started);
