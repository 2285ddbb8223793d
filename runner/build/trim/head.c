#include "runner/build/trim/head.h"

#include "base/text.h"

typedef struct {
    const Token *next, *last;
    const Map *classes;
    bool is_template, may_vanish; // the second: a definition makes no code unless it is used
    bool is_pattern;              // it has template parameters, which `template <>` has not
    bool is_class, is_typedef, is_extern, is_constexpr, has_attribute;
    size_t name_count; // since the start, or since `class`
    Names name;        // the latest, with its qualifiers
    bool qualified;    // it ends in '::'
} HeadReader;

static const Head UNKNOWN = {0};

static bool at(const HeadReader *reader, const char *spelling) {
    return token_is(*reader->next, spelling);
}

static bool take(HeadReader *reader, const char *spelling) {
    bool there = reader->next < reader->last && at(reader, spelling);
    reader->next += there;
    return there;
}

static bool take_doubled(HeadReader *reader, const char *mark) {
    bool there = reader->next + 1 < reader->last && at(reader, mark) && token_is(reader->next[1], mark);
    if (there) reader->next += 2;
    return there;
}

static void skip_brackets(HeadReader *reader) {
    int depth = 0;
    while (reader->next < reader->last && (depth += token_nesting(*reader->next++)) > 0) continue;
}

// A '<' that compares leaves this unbalanced, and the head unknown.
static bool skip_angles(HeadReader *reader) {
    int depth = 0;
    while (reader->next < reader->last) {
        depth += at(reader, "<") - at(reader, ">");
        skip_brackets(reader);
        if (!depth) return true;
    }
    return false;
}

// Takes one token, or brackets of any kind with all that is in them.
static void skip_item(HeadReader *reader) {
    if (at(reader, "<"))
        skip_angles(reader);
    else
        skip_brackets(reader);
}

static bool has_outer(HeadReader reader, const char *spelling) {
    while (reader.next < reader.last && !at(&reader, spelling)) skip_item(&reader);
    return reader.next < reader.last;
}

static bool next_parameter(HeadReader *reader) {
    while (reader->next < reader->last && !at(reader, ",") && !at(reader, ")")) skip_item(reader);
    return take(reader, ",");
}

static Names name_of(Token word) {
    return (Names){{token_hash(word)}, word.kind == TOKEN_WORD};
}

// name := '::'? (word angles? '::')* word angles?     It stops before `operator`, `~` or `*` after a '::'.
static bool read_name(HeadReader *reader) {
    reader->name.count = 0;
    reader->name_count++;
    take(reader, "::");
    while (reader->next->kind == TOKEN_WORD && !at(reader, "operator")) {
        if (reader->name.count == HEAD_MAX_NAMES) return false;
        reader->name.hashes[reader->name.count++] = name_of(*reader->next++).hashes[0];
        if (at(reader, "<") && !skip_angles(reader)) return false;
        reader->qualified = take(reader, "::");
        if (!reader->qualified) break;
        take(reader, "~");
    }
    return true;
}

// constraint := primary (('&&' | '||') primary)*     primary := '(' anything ')' | name | 'requires' parameters? braces
static bool skip_constraint(HeadReader *reader) {
    do {
        if (take(reader, "requires")) {
            if (at(reader, "(")) skip_brackets(reader);
            if (!at(reader, "{") || reader->next == reader->last) return false;
            skip_brackets(reader);
        } else if (at(reader, "(")) {
            skip_brackets(reader);
        } else {
            HeadReader name = *reader;
            if (!read_name(&name) || !name.name.count || name.qualified) return false;
            reader->next = name.next;
        }
    } while (take_doubled(reader, "&") || take_doubled(reader, "|"));
    return true;
}

// Whether what follows a function's parameters has no constraint, or one that leads to the function's body or end.
static bool constraint_is_plain(HeadReader reader) {
    while (reader.next < reader.last && !at(&reader, "requires")) skip_item(&reader);
    if (!take(&reader, "requires")) return true;
    return skip_constraint(&reader) && (reader.next == reader.last || at(&reader, ":") || at(&reader, "="));
}

// An operator has no name to spell, but is of no use without an object of the class that it takes.
static Names first_class_parameter(HeadReader reader) {
    take(&reader, "(");
    do {
        take(&reader, "const");
        if (!at(&reader, "typename") && read_name(&reader) && reader.name.count) {
            uint64_t type = reader.name.hashes[reader.name.count - 1];
            if (!reader.qualified && map_find(reader.classes, type)) return (Names){{type}, 1};
        }
    } while (next_parameter(&reader));
    return (Names){0};
}

