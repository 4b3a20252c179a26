// Rows as an aligned table, with units that fit each value.
#include "base/assert.h"
#include "reports/rows.h"

#include <inttypes.h>

// A table that is drained is aligned this many rows at a time. Its columns never get narrower.
enum { ROWS_ALIGNED_AT_ONCE = 10000 };

static bool field_is_shown(const weft_field *field) {
    return !field->heading || *field->heading;
}

static weft_short_text spell_number(weft_field_type type, const weft_cell *cell) {
    if (type == WEFT_AS_DURATION) {
        return weft_format_duration(
            (int64_t)WEFT_MAX(-9e18, WEFT_MIN(weft_cell_number(cell), 9e18)));
    }
    if (type == WEFT_AS_BYTES) {
        return weft_format_bytes(weft_cell_number(cell));
    }
    if (cell->kind == WEFT_CELL_NUMBER) {
        return weft_format_value(cell->number, 0);
    }
    return weft_cell_digits(cell);
}

static void show_cell(weft_table *table, weft_field_type type, const weft_cell *cell) {
    if (cell->shown) {
        weft_table_text(table, cell->shown);
    } else if (cell->kind == WEFT_CELL_ABSENT) {
        weft_table_text(table, "-");
    } else if (cell->kind == WEFT_CELL_TEXT) {
        weft_table_text(table, cell->text);
    } else if (cell->kind == WEFT_CELL_FLAG) {
        weft_table_text(table, cell->flag ? "yes" : "no");
    } else {
        weft_table_text(table, spell_number(type, cell).text);
    }
}

static bool put_table_row(weft_rows *rows, const weft_cell *cells) {
    for (size_t i = 0; rows->fields[i].key; i++) {
        if (field_is_shown(&rows->fields[i])) {
            show_cell(&rows->table, rows->fields[i].type, &cells[i]);
        }
    }
    if (rows->drain && rows->count % ROWS_ALIGNED_AT_ONCE == 0) {
        weft_table_flush(&rows->table, rows->out);
    }
    return true;
}

static void end_table_rows(weft_rows *rows) {
    weft_table_finish(&rows->table, rows->out);
    if (!rows->count) {
        weft_buffer_printf(rows->out, "(none)\n");
    } else if (rows->most && rows->count > rows->most) {
        weft_buffer_printf(rows->out, "(and %" PRIu64 " more)\n", rows->count - rows->most);
    }
}

static void show_heading(weft_table *table, const weft_field *field) {
    if (field->heading) {
        weft_table_text(table, field->heading);
        return;
    }
    const size_t suffix = field->type == WEFT_AS_DURATION ? strlen("_ns") : 0;
    WEFT_ASSERT(!suffix || strcmp(field->key + strlen(field->key) - suffix, "_ns") == 0);
    weft_table_cell(table, "%.*s", (int)(strlen(field->key) - suffix), field->key);
}

weft_rows weft_rows_as_table(const weft_field *fields, weft_buffer *out) {
    weft_rows rows = {.fields = fields,
                      .put = put_table_row,
                      .end = end_table_rows,
                      .out = out,
                      .table = weft_table_start(out->memory, "")};
    WEFT_ASSERT(weft_field_count(fields) <= WEFT_MAX_TABLE_COLUMNS);
    char *alignment = rows.table.alignment;
    for (const weft_field *field = fields; field->key; field++) {
        if (field_is_shown(field)) {
            *alignment++ = field->type == WEFT_AS_TEXT || field->type == WEFT_AS_FLAG ? 'l' : 'r';
            show_heading(&rows.table, field);
        }
    }
    return rows;
}
