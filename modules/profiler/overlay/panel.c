// Puts the menu bar, the frame strip, the view and whatever floats above them on the screen.
#include "overlay/state.h"

#define VIEW_KIND(CONSTANT, name) &weft_##name##_view,
const weft_view_kind *const weft_view_kinds[WEFT_VIEW_COUNT] = {WEFT_VIEWS(VIEW_KIND)};
#undef VIEW_KIND

static const weft_view_kind *shown_view_kind(const weft_overlay *overlay) {
    return weft_view_kinds[weft_choice(&overlay->options, WEFT_OPTION_VIEW)];
}

void weft_panel_forget(weft_overlay *overlay) {
    for (size_t i = 0; i < WEFT_VIEW_COUNT; i++) {
        const weft_view_kind *kind = weft_view_kinds[i];
        if (overlay->view_states[i] && kind->release) {
            kind->release(overlay->view_states[i], overlay->memory);
        }
        weft_memory_release(&overlay->host_memory, overlay->view_states[i], kind->state_size);
        overlay->view_states[i] = NULL;
    }
    overlay->strip = (weft_strip_state){0};
    overlay->ui.drag_owner = NULL;
    overlay->ui.pinned.shown = false;
}

// Returns the y at which it ends.
static int build_shown_view(weft_overlay *overlay, weft_rect area) {
    const weft_view_kind *kind = shown_view_kind(overlay);
    void **state = &overlay->view_states[weft_choice(&overlay->options, WEFT_OPTION_VIEW)];
    weft_view view = overlay->view;
    if (kind->has_strip) {
        view.state = &overlay->strip;
        area.y0 = weft_strip_build(&view, area);
    }
    if (!*state) {
        *state = weft_memory_allocate_zeroed(&overlay->host_memory, kind->state_size);
    }
    if (!*state) {
        return weft_say_empty(&overlay->ui, area, "There is no memory for this view.");
    }
    view.state = *state;
    return kind->build(&view, area);
}

bool weft_panel_wants_keys(const weft_overlay *overlay, const weft_input *input) {
    return overlay->ui.focus || overlay->menu.open || overlay->feed.frozen ||
           input->modifiers & WEFT_MODIFIER_CONTROL;
}

static bool shows_pinned_tip(const weft_overlay *overlay) {
    return overlay->ui.pinned.shown && shown_view_kind(overlay)->pins_tips;
}

static weft_rect pinned_tip_rect(const weft_overlay *overlay) {
    return shows_pinned_tip(overlay) ? overlay->ui.pinned_rect : (weft_rect){0};
}

bool weft_panel_has_point(const weft_overlay *overlay, int x, int y) {
    return weft_rect_has(overlay->claimed, x, y) || weft_rect_has(pinned_tip_rect(overlay), x, y);
}

static void clear_selection_on_escape(weft_overlay *overlay) {
    if (weft_number(&overlay->options, WEFT_OPTION_RANGE_MS) > 0 &&
        weft_ui_key(&overlay->ui, WEFT_KEY_ESCAPE)) {
        weft_set_number(&overlay->view, WEFT_OPTION_RANGE_MS, 0);
    } else if (weft_number(&overlay->options, WEFT_OPTION_FRAME) >= 0 &&
               weft_ui_key(&overlay->ui, WEFT_KEY_ESCAPE)) {
        weft_set_number(&overlay->view, WEFT_OPTION_FRAME, -1);
    }
}

// The background is one quad, laid first and cut to size once the view's height is known.
static int build_panel_body(weft_overlay *overlay, weft_rect area) {
    weft_canvas *canvas = &overlay->ui.canvas;
    if (weft_choice(&overlay->options, WEFT_OPTION_VIEW) == WEFT_VIEW_HUD ||
        weft_rect_height(area) < 8 * overlay->ui.row) {
        return area.y0;
    }
    const size_t background = canvas->quads.count;
    weft_fill(canvas, area, weft_panel_color(&overlay->view));
    const int bottom = build_shown_view(overlay, area);
    if (canvas->quads.count > background) {
        canvas->quads.items[background].y1 = (float)bottom;
    }
    weft_fill(canvas, (weft_rect){area.x0, bottom, area.x1, bottom + overlay->ui.line},
              WEFT_INK_BORDER);
    return bottom;
}

// What is on top gets input first, and is drawn last.
void weft_panel_build(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    if (overlay->era != overlay->feed.era) {
        overlay->era = overlay->feed.era;
        weft_panel_forget(overlay);
    }
    if (weft_choice(&overlay->options, WEFT_OPTION_VIEW) == WEFT_VIEW_HUD) {
        build_shown_view(overlay, ui->screen);
        if (ui->drawing) {
            weft_notice_draw(ui);
        }
        return;
    }
    weft_rect area = ui->screen;
    ui->covered = overlay->menu.open && ui->y >= overlay->menu.title.y1;
    area.y0 = weft_menu_bar_build(overlay);
    ui->covered = false;
    if (!overlay->ui.drawing) {
        weft_open_menu_build(overlay);
    }
    ui->covered = overlay->menu.open != NULL;
    if (shows_pinned_tip(overlay)) {
        weft_pinned_tip_handle(ui);
    }
    ui->covered |= weft_rect_has(pinned_tip_rect(overlay), ui->x, ui->y);
    overlay->claimed = (weft_rect){0, 0, area.x1, build_panel_body(overlay, area)};
    overlay->claimed = overlay->menu.open ? ui->screen : overlay->claimed;
    clear_selection_on_escape(overlay);
    if (!overlay->ui.drawing) {
        return;
    }
    ui->covered = false;
    if (shows_pinned_tip(overlay)) {
        weft_pinned_tip_draw(ui);
    }
    weft_notice_draw(ui);
    weft_open_menu_build(overlay);
    if (ui->tip.shown) {
        weft_tip_draw(ui, &ui->tip, weft_tip_place(ui, &ui->tip, ui->x, ui->y));
    }
}