// Whether this can only be a parameter, and not an argument as in `Type object(rows * columns);`.
static bool is_parameter(HeadReader reader) {
    static const char *const types[] = {"void",   "bool",     "char",  "short",    "int",    "long", "float", "double",
                                        "signed", "unsigned", "const", "volatile", "struct", "enum", NULL};
    if (token_is_any(*reader.next, types)) return !token_is(reader.next[1], "(") && !token_is(reader.next[1], "{");
    if (at(&reader, "new") || at(&reader, "sizeof") || !read_name(&reader) || !reader.name.count) return false;
    if (reader.next->kind == TOKEN_WORD) return true;
    bool indirect = false;
    while (take(&reader, "*") || take(&reader, "&")) indirect = true;
    return indirect && (at(&reader, ",") || at(&reader, ")") ||
                        map_find(reader.classes, reader.name.hashes[reader.name.count - 1]));
}

static bool has_parameters(HeadReader reader) {
    take(&reader, "(");
    if (at(&reader, ")")) return true;
    while (!is_parameter(reader)) {
        if (!next_parameter(&reader)) return false;
    }
    return true;
}

// If anything else follows, the parentheses belonged to a type, as in `__underlying_type(T) name()`.
static bool follows_parameters(HeadReader reader) {
    static const char *const suffixes[] = {"const",         "volatile", "&",     "noexcept", "throw",
                                           "__attribute__", "__asm__",  "__asm", "asm",      NULL};
    static const char *const endings[] = {";", "{", "->", ":", "=", "try", "requires", NULL};
    while (token_is_any(*reader.next, suffixes)) {
        bool takes_brackets = !at(&reader, "const") && !at(&reader, "volatile") && !at(&reader, "&");
        reader.next++;
        if (takes_brackets && at(&reader, "(")) skip_brackets(&reader);
    }
    return token_is_any(*reader.next, endings);
}

// Making such an object runs no code. One with an attribute may be the device's, and so be in the PTX.
static bool is_constant(const HeadReader *reader) {
    return reader->is_constexpr && !reader->has_attribute;
}

// function := specifier* name '(' parameters ')' anything     A declarator in parentheses, a second declarator and
// an object's initialiser all look much the same.
static Head finish_function(HeadReader *reader, Names names) {
    const Token *first = reader->next + 1;
    if (first->kind == TOKEN_LITERAL || token_is(*first, "*") || token_is(*first, "&")) return UNKNOWN;
    bool certain = reader->is_pattern || reader->is_extern || is_constant(reader) || has_parameters(*reader);
    skip_brackets(reader);
    if (!certain && at(reader, ";")) return UNKNOWN;
    bool defined = token_is(*reader->last, "{");
    if (!follows_parameters(*reader) || (!defined && has_outer(*reader, ","))) return UNKNOWN;
    if ((defined && has_outer(*reader, "=")) || !constraint_is_plain(*reader)) return UNKNOWN;
    if (defined && !reader->is_template && !reader->may_vanish) names.count = 0;
    return (Head){.form = HEAD_FUNCTION, .names = names};
}

static Head read_operator(HeadReader *reader) {
    bool member = reader->qualified;
    reader->next++;
    if (at(reader, "(")) skip_brackets(reader);
    while (reader->next < reader->last && !at(reader, "(")) reader->next++;
    if (!at(reader, "(")) return UNKNOWN;
    // `std::operator==` is no member, and is found without its qualifier being spelt.
    member = member && map_find(reader->classes, reader->name.hashes[reader->name.count - 1]);
    return finish_function(reader, member ? reader->name : first_class_parameter(*reader));
}

// using := 'using' word anything '=' type | 'using' name
static Head read_using(HeadReader *reader) {
    if (at(reader, "namespace") || at(reader, "enum") || has_outer(*reader, "operator")) return UNKNOWN;
    if (has_outer(*reader, "=")) return (Head){.names = name_of(*reader->next)};
    return has_outer(*reader, ",") ? UNKNOWN : (Head){.names = name_of(reader->last[-1])};
}

