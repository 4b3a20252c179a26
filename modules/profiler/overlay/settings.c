// The table of view settings, and what each allows.
#include "base/error.h"
#include "base/text.h"
#include "overlay/options.h"

#include <math.h>

#define LONGEST_MS 1e12
#define CHOICES(...)                                                \
    .type = WEFT_SETTING_CHOICE, .choices = (const char *const[]) { \
        __VA_ARGS__, NULL                                           \
    }

// Each weft_measure, in order.
#define MEASURE_NAMES                                                                      \
    "last", "average", "min", "max", "p50", "p95", "p99", "self_last", "self", "self_min", \
        "self_max", "calls", "call", "self_call", "suspended", "total", "counters"

#define VIEW_NAME(CONSTANT, name) #name,

static const char *const view_choices[] = {WEFT_VIEWS(VIEW_NAME) NULL};
static const char *const column_choices[] = {MEASURE_NAMES, "bar", NULL};
static const char *const initial_columns[] = {"last", "average", "min",  "max",
                                              "self", "calls",   "call", "bar"};

static const weft_setting setting_table[WEFT_OPTION_COUNT] = {
    [WEFT_OPTION_PANELS] = {"panels", WEFT_SETTING_LIST, .max = WEFT_VIEW_COUNT,
                            .help = "The panels, each as a view with its left, top, width and "
                                    "height in percent of the window, then \"fit\" or \"folded\": "
                                    "\"glance 66 0 34 26 fit\". Setting it shows them."},
    [WEFT_OPTION_VIEW] = {"view", WEFT_SETTING_CHOICE, .choices = view_choices,
                          .initial.text = "bars",
                          .help = "The view that the overlay shows; among panels, the one with the "
                                  "focus. Setting it maximises that view."},
    [WEFT_OPTION_MAXIMISED] = {"maximised", WEFT_SETTING_FLAG,
                               .help = "Whether the view is shown alone, in place of the panels. "
                                       "With no panels it always is."},
    [WEFT_OPTION_MENU_BAR] = {"menu_bar", WEFT_SETTING_FLAG,
                              .help = "Whether the menu bar stands above the panels."},
    [WEFT_OPTION_VISIBLE] = {"visible", WEFT_SETTING_FLAG, .transient = true,
                             .help = "Whether the overlay is shown. Recording goes on either way."},
    [WEFT_OPTION_PAUSED] = {"paused", WEFT_SETTING_FLAG, .transient = true,
                            .help =
                                "Freezes the view while recording goes on. Resuming clears the "
                                "section, the selected frames, the zoom and the measured range."},
    [WEFT_OPTION_REFERENCE_MS] = {"reference_ms", WEFT_SETTING_NUMBER, .initial.number = 16.7,
                                  .min = 0.01, .max = 10000,
                                  .help = "The time that a frame should take, in milliseconds: the "
                                          "length of a full bar, and the line across graphs."},
    [WEFT_OPTION_FRAMES] = {"frames", WEFT_SETTING_INTEGER, .initial.number = 60, .max = 10000,
                            .help = "How many of the latest frames the figures cover. 0 is all "
                                    "since the statistics were reset."},
    [WEFT_OPTION_OPACITY] = {"opacity", WEFT_SETTING_NUMBER, .initial.number = 0.96, .max = 1,
                             .personal = true,
                             .help = "How much the overlay's background hides the game."},
    [WEFT_OPTION_SCALE] = {"scale", WEFT_SETTING_NUMBER, .initial.number = 1, .min = 0.5, .max = 4,
                           .personal = true,
                           .help = "The overlay's size, on top of the display's own scale."},
    [WEFT_OPTION_HITCH_NOTICES] = {"hitch_notices", WEFT_SETTING_FLAG, .initial.flag = true,
                                   .personal = true,
                                   .help = "Whether a hitch gets a brief notice of its cause, with "
                                           "the overlay hidden too. Like scale, it is the user's."},
    [WEFT_OPTION_CORNER] = {"corner",
                            CHOICES("top_left", "top_right", "bottom_left", "bottom_right"),
                            .initial.text = "top_right", .help = "Where the HUD stands."},
    [WEFT_OPTION_GROUP] = {"group", CHOICES("channel", "none", "top_down", "bottom_up"),
                           .initial.text = "channel",
                           .help = "How bars arranges zones: under their channels, in one list, "
                                   "under their callers, or above their callers."},
    [WEFT_OPTION_COLUMNS] = {"columns", WEFT_SETTING_LIST,
                             .initial = {.items = initial_columns,
                                         .count = WEFT_COUNT_OF(initial_columns)},
                             .max = 32, .choices = column_choices,
                             .help = "The columns of bars. Times are a frame's worth, except "
                                     "\"call\", \"self_call\" and \"total\"; \"self\" leaves out "
                                     "the zones inside."},
    [WEFT_OPTION_SORT] = {"sort", CHOICES(MEASURE_NAMES, "name"), .initial.text = "average",
                          .help = "The column that orders bars, largest first."},
    [WEFT_OPTION_SORT_COUNTER] = {"sort_counter", WEFT_SETTING_TEXT, .initial.text = "",
                                  .help =
                                      "The counter that orders bars when sort is \"counters\"."},
    [WEFT_OPTION_SORT_REVERSED] = {"sort_reversed", WEFT_SETTING_FLAG,
                                   .help = "Turns the order of bars round."},
    [WEFT_OPTION_FILTER] = {"filter", WEFT_SETTING_TEXT, .initial.text = "",
                            .help = "Bars lists only zones with this text in their "
                                    "\"channel/name\", in either case."},
    [WEFT_OPTION_FOLDED_ROWS] = {"folded_rows", WEFT_SETTING_LIST, .max = WEFT_MAX_LIST_ITEMS,
                                 .names = WEFT_NAMES_CHANNELS,
                                 .help = "The channels, and the top-down paths such as "
                                         "\"game/update > ai/think\", that are folded in bars."},
    [WEFT_OPTION_UNFOLDED_ROWS] = {"unfolded_rows", WEFT_SETTING_LIST, .max = WEFT_MAX_LIST_ITEMS,
                                   .names = WEFT_NAMES_ZONES,
                                   .help = "The bottom-up paths, such as \"ai/think > "
                                           "game/update\", whose callers bars shows."},
    [WEFT_OPTION_GRAPHS] = {"graphs", WEFT_SETTING_LIST, .max = WEFT_MAX_GRAPHS,
                            .names = WEFT_NAMES_ZONES,
                            .help = "The zones in graphs and the HUD, as \"channel/name\". With "
                                    "none, the heaviest are shown."},
    [WEFT_OPTION_PLOTS] = {"plots", WEFT_SETTING_LIST, .max = WEFT_MAX_GRAPHS,
                           .names = WEFT_NAMES_PLOTS,
                           .help = "The plots in graphs, the timeline and the HUD. With none, "
                                   "graphs and the timeline show the first few."},
    [WEFT_OPTION_GRAPH_LAYOUT] = {"graph_layout", CHOICES("apart", "together"),
                                  .initial.text = "apart",
                                  .help = "Whether each zone has a graph with its own scale, or "
                                          "all share the frame's."},
    [WEFT_OPTION_HISTOGRAM] = {"histogram", WEFT_SETTING_TEXT, .initial.text = "",
                               .names = WEFT_NAMES_ZONES,
                               .help = "The zone whose calls graphs shows as a histogram. If "
                                       "empty, the first that is graphed."},
    [WEFT_OPTION_TIMELINE_MS] = {"timeline_ms", WEFT_SETTING_NUMBER, .max = 10000,
                                 .help = "How many milliseconds the live timeline spans. 0 is "
                                         "about two frames."},
    [WEFT_OPTION_FIBERS] = {"fibers", CHOICES("workers", "lanes"), .initial.text = "workers",
                            .help = "Whether the timeline draws a fiber's zones on the threads "
                                    "that ran it, or on a lane of its own."},
    [WEFT_OPTION_FLOWS] = {"flows", WEFT_SETTING_FLAG, .initial.flag = true,
                           .help = "Whether the timeline draws flows as arrows."},
    [WEFT_OPTION_HIDDEN_TRACKS] = {"hidden_tracks", WEFT_SETTING_LIST, .max = WEFT_MAX_LIST_ITEMS,
                                   .names = WEFT_NAMES_TRACKS,
                                   .help = "The threads, fibers, GPU queues and plots that the "
                                           "timeline leaves out."},
    [WEFT_OPTION_FOLDED_TRACKS] = {"folded_tracks", WEFT_SETTING_LIST, .max = WEFT_MAX_LIST_ITEMS,
                                   .names = WEFT_NAMES_TRACKS,
                                   .help =
                                       "The tracks whose lanes show only their outermost zones."},
    [WEFT_OPTION_SEARCH] = {"search", WEFT_SETTING_TEXT, .initial.text = "",
                            .help = "The timeline dims zones without this text in their "
                                    "\"channel/name\"."},
    [WEFT_OPTION_SEVERITY] = {"severity", CHOICES("verbose", "info", "warning", "error"),
                              .initial.text = "verbose",
                              .help = "The least severe messages that are listed."},
    [WEFT_OPTION_MESSAGE_FILTER] = {"message_filter", WEFT_SETTING_TEXT, .initial.text = "",
                                    .help = "Only messages with this text are listed."},
    [WEFT_OPTION_SWITCHES] =
        {"switches", WEFT_SETTING_FLAG, .initial.flag = true,
         .help = "Whether the timeline draws context switches, where they were recorded."},
    [WEFT_OPTION_FLAME_SOURCE] =
        {"flame_source",
         CHOICES("samples", "allocations", "live", "zones", "messages", "sightings"),
         .initial.text = "samples",
         .help = "What the flame graph adds up: stack samples, or the call stacks of allocations, "
                 "live allocations, zones, messages or the watcher's sightings. In frames with no "
                 "samples, the first shows sightings."},
    [WEFT_OPTION_FLAME_ZONE] = {"flame_zone", WEFT_SETTING_TEXT, .initial.text = "",
                                .names = WEFT_NAMES_ZONES,
                                .help = "The flame graph shows only what happened inside this "
                                        "\"channel/name\". If empty, everything."},
    [WEFT_OPTION_FLAME_BY_ZONE] =
        {"flame_by_zone", WEFT_SETTING_FLAG,
         .help = "Whether the flame graph puts the open zones above the functions."},
    [WEFT_OPTION_FLAME_INVERTED] =
        {"flame_inverted", WEFT_SETTING_FLAG,
         .help =
             "Whether the flame graph goes from the innermost functions down to their callers."},
    [WEFT_OPTION_ZONE] = {"zone", WEFT_SETTING_TEXT, .initial.text = "", .names = WEFT_NAMES_ZONES,
                          .transient = true,
                          .help = "The chosen zone, as \"channel/name\", which every view marks."},
    [WEFT_OPTION_SECTION] =
        {"section", WEFT_SETTING_TEXT, .initial.text = "", .transient = true,
         .help = "The section that is shown: a name for the latest of that name, \"@120\" for the "
                 "one that has frame 120, or \"*\" for all in the strip and the timeline. If "
                 "empty, the current one. Anything else pauses."},
    [WEFT_OPTION_FRAME] = {"frame", WEFT_SETTING_INTEGER, .initial.number = -1, .min = -1,
                           .max = 1e15, .transient = true,
                           .help = "The number of the selected frame, or -1. Selecting one pauses, "
                                   "fits the timeline to it, and makes the figures its own."},
    [WEFT_OPTION_FRAME_COUNT] = {"frame_count", WEFT_SETTING_INTEGER, .initial.number = 1, .min = 1,
                                 .max = 1e9, .transient = true,
                                 .help = "How many frames are selected, from \"frame\" on."},
    [WEFT_OPTION_EXPLAIN] = {"explain", WEFT_SETTING_FLAG, .transient = true,
                             .help = "Whether the timeline says why the selected frame was slow, "
                                     "and dims all but its critical path."},
    [WEFT_OPTION_STRIP_FRAMES] = {"strip_frames", WEFT_SETTING_INTEGER, .max = 1e9,
                                  .transient = true,
                                  .help = "How many frames the frame strip and graphs span while "
                                          "paused. 0 suits the window."},
    [WEFT_OPTION_ZOOM_START_MS] = {"zoom_start_ms", WEFT_SETTING_NUMBER, .min = -LONGEST_MS,
                                   .max = LONGEST_MS, .transient = true,
                                   .help = "The time at the paused timeline's left edge, in "
                                           "milliseconds since recording began."},
    [WEFT_OPTION_ZOOM_MS] = {"zoom_ms", WEFT_SETTING_NUMBER, .max = LONGEST_MS, .transient = true,
                             .help = "How many milliseconds the paused timeline spans. Anything "
                                     "but 0 pauses."},
    [WEFT_OPTION_RANGE_START_MS] = {"range_start_ms", WEFT_SETTING_NUMBER, .min = -LONGEST_MS,
                                    .max = LONGEST_MS, .transient = true,
                                    .help = "Where the measured range starts, in milliseconds "
                                            "since recording began."},
    [WEFT_OPTION_RANGE_MS] = {"range_ms", WEFT_SETTING_NUMBER, .max = LONGEST_MS, .transient = true,
                              .help = "The length of the measured range. Anything but 0 pauses, "
                                      "and makes the figures of bars those of the range."},
};

