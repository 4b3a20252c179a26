// Turns panels' boxes into pixels, and a drag back into a box.
#include "overlay/state.h"

#include <stdlib.h>

enum { LEAST_PANEL_CELLS = 16, LEAST_PANEL_ROWS = 3, ROWS_OF_ROOMY_WINDOW = 30 };
enum { EDGE_PIXELS = 4, CORNER_PIXELS = 12, SNAP_PIXELS = 12 };

static int rescale(int value, int from, int to) {
    return (int)(((int64_t)value * to + from / 2) / WEFT_MAX(from, 1));
}

static weft_rect rect_kept_inside(weft_rect rect, weft_rect area) {
    const int x = WEFT_MAX(area.x0, WEFT_MIN(rect.x0, area.x1 - weft_rect_width(rect)));
    const int y = WEFT_MAX(area.y0, WEFT_MIN(rect.y0, area.y1 - weft_rect_height(rect)));
    return weft_rect_within(weft_rect_moved(rect, x - rect.x0, y - rect.y0), area);
}

static weft_rect pixels_of_box(weft_rect box, weft_rect area) {
    const int width = weft_rect_width(area), height = weft_rect_height(area);
    const weft_rect rect = {
        rescale(box.x0, WEFT_WHOLE_SIDE, width), rescale(box.y0, WEFT_WHOLE_SIDE, height),
        rescale(box.x1, WEFT_WHOLE_SIDE, width), rescale(box.y1, WEFT_WHOLE_SIDE, height)};
    return weft_rect_moved(rect, area.x0, area.y0);
}

static weft_rect box_of_pixels(weft_rect rect, weft_rect area) {
    const int width = weft_rect_width(area), height = weft_rect_height(area);
    rect = weft_rect_moved(rect, -area.x0, -area.y0);
    return (weft_rect){
        rescale(rect.x0, width, WEFT_WHOLE_SIDE), rescale(rect.y0, height, WEFT_WHOLE_SIDE),
        rescale(rect.x1, width, WEFT_WHOLE_SIDE), rescale(rect.y1, height, WEFT_WHOLE_SIDE)};
}

weft_rect weft_panel_room(const weft_overlay *overlay, const weft_panel *panel) {
    const weft_ui *ui = &overlay->ui;
    weft_rect room = pixels_of_box(panel->box, overlay->panels.area);
    const weft_view_kind *kind = weft_view_kinds[panel->view];
    const int widest = weft_ui_cells(ui, kind->widest_cells);
    if (panel->fits && widest) {
        room.x1 = WEFT_MIN(room.x1, room.x0 + widest);
    }
    const bool grows =
        panel->fits && weft_rect_height(overlay->panels.area) < ROWS_OF_ROOMY_WINDOW * ui->row;
    const int cells = WEFT_MAX(LEAST_PANEL_CELLS, grows ? kind->useful_cells : 0);
    const int rows = WEFT_MAX(LEAST_PANEL_ROWS, grows ? kind->useful_rows : 0);
    room.x1 = WEFT_MAX(room.x1, room.x0 + weft_ui_cells(ui, cells));
    room.y1 = WEFT_MAX(room.y1, room.y0 + rows * ui->row);
    return rect_kept_inside(room, overlay->panels.area);
}

static bool share_columns(weft_rect a, weft_rect b) {
    return a.x0 < b.x1 && b.x0 < a.x1;
}

// A panel that is smaller than its box keeps to the edges of the window that the box touches. One
// whose box starts where another's ends hangs from that panel, so folding leaves no gap.
static weft_rect place_panel(const weft_panels_state *state, const weft_layout *layout,
                             const weft_panel *panel) {
    const weft_panel_place *place = &state->places[panel->view];
    const weft_rect box = panel->box, full = pixels_of_box(box, state->area);
    const int x = box.x0 && box.x1 == WEFT_WHOLE_SIDE ? full.x1 - place->width : full.x0;
    int y = box.y0 && box.y1 == WEFT_WHOLE_SIDE ? full.y1 - place->height : full.y0;
    bool hangs = false;
    for (const weft_panel *other = layout->panels; other < layout->panels + layout->count;
         other++) {
        if (other->box.y1 == box.y0 && share_columns(other->box, box)) {
            const int bottom = state->places[other->view].rect.y1;
            y = hangs ? WEFT_MAX(y, bottom) : bottom;
            hangs = true;
        }
    }
    return rect_kept_inside((weft_rect){x, y, x + place->width, y + place->height}, state->area);
}

void weft_panels_place(weft_overlay *overlay, const weft_layout *layout) {
    weft_panels_state *state = &overlay->panels;
    // Each round settles at least one more panel of a column.
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < layout->count; i++) {
            weft_rect *rect = &state->places[layout->panels[i].view].rect;
            const weft_rect placed = place_panel(state, layout, &layout->panels[i]);
            moved |= placed.y1 != rect->y1;
            *rect = placed;
        }
    }
}

static unsigned edges_within(const weft_ui *ui, weft_rect rect, int reach) {
    return (ui->x < rect.x0 + reach    ? WEFT_EDGE_LEFT
            : ui->x >= rect.x1 - reach ? WEFT_EDGE_RIGHT
                                       : 0u) |
           (ui->y < rect.y0 + reach    ? WEFT_EDGE_TOP
            : ui->y >= rect.y1 - reach ? WEFT_EDGE_BOTTOM
                                       : 0u);
}

