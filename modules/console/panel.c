// Draws the console: the input at its lower edge, and the output going up from there.
#include "console/state.h"

#include "base/text.h"
#include "base/text_width.h"

#include <math.h>
#include <string.h>

enum { TEXT_SIZE = 15, PROMPT_COLUMNS = 2 };

#define RGBA(r, g, b, a) \
    ((uint32_t)(r) | (uint32_t)(g) << 8 | (uint32_t)(b) << 16 | (uint32_t)(a) << 24)
#define PANEL_COLOR RGBA(12, 14, 22, 242)
#define INPUT_COLOR RGBA(24, 28, 42, 250)
#define TYPED_COLOR RGBA(255, 255, 255, 255)
#define ACCENT_COLOR RGBA(94, 200, 255, 255)
#define SELECTION_COLOR RGBA(52, 92, 140, 255)

typedef struct panel {
    weft_console *console;
    const weft_console_font *font;
    int text_size;
    float cell_width, row_height, margin, line_width;
    float width;
} panel;

typedef struct place {
    int row, column;
} place;

static void add_quad(const panel *view, weft_console_quad quad) {
    weft_console *console = view->console;
    weft_console_quad *added = weft_array_push(console->shell->host.memory, &console->quads);
    if (added)
        *added = quad;
}

static void draw_rectangle(const panel *view, float x, float y, float width, float height,
                           uint32_t color) {
    add_quad(view, (weft_console_quad){x, y, x + width, y + height, .color = color});
}

static void draw_text(const panel *view, float x, float y, uint32_t color, const char *text,
                      int length) {
    x = floorf(x);
    y = floorf(y);
    for (const char *end = text + length; text < end;) {
        uint32_t codepoint = weft_text_next(&text, end);
        weft_console_quad glyph =
            view->font->glyph(view->font->context, codepoint, view->text_size);
        if (glyph.x1 > glyph.x0) {
            add_quad(view,
                     (weft_console_quad){glyph.x0 + x, glyph.y0 + y, glyph.x1 + x, glyph.y1 + y,
                                         glyph.u0, glyph.v0, glyph.u1, glyph.v1, color});
        }
        x += (float)weft_character_columns(codepoint) * view->cell_width;
    }
}

// Where the next character goes. A wide one may reach a cell into the margin.
static place advance(place at, uint32_t character, int columns) {
    int column = at.column + weft_character_columns(character);
    bool wraps = character == '\n' || column >= columns;
    return wraps ? (place){at.row + 1, 0} : (place){at.row, column};
}

static place locate(const editor *input, int offset, int columns) {
    place at = {0};
    for (const char *next = input->text; next < input->text + offset;)
        at = advance(at, weft_text_next(&next, input->text + offset), columns);
    return at;
}

// Shows the `rows` rows that start at `first_row`, from `top` down.
static void draw_input(const panel *view, const editor *input, int columns, int first_row, int rows,
                       float top) {
    draw_text(view, view->margin, top, ACCENT_COLOR, ">", 1);
    place at = {0};
    for (const char *next = input->text; at.row < first_row + rows;) {
        const char *character = next;
        int offset = (int)(character - input->text);
        bool ended = !*character;
        uint32_t code = ended ? ' ' : weft_text_next(&next, input->text + input->length);
        float width = (float)weft_character_columns(code) * view->cell_width;
        float x = view->margin + (float)(PROMPT_COLUMNS + at.column) * view->cell_width;
        float y = top + (float)(at.row - first_row) * view->row_height;
        if (at.row >= first_row) {
            if (offset >= editor_selection_begin(input) && offset < editor_selection_end(input))
                draw_rectangle(view, x, y, width, view->row_height, SELECTION_COLOR);
            if (*character != '\n')
                draw_text(view, x, y, TYPED_COLOR, character, (int)(next - character));
            if (offset == input->cursor) {
                draw_rectangle(view, x, y, view->line_width, view->row_height, ACCENT_COLOR);
                view->console->caret = (weft_console_caret){(int)x, (int)y, (int)view->row_height};
            }
        }
        if (ended)
            break;
        at = advance(at, code, columns);
    }
}

static const char *end_of_row(const scrollback_line *line, const char *start, int columns) {
    const char *end = line->text + line->length;
    for (place at = {0}; start < end && at.row == 0;)
        at = advance(at, weft_text_next(&start, end), columns);
    return start;
}

static int count_rows(const scrollback_line *line, int columns) {
    int rows = 1;
    for (const char *at = line->text; *(at = end_of_row(line, at, columns));)
        rows++;
    return rows;
}

static uint32_t line_color(const scrollback_line *line) {
    static const uint32_t colors[] = {
        [WEFT_SHELL_INFO] = RGBA(208, 215, 228, 255),
        [WEFT_SHELL_WARNING] = RGBA(255, 204, 102, 255),
        [WEFT_SHELL_ERROR] = RGBA(255, 128, 128, 255),
        [WEFT_SHELL_ECHO] = ACCENT_COLOR,
    };
    return colors[line->severity];
}

