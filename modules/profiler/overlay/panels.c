// Builds each panel as a small screen of its own, and then moves its quads to where it stands.
#include "overlay/state.h"

enum { LEAST_ROWS_FOR_TOOLBAR = 16, LEAST_CELLS_FOR_TOOLBAR = 64, LEAST_ROWS_FOR_STRIP = 20 };
enum { LEAST_CELLS_FOR_ALL_BUTTONS = 24 };

// What one build does to the layout takes effect when that has ended.
typedef struct panel_pass {
    weft_overlay *overlay;
    weft_ui *ui;
    weft_layout layout; // as the build began
    weft_layout wanted;
    int pointed, focus; // views, or -1
    bool maximises;
} panel_pass;

int weft_panel_at(const weft_overlay *overlay, int x, int y) {
    const weft_layout *layout = &overlay->options.layout;
    for (size_t i = layout->count; i-- > 0;) {
        if (weft_rect_has(overlay->panels.places[layout->panels[i].view].rect, x, y)) {
            return layout->panels[i].view;
        }
    }
    return -1;
}

static weft_panel *wanted_panel(panel_pass *pass, int view) {
    return &pass->wanted.panels[weft_layout_find(&pass->wanted, view)];
}

static bool is_focused(const panel_pass *pass, int view) {
    return pass->overlay->navigation.active && pass->overlay->options.focus == view;
}

// Text over text could not be read, so a panel that lies on another is opaque.
static weft_color background_of_panel(const panel_pass *pass, size_t index) {
    const weft_panel_place *places = pass->overlay->panels.places;
    const weft_rect rect = places[pass->layout.panels[index].view].rect;
    for (size_t i = 0; i < index; i++) {
        if (!weft_rect_is_empty(weft_rect_within(rect, places[pass->layout.panels[i].view].rect))) {
            return WEFT_INK_BAR;
        }
    }
    return weft_panel_color(&pass->overlay->view);
}

// Cuts them from the right of `row`.
static void build_title_buttons(panel_pass *pass, int view, weft_rect *row) {
    weft_ui *ui = pass->ui;
    weft_overlay *overlay = pass->overlay;
    const bool roomy = weft_rect_width(*row) >= weft_ui_cells(ui, LEAST_CELLS_FOR_ALL_BUTTONS);
    if (weft_icon_button(ui, weft_cut_right(row, roomy ? ui->row : 0), WEFT_ICON_CLOSE, "Close")) {
        weft_layout_close(&pass->wanted, view);
    }
    if (weft_icon_button(ui, weft_cut_right(row, ui->row), WEFT_ICON_MAXIMISE, "Maximise")) {
        pass->maximises = true;
    }
    const bool has_bar = weft_flag(&overlay->options, WEFT_OPTION_MENU_BAR);
    if (weft_icon_button(ui, weft_cut_right(row, roomy ? ui->row : 0), WEFT_ICON_MENU,
                         has_bar ? "Hide the menus" : "Show the menus")) {
        weft_set_flag(&overlay->view, WEFT_OPTION_MENU_BAR, !has_bar);
    }
}

// There may be no menu bar to say so, and no toolbar to name the frames.
static void build_paused_mark(panel_pass *pass, weft_rect row) {
    weft_ui *ui = pass->ui;
    weft_overlay *overlay = pass->overlay;
    const weft_feed *feed = &overlay->feed;
    const weft_line_text frames = weft_name_covered_frames(feed, feed->scope.frames);
    const bool live = feed->recording->live;
    weft_line_text mark = live ? weft_show("Paused · %s", frames.text) : frames;
    if (weft_text_width(&ui->canvas, mark.text) > weft_rect_width(row)) {
        mark = weft_show("%s", live ? "Paused" : "Capture");
    }
    row.x0 = weft_write_right(&ui->canvas, row, WEFT_INK_ACCENT, mark.text);
    if (live && weft_ui_hovers(ui, row)) {
        weft_tip_begin(ui, 0, "Click to resume", "");
    }
    if (live && weft_ui_pressed(ui, row, WEFT_MOUSE_LEFT)) {
        weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED, false);
    }
}

static void build_panel_title(panel_pass *pass, const weft_panel *panel, weft_rect row) {
    weft_ui *ui = pass->ui;
    const bool focused = is_focused(pass, panel->view);
    weft_fill(&ui->canvas, row, focused ? WEFT_INK_CHOSEN : WEFT_INK_RAISED);
    if (weft_icon_button(ui, weft_cut_left(&row, ui->row),
                         panel->folded ? WEFT_ICON_UNFOLD : WEFT_ICON_FOLD,
                         panel->folded ? "Unfold" : "Fold")) {
        wanted_panel(pass, panel->view)->folded = !panel->folded;
    }
    build_title_buttons(pass, panel->view, &row);
    row.x0 = weft_write(&ui->canvas, row, focused ? WEFT_INK_BRIGHT : WEFT_INK_TEXT,
                        weft_view_kinds[panel->view]->title);
    if (pass->overlay->feed.frozen) {
        build_paused_mark(pass, weft_rect_inset(row, ui->pad, 0));
    }
}

