#include "runner/check/mutation/mistakes.h"

#include "base/text.h"

// Where the search has got to. A statement is what lies between semicolons and braces.
typedef struct {
    const Token *name, *body, *end; // of the function
    const Token *statement, *statement_end;
    Mistakes *mistakes;
} Site;

typedef struct {
    const char *from, *to;
} Swap;

static const char *const REAL_OR_WIDE[] = {"float", "double", "long", "int64_t", "uint64_t", NULL};

static Mistake *add(Site *site, const char *kind, const Token *first, const Token *last, const char *replacement) {
    VEC_PUSH(site->mistakes, (Mistake){kind, first, last, xstrdup(replacement), NULL});
    return &VEC_LAST(site->mistakes);
}

// The table ends with an empty entry.
static void add_swap(Site *site, const char *kind, const Token *at, const Swap *swaps) {
    while (swaps->from && !token_is(*at, swaps->from)) swaps++;
    if (swaps->from) add(site, kind, at, at, swaps->to);
}

static char *spell(const Token *first, const Token *last) {
    return xstrndup(first->start, (size_t)(last->start + last->length - first->start));
}

static bool has_any(const Token *first, const Token *end, const char *const *spellings) {
    while (first < end && !token_is_any(*first, spellings)) first++;
    return first < end;
}

static bool statement_has(const Site *site, const char *const *spellings) {
    return has_any(site->statement, site->statement_end, spellings);
}

static bool is_binary(const Token *at) {
    return at->kind == TOKEN_MARK && !token_is(at[-1], "return") &&
           (at[-1].kind != TOKEN_MARK || token_is_any(at[-1], ANY(")", "]")));
}

// The token just beyond the operand on one side of a loose operator, such as &&. `step` is 1 or -1.
static const Token *beyond_operand(const Token *at, int step) {
    const char *const *ends = ANY("&&", "||", "?", ":", ",", ";", "=", "+=", "return");
    for (at += step; at->kind != TOKEN_END && token_nesting(*at) != -step && !token_is_any(*at, ends); at += step)
        at = token_partner(at);
    return at;
}

// Whether a pointer to the variable is made, which would have the wrong type if the variable's changed.
static bool is_pointed_at(const Site *site, const Token *name) {
    for (const Token *use = name + 1; use < site->end; use++) {
        if (!token_equal(*use, *name)) continue;
        if (token_is(use[-1], "&") && !is_binary(use - 1)) return true;
        for (const Token *size = name + 1, *index = use + 1; token_is(*size, "["); size = token_partner(size) + 1) {
            if (!token_is(*index, "[")) return true;
            index = token_partner(index) + 1;
        }
    }
    return false;
}

// Whether the variable is an array, a sum or an element's copy, as opposed to an index or a count.
static bool holds_data(const Site *site, const Token *name) {
    if (token_is(name[-3], "for")) return false;
    for (const Token *use = name + 1; use < site->end; use++) {
        if (token_equal(*use, *name) && token_is(use[1], "+=")) return true;
    }
    return has_any(name, site->statement_end, ANY("["));
}

// The token after the arithmetic type that begins here, or `at` if none does.
static const Token *end_of_type(const Token *at) {
    const char *const *words = ANY("unsigned", "long", "int", "size_t", "int64_t", "uint64_t", "float", "double");
    if (token_is_any(at[-1], words)) return at;
    while (token_is_any(*at, words)) at++;
    return at;
}

static const char *narrower_type(const Token *type, const Token *end) {
    if (token_is(end[-1], "double")) return "float";
    if (token_is(end[-1], "float")) return "int";
    bool is_unsigned = token_is_any(*type, ANY("size_t", "unsigned", "uint64_t"));
    if (token_is(*type, "size_t") || has_any(type, end, REAL_OR_WIDE)) return is_unsigned ? "unsigned" : "int";
    return is_unsigned ? "unsigned short" : "short";
}

// A local variable's type, or a cast's.
static void narrow_type(Site *site, const Token *at) {
    const Token *name = end_of_type(at);
    if (name == at) return;
    if (token_is(*name, ")")) {
        bool wide = has_any(at, name, ANY("long", "int64_t", "uint64_t", "size_t", "double"));
        if (!token_is(at[-1], "(") || at[-2].kind == TOKEN_WORD || !wide) return;
    } else if (name->kind != TOKEN_WORD || !token_is_any(name[1], ANY("=", "[", ";")) || is_pointed_at(site, name) ||
               statement_has(site, ANY("extern")) || !(has_any(at, name, REAL_OR_WIDE) || holds_data(site, name))) {
        return;
    }
    add(site, "type", at, name - 1, narrower_type(at, name));
}