// Keeps the scroll within the output, and shows where it is.
static void draw_scrollbar(const panel *view, weft_console *self, float bottom) {
    int total = 0;
    for (int age = 0; age < self->output.count && self->scroll > 0; age++)
        total += count_rows(weft_scrollback_get(&self->output, age), self->columns);
    if (self->scroll > total - self->visible_rows)
        self->scroll = total - self->visible_rows;
    if (self->scroll <= 0) {
        self->scroll = 0;
        return;
    }
    float length = fmaxf(bottom * (float)self->visible_rows / (float)total, view->row_height);
    float y = (bottom - length) * (1 - (float)self->scroll / (float)(total - self->visible_rows));
    draw_rectangle(view, view->width - 2 * view->line_width, y, 2 * view->line_width, length,
                   ACCENT_COLOR);
}

static void draw_output(const panel *view, weft_console *self, float bottom) {
    draw_scrollbar(view, self, bottom);
    int row = -self->scroll; // counted up from the bottom
    for (int age = 0; age < self->output.count && row < self->visible_rows; age++) {
        const scrollback_line *line = weft_scrollback_get(&self->output, age);
        row += count_rows(line, self->columns);
        const char *end = line->text;
        for (int part = row - 1; *end && part >= 0; part--) {
            const char *start = end;
            end = end_of_row(line, start, self->columns);
            if (part < self->visible_rows) {
                draw_text(view, view->margin, bottom - (float)(part + 1) * view->row_height,
                          line_color(line), start, (int)(end - start));
            }
        }
    }
}

// It stands at the caret, underlined, over whatever follows that.
static void draw_composition(const panel *view, weft_console_caret caret) {
    const char *text = view->console->composition;
    if (!text[0])
        return;
    float width = (float)weft_text_columns(text) * view->cell_width;
    float x = fmaxf(fminf((float)caret.x, view->width - width), 0);
    float y = (float)caret.y + floorf(((float)caret.height - view->row_height) / 2);
    draw_rectangle(view, x, y, width, view->row_height, SELECTION_COLOR);
    draw_rectangle(view, x, y + view->row_height - view->line_width, width, view->line_width,
                   ACCENT_COLOR);
    draw_text(view, x, y, TYPED_COLOR, text, (int)strlen(text));
}

static void draw_panel(panel view, const weft_console_screen *screen) {
    weft_console *console = view.console;
    console->columns =
        (int)fmaxf((view.width - 2 * view.margin) / view.cell_width, PROMPT_COLUMNS + 1);
    int rows = (int)fmaxf(0.5F * (float)screen->height / view.row_height, 3);

    const editor *input = &console->input;
    int input_columns = console->columns - PROMPT_COLUMNS;
    int input_rows = locate(input, input->length, input_columns).row + 1;
    input_rows = input_rows < rows / 2 ? input_rows : rows / 2;
    int cursor_row = locate(input, input->cursor, input_columns).row;
    int first_row = cursor_row < input_rows ? 0 : cursor_row - input_rows + 1;
    console->visible_rows = rows - input_rows;

    float padding = floorf(view.margin / 2);
    float divide = (float)console->visible_rows * view.row_height + 2 * padding;
    console->bottom = divide + (float)input_rows * view.row_height + 2 * padding;
    draw_rectangle(&view, 0, 0, view.width, divide, PANEL_COLOR);
    draw_rectangle(&view, 0, divide, view.width, console->bottom - divide, INPUT_COLOR);
    draw_rectangle(&view, 0, console->bottom, view.width, view.line_width, ACCENT_COLOR);
    draw_input(&view, input, input_columns, first_row, input_rows, divide + padding);
    weft_mutex_lock(&console->output_lock);
    draw_output(&view, console, divide - padding);
    weft_mutex_unlock(&console->output_lock);
}

weft_console_caret weft_console_get_caret(const weft_console *console) {
    return console->caret;
}

size_t weft_console_draw(weft_console *console, const weft_console_screen *screen,
                         const weft_console_quad **quads) {
    *quads = NULL;
    if (!console->open && !screen->field.height) {
        console->composition[0] = '\0';
        return 0;
    }
    console->quads.count = 0;
    int text_size = (int)lroundf(TEXT_SIZE * screen->scale), cell_width, cell_height;
    screen->font.cell(screen->font.context, text_size, &cell_width, &cell_height);
    panel view = {.console = console,
                  .font = &screen->font,
                  .text_size = text_size,
                  .cell_width = (float)cell_width,
                  .row_height = (float)cell_height,
                  .margin = roundf(8 * screen->scale),
                  .line_width = ceilf(2 * screen->scale),
                  .width = (float)screen->width};
    if (console->open)
        draw_panel(view, screen);
    draw_composition(&view, console->open ? console->caret : screen->field);
    *quads = console->quads.items;
    return console->quads.count;
}