// A view may have drawn a line or a background past where it turned out to end.
static void cut_quads_at(weft_canvas *canvas, size_t first, int bottom) {
    size_t kept = first;
    for (size_t i = first; i < canvas->quads.count; i++) {
        weft_quad quad = canvas->quads.items[i];
        quad.y1 = WEFT_MIN(quad.y1, (float)bottom);
        canvas->quads.items[kept] = quad;
        kept += quad.y0 < quad.y1;
    }
    canvas->quads.count = kept;
}

static void draw_panel_frame(const panel_pass *pass, const weft_panel *panel, weft_rect rect) {
    weft_ui *ui = pass->ui;
    const weft_panels_state *state = &pass->overlay->panels;
    const bool dragged = ui->drag_owner == &state->places[panel->view];
    const bool hovered = !ui->drag_owner && weft_ui_hovers(ui, rect);
    const unsigned lit = dragged   ? state->edges
                         : hovered ? weft_panel_edges_at_pointer(ui, panel, rect)
                                   : 0;
    weft_stroke(&ui->canvas, rect, ui->line,
                dragged || is_focused(pass, panel->view) ? WEFT_INK_ACCENT : WEFT_INK_BORDER);
    for (int step = 1; step <= 2 && hovered && !panel->folded; step++) {
        const int x = rect.x1 - 3 * step * ui->line, y = rect.y1 - 3 * step * ui->line;
        weft_fill(&ui->canvas, (weft_rect){x, y, x + ui->line, rect.y1}, WEFT_INK_MUTED);
        weft_fill(&ui->canvas, (weft_rect){x, y, rect.x1, y + ui->line}, WEFT_INK_MUTED);
    }
    static weft_rect (*const cuts[])(weft_rect *, int) = {weft_cut_left, weft_cut_top,
                                                          weft_cut_right, weft_cut_bottom};
    for (size_t edge = 0; edge < WEFT_COUNT_OF(cuts); edge++) {
        weft_fill(&ui->canvas, cuts[edge](&rect, lit >> edge & 1 ? 3 * ui->line : 0),
                  WEFT_INK_ACCENT);
    }
}

// Returns the y at which it ends.
static int build_panel_view(panel_pass *pass, const weft_panel *panel, weft_rect area) {
    weft_ui *ui = pass->ui;
    const int rows = weft_rect_height(area) / ui->row;
    const bool wide = weft_rect_width(area) >= weft_ui_cells(ui, LEAST_CELLS_FOR_TOOLBAR);
    const weft_rect clip = weft_canvas_clip(&ui->canvas, area);
    ui->is_cramped = rows < LEAST_ROWS_FOR_TOOLBAR || !wide;
    const int bottom =
        weft_build_view(pass->overlay, panel->view, area, wide && rows >= LEAST_ROWS_FOR_STRIP);
    ui->is_cramped = false;
    ui->canvas.clip = clip;
    return panel->fits ? WEFT_MIN(bottom, area.y1) : area.y1;
}

// Its quads start at 0,0, and the first is its background.
static void build_panel_inside(panel_pass *pass, const weft_panel *panel) {
    weft_ui *ui = pass->ui;
    weft_panel_place *place = &pass->overlay->panels.places[panel->view];
    const weft_rect room = weft_panel_room(pass->overlay, panel);
    weft_rect rect = {0, 0, weft_rect_width(room), weft_rect_height(room)}, body = rect;
    const size_t first = ui->canvas.quads.count;
    weft_ui_enter(ui, weft_rect_moved(rect, place->rect.x0, place->rect.y0));
    weft_fill(&ui->canvas, rect, WEFT_INK_BAR);
    build_panel_title(pass, panel, weft_cut_top(&body, weft_panel_title_height(ui)));
    rect.y1 =
        panel->folded || weft_rect_is_empty(body) ? body.y0 : build_panel_view(pass, panel, body);
    if (ui->drawing) {
        cut_quads_at(&ui->canvas, first, rect.y1);
        draw_panel_frame(pass, panel, rect);
        place->width = rect.x1;
        place->height = rect.y1;
    }
    weft_ui_leave(ui);
}

static void drag_panel(panel_pass *pass, const weft_panel *panel, unsigned edges,
                       weft_rect handle) {
    weft_panels_state *state = &pass->overlay->panels;
    const weft_panel_place *place = &state->places[panel->view];
    if (weft_ui_drag(pass->ui, place, handle, WEFT_MOUSE_LEFT) == WEFT_DRAG_BEGAN) {
        state->grabbed = place->rect;
        state->grabbed_height = weft_rect_height(panel->box);
        state->edges = edges;
    }
}

// Its edges come before its view, and its title after its buttons.
static void build_panel(panel_pass *pass, const weft_panel *panel) {
    weft_ui *ui = pass->ui;
    weft_rect rect = pass->overlay->panels.places[panel->view].rect;
    const bool covered = ui->covered;
    ui->covered |= pass->pointed != panel->view;
    if (!ui->covered && ui->event && ui->event->kind == WEFT_INPUT_MOUSE_DOWN) {
        pass->focus = panel->view;
    }
    const unsigned edges = weft_panel_edges_at_pointer(ui, panel, rect);
    drag_panel(pass, panel, edges, edges ? rect : (weft_rect){0});
    build_panel_inside(pass, panel);
    drag_panel(pass, panel, 0, weft_cut_top(&rect, weft_panel_title_height(ui)));
    ui->covered = covered;
}

