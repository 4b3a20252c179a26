// Puts the menu bar, the frame strip, the view and whatever floats above them on the screen.
#include "overlay/state.h"

weft_rect weft_cut_toolbar(const weft_ui *ui, weft_rect *area) {
    weft_rect row = weft_cut_top(area, ui->row + ui->pad * 3 / 2);
    return weft_rect_inset(row, ui->pad, ui->pad * 5 / 8);
}

int weft_say_empty(weft_ui *ui, weft_rect area, const char *text) {
    const weft_rect box = weft_cut_top(&area, 3 * ui->row);
    weft_write_centred(&ui->canvas, box, WEFT_INK_MUTED, text);
    return box.y1;
}

size_t weft_strip_capacity(const weft_overlay *overlay) {
    return (size_t)overlay->ui.screen.x1 / 4;
}

bool weft_panel_wants_keys(const weft_overlay *overlay, const weft_input *input) {
    return overlay->ui.focus || input->key == WEFT_KEY_ESCAPE;
}

void weft_panel_build(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    const unsigned alpha = (unsigned)(255 * weft_number(overlay, WEFT_OPTION_OPACITY));
    weft_fill(&ui->canvas, ui->screen, weft_with_alpha(WEFT_INK_PANEL, alpha));
    overlay->claimed = ui->screen;
    overlay->claimed.y1 = weft_bars_build(overlay, ui->screen);
    if (overlay->drawing && ui->canvas.quads.count) {
        ui->canvas.quads.items[0].y1 = (float)overlay->claimed.y1;
    }
    if (ui->tip.shown) {
        weft_tip_draw(ui, &ui->tip, weft_tip_place(ui, &ui->tip, ui->x, ui->y));
    }
}
