#include "runner/build/trim/declarations.h"

enum { LONGEST_HEAD = 2048 };

typedef struct {
    const Strings *library_folders;
    Token token;        // the next one, never a directive
    const char *gap;    // where the one before it ended
    bool in_library;    // the next token is
    bool in_toolkit;    // and that library is the toolkit
    bool odd_pragma;    // one whose meaning is not known stands before it
    bool pinned;        // the declaration being read must stay
    bool inline_static; // it has those two words side by side
    VEC(Token) head;
    Map classes;
} Scanner;

static Token pragma_name(Token directive) {
    Token word = token_first_within(directive);
    if (!token_is(word, "pragma")) return (Token){TOKEN_END, "", 0};
    word = token_within(directive, word);
    return token_is(word, "GCC") ? token_within(directive, word) : word;
}

bool directive_is_attached(Token directive) {
    static const char *const names[] = {"unroll", "nv_exec_check_disable", "hd_warning_disable", NULL};
    return token_is_any(pragma_name(directive), names);
}

static bool sets_state(Token directive) {
    Token name = pragma_name(directive);
    return string_starts_with(name.start, "nv_diag") || string_starts_with(name.start, "diag") ||
           token_is(name, "visibility") || token_is(name, "pack");
}

// marker := '#' line '"' path '"' flag*     where 3 marks a system header, or its macro in any file
static void read_marker(Scanner *scanner, Token marker) {
    const char *end = marker.start + marker.length, *path = memchr(marker.start, '"', marker.length);
    scanner->in_library = scanner->in_toolkit = false;
    if (!path || *++path != '/') return;
    VEC_EACH(folder, scanner->library_folders)
        scanner->in_toolkit |= string_starts_with(path, *folder) && path[strlen(*folder)] == '/';
    const char *flags = memrchr(marker.start, '"', marker.length);
    scanner->in_library = scanner->in_toolkit || memchr(flags, '3', (size_t)(end - flags));
}

static void advance(Scanner *scanner) {
    scanner->pinned |= !scanner->in_library || scanner->odd_pragma;
    scanner->odd_pragma = false;
    scanner->gap = scanner->token.start + scanner->token.length;
    Token token = token_after(scanner->token);
    for (; token.kind == TOKEN_DIRECTIVE; token = token_after(token)) {
        if (token_first_within(token).kind == TOKEN_LITERAL)
            read_marker(scanner, token);
        else
            scanner->odd_pragma |= !sets_state(token) && !directive_is_attached(token);
    }
    scanner->inline_static |= (token_is(scanner->token, "static") && token_is(token, "inline")) ||
                              (token_is(scanner->token, "inline") && token_is(token, "static"));
    scanner->token = token;
}

static bool at(const Scanner *scanner, const char *spelling) {
    return token_is(scanner->token, spelling);
}

static bool at_scope_end(const Scanner *scanner) {
    return scanner->token.kind == TOKEN_END || token_nesting(scanner->token) < 0;
}

// Takes one token, or brackets with all that is in them.
static void skip_item(Scanner *scanner, bool into_head) {
    long depth = 0;
    do {
        if (into_head && scanner->head.count < LONGEST_HEAD) VEC_PUSH(&scanner->head, scanner->token);
        depth += token_nesting(scanner->token);
        advance(scanner);
    } while (depth > 0 && scanner->token.kind != TOKEN_END);
}

// The first `requires` opens a constraint. One that stands as an operand in it has braces of its own.
static void read_head_tokens(Scanner *scanner) {
    scanner->head.count = 0;
    bool operand_is_next = false;
    while (!at(scanner, ";") && !at(scanner, "{") && !at_scope_end(scanner)) {
        bool has_braces = operand_is_next && at(scanner, "requires");
        operand_is_next = !has_braces && (at(scanner, "requires") || at(scanner, "&") || at(scanner, "|"));
        skip_item(scanner, true);
        if (has_braces && at(scanner, "(")) skip_item(scanner, true);
        if (has_braces && at(scanner, "{")) skip_item(scanner, true);
    }
}