// Takes one specifier that is not a name. False when there is none.
static bool read_specifier(HeadReader *reader) {
    static const char *const with_brackets[] = {"__attribute__", "alignas",    "decltype", "__decltype",
                                                "__typeof",      "__typeof__", "typeof",   NULL};
    static const char *const vanishing[] = {"inline", "__inline", "__inline__", "static", "constexpr", NULL};
    static const char *const classes[] = {"class", "struct", "union", NULL};
    static const char *const idle[] = {"extern", "__extension__", "const", "typename", "final", "concept", "*", "&",
                                       NULL};
    Token token = *reader->next;
    reader->is_extern |= token_is(token, "extern");
    reader->is_constexpr |= token_is(token, "constexpr");
    reader->has_attribute |= token_is(token, "__attribute__");
    if (token_is_any(token, with_brackets) && token_is(reader->next[1], "(")) {
        reader->next++;
    } else if (token_is_any(token, vanishing)) {
        reader->may_vanish = true;
    } else if (token_is_any(token, classes)) {
        reader->is_class = true;
        reader->name_count = 0;
    } else if (token_is(token, "typedef")) {
        reader->is_typedef = true;
    } else if (!token_is_any(token, idle) && token.kind != TOKEN_LITERAL &&
               !(token_is(token, "[") && token_is(reader->next[1], "["))) {
        return false;
    }
    skip_brackets(reader);
    return true;
}

// Only `extern template` promises to make no code.
static bool read_template(HeadReader *reader, const Token *first) {
    bool after_extern = reader->next > first && token_is(reader->next[-1], "extern");
    reader->next++;
    reader->is_template = true;
    reader->is_pattern |= at(reader, "<") && !token_is(reader->next[1], ">");
    if (!at(reader, "<")) return after_extern;
    return skip_angles(reader) && (!take(reader, "requires") || skip_constraint(reader));
}

// What follows the last name decides.
static Head conclude(HeadReader *reader) {
    bool ended = reader->next == reader->last;
    if (!reader->name.count || reader->qualified) return UNKNOWN;
    if (reader->is_typedef) {
        bool plain = at(reader, ";") && reader->last[-1].kind == TOKEN_WORD;
        return plain ? (Head){.names = reader->name} : UNKNOWN;
    }
    if (reader->is_class && reader->name_count == 1)
        return ended || at(reader, ":") ? (Head){HEAD_CLASS, reader->name, reader->is_pattern, is_constant(reader)}
                                        : UNKNOWN;
    if (at(reader, "(")) return finish_function(reader, reader->name);
    if (is_constant(reader) && !reader->is_template && at(reader, "{"))
        return (Head){.form = HEAD_CONSTANT, .names = reader->name};
    // Any other variable may have a constructor that matters.
    bool inert = reader->is_pattern || (reader->is_template && (reader->is_constexpr || reader->is_extern));
    return inert && (ended || at(reader, "=")) ? (Head){.names = reader->name} : UNKNOWN;
}

static Head read_head(const Token *tokens, size_t count, const Map *classes) {
    static const char *const foreign[] = {"enum", "static_assert", "requires", "namespace",
                                          "asm",  "__asm",         "__asm__",  NULL};
    HeadReader reader = {.next = tokens, .last = tokens + count - 1, .classes = classes};
    while (reader.next < reader.last) {
        // Unlike a plain enum's, a scoped one's values cannot be used without its name.
        if (at(&reader, "enum") && token_is(reader.next[1], "class")) reader.next++;
        if (token_is_any(*reader.next, foreign)) return UNKNOWN;
        if (take(&reader, "using")) return read_using(&reader);
        if (at(&reader, "operator")) return reader.is_typedef ? UNKNOWN : read_operator(&reader);
        if (at(&reader, "template")) {
            if (!read_template(&reader, tokens)) return UNKNOWN;
        } else if (!read_specifier(&reader)) {
            if (reader.next->kind != TOKEN_WORD && !at(&reader, "::")) break;
            reader.qualified = false;
            if (!read_name(&reader)) return UNKNOWN;
        }
    }
    return conclude(&reader);
}

// With these attributes it runs unnamed, and nvcc's compilers look for names that start with __nv.
static bool matters_unnamed(Token token) {
    static const char *const attributes[] = {"constructor", "__constructor__", "destructor", "__destructor__",
                                             "used",        "__used__",        NULL};
    return token.kind == TOKEN_WORD && (string_starts_with(token.start, "__nv") || token_is_any(token, attributes));
}

Head head_read(const Token *tokens, size_t count, const Map *classes) {
    Head head = read_head(tokens, count, classes);
    for (size_t i = 0; i < count && head.names.count; i++)
        if (matters_unnamed(tokens[i])) head.names.count = 0;
    return head;
}
