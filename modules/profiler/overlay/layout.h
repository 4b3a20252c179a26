// Where the panels stand: the setting "panels", as numbers.
#pragma once

#include "base/show.h"
#include "overlay/view_list.h"
#include "ui/canvas.h"

enum { WEFT_WHOLE_SIDE = 10000 }; // a box's units across the window, and down it

typedef struct weft_panel {
    int view;
    weft_rect box; // the most that it covers
    bool fits;     // it shrinks to what its view needs
    bool folded;
} weft_panel;

// A view has one panel at most. The last is on top.
typedef struct weft_layout {
    weft_panel panels[WEFT_VIEW_COUNT];
    size_t count;
} weft_layout;

// Reads items such as "glance 66 0 34 26 fit". Sets the error, which names the item, if false.
bool weft_layout_parse(const char *const *items, size_t count, weft_layout *out);
weft_line_text weft_panel_spell(const weft_panel *panel);

// The index of the view's panel, or the layout's count.
size_t weft_layout_find(const weft_layout *layout, int view);
// Adds a panel for a view that has none, where it covers least of the others.
void weft_layout_open(weft_layout *layout, int view);
// These do nothing if the view has no panel.
void weft_layout_close(weft_layout *layout, int view);
void weft_layout_raise(weft_layout *layout, int view);
