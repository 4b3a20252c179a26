// Immediate-mode widgets.
#include "ui/ui.h"

#include <math.h>

int weft_ui_pixels(const weft_ui *ui, float length) {
    const int pixels = (int)(length * ui->scale + 0.5f);
    return WEFT_MAX(pixels, 1);
}

void weft_ui_enter(weft_ui *ui, weft_rect part) {
    const int x = part.x0 - ui->origin_x, y = part.y0 - ui->origin_y;
    ui->x -= x;
    ui->y -= y;
    ui->drag_x -= x;
    ui->drag_y -= y;
    ui->origin_x = part.x0;
    ui->origin_y = part.y0;
    ui->screen = ui->canvas.clip = weft_rect_moved(part, -part.x0, -part.y0);
}

void weft_ui_leave(weft_ui *ui) {
    weft_ui_enter(ui, ui->window);
}

static bool has_pointer(const weft_ui *ui, weft_rect rect) {
    return !ui->covered && weft_rect_has(rect, ui->x, ui->y) &&
           weft_rect_has(ui->canvas.clip, ui->x, ui->y);
}

bool weft_ui_hovers(const weft_ui *ui, weft_rect rect) {
    return has_pointer(ui, rect) && !(ui->drag_owner && ui->drag_moved);
}

static bool use_event_if(weft_ui *ui, bool matches) {
    ui->event = matches ? NULL : ui->event;
    return matches;
}

static bool event_is(const weft_ui *ui, weft_input_kind kind) {
    return ui->event && ui->event->kind == kind;
}

bool weft_ui_pressed(weft_ui *ui, weft_rect rect, int button) {
    return use_event_if(ui, event_is(ui, WEFT_INPUT_MOUSE_DOWN) && ui->event->button == button &&
                                !ui->drag_owner && has_pointer(ui, rect));
}

bool weft_ui_key(weft_ui *ui, int key) {
    return use_event_if(ui, event_is(ui, WEFT_INPUT_KEY_DOWN) && ui->event->key == key);
}

static float sane_notches(float notches) {
    return isfinite(notches) ? WEFT_MAX(-100, WEFT_MIN(notches, 100)) : 0;
}

bool weft_ui_wheel(weft_ui *ui, weft_rect rect, float *across, float *away) {
    if (!event_is(ui, WEFT_INPUT_WHEEL) || !has_pointer(ui, rect)) {
        return false;
    }
    *across = sane_notches(ui->event->wheel_x);
    *away = sane_notches(ui->event->wheel_y);
    return use_event_if(ui, true);
}

weft_drag weft_ui_drag(weft_ui *ui, const void *owner, weft_rect rect, int button) {
    if (weft_ui_pressed(ui, rect, button)) {
        ui->drag_owner = owner;
        ui->drag_button = button;
        ui->drag_x = ui->x;
        ui->drag_y = ui->y;
        ui->drag_moved = false;
        return WEFT_DRAG_BEGAN;
    }
    if (ui->drag_owner != owner || ui->drag_button != button) {
        return WEFT_DRAG_NONE;
    }
    const bool let_go = event_is(ui, WEFT_INPUT_MOUSE_UP) && ui->event->button == button;
    return ui->drag_moved ? WEFT_DRAG_MOVING : let_go ? WEFT_DRAG_CLICKED : WEFT_DRAG_NONE;
}

int weft_ui_button_width(const weft_ui *ui, const char *label) {
    return weft_text_width(&ui->canvas, label) + 2 * ui->pad;
}

bool weft_ui_button(weft_ui *ui, weft_rect *row, const char *label, bool chosen) {
    const int width = weft_ui_button_width(ui, label);
    if (width > weft_rect_width(*row)) {
        row->x0 = row->x1;
        return false;
    }
    const weft_rect rect = weft_cut_left(row, width);
    weft_cut_left(row, ui->line);
    const bool hovered = weft_ui_hovers(ui, rect);
    weft_fill(&ui->canvas, rect,
              chosen    ? WEFT_INK_CHOSEN
              : hovered ? WEFT_INK_HOVER
                        : WEFT_INK_RAISED);
    weft_write_centred(&ui->canvas, rect, chosen || hovered ? WEFT_INK_BRIGHT : WEFT_INK_MUTED,
                       label);
    return weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT);
}