unsigned weft_panel_edges_at_pointer(const weft_ui *ui, const weft_panel *panel, weft_rect rect) {
    const unsigned on = edges_within(ui, rect, weft_ui_pixels(ui, EDGE_PIXELS));
    const unsigned close = edges_within(ui, rect, weft_ui_pixels(ui, CORNER_PIXELS));
    const unsigned sides = WEFT_EDGE_LEFT | WEFT_EDGE_RIGHT;
    if (panel->folded) {
        return on & sides;
    }
    const bool at_lower_corner = close & WEFT_EDGE_BOTTOM && close & sides;
    return on || at_lower_corner ? close : 0;
}

typedef struct snap_lines {
    int at[2 + 2 * WEFT_VIEW_COUNT];
    size_t count;
    int reach;
} snap_lines;

static void add_snap_lines(snap_lines *across, snap_lines *down, weft_rect rect) {
    across->at[across->count++] = rect.x0;
    across->at[across->count++] = rect.x1;
    down->at[down->count++] = rect.y0;
    down->at[down->count++] = rect.y1;
}

// How far to shift two edges to put one on the nearest line, or 0 if none is within reach.
static int snap_shift(const snap_lines *lines, int first, int second) {
    int best = lines->reach + 1;
    for (size_t i = 0; i < 2 * lines->count; i++) {
        const int shift = lines->at[i / 2] - (i % 2 ? second : first);
        best = abs(shift) < abs(best) ? shift : best;
    }
    return best <= lines->reach ? best : 0;
}

static int snap_edge(const snap_lines *lines, int edge) {
    return edge + snap_shift(lines, edge, edge);
}

static weft_rect dragged_rect(const weft_overlay *overlay, const snap_lines *across,
                              const snap_lines *down) {
    const weft_ui *ui = &overlay->ui;
    const weft_panels_state *state = &overlay->panels;
    const weft_rect moved = weft_rect_moved(state->grabbed, ui->x - ui->drag_x, ui->y - ui->drag_y);
    if (!state->edges) {
        return rect_kept_inside(weft_rect_moved(moved, snap_shift(across, moved.x0, moved.x1),
                                                snap_shift(down, moved.y0, moved.y1)),
                                state->area);
    }
    const int width = weft_ui_cells(ui, LEAST_PANEL_CELLS), height = LEAST_PANEL_ROWS * ui->row;
    weft_rect rect = state->grabbed;
    if (state->edges & WEFT_EDGE_LEFT) {
        rect.x0 = WEFT_MIN(snap_edge(across, moved.x0), rect.x1 - width);
    } else if (state->edges & WEFT_EDGE_RIGHT) {
        rect.x1 = WEFT_MAX(snap_edge(across, moved.x1), rect.x0 + width);
    }
    if (state->edges & WEFT_EDGE_TOP) {
        rect.y0 = WEFT_MIN(snap_edge(down, moved.y0), rect.y1 - height);
    } else if (state->edges & WEFT_EDGE_BOTTOM) {
        rect.y1 = WEFT_MAX(snap_edge(down, moved.y1), rect.y0 + height);
    }
    return weft_rect_within(rect, state->area);
}

// The top of a box that makes its panel hang from the one right above `rect`, or else `top`.
static int top_to_hang_by(const weft_panels_state *state, const weft_layout *layout, int view,
                          weft_rect rect, int top) {
    for (const weft_panel *other = layout->panels; other < layout->panels + layout->count;
         other++) {
        const weft_rect above = state->places[other->view].rect;
        if (other->view != view && above.y1 == rect.y0 && share_columns(above, rect)) {
            return other->box.y1;
        }
    }
    return top;
}

void weft_panel_follow_drag(const weft_overlay *overlay, const weft_layout *layout,
                            weft_panel *panel) {
    const weft_panels_state *state = &overlay->panels;
    snap_lines across = {.reach = weft_ui_pixels(&overlay->ui, SNAP_PIXELS)}, down = across;
    add_snap_lines(&across, &down, state->area);
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->panels[i].view != panel->view) {
            add_snap_lines(&across, &down, state->places[layout->panels[i].view].rect);
        }
    }
    const weft_rect rect = dragged_rect(overlay, &across, &down);
    weft_rect box = box_of_pixels(rect, state->area);
    if (weft_rect_is_empty(box)) {
        return;
    }
    // A move keeps the room that a folded or fitted panel is not using.
    const int shown = weft_rect_height(box);
    const int height = state->edges && !panel->folded ? shown : state->grabbed_height;
    const int hung = top_to_hang_by(state, layout, panel->view, rect, box.y0);
    if (box.y1 == WEFT_WHOLE_SIDE) {
        box.y0 = WEFT_WHOLE_SIDE - height;
    } else {
        box.y0 = hung + shown < WEFT_WHOLE_SIDE ? hung : box.y0;
        box.y1 = WEFT_MIN(box.y0 + height, WEFT_WHOLE_SIDE - 1); // short of keeping to the bottom
    }
    panel->box = weft_rect_is_empty(box) ? panel->box : box;
    panel->fits &= !state->edges;
}
