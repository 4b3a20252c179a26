// An overlay's insides, for the files that put its parts together. No view includes this.
#pragma once

#include "overlay/hitch_notices.h"
#include "overlay/menu.h"
#include "overlay/name_check.h"
#include "overlay/navigation.h"
#include "overlay/panels.h"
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
    weft_setting_value own_values[WEFT_OPTION_COUNT]; // the user's, of the personal settings
    weft_preset_menu presets;

    weft_ui ui;
    bool on_screen; // the latest draw showed something that takes input
    weft_rect
        claimed; // the part of the screen whose pointer input is the overlay's, besides panels
    unsigned used_buttons; // a bit for each whose press the game did not see

    weft_feed feed;
    weft_view view; // the context of the views, which has no state
    weft_menu_state menu;
    weft_panels_state panels;
    weft_navigation navigation;
    weft_name_check name_check;
    weft_strip_state strips[WEFT_VIEW_COUNT]; // maximised views share the first
    weft_hitch_notices hitch_notices;
    uint64_t era;                       // the feed's, that the states are of
    void *view_states[WEFT_VIEW_COUNT]; // NULL until the view is first shown
};

extern const weft_view_kind *const weft_view_kinds[WEFT_VIEW_COUNT];

// As weft_session_hold, if the overlay is of the running session.
bool weft_overlay_hold(const weft_overlay *overlay);

// Builds with the canvas muted, and returns whether a widget used the event.
bool weft_overlay_offer(weft_overlay *overlay, const weft_input *event);

// composition.c
// Builds everything, to draw it or to handle `ui.event`.
void weft_compose(weft_overlay *overlay);
// Returns the y at which it ends.
int weft_build_view(weft_overlay *overlay, int number, weft_rect area, bool with_strip);
// Whether pointer input here is the overlay's, as of the latest draw.
bool weft_overlay_has_point(const weft_overlay *overlay, int x, int y);
// False if no widget could want this key or text, so that the game's keys cost nothing.
bool weft_overlay_wants_keys(const weft_overlay *overlay, const weft_input *input);
// Drops what the strips and the views keep between draws.
void weft_forget_views(weft_overlay *overlay);

// Call it before each build, as it may go to other frames.
void weft_explain_requested_frame(weft_overlay *overlay);
