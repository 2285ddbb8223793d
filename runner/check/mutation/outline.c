#include "runner/check/mutation/outline.h"

#include "base/text.h"

// Past any lines that a backslash joins to this one.
static const char *end_of_line(const char *cursor) {
    const char *end = strchrnul(cursor, '\n');
    while (*end && end[-1] == '\\') end = strchrnul(end + 1, '\n');
    return end;
}

static Token next_token(const char *cursor) {
    static const char *const operators[] = {"<<<", ">>>", "<<=", ">>=", ">>", "&&", "||", "++", "--",
                                            "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^="};
    Token token = token_at(cursor);
    while (string_starts_with(token.start, "//") || string_starts_with(token.start, "/*")) {
        const char *close = token.start[1] == '*' ? strstr(token.start + 2, "*/") : NULL;
        token = token_at(close ? close + 2 : end_of_line(token.start));
    }
    if (token.kind == TOKEN_DIRECTIVE) token.length = (size_t)(end_of_line(token.start) - token.start);
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (string_starts_with(token.start, operators[i]))
            return (Token){TOKEN_MARK, token.start, strlen(operators[i])};
    }
    // The sign of an exponent, as in 1e-6f.
    const char *end = token.start + token.length;
    if (token.kind == TOKEN_LITERAL && strchr("eE", end[-1]) && (*end == '-' || *end == '+') && token.start[1] != 'x')
        token.length += 1 + token_at(end + 1).length;
    return token;
}

// Only the preprocessor knows whether a conditional group is live.
static void read_tokens(const char *text, bool with_conditionals, Outline *outline) {
    VEC_PUSH(&outline->tokens, (Token){TOKEN_END, "", 0});
    int depth = 0;
    for (Token token = next_token(text); token.kind != TOKEN_END; token = next_token(token.start + token.length)) {
        if (token.kind == TOKEN_DIRECTIVE) {
            Token name = token_first_within(token);
            depth += token_is_any(name, ANY("if", "ifdef", "ifndef")) - token_is(name, "endif");
        } else if (depth <= 0 || with_conditionals) {
            VEC_PUSH(&outline->tokens, token);
        }
    }
    VEC_PUSH(&outline->tokens, (Token){TOKEN_END, "", 0});
}

// arguments := '<' (word | literal | '::' | ',' | '*' | '&' | '=' | arguments)* '>'
static void mark_template_arguments(Token *open) {
    Token *close = open;
    for (int depth = 1; depth > 0;) {
        close++;
        if (token_is_any(*close, ANY(">", ">>", ">>>")))
            depth -= (int)close->length;
        else if (token_is(*close, "<"))
            depth++;
        else if (close->kind != TOKEN_WORD && close->kind != TOKEN_LITERAL &&
                 !token_is_any(*close, ANY("::", ",", "*", "&", "=")))
            return;
    }
    for (Token *token = open; token <= close; token++) token->kind = TOKEN_WORD;
}

// The name of the function that these tokens begin, or NULL if they begin something else.
static const Token *function_name(const Token *head, const Token *body) {
    const char *const *attributes = ANY("__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype");
    for (const Token *token = head; token < body; token++) {
        if (token_is(*token, "operator")) return token;
        if (token->kind != TOKEN_MARK) continue;
        if (token_is(*token, "=")) return NULL;
        if (!token_is(*token, "(")) continue;
        if (token > head && !token_is_any(token[-1], attributes)) return token - 1;
        token = token_partner(token);
    }
    return NULL;
}

static void find_functions(Outline *outline) {
    const Token *tokens = outline->tokens.items;
    for (size_t head = 1, at = 1; at < outline->tokens.count; at++) {
        const Token *name = token_is(tokens[at], "{") ? function_name(&tokens[head], &tokens[at]) : NULL;
        if (name) {
            size_t end = (size_t)(token_partner(&tokens[at]) - tokens);
            if (tokens[end].kind == TOKEN_END) return;
            VEC_PUSH(&outline->functions, (OutlineFunction){head, (size_t)(name - tokens), at, end, false, false});
            at = end;
        }
        if (token_is_any(tokens[at], ANY(";", "{", "}"))) head = at + 1;
    }
}

// Returns whether there is a function of that name.
static bool judge(Outline *outline, Token name, bool declared) {
    bool found = false;
    VEC_EACH(function, &outline->functions) {
        Token own = outline->tokens.items[function->name];
        if (!token_equal(own, name)) continue;
        found = true;
        function->declared |= declared;
        if (function->judged) continue;
        function->judged = true;
        for (size_t at = function->head; at < function->end; at++) judge(outline, outline->tokens.items[at], false);
    }
    return found;
}

// A checker declares the learner's functions outside its own namespace.
static bool judge_declared(Outline *outline, const char *checker) {
    SCOPED(outline_free) Outline theirs = {0};
    read_tokens(checker, true, &theirs);
    bool found = false;
    const Token *namespace_end = theirs.tokens.items;
    for (const Token *token = theirs.tokens.items + 1; token->kind != TOKEN_END; token++) {
        if (token_is(*token, "namespace") && token_is(token[1], "checker")) namespace_end = token_partner(token + 2);
        if (token_is(*token, "call_main")) found |= judge(outline, token_at("main"), true);
        if (token > namespace_end && token_is(token[1], "(")) found |= judge(outline, *token, true);
    }
    return found;
}

// For a checker whose declarations are in a header: all that it could link with.
static void judge_external(Outline *outline) {
    const Token *tokens = outline->tokens.items;
    VEC_EACH(function, &outline->functions) {
        bool external = !token_is(tokens[function->name], "main");
        for (size_t at = function->head; at < function->name; at++)
            external &= !token_is_any(tokens[at], ANY("static", "__device__"));
        if (external) judge(outline, tokens[function->name], true);
    }
}

Outline outline_read(const char *source, const char *checker) {
    Outline outline = {0};
    read_tokens(source, false, &outline);
    VEC_EACH(token, &outline.tokens) {
        if (token->kind == TOKEN_MARK && token_is(*token, "<") && token[-1].kind == TOKEN_WORD)
            mark_template_arguments(token);
    }
    find_functions(&outline);
    if (!judge_declared(&outline, checker)) judge_external(&outline);
    judge(&outline, token_at("operator"), false); // which is called without being named
    return outline;
}

void outline_free(Outline *outline) {
    VEC_FREE(&outline->tokens);
    VEC_FREE(&outline->functions);
}
