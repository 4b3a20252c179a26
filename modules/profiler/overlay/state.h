// An overlay's insides, for the files that put its parts together. No view includes this.
#pragma once

#include "overlay/hitch_notices.h"
#include "overlay/menu.h"
#include "overlay/strip.h"
#include "session/session.h"

struct weft_overlay {
    weft_attachment attachment; // first, so that a pointer to it is a pointer to the overlay
    weft_memory *memory;        // the session's
    weft_allocator host_allocator;
    weft_memory host_memory; // for the overlay, its settings and its views' states
    unsigned owners;         // the host until it destroys it, and each Lua state
    char title[128];         // an opened capture's
    weft_options options;
    weft_preset_menu presets;

    weft_ui ui;
    bool on_screen;        // the latest draw showed something that takes input
    weft_rect claimed;     // the part of the screen whose pointer input is the overlay's
    unsigned used_buttons; // a bit for each whose press the game did not see

    weft_feed feed;
    weft_view view; // the context of the panels, which has no state
    weft_menu_state menu;
    weft_strip_state strip;
    weft_hitch_notices hitch_notices;
    uint64_t era;                       // the feed's, that the states are of
    void *view_states[WEFT_VIEW_COUNT]; // NULL until the view is first shown
};

extern const weft_view_kind *const weft_view_kinds[WEFT_VIEW_COUNT];

// As weft_session_hold, if the overlay is of the running session.
bool weft_overlay_hold(const weft_overlay *overlay);

// Whether pointer input here is the overlay's, as of the latest draw.
bool weft_panel_has_point(const weft_overlay *overlay, int x, int y);
// Builds everything, to draw it or to handle `ui.event`.
void weft_panel_build(weft_overlay *overlay);
// False if no widget could want this key or text, so that the game's keys cost nothing.
bool weft_panel_wants_keys(const weft_overlay *overlay, const weft_input *input);
// Drops what the strip and the views keep between draws.
void weft_panel_forget(weft_overlay *overlay);

// Call it before each build, as it may go to other frames.
void weft_explain_requested_frame(weft_overlay *overlay);
