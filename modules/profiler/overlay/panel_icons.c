// The small buttons of a panel's title.
#include "overlay/panels.h"

// A font may lack these shapes, so they are made of rectangles.
static void draw_icon(weft_ui *ui, weft_rect rect, weft_icon icon, weft_color color) {
    weft_canvas *canvas = &ui->canvas;
    const int line = ui->line, half = weft_ui_pixels(ui, 4);
    const int x = (rect.x0 + rect.x1) / 2, y = (rect.y0 + rect.y1) / 2;
    const weft_rect square = {x - half, y - half, x + half + line, y + half + line};
    if (icon == WEFT_ICON_MENU) {
        for (int top = square.y0; top < square.y1; top += half) {
            weft_fill(canvas, (weft_rect){square.x0, top, square.x1, top + line}, color);
        }
    } else if (icon == WEFT_ICON_MAXIMISE) {
        weft_stroke(canvas, square, line, color);
    } else if (icon == WEFT_ICON_RESTORE) {
        weft_stroke(canvas, (weft_rect){square.x0 - line, y - line, x + 2 * line, square.y1 + line},
                    line, color);
        weft_stroke(canvas, (weft_rect){x - line, square.y0 - line, square.x1 + line, y + 2 * line},
                    line, color);
    } else {
        weft_write_centred(canvas, rect, color,
                           icon == WEFT_ICON_CLOSE  ? "×"
                           : icon == WEFT_ICON_FOLD ? "▾"
                                                    : "▸");
    }
}

bool weft_icon_button(weft_ui *ui, weft_rect rect, weft_icon icon, const char *hint) {
    const bool hovered = weft_ui_hovers(ui, rect);
    if (hovered) {
        weft_fill(&ui->canvas, rect, WEFT_INK_HOVER);
        weft_tip_begin(ui, 0, hint, "");
    }
    if (!weft_rect_is_empty(rect)) {
        draw_icon(ui, rect, icon, hovered ? WEFT_INK_BRIGHT : WEFT_INK_MUTED);
    }
    return weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT);
}
