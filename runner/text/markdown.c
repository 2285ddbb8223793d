#include "runner/text/markdown.h"

#include <md4c.h>
#include <string.h>
#include <unistd.h>

#include "runner/text/code.h"
#include "runner/text/table.h"

enum { NARROWEST = 10 };

// A quote, a list or one of its items. Its content is made narrower, and gets its prefix when it ends.
typedef struct {
    size_t first_line;
    int indent;
    unsigned next_number; // 0 in a list with bullets
    bool tight;
    char marker[16];
} Container;

typedef struct {
    Lines *lines;
    int width;
    Line paragraph;
    VEC(Style) styles;
    VEC(Container) containers;
    bool coloured, in_code_block;
    Text code;
    Table table;
} Renderer;

static int room(const Renderer *renderer) {
    return renderer->width > NARROWEST ? renderer->width : NARROWEST;
}

static void end_paragraph(Renderer *renderer) {
    if (renderer->paragraph.cells.count) lines_wrap(renderer->lines, &renderer->paragraph, 0, room(renderer));
}

static void separate(Renderer *renderer) {
    end_paragraph(renderer);
    if (!renderer->containers.count || VEC_LAST(&renderer->containers).first_line < renderer->lines->count)
        lines_separate(renderer->lines);
}

static void enter_container(Renderer *renderer, Container container) {
    container.first_line = renderer->lines->count;
    // Without room, deeper levels are not marked: each mark would go before every line inside it.
    if (renderer->width <= NARROWEST) {
        container.indent = 0;
        container.marker[0] = '\0';
    }
    renderer->width -= container.indent;
    VEC_PUSH(&renderer->containers, container);
}

static void leave_container(Renderer *renderer, MD_BLOCKTYPE type) {
    end_paragraph(renderer);
    Container container = renderer->containers.items[--renderer->containers.count];
    renderer->width += container.indent;
    if (!container.indent) return;
    char spaces[sizeof container.marker];
    snprintf(spaces, sizeof spaces, "%*s", container.indent, "");
    lines_prefix(renderer->lines, container.first_line, STYLE_DIM, container.marker,
                 type == MD_BLOCK_QUOTE ? container.marker : spaces);
}

static void enter_list(Renderer *renderer, unsigned first_number, bool tight) {
    end_paragraph(renderer);
    if (!renderer->containers.count || !tight) separate(renderer);
    enter_container(renderer, (Container){.next_number = first_number, .tight = tight});
}

static void enter_item(Renderer *renderer) {
    Container *list = &VEC_LAST(&renderer->containers), item = {.indent = 2};
    if (!list->tight) separate(renderer);
    if (list->next_number) {
        item.indent = snprintf(item.marker, sizeof item.marker, "%u. ", list->next_number++);
    } else {
        snprintf(item.marker, sizeof item.marker, "%s ", glyph("•", "-"));
    }
    enter_container(renderer, item);
}

static void enter_quote(Renderer *renderer) {
    Container quote = {.indent = 2};
    snprintf(quote.marker, sizeof quote.marker, "%s ", glyph("│", ">"));
    separate(renderer);
    enter_container(renderer, quote);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    const MD_BLOCK_OL_DETAIL *numbered = detail;
    switch (type) {
    case MD_BLOCK_QUOTE: enter_quote(renderer); break;
    case MD_BLOCK_UL: enter_list(renderer, 0, ((MD_BLOCK_UL_DETAIL *)detail)->is_tight); break;
    case MD_BLOCK_OL: enter_list(renderer, numbered->start, numbered->is_tight); break;
    case MD_BLOCK_LI: enter_item(renderer); break;
    case MD_BLOCK_TH:
        if (((MD_BLOCK_TD_DETAIL *)detail)->align == MD_ALIGN_RIGHT && renderer->table.columns < 32)
            renderer->table.right_aligned |= 1U << renderer->table.columns;
        renderer->table.columns++;
        break;
    case MD_BLOCK_CODE:
    case MD_BLOCK_H:
    case MD_BLOCK_HR:
    case MD_BLOCK_P:
    case MD_BLOCK_TABLE: separate(renderer); break;
    default: break;
    }
    renderer->in_code_block = type == MD_BLOCK_CODE;
    return 0;
}