size_t weft_setting_count(void) {
    return WEFT_OPTION_COUNT;
}

const weft_setting *weft_setting_at(size_t index) {
    return index < WEFT_OPTION_COUNT ? &setting_table[index] : NULL;
}

const weft_setting *weft_setting_find(const char *name) {
    for (size_t i = 0; name && i < WEFT_OPTION_COUNT; i++) {
        if (strcmp(setting_table[i].name, name) == 0) {
            return &setting_table[i];
        }
    }
    return NULL;
}

int weft_setting_choice(const weft_setting *setting, const char *text) {
    for (int i = 0; text && setting->choices && setting->choices[i]; i++) {
        if (strcmp(setting->choices[i], text) == 0) {
            return i;
        }
    }
    return -1;
}

static bool check_setting_text(const weft_setting *setting, const char *text) {
    if (!text || strlen(text) > 2 * WEFT_MAX_TEXT + 1) {
        return weft_fail("%s takes text of at most %d bytes", setting->name, 2 * WEFT_MAX_TEXT + 1);
    }
    if (!setting->choices || weft_setting_choice(setting, text) >= 0) {
        return true;
    }
    char choices[256] = "";
    for (size_t i = 0, length = 0; setting->choices[i]; i++) {
        length += weft_text_copy(choices + length, sizeof choices - length, i ? ", " : "");
        length += weft_text_copy(choices + length, sizeof choices - length, setting->choices[i]);
    }
    return weft_fail("%s cannot be \"%.40s\"; it takes %s", setting->name, text, choices);
}