// The types of a function's parameters and result. An int there is nearly always a size or an index.
static void narrow_signature(Site *site, const Token *head) {
    for (const Token *at = head; at < site->body; at++) {
        const Token *name = end_of_type(at);
        if (name == at || name->kind != TOKEN_WORD || !token_is_any(name[1], ANY(",", ")", "("))) continue;
        if (has_any(at, name, REAL_OR_WIDE) && !is_pointed_at(site, name))
            add(site, "type", at, name - 1, narrower_type(at, name));
    }
}

// Finds the `)` of (n + size - 1) / size or of (n + 31) / 32, given its `+`.
static const Token *end_of_rounding(const Token *plus) {
    const Token *close = plus + 1;
    while (close->kind != TOKEN_END && token_nesting(*close) == 0 && !token_is(*close, "+")) close++;
    if (!token_is(*plus, "+") || !token_is(*close, ")") || !token_is(close[1], "/")) return NULL;
    bool by_name = token_equal(plus[1], close[2]) && token_is(close[-2], "-") && token_is(close[-1], "1");
    bool by_number = close == plus + 2 && plus[1].kind == TOKEN_LITERAL &&
                     strtoul(plus[1].start, NULL, 0) + 1 == strtoul(close[2].start, NULL, 0);
    return by_name || by_number ? close : NULL;
}

static void shift_bound(Site *site, const Token *at) {
    static const Swap comparisons[] = {{"<", "<="}, {"<=", "<"}, {">", ">="}, {">=", ">"}, {0}};
    if (at->kind == TOKEN_MARK) add_swap(site, "bound", at, comparisons);
    if (has_any(site->statement, at, ANY("for")) && token_is(at[-1], "=") && token_is(*at, "0") && token_is(at[1], ";"))
        add(site, "bound", at, at, "1");
    if (token_is_any(*at, ANY("+", "-")) && is_binary(at) && token_is(at[1], "1") &&
        !token_is_any(at[2], ANY("*", "/", "%")))
        add(site, "bound", at, at + 1, "");
}

static void swap_operator(Site *site, const Token *at) {
    static const Swap calls[] = {{"min", "max"},
                                 {"max", "min"},
                                 {"fminf", "fmaxf"},
                                 {"fmaxf", "fminf"},
                                 {"atomicMin", "atomicMax"},
                                 {"atomicMax", "atomicMin"},
                                 {0}};
    static const Swap operators[] = {{"+", "-"}, {"-", "+"},   {"+=", "="},  {"-=", "+="}, {"%", "/"},
                                     {"^", "|"}, {"<<", ">>"}, {">>", "<<"}, {0}};
    if (token_is(at[1], "(")) add_swap(site, "operator", at, calls);
    // Any checker catches a wrecked thread index or loop step, and the 1 belongs to shift_bound.
    bool dull =
        token_is_any(at[1], ANY("threadIdx", "1")) || (token_is(*at, "+=") && token_is(*beyond_operand(at, 1), ")"));
    if (is_binary(at) && !dull) add_swap(site, "operator", at, operators);
}

// The int parameter beside this one, as a height is beside a width; or NULL.
static const Token *neighbouring_parameter(const Site *site, const Token *name) {
    for (const Token *at = site->name + 2; at < site->body; at++) {
        if (!token_equal(*at, *name) || !token_is(at[-1], "int")) continue;
        if (token_is(at[1], ",") && token_is(at[2], "int") && at[3].kind == TOKEN_WORD) return at + 3;
        if (token_is(at[-2], ",") && token_is(at[-4], "int")) return at - 3;
    }
    return NULL;
}

static void swap_index(Site *site, const Token *at) {
    static const Swap axes[] = {{"y", "x"}, {"z", "y"}, {0}}, sizes[] = {{"gridDim", "blockDim"}, {0}};
    if (token_is(*at, ".") && token_is_any(at[-1], ANY("threadIdx", "blockIdx"))) add_swap(site, "index", at + 1, axes);
    add_swap(site, "index", at, sizes);

    // row * width + column
    const Token *other = token_is(at[-1], "*") && token_is(at[1], "+") ? neighbouring_parameter(site, at) : NULL;
    if (other) add(site, "index", at, at, phrase_format("%.*s", (int)other->length, other->start).text);

    // tile[row][column]
    if (!token_is(*at, "[") || statement_has(site, ANY("__shared__"))) return;
    const Token *second = token_partner(at) + 1;
    if (second > site->end || !token_is(*second, "[")) return;
    SCOPED_FREE char *row = spell(at, second - 1), *column = spell(second, token_partner(second));
    SCOPED_FREE char *swapped = xasprintf("%s%s", column, row);
    if (strcmp(row, column) != 0) add(site, "index", at, token_partner(second), swapped);
}