static bool is_event_for_panel(const panel_pass *pass, int view) {
    const weft_overlay *overlay = pass->overlay;
    const weft_ui *ui = pass->ui;
    if (ui->drawing || ui->drag_owner) {
        return true;
    }
    const bool typed = !ui->event || ui->event->kind > WEFT_INPUT_WHEEL;
    const bool to_focus = typed && (overlay->navigation.active || ui->focus || pass->pointed < 0);
    return view == (to_focus ? overlay->options.focus : pass->pointed);
}

static bool is_same_layout(const weft_layout *a, const weft_layout *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        const weft_panel *first = &a->panels[i], *second = &b->panels[i];
        same = first->view == second->view && first->fits == second->fits &&
               first->folded == second->folded &&
               memcmp(&first->box, &second->box, sizeof first->box) == 0;
    }
    return same;
}

static void follow_panel_drag(weft_overlay *overlay) {
    weft_layout layout = overlay->options.layout;
    for (size_t i = 0; i < layout.count && overlay->ui.drag_moved; i++) {
        if (overlay->ui.drag_owner == &overlay->panels.places[layout.panels[i].view]) {
            weft_panel_follow_drag(overlay, &layout, &layout.panels[i]);
        }
    }
    if (!is_same_layout(&layout, &overlay->options.layout)) {
        weft_set_layout(&overlay->view, &layout);
    }
}

// A click may have maximised another view, and then the panel keeps only the focus.
static void apply_panel_pass(panel_pass *pass) {
    weft_overlay *overlay = pass->overlay;
    if (pass->focus < 0) {
        return;
    }
    weft_layout_raise(&pass->wanted, pass->focus);
    if (!weft_is_maximised(&overlay->options) && !is_same_layout(&pass->wanted, &pass->layout)) {
        weft_set_layout(&overlay->view, &pass->wanted);
    }
    weft_options_focus(&overlay->options, pass->focus);
    if (pass->maximises) {
        weft_set_flag(&overlay->view, WEFT_OPTION_MAXIMISED, true);
    }
    // With no panel left, a full view would spring up in the player's way.
    if (!pass->wanted.count) {
        weft_set_flag(&overlay->view, WEFT_OPTION_VISIBLE, false);
    }
}

static void move_panel_quads(const panel_pass *pass, const size_t *firsts) {
    weft_quad *quads = pass->ui->canvas.quads.items;
    for (size_t i = 0; i < pass->layout.count; i++) {
        const weft_rect rect = pass->overlay->panels.places[pass->layout.panels[i].view].rect;
        const float x = (float)rect.x0, y = (float)rect.y0;
        for (size_t index = firsts[i]; index < firsts[i + 1]; index++) {
            quads[index].x0 += x;
            quads[index].y0 += y;
            quads[index].x1 += x;
            quads[index].y1 += y;
        }
        if (firsts[i] < firsts[i + 1]) {
            quads[firsts[i]].color = background_of_panel(pass, i);
        }
    }
}

// The panels share one draw's allowance for reading frames. After one has used it up, the next
// draw starts with the panel that follows, so none goes without for long.
static void build_panels_in_turn(panel_pass *pass, size_t *firsts) {
    weft_feed *feed = &pass->overlay->feed;
    weft_panels_state *state = &pass->overlay->panels;
    const size_t allowance = feed->work_left;
    const size_t first_reader = state->first_reader % pass->layout.count;
    size_t next_reader = 0;
    feed->work_left = 0;
    for (size_t i = 0; i < pass->layout.count; i++) {
        feed->work_left = i == first_reader ? allowance : feed->work_left;
        const bool may_read = feed->work_left != 0;
        firsts[i] = pass->ui->canvas.quads.count;
        if (is_event_for_panel(pass, pass->layout.panels[i].view)) {
            build_panel(pass, &pass->layout.panels[i]);
        }
        next_reader = may_read && !feed->work_left ? i + 1 : next_reader;
    }
    firsts[pass->layout.count] = pass->ui->canvas.quads.count;
    state->first_reader = pass->ui->drawing ? next_reader : state->first_reader;
}

void weft_panels_build(weft_overlay *overlay, weft_rect area) {
    weft_ui *ui = &overlay->ui;
    if (weft_rect_is_empty(area)) {
        return;
    }
    overlay->panels.area = area;
    follow_panel_drag(overlay);
    panel_pass pass = {overlay,
                       ui,
                       overlay->options.layout,
                       overlay->options.layout,
                       .pointed = weft_panel_at(overlay, ui->x, ui->y),
                       .focus = -1};
    size_t firsts[WEFT_VIEW_COUNT + 1];
    build_panels_in_turn(&pass, firsts);
    if (ui->drawing) {
        weft_panels_place(overlay, &pass.layout);
        move_panel_quads(&pass, firsts);
    }
    apply_panel_pass(&pass);
}
