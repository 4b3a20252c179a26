// An overlay's insides, for the files of this folder.
#pragma once

#include "overlay/diagnosis.h"
#include "overlay/menu.h"
#include "overlay/views.h"
#include "session/session.h"

struct weft_overlay {
    weft_attachment attachment; // first, so that a pointer to it is a pointer to the overlay
    weft_session *session;      // NULL after weft_shutdown
    weft_memory *memory;        // the session's
    unsigned owners;            // the host until it destroys it, and each Lua state
    weft_allocator host_allocator;
    weft_memory host_memory; // for the overlay itself and its settings, which outlast the session
    const weft_recording *recording; // the session's, or an opened capture's
    weft_history *capture;           // NULL for the live history
    char title[128];                 // the capture's
    weft_options options;
    weft_preset_menu presets;

    weft_ui ui;
    bool building, drawing; // building without drawing is handling an input event
    bool on_screen;         // the latest draw showed something that takes input
    weft_rect claimed;      // the part of the screen whose pointer input is the overlay's
    unsigned used_buttons;  // a bit for each whose press the game did not see
    double seconds;         // of drawing so far
    float elapsed;          // since the draw before

    weft_line_text notice;
    weft_color notice_color;
    double notice_until;

    weft_menu_state menu;
    weft_feed feed;
    weft_views views;
    weft_diagnosis diagnosis;
    const weft_profile *baseline; // a script's, or NULL
};

static inline const weft_setting_value *weft_value(const weft_overlay *overlay,
                                                   weft_option option) {
    return &overlay->options.stored[option].value;
}

static inline bool weft_flag(const weft_overlay *overlay, weft_option option) {
    return weft_value(overlay, option)->flag;
}

static inline double weft_number(const weft_overlay *overlay, weft_option option) {
    return weft_value(overlay, option)->number;
}

static inline int weft_choice(const weft_overlay *overlay, weft_option option) {
    return overlay->options.stored[option].choice;
}

// As against the live history, or the copy of one of its hitches.
static inline bool weft_shows_opened_capture(const weft_overlay *overlay) {
    return overlay->capture && !overlay->diagnosis.excerpt;
}

// Shows the copy of a hitch, or with NULL the live history.
void weft_overlay_show_history(weft_overlay *overlay, weft_history *history, const char *title);

// Of a setting in milliseconds.
int64_t weft_nanoseconds(const weft_overlay *overlay, weft_option option);
bool weft_is_listed(const weft_overlay *overlay, weft_option option, const char *item);

// For widgets: numbers are brought into range, and a failure becomes a notice.
void weft_set_flag(weft_overlay *overlay, weft_option option, bool flag);
void weft_set_number(weft_overlay *overlay, weft_option option, double number);
void weft_set_text(weft_overlay *overlay, weft_option option, const char *text);
void weft_set_choice(weft_overlay *overlay, weft_option option, int choice);
void weft_toggle_listed(weft_overlay *overlay, weft_option option, const char *item);
// A button for each choice, cut from the left of `row`.
void weft_choice_buttons(weft_overlay *overlay, weft_rect *row, weft_option option,
                         const char *const *labels);
// A field for a text setting, cut from the left of `row`.
weft_edit weft_text_field(weft_overlay *overlay, weft_rect *row, weft_option option,
                          const char *hint);
// As weft_session_hold, if the overlay is of the running session.
bool weft_overlay_hold(const weft_overlay *overlay);

// Shows a line of text for a few seconds.
void weft_notify(weft_overlay *overlay, weft_color color, const char *text);

static inline const weft_source *weft_source_of(const weft_overlay *overlay, uint32_t site) {
    return &weft_catalog_site(overlay->feed.snapshot.catalog, site)->source;
}

// A zone's "channel/name", as settings spell it.
typedef struct weft_zone_path {
    char text[2 * WEFT_MAX_TEXT + 2];
} weft_zone_path;
weft_zone_path weft_path_of(const weft_source *source);

weft_frames weft_selected_frames(const weft_overlay *overlay);
// "Last 60 frames", "Frame 1200", "Range of 3.20 ms".
weft_line_text weft_scope_title(const weft_overlay *overlay);

weft_color weft_panel_color(const weft_overlay *overlay);
// Cuts a view's row of controls from the top of `area`.
weft_rect weft_cut_toolbar(const weft_ui *ui, weft_rect *area);
// The same for a view with no controls: a hint, and what the figures cover.
void weft_scope_toolbar(weft_overlay *overlay, weft_rect *area, const char *hint);
// Says why a view is empty, and returns the y at which that ends.
int weft_say_empty(weft_ui *ui, weft_rect area, const char *text);

// Whether pointer input here is the overlay's, as of the latest draw.
bool weft_panel_has_point(const weft_overlay *overlay, int x, int y);
// Builds everything, to draw it or to handle `ui.event`.
void weft_panel_build(weft_overlay *overlay);
// False if no widget could want this key or text, so that the game's keys cost nothing.
bool weft_panel_wants_keys(const weft_overlay *overlay, const weft_input *input);
