// Packs the fields; then a 1 and the cells of each row; then a 0, and how many rows there were.
#include "formats/html/packet_rows.h"

#include "base/sort.h"
#include "formats/html/packet.h"

#include <math.h>

enum { PACKED_CELL_IS_SHOWN = 8 }; // added to its kind

static void pack_cell(weft_buffer *out, const weft_cell *cell) {
    const bool same =
        cell->kind == WEFT_CELL_TEXT && cell->shown && !strcmp(cell->shown, cell->text);
    const bool shown = cell->shown && !same;
    weft_put_byte(out, (uint8_t)(cell->kind + (shown ? PACKED_CELL_IS_SHOWN : 0)));
    if (cell->kind == WEFT_CELL_TEXT) {
        weft_put_string(out, cell->text);
    } else if (cell->kind == WEFT_CELL_FLAG) {
        weft_put_byte(out, cell->flag);
    } else if (cell->kind != WEFT_CELL_ABSENT) {
        weft_put_double(out, weft_cell_number(cell));
    }
    if (shown) {
        weft_put_string(out, cell->shown);
    }
}

static bool row_is_wanted(const weft_row_packer *packer, const weft_cell *cells) {
    if (!weft_text_is_wanted(packer->choice.wanted)) {
        return true;
    }
    for (size_t i = 0; packer->rows.fields[i].key; i++) {
        if (cells[i].kind == WEFT_CELL_TEXT &&
            weft_text_has_wanted(cells[i].text, packer->choice.wanted)) {
            return true;
        }
    }
    return false;
}

static int compare_packed_rows(const void *left, const void *right, void *context) {
    const weft_row_packer *packer = context;
    const weft_packed_row *a = left, *b = right;
    const char *bytes = packer->cells.bytes.items;
    const int order = a->text_offset && b->text_offset
                          ? strcmp(bytes + a->text_offset, bytes + b->text_offset)
                          : WEFT_ORDER(a->number, b->number);
    return packer->choice.descending ? -order : order;
}

static int compare_packed_places(const void *left, const void *right, void *context) {
    (void)context;
    const weft_packed_row *a = left, *b = right;
    return WEFT_ORDER(a->offset, b->offset);
}

// Those that stay are put back in the order they came in, and moved up.
static void keep_best_rows(weft_row_packer *packer) {
    weft_buffer *cells = &packer->cells;
    if (!packer->choice.most || packer->kept.count <= packer->choice.most || cells->failed) {
        return;
    }
    cells->failed |= !weft_array_sort(cells->memory, &packer->kept, compare_packed_rows, packer);
    packer->kept.count = packer->choice.most;
    cells->failed |= !weft_array_sort(cells->memory, &packer->kept, compare_packed_places, NULL);
    cells->bytes.count = 0;
    for (size_t i = 0; i < packer->kept.count && !cells->failed; i++) {
        weft_packed_row *row = &packer->kept.items[i];
        const char *from = cells->bytes.items + row->offset;
        const size_t size = row->size + (row->text_offset ? strlen(from + row->size) + 1 : 0);
        memmove(cells->bytes.items + cells->bytes.count, from, size);
        row->offset = cells->bytes.count;
        row->text_offset = row->text_offset ? row->offset + row->size : 0;
        cells->bytes.count += size;
    }
}

static void note_sorted_cell(weft_row_packer *packer, const weft_cell *cell, weft_packed_row *row) {
    if (cell->kind == WEFT_CELL_TEXT) {
        row->text_offset = packer->cells.bytes.count;
        weft_buffer_append(&packer->cells, cell->text, strlen(cell->text) + 1);
    } else if (cell->kind == WEFT_CELL_FLAG) {
        row->number = cell->flag;
    } else {
        row->number = cell->kind == WEFT_CELL_ABSENT ? -INFINITY : weft_cell_number(cell);
    }
}

static bool put_packed_row(weft_rows *rows, const weft_cell *cells) {
    weft_row_packer *packer = rows->context;
    const size_t most = packer->choice.most;
    const bool sorts = rows->fields[packer->sorted_field].key;
    if (!row_is_wanted(packer, cells)) {
        return true;
    }
    packer->matches++;
    if (most && !sorts && packer->kept.count == most) {
        return true;
    }
    weft_packed_row row = {.offset = packer->cells.bytes.count};
    for (size_t i = 0; rows->fields[i].key; i++) {
        pack_cell(&packer->cells, &cells[i]);
    }
    row.size = packer->cells.bytes.count - row.offset;
    if (sorts) {
        note_sorted_cell(packer, &cells[packer->sorted_field], &row);
    }
    packer->cells.failed |= !weft_array_append(packer->cells.memory, &packer->kept, row);
    if (packer->kept.count / 2 >= most) {
        keep_best_rows(packer);
    }
    return true;
}

static void end_packed_rows(weft_rows *rows) {
    weft_row_packer *packer = rows->context;
    weft_buffer *out = packer->out;
    keep_best_rows(packer);
    out->failed |= packer->cells.failed;
    weft_put_number(out, weft_field_count(rows->fields));
    for (const weft_field *field = rows->fields; field->key; field++) {
        weft_put_string(out, field->key);
        weft_put_number(out, field->type);
        weft_put_string(out, field->heading ? field->heading : field->key);
    }
    for (size_t i = 0; i < packer->kept.count && !out->failed; i++) {
        const weft_packed_row *row = &packer->kept.items[i];
        weft_put_byte(out, 1);
        weft_buffer_append(out, packer->cells.bytes.items + row->offset, row->size);
    }
    weft_put_byte(out, 0);
    weft_put_number(out, packer->matches);
    weft_array_release(out->memory, &packer->kept);
    weft_buffer_release(&packer->cells);
}

weft_rows *weft_row_packer_start(weft_row_packer *packer, const weft_field *fields,
                                 weft_row_choice choice, weft_buffer *out) {
    *packer = (weft_row_packer){
        .rows = {.fields = fields,
                 .put = put_packed_row,
                 .end = end_packed_rows,
                 .context = packer},
        .out = out,
        .choice = choice,
        .cells.memory = out->memory,
    };
    while (fields[packer->sorted_field].key &&
           (!choice.sort || strcmp(fields[packer->sorted_field].key, choice.sort) != 0)) {
        packer->sorted_field++;
    }
    return &packer->rows;
}
