// Several views at once, each in a panel.
#pragma once

#include "overlay/view.h"

// Where a panel was last drawn, and what its view needed there.
typedef struct weft_panel_place {
    weft_rect rect;
    int width, height;
} weft_panel_place;

enum { WEFT_EDGE_LEFT = 1, WEFT_EDGE_TOP = 2, WEFT_EDGE_RIGHT = 4, WEFT_EDGE_BOTTOM = 8 };

typedef struct weft_panels_state {
    weft_rect area;                           // that they stand in
    weft_panel_place places[WEFT_VIEW_COUNT]; // by view
    size_t first_reader;                      // the first panel that may read frames in this draw

    // Of the one that is being moved or resized:
    weft_rect grabbed;  // as the drag began
    int grabbed_height; // of its box
    unsigned edges;     // that follow the pointer; none for a move
} weft_panels_state;

// panels.c
void weft_panels_build(weft_overlay *overlay, weft_rect area);
// The view whose panel is on top there, or -1.
int weft_panel_at(const weft_overlay *overlay, int x, int y);

// panel_places.c
static inline int weft_panel_title_height(const weft_ui *ui) {
    return ui->row;
}
// The most pixels that the panel may take. Only its size is final.
weft_rect weft_panel_room(const weft_overlay *overlay, const weft_panel *panel);
// Sets each place's rectangle from its size.
void weft_panels_place(weft_overlay *overlay, const weft_layout *layout);
// The edges that a drag from the pointer would move.
unsigned weft_panel_edges_at_pointer(const weft_ui *ui, const weft_panel *panel, weft_rect rect);
// Changes the panel's box to follow the drag that is under way.
void weft_panel_follow_drag(const weft_overlay *overlay, const weft_layout *layout,
                            weft_panel *panel);

// panel_icons.c
typedef enum weft_icon {
    WEFT_ICON_MENU,
    WEFT_ICON_MAXIMISE,
    WEFT_ICON_RESTORE,
    WEFT_ICON_CLOSE,
    WEFT_ICON_FOLD,
    WEFT_ICON_UNFOLD,
} weft_icon;
// Returns whether it was clicked. `hint` is its tooltip.
bool weft_icon_button(weft_ui *ui, weft_rect rect, weft_icon icon, const char *hint);
