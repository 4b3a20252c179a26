// Puts the menu bar, the frame strip, the view and whatever floats above them on the screen.
#include "overlay/state.h"

static const struct {
    int (*build)(weft_overlay *overlay, weft_rect area);
    bool has_strip;
} panel_views[WEFT_VIEW_COUNT] = {
    [WEFT_VIEW_BARS] = {weft_bars_build, true},
    [WEFT_VIEW_TIMELINE] = {weft_timeline_build, true},
    [WEFT_VIEW_GRAPHS] = {weft_graphs_build, true},
    [WEFT_VIEW_HITCHES] = {weft_hitches_build, true},
    [WEFT_VIEW_LOCKS] = {weft_locks_build, true},
    [WEFT_VIEW_MEMORY] = {weft_memory_build, true},
    [WEFT_VIEW_MESSAGES] = {weft_messages_build, false},
    [WEFT_VIEW_CPU] = {weft_cpu_build, true},
    [WEFT_VIEW_FLAME] = {weft_flame_build, true},
    [WEFT_VIEW_STATUS] = {weft_status_build, false},
};

weft_color weft_panel_color(const weft_overlay *overlay) {
    return weft_with_alpha(WEFT_INK_PANEL,
                           (unsigned)(255 * weft_number(overlay, WEFT_OPTION_OPACITY)));
}

weft_rect weft_cut_toolbar(const weft_ui *ui, weft_rect *area) {
    const weft_rect row = weft_cut_top(area, ui->row + ui->pad * 3 / 2);
    return weft_rect_inset(row, ui->pad, ui->pad * 5 / 8);
}

void weft_scope_toolbar(weft_overlay *overlay, weft_rect *area, const char *hint) {
    weft_ui *ui = &overlay->ui;
    weft_rect row = weft_cut_toolbar(ui, area);
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_MUTED, weft_scope_title(overlay).text) -
             ui->pad;
    weft_write(&ui->canvas, row, WEFT_INK_FAINT, hint);
}

int weft_say_empty(weft_ui *ui, weft_rect area, const char *text) {
    const weft_rect box = weft_cut_top(&area, 3 * ui->row);
    weft_write_centred(&ui->canvas, box, WEFT_INK_MUTED, text);
    return box.y1;
}

bool weft_panel_wants_keys(const weft_overlay *overlay, const weft_input *input) {
    return overlay->ui.focus || overlay->menu.open || overlay->feed.frozen ||
           input->modifiers & WEFT_MODIFIER_CONTROL;
}

static weft_rect pinned_tip_rect(const weft_overlay *overlay) {
    const weft_timeline_state *timeline = &overlay->views.timeline;
    const bool shown =
        timeline->pinned.shown && weft_choice(overlay, WEFT_OPTION_VIEW) == WEFT_VIEW_TIMELINE;
    return shown ? timeline->pinned_rect : (weft_rect){0};
}

bool weft_panel_has_point(const weft_overlay *overlay, int x, int y) {
    return weft_rect_has(overlay->claimed, x, y) || weft_rect_has(pinned_tip_rect(overlay), x, y);
}

// A pinned tooltip can be dragged out of the way, and a click dismisses it.
static void handle_pinned_tip(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    weft_timeline_state *timeline = &overlay->views.timeline;
    weft_rect *rect = &timeline->pinned_rect;
    const weft_drag drag = weft_ui_drag(ui, rect, pinned_tip_rect(overlay), WEFT_MOUSE_LEFT);
    if (drag == WEFT_DRAG_MOVING && weft_rect_has(ui->screen, ui->x, ui->y)) {
        const int across = ui->x - ui->drag_x, down = ui->y - ui->drag_y;
        *rect = (weft_rect){rect->x0 + across, rect->y0 + down, rect->x1 + across, rect->y1 + down};
        ui->drag_x = ui->x;
        ui->drag_y = ui->y;
    } else if (drag == WEFT_DRAG_CLICKED) {
        timeline->pinned.shown = false;
        timeline->marked.site = 0;
    }
    if (timeline->pinned.shown) {
        *rect = weft_tip_at(ui, &timeline->pinned, rect->x0, rect->y0);
    }
}