// scope := 'inline'? 'namespace' anything '{' | 'extern' string '{'
static bool head_opens_scope(const Scanner *scanner) {
    const Token *head = scanner->head.items;
    size_t count = scanner->head.count;
    if (!count || !at(scanner, "{")) return false;
    return token_is(head[0], "namespace") || (count > 1 && token_is(head[1], "namespace")) ||
           (count == 2 && token_is(head[0], "extern") && head[1].kind == TOKEN_LITERAL);
}

// After any other token, the braces were a member's initialiser or a part of the return type.
static bool body_has_ended(const Scanner *scanner) {
    return (scanner->token.kind == TOKEN_WORD && !at(scanner, "catch")) || at(scanner, "[") || at(scanner, "::") ||
           at_scope_end(scanner);
}

// constant := 'constexpr' class braces word '='? braces     It can be reached by either name.
static void read_constant_of_class(Scanner *scanner, Head *head) {
    if (scanner->token.kind != TOKEN_WORD || !head->names.count || head->names.count == HEAD_MAX_NAMES) return;
    head->names.hashes[head->names.count++] = token_hash(scanner->token);
    advance(scanner);
    if (at(scanner, "=")) advance(scanner);
    if (at(scanner, "{")) skip_item(scanner, false);
}

// A declaration of unknown form runs to the next ';'. It may take in others on the way, which then stay too.
static void skip_rest(Scanner *scanner, Head *head) {
    for (size_t items = 0; !at(scanner, ";"); items++) {
        if (at_scope_end(scanner)) {
            scanner->pinned = true;
            return;
        }
        if (head->form == HEAD_CLASS && at(scanner, "__attribute__")) {
            skip_item(scanner, false);
            if (at(scanner, "(")) skip_item(scanner, false);
            continue;
        }
        // After the braces, it declares another object.
        if ((head->form == HEAD_CLASS || head->form == HEAD_CONSTANT) && items) scanner->pinned = true;
        bool braces = at(scanner, "{");
        skip_item(scanner, false);
        if (braces && head->is_constant && !at(scanner, "__attribute__")) read_constant_of_class(scanner, head);
        if (braces && head->form == HEAD_FUNCTION && body_has_ended(scanner)) return;
    }
    advance(scanner);
}

static void read_declaration(Scanner *scanner, Declarations *declarations) {
    const char *start = scanner->gap;
    scanner->pinned = scanner->inline_static = false;
    read_head_tokens(scanner);
    if (head_opens_scope(scanner)) {
        advance(scanner);
        return;
    }
    Head head = {0};
    if (!at_scope_end(scanner) && scanner->head.count < LONGEST_HEAD) {
        VEC_PUSH(&scanner->head, scanner->token);
        head = head_read(scanner->head.items, scanner->head.count, &scanner->classes);
    }
    if (head.form == HEAD_CLASS && head.names.count) map_at(&scanner->classes, head.names.hashes[head.names.count - 1]);
    // The toolkit's constants may be __device__ in the device's pass alone, and the host must then register them.
    scanner->pinned |= scanner->in_toolkit && (head.form == HEAD_CONSTANT || head.is_constant);
    skip_rest(scanner, &head);
    // Such a member of a plain class may be an object, whose constructor runs though nothing names the class.
    scanner->pinned |= head.form == HEAD_CLASS && scanner->inline_static && !head.is_pattern;
    if (scanner->pinned) head.names.count = 0;
    // Neighbours that must stay are one entry, so the list's size does not depend on the learner's code.
    if (!head.names.count && declarations->count && !VEC_LAST(declarations).names.count)
        VEC_LAST(declarations).end = scanner->gap;
    else
        VEC_PUSH(declarations, (Declaration){start, scanner->gap, head.names});
}

void declarations_find(const char *text, const Strings *library_folders, Declarations *declarations) {
    Scanner scanner = {.library_folders = library_folders, .token = {TOKEN_END, text, 0}};
    advance(&scanner);
    while (scanner.token.kind != TOKEN_END) {
        if (at_scope_end(&scanner))
            advance(&scanner);
        else
            read_declaration(&scanner, declarations);
    }
    VEC_FREE(&scanner.head);
    map_free(&scanner.classes);
}