static bool is_cuda(const MD_ATTRIBUTE *language) {
    static const char *const names[] = {"cuda", "cu", "c", "cpp", "c++"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (language->size == strlen(names[i]) && !strncasecmp(language->text, names[i], language->size)) return true;
    return false;
}

static void leave_code_block(Renderer *renderer, const MD_BLOCK_CODE_DETAIL *detail) {
    Lines *lines = renderer->lines;
    size_t first = lines->count;
    code_render(&renderer->code, false, room(renderer) - 2, lines);
    for (size_t i = first; i < lines->count && !is_cuda(&detail->lang); i++)
        line_restyle(&lines->items[i], STYLE_PLAIN);
    lines_prefix(lines, first, STYLE_PLAIN, "  ", "  ");
    text_free(&renderer->code);
    renderer->in_code_block = false;
}

static void leave_heading(Renderer *renderer, unsigned level) {
    int length = renderer->paragraph.width < room(renderer) ? renderer->paragraph.width : room(renderer);
    line_restyle(&renderer->paragraph, level <= 2 ? STYLE_HEADING : STYLE_STRONG);
    end_paragraph(renderer);
    if (level == 1) line_fill(lines_add(renderer->lines), STYLE_DIM, glyph("═", "="), length);
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    switch (type) {
    case MD_BLOCK_QUOTE:
    case MD_BLOCK_UL:
    case MD_BLOCK_OL:
    case MD_BLOCK_LI: leave_container(renderer, type); break;
    case MD_BLOCK_CODE: leave_code_block(renderer, detail); break;
    case MD_BLOCK_H: leave_heading(renderer, ((MD_BLOCK_H_DETAIL *)detail)->level); break;
    case MD_BLOCK_HR: line_fill(lines_add(renderer->lines), STYLE_DIM, glyph("─", "-"), room(renderer)); break;
    case MD_BLOCK_TH:
    case MD_BLOCK_TD:
        if (type == MD_BLOCK_TH) line_restyle(&renderer->paragraph, STYLE_STRONG);
        VEC_PUSH(&renderer->table.cells, renderer->paragraph);
        renderer->paragraph = (Line){0};
        break;
    case MD_BLOCK_TABLE:
        table_render(&renderer->table, room(renderer), renderer->lines);
        renderer->table = (Table){0};
        break;
    default: end_paragraph(renderer); break;
    }
    return 0;
}

// Without colour, code in a sentence needs its backticks to be told from the words around it.
static void mark_code(Renderer *renderer, MD_SPANTYPE type) {
    if (type == MD_SPAN_CODE && !renderer->coloured) line_add(&renderer->paragraph, STYLE_CODE, "`");
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context) {
    (void)detail;
    Renderer *renderer = context;
    Style style = type == MD_SPAN_CODE ? STYLE_CODE : type == MD_SPAN_STRONG ? STYLE_STRONG : STYLE_EMPHASIS;
    VEC_PUSH(&renderer->styles, style);
    mark_code(renderer, type);
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    // md4c 0.4 can end a span that it never began.
    if (renderer->styles.count) renderer->styles.count--;
    mark_code(renderer, type);
    if (type == MD_SPAN_A && detail) {
        const MD_ATTRIBUTE *address = &((MD_SPAN_A_DETAIL *)detail)->href;
        line_addf(&renderer->paragraph, STYLE_DIM, " (%.*s)", (int)address->size, address->text);
    }
    return 0;
}

static void add_entity(Line *line, Style style, const char *text, size_t size) {
    static const char *const entities[][2] = {{"&lt;", "<"},    {"&gt;", ">"},   {"&amp;", "&"},
                                              {"&quot;", "\""}, {"&nbsp;", " "}, {"&times;", "×"}};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (size != strlen(entities[i][0]) || memcmp(text, entities[i][0], size)) continue;
        line_add(line, style, entities[i][1]);
        return;
    }
    line_add_bytes(line, style, text, size);
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context) {
    Renderer *renderer = context;
    Style style = renderer->styles.count ? VEC_LAST(&renderer->styles) : STYLE_PLAIN;
    if (renderer->in_code_block) {
        text_add_bytes(&renderer->code, text, size);
    } else if (type == MD_TEXT_BR) {
        end_paragraph(renderer);
    } else if (type == MD_TEXT_SOFTBR) {
        line_add(&renderer->paragraph, style, " ");
    } else if (type == MD_TEXT_ENTITY) {
        add_entity(&renderer->paragraph, style, text, size);
    } else {
        line_add_bytes(&renderer->paragraph, style, text, size);
    }
    return 0;
}

void markdown_render(const char *markdown, int width, Lines *lines) {
    static const MD_PARSER parser = {.flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
                                     .enter_block = enter_block,
                                     .leave_block = leave_block,
                                     .enter_span = enter_span,
                                     .leave_span = leave_span,
                                     .text = add_text};
    SCOPED_FREE Lines made = {0};
    Renderer renderer = {.lines = &made, .width = width, .coloured = colour_is_shown(STDOUT_FILENO)};
    md_parse(markdown, (MD_SIZE)strlen(markdown), &parser, &renderer);
    VEC_EACH(line, &made) VEC_PUSH(lines, *line);
    VEC_FREE(&renderer.styles);
    VEC_FREE(&renderer.containers);
}