static weft_edit edit_field_text(weft_ui *ui, char *text, size_t size) {
    size_t length = strlen(text);
    if (event_is(ui, WEFT_INPUT_TEXT)) {
        weft_text_copy(text + length, size - length, ui->event->text ? ui->event->text : "");
        ui->event = NULL;
        return WEFT_EDIT_CHANGED;
    }
    if (weft_ui_key(ui, WEFT_KEY_BACKSPACE)) {
        const bool all = ui->modifiers & WEFT_MODIFIER_CONTROL || !length;
        text[all ? 0 : weft_text_length_within(text, length - 1)] = 0;
        return WEFT_EDIT_CHANGED;
    }
    if (weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        ui->focus = NULL;
        *text = 0;
        return WEFT_EDIT_CHANGED;
    }
    if (weft_ui_key(ui, WEFT_KEY_RETURN) || weft_ui_key(ui, WEFT_KEY_KEYPAD_ENTER)) {
        ui->focus = NULL;
        return WEFT_EDIT_ENTERED;
    }
    use_event_if(ui, event_is(ui, WEFT_INPUT_KEY_DOWN));
    return WEFT_EDIT_NONE;
}

weft_edit weft_ui_field(weft_ui *ui, const void *owner, weft_rect rect, char *text, size_t size,
                        const char *hint) {
    weft_canvas *canvas = &ui->canvas;
    weft_rect inside = weft_rect_inset(rect, ui->pad, 0);
    const weft_rect cross = weft_cut_right(&inside, *text ? weft_ui_cells(ui, 2) : 0);
    if (weft_ui_pressed(ui, cross, WEFT_MOUSE_LEFT)) {
        *text = 0;
        return WEFT_EDIT_CHANGED;
    }
    ui->focus = weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT) ? owner : ui->focus;
    const bool focused = ui->focus == owner;
    ui->focus_seen |= focused;
    weft_fill(canvas, rect, WEFT_INK_PANEL);
    weft_stroke(canvas, rect, ui->line, focused ? WEFT_INK_ACCENT : WEFT_INK_BORDER);
    weft_write_right(canvas, cross, weft_ui_hovers(ui, cross) ? WEFT_INK_BRIGHT : WEFT_INK_MUTED,
                     "×");
    const char *shown = text, *end = text + strlen(text);
    while (shown < end && weft_text_width(canvas, shown) > weft_rect_width(inside)) {
        weft_text_next(&shown, end);
    }
    const int caret = weft_write(canvas, inside, WEFT_INK_BRIGHT, shown);
    if (focused) {
        ui->caret = (weft_rect){caret, rect.y0, caret + ui->line, rect.y1};
        weft_fill(canvas, weft_rect_inset(ui->caret, 0, 3 * ui->line), WEFT_INK_ACCENT);
    } else if (!*text) {
        weft_write(canvas, inside, WEFT_INK_FAINT, hint);
    }
    return focused ? edit_field_text(ui, text, size) : WEFT_EDIT_NONE;
}

void weft_ui_scroll(weft_ui *ui, weft_rect area, int content_height, int *offset) {
    const int height = weft_rect_height(area), hidden = WEFT_MAX(content_height - height, 0);
    weft_ui_reveal_row(ui, area, offset);
    float across, away;
    if (weft_ui_wheel(ui, area, &across, &away)) {
        *offset -= (int)(away * 3 * (float)ui->row);
    }
    const weft_rect track = weft_cut_right(&area, ui->pad);
    if (hidden && height > 0) {
        const int fair = (int)((int64_t)height * height / content_height);
        const int length = WEFT_MIN(WEFT_MAX(fair, ui->row), height);
        const int travel = WEFT_MAX(height - length, 1);
        const weft_drag drag = weft_ui_drag(ui, offset, track, WEFT_MOUSE_LEFT);
        if (drag == WEFT_DRAG_MOVING || drag == WEFT_DRAG_CLICKED) {
            const int along = WEFT_MAX(0, WEFT_MIN(ui->y - track.y0 - length / 2, travel));
            *offset = (int)((int64_t)along * hidden / travel);
        }
        const int64_t shown_offset = WEFT_MAX(0, WEFT_MIN(*offset, hidden));
        const int top = track.y0 + (int)(shown_offset * travel / hidden);
        const bool lit = ui->drag_owner == offset || weft_ui_hovers(ui, track);
        weft_fill(
            &ui->canvas,
            weft_rect_inset((weft_rect){track.x0, top, track.x1, top + length}, 2 * ui->line, 0),
            lit ? WEFT_INK_MUTED : WEFT_INK_BORDER);
    }
    *offset = WEFT_MAX(0, WEFT_MIN(*offset, hidden));
}

