#include "runner/build/trim/trim.h"

#include "runner/build/trim/declarations.h"

enum { LARGEST_FILE = 12 << 20 };

// What the language, or the code that nvcc generates, uses without the program spelling it.
static const char UNSPOKEN_WORDS[] =
    "initializer_list type_info bad_alloc bad_cast bad_typeid bad_array_new_length nothrow_t align_val_t "
    "source_location coroutine_traits coroutine_handle "
    "size_t dim3 uint3 cudaError_t cudaStream_t cudaKernel_t atexit exit malloc free memcpy memset memmove vprintf "
    "cudaLaunchKernel __cudaLaunchKernel __cudaLaunchKernel_helper __cudaGetKernel __cudaPushCallConfiguration "
    "cudaConfigureCall cudaGetParameterBuffer cudaGetParameterBufferV2 cudaLaunchDevice cudaLaunchDeviceV2";
// What the toolkit's host versions of normcdf and the like call. They are added after trimming. The second line is what
// they call among themselves: the toolkit leaves those out as the C library gains them, as glibc 2.41 did sinpi.
static const char MATHS_WORDS[] =
    "__isinf __isnan __signbit copysign cos erfc exp exp2 fabs floor log log1p log2 round sin sqrt "
    "cospi erfcinv erfcx erfinv normcdf normcdfinv rcbrt rsqrt sincospi sinpi";
// What `auto [a, b]` uses.
static const char BINDING_WORDS[] = "tuple_size tuple_element get";
// What `a <=> b` gives.
static const char ORDERING_WORDS[] = "partial_ordering weak_ordering strong_ordering";
static const char BUILTIN_PREFIX[] = "__builtin_";

// One of the declarations that a word leads to.
typedef struct {
    Declaration *declaration;
    size_t next; // one more than the index of the word's next lead, or 0
} Lead;

typedef struct {
    VEC(Lead) leads;
    Map first_leads; // by a word's hash, as Lead.next
    VEC(const Declaration *) unread;
} Reachability;

static void keep(Reachability *search, Declaration *declaration) {
    declaration->names.count = 0;
    VEC_PUSH(&search->unread, declaration);
}

static void follow_word(Reachability *search, Token word) {
    MapValue *first = map_find(&search->first_leads, token_hash(word));
    while (first && first->number && first->number <= search->leads.count) {
        const Lead *lead = &search->leads.items[first->number - 1];
        if (lead->declaration->names.count) keep(search, lead->declaration);
        first->number = lead->next;
    }
}

static void follow_list(Reachability *search, const char *words) {
    for (Token word = token_at(words); word.kind != TOKEN_END; word = token_after(word)) follow_word(search, word);
}

// A pragma may hold an expression, as `#pragma unroll` does.
static void follow_directive(Reachability *search, Token directive) {
    Token word = token_first_within(directive);
    if (!token_is(word, "pragma")) return;
    for (; word.kind != TOKEN_END; word = token_within(directive, word)) follow_word(search, word);
}

static void follow_declaration(Reachability *search, const Declaration *declaration) {
    static const char *const between[] = {"&", "const", "volatile", NULL};
    size_t prefix = strlen(BUILTIN_PREFIX);
    bool after_auto = false;
    for (Token token = token_at(declaration->start); token.start < declaration->end; token = token_after(token)) {
        if (token.kind == TOKEN_DIRECTIVE) {
            follow_directive(search, token);
            continue;
        }
        if (after_auto && token_is(token, "[")) follow_list(search, BINDING_WORDS);
        after_auto = token_is(token, "auto") || (after_auto && token_is_any(token, between));
        if (token_is(token, "<=") && token.start[2] == '>') follow_list(search, ORDERING_WORDS);
        if (token.kind != TOKEN_WORD) continue;
        follow_word(search, token);
        // A built-in function may become a call of the library's.
        if (string_starts_with(token.start, BUILTIN_PREFIX))
            follow_word(search, (Token){TOKEN_WORD, token.start + prefix, token.length - prefix});
    }
}

// Afterwards, only those that nothing reaches still have names.
static void keep_what_is_reached(Declarations *declarations) {
    Reachability search = {0};
    VEC_EACH(declaration, declarations) {
        for (size_t i = 0; i < declaration->names.count; i++) {
            MapValue *first = map_at(&search.first_leads, declaration->names.hashes[i]);
            VEC_PUSH(&search.leads, (Lead){declaration, first->number});
            first->number = search.leads.count;
        }
        if (!declaration->names.count) keep(&search, declaration);
    }
    follow_list(&search, UNSPOKEN_WORDS);
    follow_list(&search, MATHS_WORDS);
    while (search.unread.count) follow_declaration(&search, search.unread.items[--search.unread.count]);
    VEC_FREE(&search.leads);
    VEC_FREE(&search.unread);
    map_free(&search.first_leads);
}

static void blank_bytes(Text *text, const char *start, size_t length) {
    char *bytes = text->data + (start - text->data);
    for (size_t i = 0; i < length; i++) bytes[i] = bytes[i] == '\n' ? '\n' : ' ';
}

static void blank(Text *text, const Declaration *declaration) {
    size_t length = (size_t)(declaration->end - declaration->start);
    if (!memchr(declaration->start, '#', length)) {
        blank_bytes(text, declaration->start, length);
        return;
    }
    for (Token token = token_at(declaration->start); token.start < declaration->end; token = token_after(token)) {
        if (token.kind != TOKEN_DIRECTIVE || directive_is_attached(token)) blank_bytes(text, token.start, token.length);
    }
}

void trim_text(Text *text, const Strings *library_folders) {
    SCOPED_FREE Declarations declarations = {0};
    // A literal may hold a NUL, which would hide the words after it.
    if (strlen(text_string(text)) == text->length) declarations_find(text_string(text), library_folders, &declarations);
    keep_what_is_reached(&declarations);
    VEC_EACH(declaration, &declarations) {
        if (declaration->names.count) blank(text, declaration);
    }
}

bool trim_file(const char *path, const Strings *library_folders, Error *error) {
    if (path_size(path) > LARGEST_FILE) return true;
    SCOPED(text_free) Text text = {0};
    if (!file_read(path, LARGEST_FILE, &text, error)) return false;
    trim_text(&text, library_folders);
    return file_write_scratch(path, text.data, text.length, error);
}

bool trim_could_hide_errors(const char *source, const Strings *flags) {
    if (strings_contain(flags, "-D")) return true;
    bool defined = false;
    for (const char *line = source; *(line += strspn(line, " \t\r\n")); line = strchrnul(line, '\n')) {
        if (*line != '#') continue;
        Token name = token_first_within(token_at(line));
        if (defined && token_is(name, "include")) return true;
        defined |= token_is(name, "define");
    }
    return false;
}
