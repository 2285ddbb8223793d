
#include "base/text.h"
#include "simulator/ptx/parser.h"

enum { MAX_ALIGNMENT = 1 << 16 };
static const uint64_t MAX_VARIABLE_BYTES = (uint64_t)1 << 36;

// The PtxSpace that the token names, or -1.
static int find_space(PtxToken token) {
    static const char *const SPACES[] = {".reg", ".param", ".local", ".shared", ".global", ".const"};
    for (size_t i = 0; i < COUNT_OF(SPACES); i++)
        if (token_is(token, SPACES[i])) return (int)i;
    return -1;
}

bool parser_at_declaration(const PtxParser *parser) {
    return find_space(parser->lexer.token) >= 0;
}

// head: space (".align" integer | ".attribute" "(" ... ")" | ".v2" | ".v4" | ".ptr" ... | type)*
static PtxVariable parse_head(PtxParser *parser) {
    Lexer *lexer = &parser->lexer;
    int space = find_space(lexer->token);
    if (space < 0) lexer_fail(lexer, "expected a state space, such as .param");
    lexer_take(lexer);
    PtxVariable head = {.space = space < 0 ? PTX_PARAM : (PtxSpace)space, .size = 1};
    bool describes_target = false;
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        PtxToken word = lexer_take(lexer);
        PtxType type = ptx_type_named(parser_keep(parser, word) + 1);
        if (token_is(word, ".align")) {
            uint64_t alignment = lexer_expect_kind(lexer, TOKEN_INTEGER, "an alignment").bits;
            if (alignment > MAX_ALIGNMENT || alignment & (alignment - 1))
                lexer_fail(lexer, "the alignment is not valid");
            if (!describes_target) head.alignment = (uint32_t)alignment;
        } else if (token_is(word, ".attribute")) {
            while (lexer->token.kind != TOKEN_END && !lexer_accept(lexer, ")"))
                head.is_managed |= token_is(lexer_take(lexer), ".managed");
        } else if (token_is(word, ".v2") || token_is(word, ".v4")) {
            head.size = (uint64_t)(word.start[2] - '0');
        } else if (token_is(word, ".ptr")) {
            describes_target = true;
        } else if (type || string_ends_with(parser_keep(parser, word), "ref")) {
            head.type = type ? type : PTX_B64; // .texref and its kin are opaque handles
        }
    }
    if (!head.type) lexer_fail(lexer, "a declaration has no type");
    head.size *= ptx_type_size(head.type);
    if (!head.alignment) head.alignment = head.size ? (uint32_t)head.size : 1;
    return head;
}

typedef struct {
    Text bytes;
    VEC(PtxRelocation) relocations;
} Initializer;

// symbol: ("generic" "(" name ")" | name) ("+" constant)?
static void parse_symbol(PtxParser *parser, Initializer *initializer, int byte) {
    Lexer *lexer = &parser->lexer;
    PtxToken name = lexer_expect_kind(lexer, TOKEN_WORD, "a name");
    if (token_is(name, "generic") && lexer_accept(lexer, "(")) {
        name = lexer_expect_kind(lexer, TOKEN_WORD, "a name");
        lexer_expect(lexer, ")");
    }
    int64_t addend =
        token_is(lexer->token, "+") || token_is(lexer->token, "-") ? (int64_t)parse_constant(parser).bits : 0;
    VEC_PUSH(&initializer->relocations,
             (PtxRelocation){parser_keep(parser, name), initializer->bytes.length, addend, byte});
}

// value: "{" value ("," value)* "}" | symbol | mask "(" symbol ")" | constant
static void parse_value(PtxParser *parser, PtxType type, Initializer *initializer) {
    Lexer *lexer = &parser->lexer;
    uint64_t words[2] = {0};
    if (lexer_accept(lexer, "{")) {
        if (!parser_enter(parser)) return;
        do parse_value(parser, type, initializer);
        while (lexer_accept(lexer, ","));
        lexer_expect(lexer, "}");
        parser_leave(parser);
        return;
    }
    if (lexer->token.kind == TOKEN_WORD) {
        if (ptx_type_size(type) != sizeof(uint64_t)) lexer_fail(lexer, "an address needs a 64-bit variable");
        parse_symbol(parser, initializer, -1);
    } else {
        PtxOperand value = parse_constant(parser);
        if (value.bits && lexer_accept(lexer, "(")) {
            parse_symbol(parser, initializer, __builtin_ctzll(value.bits) / 8);
            lexer_expect(lexer, ")");
        } else {
            words[0] = ptx_constant_bits(&value, type);
        }
    }
    text_add_bytes(&initializer->bytes, words, ptx_type_size(type));
}

