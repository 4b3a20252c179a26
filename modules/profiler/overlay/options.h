// The values of an overlay's settings, by number.
#pragma once

#include "overlay/layout.h"
#include "overlay/settings.h"

// In the order of the table in settings.c.
typedef enum weft_option {
    WEFT_OPTION_PANELS, // these three affect each other, and a preset sets them in this order
    WEFT_OPTION_VIEW,
    WEFT_OPTION_MAXIMISED,
    WEFT_OPTION_MENU_BAR,
    WEFT_OPTION_VISIBLE,
    WEFT_OPTION_PAUSED,
    WEFT_OPTION_REFERENCE_MS,
    WEFT_OPTION_FRAMES,
    WEFT_OPTION_OPACITY,
    WEFT_OPTION_SCALE,
    WEFT_OPTION_HITCH_NOTICES,
    WEFT_OPTION_CORNER,
    WEFT_OPTION_GROUP,
    WEFT_OPTION_COLUMNS,
    WEFT_OPTION_SORT,
    WEFT_OPTION_SORT_COUNTER,
    WEFT_OPTION_SORT_REVERSED,
    WEFT_OPTION_FILTER,
    WEFT_OPTION_FOLDED_ROWS,
    WEFT_OPTION_UNFOLDED_ROWS,
    WEFT_OPTION_GRAPHS,
    WEFT_OPTION_PLOTS,
    WEFT_OPTION_GRAPH_LAYOUT,
    WEFT_OPTION_HISTOGRAM,
    WEFT_OPTION_TIMELINE_MS,
    WEFT_OPTION_FIBERS,
    WEFT_OPTION_FLOWS,
    WEFT_OPTION_HIDDEN_TRACKS,
    WEFT_OPTION_FOLDED_TRACKS,
    WEFT_OPTION_SEARCH,
    WEFT_OPTION_SEVERITY,
    WEFT_OPTION_MESSAGE_FILTER,
    WEFT_OPTION_SWITCHES,
    WEFT_OPTION_FLAME_SOURCE,
    WEFT_OPTION_FLAME_ZONE,
    WEFT_OPTION_FLAME_BY_ZONE,
    WEFT_OPTION_FLAME_INVERTED,
    WEFT_OPTION_ZONE,
    WEFT_OPTION_SECTION,
    WEFT_OPTION_FRAME,
    WEFT_OPTION_FRAME_COUNT,
    WEFT_OPTION_EXPLAIN,
    WEFT_OPTION_STRIP_FRAMES,
    WEFT_OPTION_ZOOM_START_MS,
    WEFT_OPTION_ZOOM_MS,
    WEFT_OPTION_RANGE_START_MS,
    WEFT_OPTION_RANGE_MS,
    WEFT_OPTION_COUNT
} weft_option;

// The choices of some settings, in the table's order.
enum { WEFT_GROUP_CHANNEL, WEFT_GROUP_NONE, WEFT_GROUP_TOP_DOWN, WEFT_GROUP_BOTTOM_UP };
enum { WEFT_FIBERS_ON_WORKERS, WEFT_FIBERS_ON_LANES };
enum { WEFT_GRAPHS_APART, WEFT_GRAPHS_TOGETHER };
enum { WEFT_CORNER_RIGHT = 1, WEFT_CORNER_BOTTOM = 2 };

#define WEFT_ALL_SECTIONS "*"

enum { WEFT_MAX_GRAPHS = 16, WEFT_MAX_LIST_ITEMS = 256 };

typedef struct weft_stored_option {
    weft_setting_value value;
    int choice;    // the index of a choice's text
    void *storage; // for the value's strings
    size_t size;
} weft_stored_option;

typedef struct weft_options {
    weft_memory *memory;
    uint64_t changes; // counts those to settings that are not transient
    weft_stored_option stored[WEFT_OPTION_COUNT];
    weft_layout layout; // what "panels" says
    int focus;          // the view of one of those panels; while they are shown, "view" is the same
    bool resuming_restores; // the view was maximised only to explain a frame
} weft_options;

// Allocates nothing.
void weft_options_init(weft_options *options, weft_memory *memory);
void weft_options_release(weft_options *options);
// Checks and copies the value. On failure it sets the error and changes nothing.
bool weft_options_store(weft_options *options, weft_option option, const weft_setting_value *value);
// The same, and it changes the settings that follow from this one.
bool weft_options_set(weft_options *options, weft_option option, const weft_setting_value *value);

static inline const weft_setting_value *weft_value(const weft_options *options,
                                                   weft_option option) {
    return &options->stored[option].value;
}

static inline bool weft_flag(const weft_options *options, weft_option option) {
    return weft_value(options, option)->flag;
}

static inline double weft_number(const weft_options *options, weft_option option) {
    return weft_value(options, option)->number;
}

static inline int weft_choice(const weft_options *options, weft_option option) {
    return options->stored[option].choice;
}

static inline bool weft_is_maximised(const weft_options *options) {
    return !options->layout.count || weft_flag(options, WEFT_OPTION_MAXIMISED);
}

static inline int weft_view_after(const weft_options *options, int step) {
    return (weft_choice(options, WEFT_OPTION_VIEW) + WEFT_VIEW_COUNT + step) % WEFT_VIEW_COUNT;
}

// Whether it is maximised, or in a panel that is shown and not folded.
bool weft_shows_view(const weft_options *options, int view);
// Does nothing if the view has no panel.
void weft_options_focus(weft_options *options, int view);

// Of a setting in milliseconds.
int64_t weft_nanoseconds(const weft_options *options, weft_option option);
bool weft_is_listed(const weft_options *options, weft_option option, const char *item);

// The index of `text` among the setting's choices, or -1.
int weft_setting_choice(const weft_setting *setting, const char *text);

// Unlike strtod, it does not follow the locale. NaN if the text is not a decimal number.
double weft_parse_decimal(const char *text);

// Room for a value read from text.
typedef struct weft_parsed_setting {
    weft_setting_value value;
    const char *items[WEFT_MAX_LIST_ITEMS + 1];
} weft_parsed_setting;

// Cuts `text` into a list's items in place. Sets the error if it is not of the setting's type.
bool weft_setting_parse(const weft_setting *setting, char *text, weft_parsed_setting *out);
