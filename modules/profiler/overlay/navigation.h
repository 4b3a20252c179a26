// Working the overlay with keys or a gamepad.
#pragma once

#include "ui/ui.h"

typedef struct weft_navigation {
    bool active; // the overlay has the arrow keys and the gamepad's buttons
    bool by_pad; // the latest command came from one
    bool host_binds_chords;
    weft_row_cursor rows, menu_rows;
    int rows_view;      // that `rows` is in
    unsigned pad_held;  // a bit for each button
    int chord_key;      // that is held down with Shift, or 0
    int repeated;       // the direction button that is held down, or 0
    float repeat_after; // seconds
} weft_navigation;

// Returns whether it used the event. It also takes those that start it, with the overlay hidden.
bool weft_navigation_input(weft_overlay *overlay, const weft_input *input);
// Repeats a held direction. Call it before each draw's build.
void weft_navigation_advance(weft_overlay *overlay);
// Says what the keys or buttons do, along the bottom of the screen.
void weft_navigation_draw_hints(weft_overlay *overlay);
void weft_navigation_stop(weft_navigation *navigation);
