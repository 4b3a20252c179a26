// Tooltips. A view fills one in as it draws, and it is drawn last.
#include "ui/ui.h"

enum { TIP_TEXT_BYTES = 64 };

static void fill_tip_line(weft_tip_line *line, const char *label, const char *value,
                          weft_color color) {
    weft_text_copy(line->label, sizeof line->label, label);
    weft_text_copy(line->value, sizeof line->value, value);
    line->color = color;
}

void weft_tip_begin(weft_ui *ui, weft_color swatch, const char *title, const char *aside) {
    fill_tip_line(&ui->tip.title, aside, title, swatch);
    ui->tip.count = 0;
    ui->tip.picture = (weft_picture){0};
    ui->tip.shown = true;
}

void weft_tip_add(weft_ui *ui, const char *label, const char *value, weft_color color) {
    if (ui->tip.count < WEFT_TIP_LINES && *value) {
        fill_tip_line(&ui->tip.lines[ui->tip.count++], label, value, color);
    }
}

void weft_tip_add_text(weft_ui *ui, const char *text, weft_color color) {
    while (*text && ui->tip.count < WEFT_TIP_LINES) {
        char line[TIP_TEXT_BYTES + 1];
        size_t length = weft_text_copy(line, sizeof line, text);
        const char *space = text[length] ? strrchr(line, ' ') : NULL;
        length = space && space > line ? (size_t)(space - line) : length;
        line[length] = 0;
        weft_tip_add(ui, "", line, color);
        text += length + (text[length] == ' ');
    }
}

// With one quad for each run of a colour. Each of its pixels is `zoom` wide and high.
static void draw_picture(weft_canvas *canvas, const weft_picture *picture, int x, int y, int zoom) {
    weft_color pixels[WEFT_PICTURE_SIDE];
    for (uint32_t row = 0; row < picture->height && !canvas->muted; row++, y += zoom) {
        picture->read_row(picture->source, row, pixels);
        for (int first = 0, end = 1; first < (int)picture->width; end++) {
            if (end == (int)picture->width || pixels[end] != pixels[first]) {
                weft_fill(canvas, (weft_rect){x + first * zoom, y, x + end * zoom, y + zoom},
                          pixels[first]);
                first = end;
            }
        }
    }
}

static int tip_picture_zoom(const weft_ui *ui) {
    const int room = WEFT_MIN(ui->window.x1, ui->window.y1) / (2 * WEFT_PICTURE_SIDE);
    return WEFT_MAX(WEFT_MIN(weft_ui_pixels(ui, 2), room), 1);
}

static int tip_label_width(const weft_ui *ui, const weft_tip *tip) {
    int widest = 0;
    for (size_t i = 0; i < tip->count; i++) {
        const int width = weft_text_width(&ui->canvas, tip->lines[i].label);
        widest = WEFT_MAX(widest, width);
    }
    return widest + weft_ui_cells(ui, 2);
}

weft_rect weft_tip_at(const weft_ui *ui, const weft_tip *tip, int x, int y) {
    const weft_canvas *canvas = &ui->canvas;
    const int labels = tip_label_width(ui, tip);
    int width = weft_text_width(canvas, tip->title.value) +
                weft_text_width(canvas, tip->title.label) +
                weft_ui_cells(ui, (tip->title.color ? 2 : 0) + (*tip->title.label ? 2 : 0));
    for (size_t i = 0; i < tip->count; i++) {
        const weft_tip_line *line = &tip->lines[i];
        const int needed = (*line->label ? labels : 0) + weft_text_width(canvas, line->value);
        width = WEFT_MAX(width, needed);
    }
    int height = ui->row + (int)tip->count * canvas->cell_height + (tip->count ? 2 : 1) * ui->pad;
    if (tip->picture.width) {
        width = WEFT_MAX(width, (int)tip->picture.width * tip_picture_zoom(ui));
        height += (int)tip->picture.height * tip_picture_zoom(ui) + ui->pad;
    }
    width = WEFT_MIN(width + 2 * ui->pad, ui->window.x1);
    x = WEFT_MAX(0, WEFT_MIN(x, ui->window.x1 - width));
    y = WEFT_MAX(0, WEFT_MIN(y, ui->window.y1 - height));
    return (weft_rect){x, y, x + width, y + height};
}

weft_rect weft_tip_place(const weft_ui *ui, const weft_tip *tip, int x, int y) {
    const weft_rect size = weft_tip_at(ui, tip, 0, 0);
    const int gap = 2 * ui->pad;
    return weft_tip_at(ui, tip, x + gap + size.x1 <= ui->window.x1 ? x + gap : x - gap - size.x1,
                       y + gap + size.y1 <= ui->window.y1 ? y + gap : y - gap - size.y1);
}

void weft_tip_draw(weft_ui *ui, const weft_tip *tip, weft_rect rect) {
    weft_canvas *canvas = &ui->canvas;
    weft_ui_popup(ui, rect);
    rect = weft_rect_inset(rect, ui->pad, ui->pad / 2);
    weft_rect title = weft_cut_top(&rect, ui->row);
    if (tip->title.color) {
        weft_ui_swatch(ui, &title, tip->title.color);
    }
    title.x0 = weft_write(canvas, title, WEFT_INK_BRIGHT, tip->title.value) + ui->pad;
    weft_write_right(canvas, title, WEFT_INK_FAINT, tip->title.label);
    if (tip->count) {
        weft_rect gap = weft_cut_top(&rect, ui->pad * 3 / 4);
        weft_cut_top(&gap, ui->pad / 4);
        weft_fill(canvas, weft_cut_top(&gap, ui->line), WEFT_INK_LINE);
    }
    const int labels = tip_label_width(ui, tip);
    for (size_t i = 0; i < tip->count; i++) {
        const weft_tip_line *line = &tip->lines[i];
        weft_rect row = weft_cut_top(&rect, canvas->cell_height);
        weft_write(canvas, weft_cut_left(&row, *line->label ? labels : 0), WEFT_INK_MUTED,
                   line->label);
        weft_write(canvas, row, line->color, line->value);
    }
    if (tip->picture.width) {
        draw_picture(canvas, &tip->picture, rect.x0, rect.y0 + ui->pad * 3 / 4,
                     tip_picture_zoom(ui));
    }
}

void weft_tip_pin(weft_ui *ui) {
    ui->pinned = ui->tip;
    ui->pinned_rect = weft_tip_place(ui, &ui->tip, ui->x + ui->origin_x, ui->y + ui->origin_y);
}

void weft_pinned_tip_handle(weft_ui *ui) {
    weft_rect *rect = &ui->pinned_rect;
    if (!ui->pinned.shown) {
        return;
    }
    const weft_drag drag = weft_ui_drag(ui, rect, *rect, WEFT_MOUSE_LEFT);
    if (drag == WEFT_DRAG_MOVING && weft_rect_has(ui->window, ui->x, ui->y)) {
        rect->x0 += ui->x - ui->drag_x;
        rect->y0 += ui->y - ui->drag_y;
        ui->drag_x = ui->x;
        ui->drag_y = ui->y;
    } else if (drag == WEFT_DRAG_CLICKED) {
        ui->pinned.shown = false;
        ui->pin_dismissed = true;
    }
    *rect = weft_tip_at(ui, &ui->pinned, rect->x0, rect->y0);
}

void weft_pinned_tip_draw(weft_ui *ui) {
    weft_tip_draw(ui, &ui->pinned, ui->pinned_rect);
    weft_stroke(&ui->canvas, ui->pinned_rect, ui->line, WEFT_INK_ACCENT);
}
