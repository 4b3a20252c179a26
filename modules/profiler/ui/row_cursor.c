// The cursor that keys or a gamepad move over the rows of a view or a menu.
#include "ui/ui.h"

void weft_ui_begin_rows(weft_ui *ui, weft_row_cursor *cursor) {
    ui->cursor = cursor;
    if (cursor) {
        *cursor = (weft_row_cursor){.row = cursor->row, .has_moved = cursor->has_moved};
    }
}

void weft_ui_rows(weft_ui *ui, weft_rect first, int count) {
    weft_row_cursor *cursor = ui->cursor;
    if (!cursor) {
        return;
    }
    const int index = cursor->row - 1 - cursor->count;
    cursor->count += count;
    if (index >= 0 && index < count) {
        cursor->rect = weft_rect_moved(first, 0, index * weft_rect_height(first));
        cursor->shown = weft_rect_within(cursor->rect, ui->canvas.clip);
        cursor->clip_top = ui->canvas.clip.y0;
    }
}

// The first row brings whatever stands above it.
void weft_ui_reveal_row(const weft_ui *ui, weft_rect area, int *offset) {
    const weft_row_cursor *cursor = ui->cursor;
    if (!cursor || !cursor->has_moved || weft_rect_is_empty(cursor->rect) ||
        cursor->clip_top < area.y0) {
        return;
    }
    const int above = cursor->row == 1 ? *offset : area.y0 - cursor->rect.y0;
    const int below = WEFT_MIN(cursor->rect.y1 - area.y1, cursor->rect.y0 - area.y0);
    *offset += WEFT_MAX(below, WEFT_MIN(-above, 0));
}

void weft_ui_end_rows(weft_ui *ui) {
    weft_row_cursor *cursor = ui->cursor;
    if (!cursor) {
        return;
    }
    if (!weft_rect_is_empty(cursor->shown)) {
        weft_stroke(&ui->canvas, cursor->shown, 2 * ui->line, WEFT_INK_ACCENT);
    }
    cursor->shown = weft_rect_moved(cursor->shown, ui->origin_x, ui->origin_y);
    cursor->has_moved = false;
    ui->cursor = NULL;
}