static weft_short_text format_setting_limit(double limit) {
    return weft_format_fixed(limit, limit == floor(limit) ? 0 : 2);
}

bool weft_setting_check(const weft_setting *setting, const weft_setting_value *value) {
    const bool whole = setting->type == WEFT_SETTING_INTEGER;
    switch (setting->type) {
    case WEFT_SETTING_FLAG:
        return true;
    case WEFT_SETTING_NUMBER:
    case WEFT_SETTING_INTEGER:
        return (value->number >= setting->min && value->number <= setting->max &&
                (!whole || value->number == floor(value->number))) ||
               weft_fail("%s takes a %snumber from %s to %s", setting->name, whole ? "whole " : "",
                         format_setting_limit(setting->min).text,
                         format_setting_limit(setting->max).text);
    case WEFT_SETTING_LIST:
        if ((double)value->count > setting->max) {
            return weft_fail("%s takes at most %d items", setting->name, (int)setting->max);
        }
        for (size_t i = 0; i < value->count; i++) {
            if (!check_setting_text(setting, value->items[i])) {
                return false;
            }
        }
        return setting != &setting_table[WEFT_OPTION_PANELS] ||
               weft_layout_parse(value->items, value->count, &(weft_layout){0});
    default:
        return check_setting_text(setting, value->text);
    }
}

#undef LONGEST_MS
#undef CHOICES
#undef VIEW_NAME
#undef MEASURE_NAMES
