// All that a view sees: the widgets, the settings, the frames, and its own state.
#pragma once

#include "overlay/feed.h"
#include "overlay/frame_times.h"
#include "overlay/hitch_summary.h"
#include "overlay/use_meter.h"
#include "reports/cell_text.h"

typedef struct weft_view {
    weft_ui *ui;
    weft_options *options; // change them with the calls below
    weft_feed *feed;
    weft_memory *memory;
    weft_frame_axis axis; // the strip's, for a view that has one
    int number;           // such as WEFT_VIEW_BARS
    void *state;
} weft_view;

// A view's state starts zeroed, holds no setting, and is dropped when another recording, section or
// kept hitch is shown.
typedef struct weft_view_kind {
    const char *title;
    size_t state_size;
    // Builds in the top of `area`, and returns the y at which it ends.
    int (*build)(weft_view *view, weft_rect area);
    void (*release)(void *state, weft_memory *memory); // or NULL
    bool has_strip, pins_tips;
    int widest_cells; // that it needs in a panel; 0 if it can use any width
    // What a fitted panel may take in a small window, whatever its box, with its title; or 0.
    int useful_cells, useful_rows;
    bool is_small; // it is made for a panel, and has no tab
} weft_view_kind;

enum { WEFT_SMALL_PANEL_CELLS = 55 }; // one width for them all, so that they line up

#define WEFT_VIEW_DECLARATION(CONSTANT, name) extern const weft_view_kind weft_##name##_view;
WEFT_VIEWS(WEFT_VIEW_DECLARATION)

// ---- Settings --------------------------------------------------------------------------------

// As weft_options_set, and the feed follows.
bool weft_view_set(weft_view *view, weft_option option, const weft_setting_value *value);
// For widgets: numbers are brought into range, and a failure becomes a notice.
void weft_set_flag(weft_view *view, weft_option option, bool flag);
void weft_set_number(weft_view *view, weft_option option, double number);
void weft_set_text(weft_view *view, weft_option option, const char *text);
void weft_set_choice(weft_view *view, weft_option option, int choice);
void weft_toggle_listed(weft_view *view, weft_option option, const char *item);
// A button for each choice, cut from the left of `row`.
void weft_choice_buttons(weft_view *view, weft_rect *row, weft_option option,
                         const char *const *labels);
// A field for a text setting, cut from the left of `row`.
weft_edit weft_text_field(weft_view *view, weft_rect *row, weft_option option, const char *hint);

// Shows these panels. The focus stays where it is, if it can.
void weft_set_layout(weft_view *view, const weft_layout *layout);
// Maximises a view, unless its panel is in sight.
void weft_reveal_view(weft_view *view, int number);

// The zone that every view marks. Site 0 chooses none.
void weft_choose_zone(weft_view *view, uint32_t site);
static inline bool weft_is_chosen(const weft_view *view, uint32_t site) {
    const weft_feed *feed = view->feed;
    return feed->chosen_site && site &&
           weft_catalog_canonical(feed->snapshot.catalog, site) == feed->chosen_site;
}
// Marks a row if it is the chosen zone's. Call it before the row's text.
void weft_mark_if_chosen(weft_view *view, uint32_t site, weft_rect row);
// The same, and a click on it chooses the zone.
void weft_offer_zone_row(weft_view *view, uint32_t site, weft_rect row);

// By index among the choices of "columns".
extern const char *const weft_column_titles[];

void weft_select_frames(weft_view *view, uint64_t first, uint64_t count);
// Selects the frame at this index in the snapshot, or the nearest one that has ended.
void weft_select_frame_near(weft_view *view, double index);

#define WEFT_SHORTEST_SPAN_NS 50.0
#define WEFT_FIT_MARGIN 0.02

// In nanoseconds.
typedef struct weft_time_span {
    double begin, length;
} weft_time_span;

weft_time_span weft_span_with_margin(int64_t begin, int64_t end);
// Sets the timeline's zoom, and keeps some of the frames in it.
void weft_zoom_to_span(weft_view *view, weft_time_span span);
// Shows a stretch of time, with a margin, in the timeline.
void weft_timeline_show(weft_view *view, int64_t begin, int64_t end);

// ---- Names, titles and tooltips --------------------------------------------------------------

static inline const weft_source *weft_source_of(const weft_view *view, uint32_t site) {
    return &weft_catalog_site(view->feed->snapshot.catalog, site)->source;
}

static inline const char *weft_name_of(const weft_view *view, uint32_t site) {
    return weft_catalog_shown(view->feed->snapshot.catalog, site);
}

static inline weft_color weft_hitch_color(const weft_hitch *hitch) {
    return hitch->reason == WEFT_HITCH_REQUESTED ? WEFT_INK_ACCENT : WEFT_INK_ERROR;
}

weft_color weft_panel_color(const weft_view *view);
// The toolbar of a view with no controls: a hint, and what the figures cover.
void weft_scope_toolbar(weft_view *view, weft_rect *area, const char *hint, weft_frames covered);
// Says what figures cover at the right of `row`, in a warning's colour if that is not the whole
// scope. Returns where it starts.
int weft_write_scope_title(weft_view *view, weft_rect row, weft_frames covered);
// Names the frames' section in `rect` if that fits, with a line down its left if it begins there.
void weft_mark_section(weft_view *view, weft_frames frames, weft_rect rect);

// Starts a zone's or function's tooltip. A signature that its title shortens follows in full.
void weft_tip_begin_site(weft_view *view, uint32_t site, weft_color swatch, const char *aside);
// Adds a call stack to the tooltip, innermost first, in as many lines as it can spare.
void weft_tip_add_stack(weft_view *view, uint64_t stack);
// Shows `image`, which may be NULL, and says so if it is not of this very frame.
void weft_tip_add_image(weft_ui *ui, const struct weft_thumbnail *image, uint64_t frame);
