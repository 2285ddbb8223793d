#include "runner/check/judge/declarations.h"

#include "protocol/phrases.h"
#include "runner/check/mutation/outline.h"

enum { MOST_RELATED = 3 };

static bool starts_statement(const Token *token) {
    return token[-1].kind == TOKEN_END || token_is_any(token[-1], ANY(";", "{", "}"));
}

// The first token of the declaration that declares this name, or NULL if this is only a use of it.
static const Token *declaration_of(const Token *name) {
    if (name[-1].kind != TOKEN_WORD && !token_is_any(name[-1], ANY("*", ","))) return NULL;
    const Token *first = name;
    while (!starts_statement(first)) {
        first--;
        if (token_nesting(*first) > 0) return NULL;
        if (token_nesting(*first) < 0) first = token_partner(first);
        if (first->kind == TOKEN_END) return NULL;
    }
    bool has_type =
        first->kind == TOKEN_WORD && (first[1].kind == TOKEN_WORD || token_is_any(first[1], ANY("*", "::")));
    return has_type && !token_is_any(*first, ANY("return", "else", "do", "case", "delete")) ? first : NULL;
}

// Looks back through the scopes that are still open. Gives NULL if the variable has been assigned in one of them.
static const Token *find_declared(const Token *use) {
    for (const Token *token = use; token->kind != TOKEN_END; token--) {
        if (token_is(*token, "}")) token = token_partner(token);
        if (token->kind == TOKEN_END) break;
        if (!token_equal(*token, *use)) continue;
        if (declaration_of(token)) return token;
        if (token_is(token[1], "=") && (starts_statement(token) || token_is(token[-1], "("))) break;
    }
    return NULL;
}

static bool has_specifier(const Token *name, const char *const *specifiers) {
    const Token *token = declaration_of(name);
    while (token < name && !token_is_any(*token, specifiers)) token++;
    return token < name;
}

static bool is_extern(const Token *name) {
    return has_specifier(name, ANY("extern"));
}

static bool is_unset_local(const Token *name) {
    const Token *after = name + 1;
    while (token_is(*after, "[") && token_partner(after)->kind != TOKEN_END) after = token_partner(after) + 1;
    return token_is_any(*after, ANY(";", ",")) &&
           !has_specifier(name, ANY("static", "extern", "__shared__", "__device__", "__constant__", "__managed__"));
}

static int line_of(const SubmissionFile *file, const Token *token) {
    size_t line = 0;
    while (line < file->lines.count && file->lines.items[line] <= token->start) line++;
    return (int)line;
}

static void relate(Finding *finding, const SubmissionFile *file, const Outline *outline) {
    size_t line = (size_t)finding->location.line, count = 0;
    const char *start = file->lines.items[line - 1], *end = strchrnul(start, '\n');
    bool wants_extern = finding->code == FINDING_ALIASING;
    const Token *related[MOST_RELATED];
    VEC_EACH(use, &outline->tokens) {
        if (use->kind != TOKEN_WORD || use->start < start || use->start >= end || count == MOST_RELATED) continue;
        const Token *name = token_is_any(use[-1], ANY(".", "->")) ? NULL : find_declared(use);
        for (size_t i = 0; i < count; i++)
            if (related[i] == name) name = NULL;
        if (!name || !(wants_extern ? is_extern : is_unset_local)(name)) continue;
        related[count++] = name;
        SCOPED_FREE char *message = xasprintf("`%.*s` is declared here%s", (int)name->length, name->start,
                                              wants_extern ? "" : ", without a value");
        finding_add_related(finding, message, finding->location.file, line_of(file, name));
        VEC_LAST(&finding->related).location.excerpt = submission_file_excerpt(file, line_of(file, name));
    }
}

static bool lacks_a_declaration(const Finding *finding) {
    return finding->code == FINDING_ALIASING ||
           (finding->code == FINDING_UNINITIALIZED && strstr(finding->message, PHRASE_LOCAL));
}

void declarations_relate(const Check *check, Findings *findings) {
    VEC_EACH(file, &check->submission.files) {
        SCOPED_FREE char *path = submission_path(&check->submission, file->name);
        SCOPED(outline_free) Outline outline = {0};
        VEC_EACH(finding, findings) {
            const CodeLocation *location = &finding->location;
            if (!lacks_a_declaration(finding) || !string_equal(location->file, path) || location->line < 1 ||
                (size_t)location->line > file->lines.count)
                continue;
            if (!outline.tokens.count) outline = outline_read(text_string(&file->bytes), "");
            relate(finding, file, &outline);
        }
    }
}

void declarations_blame_unset(Findings *compilers, const Findings *runs) {
    VEC_EACH(finding, runs) {
        if (finding->severity == SEVERITY_ERROR && finding->code != FINDING_WRONG_RESULT) return;
    }
    VEC_EACH(finding, compilers) {
        if (finding->code != FINDING_COMPILE_WARNING || !strstr(finding->message, "is used before its value is set"))
            continue;
        finding->code = FINDING_UNINITIALIZED;
        free(finding->help);
        finding->help = xstrdup("A local variable starts with anything. Give it a value where it is declared.");
    }
}
