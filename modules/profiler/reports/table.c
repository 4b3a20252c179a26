// Aligned text tables.
#include "reports/table.h"

#include "base/text.h"
#include "base/text_width.h"
#include "record/catalog.h"

#include <string.h>

weft_table weft_table_start(weft_memory *memory, const char *alignment) {
    weft_table table = {.cells.memory = memory};
    weft_text_copy(table.alignment, sizeof table.alignment, alignment);
    return table;
}

static void add_cell(weft_table *table, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
        if (control || (code == WEFT_REPLACEMENT_CHARACTER && text == start + 1)) {
            weft_buffer_append(&table->cells, "?", 1);
        } else {
            weft_buffer_append(&table->cells, start, (size_t)(text - start));
        }
    }
    weft_buffer_append(&table->cells, "", 1);
}

void weft_table_cell(weft_table *table, const char *format, ...) {
    char text[2 * WEFT_MAX_TEXT + 64];
    va_list arguments;
    va_start(arguments, format);
    add_cell(table, text, weft_text_vformat(text, sizeof text, format, arguments));
    va_end(arguments);
}

void weft_table_text(weft_table *table, const char *text) {
    add_cell(table, text, strlen(text));
}

void weft_table_heading(weft_table *table, const char *titles) {
    do {
        const size_t length = strcspn(titles, "|");
        add_cell(table, titles, length);
        titles += length;
    } while (*titles++);
}

void weft_table_flush(weft_table *table, weft_buffer *out) {
    const size_t columns = strlen(table->alignment);
    const char *first = weft_buffer_text(&table->cells);
    const char *end = table->cells.failed ? first : first + table->cells.bytes.count;
    size_t *widths = table->widths, column = 0;
    for (const char *cell = first; cell < end; cell += strlen(cell) + 1) {
        const size_t width = weft_text_columns(cell);
        widths[column] = WEFT_MAX(widths[column], width);
        column = (column + 1) % columns;
    }
    int spaces = 0; // owed, and never written at the end of a line
    column = 0;
    for (const char *cell = first; cell < end; cell += strlen(cell) + 1) {
        const int padding = (int)(widths[column] - weft_text_columns(cell));
        const bool right = table->alignment[column] == 'r';
        spaces += right ? padding : 0;
        if (*cell) {
            weft_buffer_printf(out, "%*s%s", spaces, "", cell);
            spaces = 0;
        }
        spaces += 2 + (right ? 0 : padding);
        column = (column + 1) % columns;
        if (!column) {
            weft_buffer_append(out, "\n", 1);
            spaces = 0;
        }
    }
    out->failed |= table->cells.failed;
    table->cells.bytes.count = 0;
}

void weft_table_finish(weft_table *table, weft_buffer *out) {
    weft_table_flush(table, out);
    weft_buffer_release(&table->cells);
}
