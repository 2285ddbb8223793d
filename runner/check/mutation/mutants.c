#include "runner/check/mutation/mutants.h"

#include "runner/check/mutation/mistakes.h"

static const char *end_of(const Token *token) {
    return token->start + token->length;
}

static bool begins_line(const Token *token) {
    return token->kind == TOKEN_END || token[-1].kind == TOKEN_END ||
           memchr(end_of(token - 1), '\n', (size_t)(token->start - end_of(token - 1)));
}

// The lines of a mistake, with `replacement` in its place unless that is NULL. A gap becomes one space.
static char *spell_lines(const Mistake *mistake, const char *replacement) {
    const Token *first = mistake->first, *last = mistake->last;
    while (!begins_line(first)) first--;
    while (!begins_line(last + 1)) last++;
    Text text = {0};
    bool dropped = false, opens = false;
    for (const Token *token = first; token <= last; token++) {
        bool replaced = replacement && token == mistake->first;
        if (replaced && !*replacement) {
            dropped = true;
            token = mistake->last;
            continue;
        }
        if (text.length && token->start > end_of(token - 1) && !(dropped && opens)) text_add_char(&text, ' ');
        text_add_bytes(&text, replaced ? replacement : token->start, replaced ? strlen(replacement) : token->length);
        if (replaced) token = mistake->last;
        dropped = false;
        opens = token_nesting(*token) > 0;
    }
    return text_take(&text);
}

static int line_of(const char *source, const char *place) {
    int line = 1;
    for (; source < place; source++) line += *source == '\n';
    return line;
}

static char *new_name(const Mutants *mutants, Token function, const Mutant *mutant) {
    for (size_t repeat = 1;; repeat++) {
        char *name = xasprintf("%.*s%s: %s => %s", (int)function.length, function.start,
                               repeat > 1 ? phrase_format(" #%zu", repeat).text : "", mutant->before, mutant->after);
        bool taken = false;
        VEC_EACH(other, mutants) taken |= string_equal(other->name, name);
        if (!taken) return name;
        free(name);
    }
}

static void add_mutant(Mutants *mutants, const char *source, Token function, const Mistake *mistake) {
    Mutant mutant = {.kind = mistake->kind,
                     .offset = (size_t)(mistake->first->start - source),
                     .length = (size_t)(end_of(mistake->last) - mistake->first->start),
                     .replacement = xstrdup(mistake->replacement),
                     .line = line_of(source, mistake->first->start),
                     .before = spell_lines(mistake, NULL),
                     .after = spell_lines(mistake, mistake->shown ? mistake->shown : mistake->replacement)};
    mutant.name = new_name(mutants, function, &mutant);
    VEC_PUSH(mutants, mutant);
}

Mutants mutants_find(const char *source, const char *checker) {
    SCOPED(outline_free) Outline outline = outline_read(source, checker);
    Mutants mutants = {0};
    VEC_EACH(function, &outline.functions) {
        SCOPED(mistakes_free) Mistakes mistakes = {0};
        if (function->judged) mistakes_find(&outline, function, &mistakes);
        VEC_EACH(mistake, &mistakes) add_mutant(&mutants, source, outline.tokens.items[function->name], mistake);
    }
    return mutants;
}

void mutant_apply(const Mutant *mutant, const char *source, Text *changed) {
    text_add_bytes(changed, source, mutant->offset);
    text_add(changed, mutant->replacement);
    text_add(changed, source + mutant->offset + mutant->length);
}

void mutants_free(Mutants *mutants) {
    VEC_EACH(mutant, mutants) {
        free(mutant->replacement);
        free(mutant->before);
        free(mutant->after);
        free(mutant->name);
    }
    VEC_FREE(mutants);
}