static void parse_initializer(PtxParser *parser, PtxVariable *variable) {
    Initializer initializer = {0};
    parse_value(parser, variable->type, &initializer);
    Arena *arena = &parser->module->arena;
    variable->initial_size = initializer.bytes.length;
    variable->initial = arena_copy(arena, initializer.bytes.data, variable->initial_size);
    variable->relocation_count = initializer.relocations.count;
    variable->relocations =
        arena_copy(arena, initializer.relocations.items, variable->relocation_count * sizeof(PtxRelocation));
    if (!variable->size) variable->size = variable->initial_size;
    if (variable->initial_size > variable->size) lexer_fail(&parser->lexer, "%s has too many values", variable->name);
    text_free(&initializer.bytes);
    VEC_FREE(&initializer.relocations);
}

// registers: name ("<" integer ">")?
static void parse_registers(PtxParser *parser, PtxType type) {
    Lexer *lexer = &parser->lexer;
    PtxDeclaration declaration = {.name = lexer_expect_kind(lexer, TOKEN_WORD, "a name"), .type = type};
    uint64_t count = 0;
    if (lexer_accept(lexer, "<")) {
        count = lexer_expect_kind(lexer, TOKEN_INTEGER, "a count").bits;
        lexer_expect(lexer, ">");
    }
    PtxFunction *function = parser->function;
    if (!function || count > MAX_REGISTERS) {
        lexer_fail(lexer, function ? "there are too many registers" : "a register is declared outside a function");
        return;
    }
    declaration.count = (uint32_t)count;
    VEC_PUSH(&parser->in_scope, declaration);
}

// variable: name ("[" integer? "]")* ("=" value)?
static void parse_variable(PtxParser *parser, PtxVariable head) {
    Lexer *lexer = &parser->lexer;
    PtxToken name = lexer_expect_kind(lexer, TOKEN_WORD, "a name");
    PtxVariable *variable = arena_copy(&parser->module->arena, &head, sizeof head);
    variable->name = parser_keep(parser, name);
    while (lexer_accept(lexer, "[")) {
        uint64_t count = token_is(lexer->token, "]") ? 0 : parse_constant(parser).bits;
        if (__builtin_mul_overflow(variable->size, count, &variable->size) || variable->size > MAX_VARIABLE_BYTES)
            lexer_fail(lexer, "%s is too large", variable->name);
        variable->is_array = true;
        lexer_expect(lexer, "]");
    }
    if (lexer_accept(lexer, "=")) parse_initializer(parser, variable);

    PtxFunction *function = parser->function;
    if (function) VEC_PUSH(&parser->in_scope, (PtxDeclaration){.name = name, .variable = variable});
    if (function && variable->space != PTX_GLOBAL && variable->space != PTX_CONST) {
        variable->index = (uint32_t)function->variables.count;
        VEC_PUSH(&function->variables, variable);
    } else {
        VEC_PUSH(&parser->module->variables, variable);
    }
}

// declarations: head (registers | variable) ("," (registers | variable))* ";"
void parse_declarations(PtxParser *parser, Linkage linkage) {
    PtxVariable head = parse_head(parser);
    head.is_extern = linkage.is_extern;
    head.is_visible = linkage.is_visible;
    if (!parser->function && (head.space == PTX_PARAM || head.space == PTX_LOCAL))
        lexer_fail(&parser->lexer, "this state space needs a function around it");
    do {
        if (head.space == PTX_REGISTER)
            parse_registers(parser, head.type);
        else
            parse_variable(parser, head);
    } while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, ";");
}

// parameter: head variable
void parse_parameter(PtxParser *parser) {
    PtxVariable head = parse_head(parser);
    if (head.space != PTX_PARAM) lexer_fail(&parser->lexer, "only .param parameters are supported");
    head.space = PTX_PARAM;
    parse_variable(parser, head);
}
