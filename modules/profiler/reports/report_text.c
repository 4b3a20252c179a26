// A report as an aligned table, with units that fit each value.
#include "base/text.h"
#include "reports/report.h"
#include "reports/table.h"

typedef struct report_printer {
    const weft_report *report;
    weft_table table;
    size_t rows, max_rows;
} report_printer;

static weft_short_text format_cell(weft_cell_type type, double number) {
    return type == WEFT_CELL_DURATION
               ? weft_format_duration((int64_t)number)
               : weft_format_value(number, type == WEFT_CELL_BYTES ? WEFT_BYTES : 0);
}

static void print_report_row(void *context, const weft_cell *cells) {
    report_printer *printer = context;
    if (printer->rows++ >= printer->max_rows) {
        return;
    }
    for (const weft_report_column *column = printer->report->columns; column->key;
         column++, cells++) {
        weft_table_text(&printer->table, column->type == WEFT_CELL_TEXT
                                             ? cells->text
                                             : format_cell(column->type, cells->number).text);
    }
}

void weft_report_print(const weft_report *report, weft_frames frames, size_t max_rows,
                       weft_buffer *out) {
    char alignment[WEFT_MAX_REPORT_COLUMNS + 1] = {0};
    report_printer printer = {report, weft_table_start(out->memory, alignment), 0, max_rows};
    for (size_t i = 0; report->columns[i].key; i++) {
        const weft_report_column *column = &report->columns[i];
        const size_t suffix = column->type == WEFT_CELL_DURATION ? strlen("_ns") : 0;
        alignment[i] = column->type == WEFT_CELL_TEXT ? 'l' : 'r';
        weft_table_cell(&printer.table, "%.*s", (int)(strlen(column->key) - suffix), column->key);
    }
    out->failed |=
        !report->run(&(weft_report_run){frames, out->memory, print_report_row, &printer});
    weft_table_finish(&printer.table, out);
    if (!printer.rows) {
        weft_buffer_printf(out, "(none)\n");
    } else if (printer.rows > max_rows) {
        weft_buffer_printf(out, "(and %zu more)\n", printer.rows - max_rows);
    }
}