void weft_ui_figure(weft_ui *ui, weft_rect box, weft_color color, const char *text) {
    const char *unit = strchr(text, ' ');
    weft_short_text number;
    if (!unit || (size_t)(unit - text) >= sizeof number.text) {
        weft_write_right(&ui->canvas, box, color, text);
        return;
    }
    memcpy(number.text, text, (size_t)(unit - text));
    number.text[unit - text] = 0;
    box.x1 = weft_write_right(&ui->canvas, box, WEFT_INK_FAINT, unit);
    weft_write_right(&ui->canvas, box, color, number.text);
}

void weft_ui_swatch(weft_ui *ui, weft_rect *row, weft_color color) {
    const int size = weft_ui_cells(ui, 1);
    weft_rect box = weft_cut_left(row, 2 * size);
    box.y0 += (weft_rect_height(box) - size) / 2;
    weft_fill(&ui->canvas,
              (weft_rect){box.x0, box.y0, WEFT_MIN(box.x0 + size, box.x1), box.y0 + size}, color);
}

void weft_ui_dashes(weft_ui *ui, int x0, int x1, int y, weft_color color) {
    const int dash = weft_ui_pixels(ui, 8);
    for (int x = x0; x < x1; x += 2 * dash) {
        weft_fill(&ui->canvas, (weft_rect){x, y, WEFT_MIN(x + dash, x1), y + ui->line}, color);
    }
}

void weft_ui_popup(weft_ui *ui, weft_rect rect) {
    weft_fill(&ui->canvas, rect, WEFT_INK_BAR);
    weft_stroke(&ui->canvas, rect, ui->line, WEFT_INK_BORDER);
}

void weft_write_legend_figure(weft_ui *ui, weft_rect *row, const char *label, const char *figure) {
    const int cells = (int)weft_text_characters(figure) + 3;
    const int width = weft_text_width(&ui->canvas, label) + weft_ui_cells(ui, WEFT_MAX(cells, 10));
    if (weft_rect_width(*row) >= width + weft_ui_cells(ui, 14)) {
        weft_rect box = weft_cut_right(row, width);
        box.x1 -= weft_text_width(&ui->canvas, figure) + ui->pad;
        weft_write_right(&ui->canvas, box, WEFT_INK_FAINT, label);
        weft_ui_figure(ui, (weft_rect){box.x1, box.y0, row->x1 + width, box.y1}, WEFT_INK_TEXT,
                       figure);
    }
}

weft_rect weft_cut_toolbar(const weft_ui *ui, weft_rect *area) {
    if (ui->is_cramped) {
        return (weft_rect){0};
    }
    const weft_rect row = weft_cut_top(area, ui->row + ui->pad * 3 / 2);
    return weft_rect_inset(row, ui->pad, ui->pad * 5 / 8);
}

int weft_say_empty(weft_ui *ui, weft_rect area, const char *text) {
    weft_rect rest = weft_rect_inset(area, ui->pad, 0);
    const int margin = ui->is_cramped ? ui->pad / 2 : ui->row;
    weft_cut_top(&rest, margin);
    while (*text && weft_rect_height(rest) >= ui->row) {
        const size_t length = weft_line_length(&ui->canvas, text, weft_rect_width(rest));
        weft_write_centred(&ui->canvas, weft_cut_top(&rest, ui->row), WEFT_INK_MUTED,
                           weft_show("%.*s", (int)length, text).text);
        text += length + strspn(text + length, " \n");
    }
    const weft_rect box = weft_cut_top(&rest, margin);
    return box.y1;
}
