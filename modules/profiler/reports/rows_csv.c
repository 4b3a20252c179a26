// Rows as CSV (RFC 4180), in UTF-8.
#include "reports/rows.h"

// Looks past apostrophes too, so that a reader can always tell which one was added.
static bool looks_like_formula(const char *text) {
    const char *first = text + strspn(text, "' \n");
    return *first && strchr("=+-@\t\r", *first);
}

static void put_csv_text(weft_buffer *out, const char *text) {
    weft_put_byte(out, '"');
    if (looks_like_formula(text)) {
        weft_put_byte(out, '\'');
    }
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        if (code == '"') {
            weft_buffer_append(out, "\"\"", 2);
        } else if (code == WEFT_REPLACEMENT_CHARACTER) {
            weft_buffer_append(out, "\xef\xbf\xbd", 3);
        } else {
            weft_buffer_append(out, start, (size_t)(text - start));
        }
    }
    weft_put_byte(out, '"');
}

static bool put_csv_row(weft_rows *rows, const weft_cell *cells) {
    for (size_t i = 0; rows->fields[i].key; i++) {
        if (i) {
            weft_put_byte(rows->out, ',');
        }
        if (cells[i].kind == WEFT_CELL_TEXT) {
            put_csv_text(rows->out, cells[i].text);
        } else if (cells[i].kind == WEFT_CELL_FLAG) {
            weft_put_byte(rows->out, cells[i].flag ? '1' : '0');
        } else {
            const weft_short_text digits = weft_cell_digits(&cells[i]);
            weft_buffer_append(rows->out, digits.text, strlen(digits.text));
        }
    }
    weft_buffer_append(rows->out, "\r\n", 2);
    return true;
}

weft_rows weft_rows_as_csv(const weft_field *fields, weft_buffer *out) {
    for (const weft_field *field = fields; field->key; field++) {
        weft_buffer_printf(out, "%s%s", field->key, field[1].key ? "," : "\r\n");
    }
    return (weft_rows){.fields = fields, .put = put_csv_row, .out = out};
}
