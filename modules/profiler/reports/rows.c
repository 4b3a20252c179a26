// Handing rows to their printer, and its text to the drain.
#include "reports/rows.h"

#include "base/assert.h"
#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DRAINED_AT_BYTES = 1 << 16 };

size_t weft_field_count(const weft_field *fields) {
    size_t count = 0;
    while (fields[count].key) {
        count++;
    }
    return count;
}

static bool cells_fit_fields(const weft_field *fields, const weft_cell *cells, size_t count) {
    if (count != weft_field_count(fields)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const bool text = cells[i].kind == WEFT_CELL_TEXT, flag = cells[i].kind == WEFT_CELL_FLAG;
        if (cells[i].kind != WEFT_CELL_ABSENT && (text != (fields[i].type == WEFT_AS_TEXT) ||
                                                  flag != (fields[i].type == WEFT_AS_FLAG))) {
            return false;
        }
    }
    return true;
}

static bool pass_text_on(weft_rows *rows) {
    if (!rows->out) {
        return true;
    }
    if (rows->out->failed) {
        return weft_fail("cannot print the results: out of memory");
    }
    if (rows->drain && rows->out->bytes.count >= DRAINED_AT_BYTES) {
        return rows->drain(rows->out);
    }
    return true;
}

bool weft_rows_add(weft_rows *rows, const weft_cell *cells, size_t count) {
    WEFT_ASSERT(cells_fit_fields(rows->fields, cells, count));
    if (rows->failed) {
        return false;
    }
    rows->count++;
    if (rows->most && rows->count > rows->most) {
        return true;
    }
    rows->failed = !rows->put(rows, cells);
    if (!rows->failed) {
        rows->failed = !pass_text_on(rows);
    }
    return !rows->failed;
}

bool weft_rows_finish(weft_rows *rows) {
    if (rows->end) {
        rows->end(rows);
    }
    return rows->failed ? false : pass_text_on(rows);
}

double weft_cell_number(const weft_cell *cell) {
    switch (cell->kind) {
    case WEFT_CELL_COUNT:
        return (double)cell->count;
    case WEFT_CELL_INTEGER:
        return (double)cell->integer;
    default:
        WEFT_ASSERT(cell->kind == WEFT_CELL_NUMBER);
        return cell->number;
    }
}

weft_short_text weft_cell_digits(const weft_cell *cell) {
    weft_short_text digits = {""};
    if (cell->kind == WEFT_CELL_COUNT) {
        snprintf(digits.text, sizeof digits.text, "%" PRIu64, cell->count);
    } else if (cell->kind == WEFT_CELL_INTEGER) {
        snprintf(digits.text, sizeof digits.text, "%" PRId64, cell->integer);
    } else if (cell->kind == WEFT_CELL_NUMBER && isfinite(cell->number)) {
        digits = weft_format_exact(cell->number);
    }
    return digits;
}
