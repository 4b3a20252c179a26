// Rows as JSON objects.
#include "reports/rows.h"

static bool put_json_keys(weft_rows *rows, const weft_cell *cells) {
    weft_json_writer *json = rows->context;
    for (size_t i = 0; rows->fields[i].key; i++) {
        const char *key = rows->fields[i].key;
        if (cells[i].kind == WEFT_CELL_TEXT) {
            weft_json_text(json, key, cells[i].text);
        } else if (cells[i].kind == WEFT_CELL_FLAG) {
            weft_json_flag(json, key, cells[i].flag);
        } else {
            const weft_short_text digits = weft_cell_digits(&cells[i]);
            weft_json_literal(json, key, *digits.text ? digits.text : "null");
        }
    }
    return true;
}

static bool put_json_object(weft_rows *rows, const weft_cell *cells) {
    weft_json_writer *json = rows->context;
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    put_json_keys(rows, cells);
    weft_json_close(json, '}');
    return true;
}

weft_rows weft_rows_as_json(const weft_field *fields, weft_json_writer *json) {
    return (weft_rows){
        .fields = fields, .put = put_json_object, .context = json, .out = &json->text};
}

weft_rows weft_row_as_json_keys(const weft_field *fields, weft_json_writer *json) {
    return (weft_rows){.fields = fields, .put = put_json_keys, .context = json, .out = &json->text};
}