static void clear_selection_on_escape(weft_overlay *overlay) {
    if (weft_number(overlay, WEFT_OPTION_RANGE_MS) > 0 &&
        weft_ui_key(&overlay->ui, WEFT_KEY_ESCAPE)) {
        weft_set_number(overlay, WEFT_OPTION_RANGE_MS, 0);
    } else if (weft_number(overlay, WEFT_OPTION_FRAME) >= 0 &&
               weft_ui_key(&overlay->ui, WEFT_KEY_ESCAPE)) {
        weft_set_number(overlay, WEFT_OPTION_FRAME, -1);
    }
}

// The background is one quad, laid first and cut to size once the view's height is known.
static int build_panel_body(weft_overlay *overlay, weft_rect area) {
    weft_canvas *canvas = &overlay->ui.canvas;
    const int view = weft_choice(overlay, WEFT_OPTION_VIEW);
    if (!panel_views[view].build || weft_rect_height(area) < 8 * overlay->ui.row) {
        return area.y0;
    }
    const size_t background = canvas->quads.count;
    weft_fill(canvas, area, weft_panel_color(overlay));
    if (panel_views[view].has_strip) {
        area.y0 = weft_strip_build(overlay, area);
    }
    const int bottom = panel_views[view].build(overlay, area);
    if (canvas->quads.count > background) {
        canvas->quads.items[background].y1 = (float)bottom;
    }
    weft_fill(canvas, (weft_rect){area.x0, bottom, area.x1, bottom + overlay->ui.line},
              WEFT_INK_BORDER);
    return bottom;
}

static void draw_notice(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    const int width =
        WEFT_MIN(weft_ui_button_width(ui, overlay->notice.text) + 2 * ui->pad, ui->screen.x1);
    const int x = (ui->screen.x1 - width) / 2, y = ui->screen.y1 - 4 * ui->row;
    const weft_rect rect = {x, y, x + width, y + ui->row + ui->pad};
    weft_ui_popup(ui, rect);
    weft_write_centred(&ui->canvas, weft_rect_inset(rect, ui->pad, 0), overlay->notice_color,
                       overlay->notice.text);
}

// What is on top gets input first, and is drawn last.
void weft_panel_build(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    if (weft_choice(overlay, WEFT_OPTION_VIEW) == WEFT_VIEW_HUD) {
        weft_hud_build(overlay);
        return;
    }
    weft_rect area = ui->screen;
    ui->covered = overlay->menu.open && ui->y >= overlay->menu.title.y1;
    area.y0 = weft_menu_bar_build(overlay);
    ui->covered = false;
    if (!overlay->drawing) {
        weft_open_menu_build(overlay);
    }
    ui->covered = overlay->menu.open != NULL;
    handle_pinned_tip(overlay);
    ui->covered |= weft_rect_has(pinned_tip_rect(overlay), ui->x, ui->y);
    overlay->claimed = (weft_rect){0, 0, area.x1, build_panel_body(overlay, area)};
    overlay->claimed = overlay->menu.open ? ui->screen : overlay->claimed;
    clear_selection_on_escape(overlay);
    if (!overlay->drawing) {
        return;
    }
    ui->covered = false;
    const weft_rect pinned = pinned_tip_rect(overlay);
    if (pinned.x1 > pinned.x0) {
        weft_tip_draw(ui, &overlay->views.timeline.pinned, pinned);
        weft_stroke(&ui->canvas, pinned, ui->line, WEFT_INK_ACCENT);
    }
    if (overlay->seconds < overlay->notice_until) {
        draw_notice(overlay);
    }
    weft_open_menu_build(overlay);
    if (ui->tip.shown) {
        weft_tip_draw(ui, &ui->tip, weft_tip_place(ui, &ui->tip, ui->x, ui->y));
    }
}
