// Puts the menu bar, the maximised view or the panels, and whatever floats above them on the
// screen.
#include "overlay/state.h"

enum { LEAST_VIEW_ROWS = 8, LEAST_ROWS_BESIDE_AN_ANSWER = 20 };

#define VIEW_KIND(CONSTANT, name) &weft_##name##_view,
const weft_view_kind *const weft_view_kinds[WEFT_VIEW_COUNT] = {WEFT_VIEWS(VIEW_KIND)};
#undef VIEW_KIND

void weft_forget_views(weft_overlay *overlay) {
    for (size_t i = 0; i < WEFT_VIEW_COUNT; i++) {
        const weft_view_kind *kind = weft_view_kinds[i];
        if (overlay->view_states[i] && kind->release) {
            kind->release(overlay->view_states[i], overlay->memory);
        }
        weft_memory_release(&overlay->host_memory, overlay->view_states[i], kind->state_size);
        overlay->view_states[i] = NULL;
        overlay->strips[i] = (weft_strip_state){0};
    }
    overlay->ui.drag_owner = NULL;
    overlay->ui.pinned.shown = false;
}

static int build_view_under_strip(weft_overlay *overlay, int number, weft_rect area,
                                  bool with_strip) {
    const weft_view_kind *kind = weft_view_kinds[number];
    void **state = &overlay->view_states[number];
    weft_view view = overlay->view;
    view.number = number;
    view.state = &overlay->strips[weft_is_maximised(view.options) ? 0 : number];
    if (kind->has_strip && with_strip) {
        area.y0 = weft_strip_build(&view, area);
    } else if (kind->has_strip) {
        weft_strip_stand_in(&view);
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

int weft_build_view(weft_overlay *overlay, int number, weft_rect area, bool with_strip) {
    weft_navigation *navigation = &overlay->navigation;
    const bool has_cursor = navigation->active && !overlay->menu.open &&
                            number == weft_choice(&overlay->options, WEFT_OPTION_VIEW);
    if (has_cursor && navigation->rows_view != number) {
        navigation->rows_view = number;
        navigation->rows.row = 0;
    }
    weft_ui_begin_rows(&overlay->ui, has_cursor ? &navigation->rows : NULL);
    const int bottom = build_view_under_strip(overlay, number, area, with_strip);
    weft_ui_end_rows(&overlay->ui);
    return bottom;
}

static bool shows_pinned_tip(const weft_overlay *overlay) {
    bool pins = false;
    for (int view = 0; overlay->ui.pinned.shown && view < WEFT_VIEW_COUNT; view++) {
        pins |= weft_view_kinds[view]->pins_tips && weft_shows_view(&overlay->options, view);
    }
    return pins;
}

static weft_rect pinned_tip_rect(const weft_overlay *overlay) {
    return shows_pinned_tip(overlay) ? overlay->ui.pinned_rect : (weft_rect){0};
}

bool weft_overlay_has_point(const weft_overlay *overlay, int x, int y) {
    return weft_rect_has(overlay->claimed, x, y) || weft_rect_has(pinned_tip_rect(overlay), x, y) ||
           (!weft_is_maximised(&overlay->options) && weft_panel_at(overlay, x, y) >= 0);
}

// A player may pause the panels and fly on, so only the one that is pointed at takes those keys.
bool weft_overlay_wants_keys(const weft_overlay *overlay, const weft_input *input) {
    const weft_ui *ui = &overlay->ui;
    if (ui->focus || overlay->menu.open) {
        return true;
    }
    const bool attended = weft_is_maximised(&overlay->options) || overlay->navigation.active ||
                          weft_panel_at(overlay, ui->x, ui->y) >= 0;
    return attended && (overlay->feed.frozen || input->modifiers & WEFT_MODIFIER_CONTROL);
}

static void step_back_on_escape(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    const weft_options *options = &overlay->options;
    if (weft_number(options, WEFT_OPTION_RANGE_MS) > 0 && weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        weft_set_number(&overlay->view, WEFT_OPTION_RANGE_MS, 0);
    } else if (weft_number(options, WEFT_OPTION_FRAME) >= 0 && weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        weft_set_number(&overlay->view, WEFT_OPTION_FRAME, -1);
    } else if (*weft_value(options, WEFT_OPTION_ZONE)->text && weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        weft_set_text(&overlay->view, WEFT_OPTION_ZONE, "");
    } else if (options->layout.count && weft_is_maximised(options) &&
               weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        weft_set_flag(&overlay->view, WEFT_OPTION_MAXIMISED, false);
    }
}

// The background is one quad, laid first and cut to size once the view's height is known. On a low
// screen an explanation takes the place of the strip and the toolbar.
static int build_maximised_view(weft_overlay *overlay, weft_rect area) {
    weft_ui *ui = &overlay->ui;
    const int number = weft_choice(&overlay->options, WEFT_OPTION_VIEW);
    const int rows = weft_rect_height(area) / ui->row;
    const bool answers = number == WEFT_VIEW_TIMELINE && weft_feed_findings(&overlay->feed);
    if (number == WEFT_VIEW_HUD) {
        weft_build_view(overlay, number, area, false);
        return area.y0;
    }
    if (rows < (answers ? 1 : LEAST_VIEW_ROWS)) {
        return area.y0;
    }
    const size_t background = ui->canvas.quads.count;
    weft_fill(&ui->canvas, area, weft_panel_color(&overlay->view));
    const weft_rect clip = weft_canvas_clip(&ui->canvas, area);
    ui->is_cramped = answers && rows < LEAST_ROWS_BESIDE_AN_ANSWER;
    const int bottom = weft_build_view(overlay, number, area, !ui->is_cramped);
    ui->is_cramped = false;
    ui->canvas.clip = clip;
    if (ui->canvas.quads.count > background) {
        ui->canvas.quads.items[background].y1 = (float)bottom;
    }
    weft_fill(&ui->canvas, (weft_rect){area.x0, bottom, area.x1, bottom + ui->line},
              WEFT_INK_BORDER);
    return bottom;
}

static bool shows_menu_bar(const weft_overlay *overlay) {
    const weft_options *options = &overlay->options;
    return overlay->menu.open ||
           (weft_is_maximised(options) ? !weft_shows_view(options, WEFT_VIEW_HUD)
                                       : weft_flag(options, WEFT_OPTION_MENU_BAR));
}

static void draw_what_floats(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    if (shows_pinned_tip(overlay)) {
        weft_pinned_tip_draw(ui);
    }
    if (overlay->navigation.active) {
        weft_navigation_draw_hints(overlay);
    }
    weft_notice_draw(ui);
    weft_open_menu_build(overlay);
    if (ui->tip.shown) {
        weft_tip_draw(ui, &ui->tip, weft_tip_place(ui, &ui->tip, ui->x, ui->y));
    }
}

// What is on top gets input first, and is drawn last.
void weft_compose(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    if (overlay->era != overlay->feed.era) {
        overlay->era = overlay->feed.era;
        weft_forget_views(overlay);
    }
    weft_rect area = ui->screen;
    ui->covered = overlay->menu.open && ui->y >= overlay->menu.title.y1;
    area.y0 = shows_menu_bar(overlay) ? weft_menu_bar_build(overlay) : 0;
    ui->covered = false;
    if (!ui->drawing) {
        weft_open_menu_build(overlay);
    }
    ui->covered = overlay->menu.open || !overlay->on_screen;
    if (shows_pinned_tip(overlay)) {
        weft_pinned_tip_handle(ui);
    }
    ui->covered |= weft_rect_has(pinned_tip_rect(overlay), ui->x, ui->y);
    overlay->claimed = (weft_rect){0, 0, area.x1, area.y0};
    weft_cut_bottom(&area, overlay->navigation.active ? ui->row + ui->pad : 0);
    if (weft_is_maximised(&overlay->options)) {
        overlay->claimed.y1 = build_maximised_view(overlay, area);
    } else {
        weft_panels_build(overlay, area);
    }
    overlay->claimed = overlay->menu.open ? ui->screen : overlay->claimed;
    step_back_on_escape(overlay);
    ui->covered = false;
    if (ui->drawing) {
        draw_what_floats(overlay);
    }
}