static void drop_guard(Site *site, const Token *at) {
    if (token_is_any(*at, ANY("&&", "||")) && !token_is(at[-1], "auto")) {
        const Token *before = beyond_operand(at, -1);
        if (!token_equal(*before, *at)) add(site, "guard", before + 1, at, "");
        add(site, "guard", at, beyond_operand(at, 1) - 1, "");
    }
    if (token_is(*at, "?")) {
        const Token *before = beyond_operand(at, -1);
        bool whole = token_is(*before, "=") || token_is(*before, "return");
        if (whole) add(site, "guard", before + 1, at - 1, "true");
    }
    if (!token_is(*at, "if") || !token_is(at[1], "(")) return;
    const Token *close = token_partner(at + 1);
    if (close >= site->end || has_any(at, close, ANY("&&", "||", ";"))) return;
    const Token *action = close + 1 + token_is(close[1], "{");
    bool leaves = token_is_any(*action, ANY("return", "continue", "break"));
    add(site, "guard", at + 2, close - 1, leaves ? "false" : "true");
}

static void drop_call(Site *site, const Token *at) {
    if (!token_is(at[1], "(")) return;
    const Token *close = token_partner(at + 1);
    if (token_is_any(*at, ANY("__syncthreads", "__syncwarp"))) add(site, "barrier", at, close, "");
    if (token_is(*at, "sync") && token_is(at[-1], ".") && at - 2 == site->statement)
        add(site, "barrier", at - 2, close, "");
    if (token_is_any(*at, ANY("__threadfence", "__threadfence_block", "__threadfence_system")))
        add(site, "fence", at, close, "");
    if (token_is(*at, "__threadfence")) add(site, "fence", at, at, "__threadfence_block");
    const char *nothing = at == site->statement ? "" : "cudaSuccess";
    if (token_is_any(*at, ANY("cudaMemset", "cudaMemsetAsync"))) add(site, "memset", at, close, nothing);
    const char *const *waits =
        ANY("cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize", "cudaStreamWaitEvent");
    if (token_is_any(*at, waits)) add(site, "wait", at, close, nothing);
}

// An atomic becomes a plain load and a plain store, and so does a volatile access.
static void drop_atomic(Site *site, const Token *at) {
    static const struct {
        const char *name, *shown, *store;
    } atomics[] = {
        {"atomicAdd", "nonatomicAdd", "*p = old + a"},
        {"atomicSub", "nonatomicSub", "*p = old - a"},
        {"atomicAnd", "nonatomicAnd", "*p = old & a"},
        {"atomicOr", "nonatomicOr", "*p = old | a"},
        {"atomicXor", "nonatomicXor", "*p = old ^ a"},
        {"atomicMin", "nonatomicMin", "if (a < old) *p = a"},
        {"atomicMax", "nonatomicMax", "if (a > old) *p = a"},
        {"atomicInc", "nonatomicInc", "*p = old >= a ? 0 : old + 1"},
        {"atomicDec", "nonatomicDec", "*p = old == 0 || old > a ? a : old - 1"},
        {"atomicExch", "nonatomicExch", "*p = a"},
        {"atomicCAS", "nonatomicCAS", "if (old == a) *p = b"},
    };
    if (token_is(*at, "volatile")) add(site, "atomic", at, at, "");
    for (size_t i = 0; i < COUNT_OF(atomics); i++) {
        if (!token_is(*at, atomics[i].name)) continue;
        Phrase lambda = phrase_format("[](auto *p, auto a%s) { auto old = *p; %s; return old; }",
                                      token_is(*at, "atomicCAS") ? ", auto b" : "", atomics[i].store);
        add(site, "atomic", at, at, lambda.text)->shown = atomics[i].shown;
    }
}

static void search_statement(Site *site) {
    if (statement_has(site, ANY("assert", "static_assert", "asm", "stderr"))) return;
    // Most tests of a status guard against failures that no checker can cause.
    bool handles_errors = statement_has(site, ANY("cudaSuccess"));
    for (const Token *at = site->statement; at < site->statement_end; at++) {
        const Token *close = end_of_rounding(at);
        if (close) {
            // Other changes here would only add idle blocks.
            add(site, "bound", at, close - 1, "");
            at = close;
            continue;
        }
        narrow_type(site, at);
        shift_bound(site, at);
        swap_operator(site, at);
        swap_index(site, at);
        if (!handles_errors) drop_guard(site, at);
        drop_call(site, at);
        drop_atomic(site, at);
    }
}

void mistakes_find(const Outline *outline, const OutlineFunction *function, Mistakes *mistakes) {
    const Token *tokens = outline->tokens.items;
    Site site = {&tokens[function->name], &tokens[function->body], &tokens[function->end], .mistakes = mistakes};
    if (!function->declared) narrow_signature(&site, &tokens[function->head]);
    for (site.statement = site.body + 1; site.statement < site.end; site.statement = site.statement_end + 1) {
        site.statement_end = site.statement;
        while (site.statement_end < site.end && !token_is_any(*site.statement_end, ANY(";", "{", "}")))
            site.statement_end++;
        search_statement(&site);
    }
}

void mistakes_free(Mistakes *mistakes) {
    VEC_EACH(mistake, mistakes) free(mistake->replacement);
    VEC_FREE(mistakes);
}
