// A scrolling page of small tables.
#include "ui/sheet.h"

#include <math.h>

enum { LONGEST_METER_CELLS = 40, LEAST_TEXT_CELLS = 14 };

weft_sheet weft_sheet_begin(weft_ui *ui, weft_rect area, int *scroll) {
    return (weft_sheet){.ui = ui,
                        .area = area,
                        .outer_clip = weft_canvas_clip(&ui->canvas, area),
                        .scroll = scroll,
                        .y = area.y0 - *scroll};
}

int weft_sheet_end(weft_sheet *sheet) {
    const int height = sheet->y + *sheet->scroll - sheet->area.y0 + sheet->ui->pad / 2;
    const weft_rect used = weft_cut_top(&sheet->area, height);
    weft_ui_scroll(sheet->ui, used, height, sheet->scroll);
    sheet->ui->canvas.clip = sheet->outer_clip;
    return used.y1;
}

static bool start_sheet_line(weft_sheet *sheet) {
    sheet->row = (weft_rect){sheet->area.x0, sheet->y, sheet->area.x1, sheet->y + sheet->ui->row};
    sheet->rest = weft_rect_inset(sheet->row, sheet->ui->pad, 0);
    sheet->next_column = sheet->columns;
    sheet->y = sheet->row.y1;
    return sheet->row.y1 > sheet->area.y0 && sheet->row.y0 < sheet->area.y1;
}

bool weft_sheet_row(weft_sheet *sheet) {
    const bool in_sight = start_sheet_line(sheet);
    weft_ui_rows(sheet->ui, sheet->row, 1);
    return in_sight;
}

bool weft_sheet_clicked(weft_sheet *sheet) {
    weft_rect row = sheet->row;
    weft_cut_right(&row, sheet->ui->pad);
    if (weft_ui_hovers(sheet->ui, row)) {
        weft_fill(&sheet->ui->canvas, row, weft_with_alpha(WEFT_INK_HOVER, 170));
    }
    return weft_ui_pressed(sheet->ui, row, WEFT_MOUSE_LEFT);
}

static int cells_of_column(const weft_sheet *sheet, const weft_sheet_column *column) {
    return column->cells < 0 ? WEFT_MIN(-column->cells, sheet->most_text_cells) : column->cells;
}

static bool is_table_too_wide(const weft_sheet *sheet) {
    int cells = 0;
    for (const weft_sheet_column *column = sheet->columns; column->title; column++) {
        const bool open_ended = column->cells < 0 && !column[1].title && *column->title;
        if (!(sheet->left_out >> (column - sheet->columns) & 1)) {
            cells +=
                2 + WEFT_MAX(open_ended ? LEAST_TEXT_CELLS : 0, cells_of_column(sheet, column));
        }
    }
    return weft_ui_cells(sheet->ui, cells) > weft_rect_width(sheet->area);
}

static void fit_table(weft_sheet *sheet, unsigned minor) {
    sheet->left_out = 0;
    sheet->most_text_cells = 0;
    int count = 0;
    for (; sheet->columns[count].title; count++) {
        sheet->most_text_cells = WEFT_MAX(sheet->most_text_cells, -sheet->columns[count].cells);
    }
    while (count-- > 0 && is_table_too_wide(sheet)) {
        sheet->left_out |= minor & 1u << count;
    }
    const int cells = weft_rect_width(sheet->area) / weft_ui_cells(sheet->ui, 1);
    // The first figure, with a gap before it and the margins, is the last to go.
    const int beside_figure = cells - (WEFT_MAX(sheet->columns[1].cells, 6) + 4);
    const int least = WEFT_MAX(WEFT_MIN(LEAST_TEXT_CELLS, beside_figure), cells / 3);
    while (sheet->most_text_cells > least && is_table_too_wide(sheet)) {
        sheet->most_text_cells--;
    }
}

static weft_rect take_sheet_cell(weft_sheet *sheet) {
    const weft_sheet_column *column = sheet->next_column++;
    if (sheet->left_out >> (column - sheet->columns) & 1) {
        return (weft_rect){0};
    }
    const bool text = column->cells < 0;
    const int width = text && !column[1].title
                          ? weft_rect_width(sheet->rest)
                          : weft_ui_cells(sheet->ui, cells_of_column(sheet, column));
    const bool fits = text || width <= weft_rect_width(sheet->rest);
    weft_rect cell = weft_cut_left(&sheet->rest, width);
    weft_cut_left(&sheet->rest, weft_ui_cells(sheet->ui, 2));
    cell.x1 = fits ? cell.x1 : cell.x0;
    return cell;
}

void weft_sheet_text(weft_sheet *sheet, weft_color color, const char *text) {
    if (sheet->next_column->cells < 0) {
        weft_write(&sheet->ui->canvas, take_sheet_cell(sheet), color, text);
    } else {
        weft_write_right(&sheet->ui->canvas, take_sheet_cell(sheet), color, text);
    }
}

void weft_sheet_table(weft_sheet *sheet, const weft_sheet_column *columns) {
    weft_sheet_table_with_minor(sheet, columns, 0);
}

void weft_sheet_table_with_minor(weft_sheet *sheet, const weft_sheet_column *columns,
                                 unsigned minor) {
    sheet->y += sheet->columns ? sheet->ui->pad : 0;
    sheet->columns = columns;
    fit_table(sheet, minor);
    if (start_sheet_line(sheet)) {
        weft_fill(&sheet->ui->canvas, sheet->row, weft_with_alpha(WEFT_INK_RAISED, 170));
        for (const weft_sheet_column *column = columns; column->title; column++) {
            weft_sheet_text(sheet, column == columns ? WEFT_INK_ACCENT : WEFT_INK_MUTED,
                            column->title);
        }
    }
}

static void write_sheet_figure(weft_sheet *sheet, double value, const char *text) {
    weft_ui_figure(sheet->ui, take_sheet_cell(sheet), value != 0 ? WEFT_INK_TEXT : WEFT_INK_FAINT,
                   value != 0 ? text : "0");
}

void weft_sheet_time(weft_sheet *sheet, double ns) {
    write_sheet_figure(sheet, ns, weft_show_time(ns).text);
}

void weft_sheet_bytes(weft_sheet *sheet, double bytes) {
    write_sheet_figure(sheet, bytes, weft_format_bytes(bytes).text);
}

void weft_sheet_count(weft_sheet *sheet, double count) {
    const bool fraction = count < 1 && count >= 0.01;
    write_sheet_figure(sheet, count,
                       (fraction ? weft_format_fixed(count, 2) : weft_show_value(count, 0)).text);
}

void weft_sheet_meter(weft_sheet *sheet, double share, weft_color color) {
    weft_rect cell = weft_rect_inset(take_sheet_cell(sheet), 0, sheet->ui->row / 4);
    cell = weft_cut_left(&cell, weft_ui_cells(sheet->ui, LONGEST_METER_CELLS));
    const int width = share > 0 ? (int)ceil(WEFT_MIN(share, 1) * weft_rect_width(cell)) : 0;
    weft_fill(&sheet->ui->canvas, weft_cut_left(&cell, width), color);
    weft_fill(&sheet->ui->canvas, cell, WEFT_INK_RAISED);
}

void weft_sheet_remark(weft_sheet *sheet, const char *text) {
    if (weft_sheet_row(sheet)) {
        weft_write(&sheet->ui->canvas, sheet->rest, WEFT_INK_FAINT, text);
    }
}
