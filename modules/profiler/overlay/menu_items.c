// What is in each menu.
#include "overlay/state.h"

#include "base/sort.h"
#include "history/mutes.h"

#include <math.h>

enum { LISTED_CHANNELS = 512 };

typedef struct number_item {
    double value;
    const char *label, *aside;
} number_item;

// As a script does, so that the user's own settings are kept.
static void choose_in_menu(weft_menu *menu, weft_option option, weft_setting_value value) {
    weft_overlay_choose_value(menu->overlay, weft_setting_at(option), &value);
}

static void offer_numbers(weft_menu *menu, weft_option option, const number_item *items) {
    const double current = weft_number(&menu->overlay->options, option);
    bool listed = false;
    for (; items->label; items++) {
        const bool ticked = fabs(current - items->value) <= items->value / 200;
        listed |= ticked;
        if (weft_menu_item(menu, ticked, items->label, items->aside ? items->aside : "")) {
            choose_in_menu(menu, option, (weft_setting_value){.number = items->value});
        }
    }
    if (!listed) {
        weft_menu_item(menu, true, weft_format_value(current, 0).text, "");
    }
}

static void offer_choices(weft_menu *menu, weft_option option, const char *const *labels) {
    for (int i = 0; weft_setting_at(option)->choices[i]; i++) {
        if (weft_menu_item(menu, weft_choice(&menu->overlay->options, option) == i, labels[i],
                           "")) {
            weft_set_choice(&menu->overlay->view, option, i);
        }
    }
}

static void fill_view_menu(weft_menu *menu) {
    const bool had_event = menu->ui->event;
    const char *titles[WEFT_VIEW_COUNT];
    for (size_t i = 0; i < WEFT_VIEW_COUNT; i++) {
        titles[i] = weft_view_kinds[i]->title;
    }
    offer_choices(menu, WEFT_OPTION_VIEW, titles);
    if (had_event && !menu->ui->event) {
        weft_menu_close(menu->overlay);
    }
}

static int compare_channel_numbers(const void *a, const void *b, void *catalog) {
    return weft_compare_channels(weft_catalog_channel_name(catalog, *(const uint16_t *)a),
                                 weft_catalog_channel_name(catalog, *(const uint16_t *)b));
}

static void offer_mutes(weft_menu *menu, uint64_t frame, bool fixed) {
    weft_history *history = menu->overlay->feed.recording->history;
    weft_mute_list mutes;
    weft_mutes_list(history, frame, &mutes);
    if (mutes.count) {
        weft_menu_heading(menu, "Zones");
    }
    if (mutes.count && !fixed && weft_menu_item(menu, false, "Unmute all", "")) {
        weft_zone_mute("*", false);
    }
    for (size_t i = 0; i < WEFT_MIN(mutes.count, LISTED_CHANNELS); i++) {
        const char *pattern = weft_catalog_name(history->catalog, mutes.rules[i].pattern);
        const bool muted = mutes.rules[i].muted;
        if (weft_menu_item(menu, !muted, pattern, muted ? "muted" : "") && !fixed) {
            weft_zone_mute(pattern, !muted);
        }
    }
}

// The switches of frames that were recorded earlier can be seen, but not changed.
static void fill_channels_menu(weft_menu *menu) {
    const weft_feed *feed = &menu->overlay->feed;
    const bool fixed = weft_feed_is_fixed(feed);
    const uint64_t frame = fixed ? weft_frames_range(feed->scope.frames).end_frame - 1 : UINT64_MAX;
    if (!fixed) {
        const bool all = weft_menu_item(menu, false, "All on", "");
        if (weft_menu_item(menu, false, "All off", "") || all) {
            weft_channel_enable("*", all);
        }
    }
    weft_menu_heading(menu,
                      frame == UINT64_MAX
                          ? "Recorded"
                          : weft_show("Recorded in frame %llu", (unsigned long long)frame).text);
    weft_catalog *catalog = feed->recording->history->catalog;
    uint16_t order[2 * LISTED_CHANNELS];
    const uint32_t count = WEFT_MIN(weft_catalog_channel_count(catalog), LISTED_CHANNELS);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (uint16_t)i;
    }
    weft_sort(order, order + count, count, sizeof *order, compare_channel_numbers, catalog);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = weft_catalog_channel_name(catalog, order[i]);
        const bool on = weft_recording_channel_is_on(feed->recording, frame, order[i]);
        if (*name && weft_menu_item(menu, on, name, fixed && !on ? "off" : "") && !fixed) {
            weft_channel_enable(name, !on);
        }
    }
    offer_mutes(menu, frame, fixed);
    weft_offer_pool_switches(menu);
}

static void offer_lane(weft_menu *menu, const char *name, const char *kind) {
    if (weft_menu_item(menu,
                       !weft_is_listed(&menu->overlay->options, WEFT_OPTION_HIDDEN_TRACKS, name),
                       name, kind)) {
        weft_toggle_listed(&menu->overlay->view, WEFT_OPTION_HIDDEN_TRACKS, name);
    }
}

static void offer_plots(weft_menu *menu) {
    weft_overlay *overlay = menu->overlay;
    const weft_catalog *catalog = overlay->feed.snapshot.catalog;
    bool first = true;
    for (uint32_t site = 1, count = weft_catalog_count(catalog); site < count; site++) {
        const weft_site *known = weft_catalog_site(catalog, site);
        if (known->kind != WEFT_SITE_PLOT || known->canonical != site) {
            continue;
        }
        if (first) {
            weft_menu_heading(menu, "Plots to follow");
            first = false;
        }
        if (weft_menu_item(menu,
                           weft_is_listed(&overlay->options, WEFT_OPTION_PLOTS, known->source.name),
                           known->source.name, "")) {
            weft_toggle_listed(&overlay->view, WEFT_OPTION_PLOTS, known->source.name);
        }
    }
}

static void fill_tracks_menu(weft_menu *menu) {
    weft_overlay *overlay = menu->overlay;
    const weft_tracks_seen *seen = &overlay->feed.tracks;
    const bool fiber_lanes =
        weft_choice(&overlay->options, WEFT_OPTION_FIBERS) == WEFT_FIBERS_ON_LANES;
    if (weft_menu_item(menu, fiber_lanes, "Fibers on their own lanes", "")) {
        weft_set_choice(&overlay->view, WEFT_OPTION_FIBERS, !fiber_lanes);
    }
    if (weft_menu_item(menu, weft_flag(&overlay->options, WEFT_OPTION_FLOWS), "Flow arrows", "")) {
        weft_set_flag(&overlay->view, WEFT_OPTION_FLOWS,
                      !weft_flag(&overlay->options, WEFT_OPTION_FLOWS));
    }
    weft_menu_heading(menu, "Lanes");
    const weft_lane_plan *plan = weft_known_lanes(&overlay->feed);
    for (size_t i = 0; i < plan->order.count; i++) {
        const weft_planned_lane *lane = &plan->lanes.items[plan->order.items[i]];
        if (lane->track.kind != WEFT_TRACK_FIBER || fiber_lanes) {
            offer_lane(menu, weft_lane_label(overlay->feed.snapshot.catalog, lane).text,
                       weft_track_kind_name((weft_track_kind)lane->track.kind));
        }
    }
    for (size_t i = 0; i < seen->locks.count; i++) {
        offer_lane(menu, weft_name_of(&overlay->view, seen->locks.sites[i]), "lock");
    }
    for (size_t i = 0; i < seen->frame_sets.count; i++) {
        offer_lane(menu, weft_name_of(&overlay->view, seen->frame_sets.sites[i]), "frame set");
    }
    uint32_t plots[WEFT_MAX_GRAPHS];
    for (size_t i = 0, count = weft_chosen_plots(&overlay->feed, plots); i < count; i++) {
        if (plots[i]) {
            offer_lane(menu, weft_name_of(&overlay->view, plots[i]), "plot");
        }
    }
    offer_plots(menu);
}

static void fill_frames_menu(weft_menu *menu) {
    static const number_item counts[] = {
        {1, "1 frame", NULL},         {10, "10 frames", NULL},   {30, "30 frames", NULL},
        {60, "60 frames", NULL},      {120, "120 frames", NULL}, {600, "600 frames", NULL},
        {0, "All since reset", NULL}, {0, NULL, NULL},
    };
    static const number_item spans[] = {
        {0, "Two frames", NULL}, {20, "20 ms", NULL}, {100, "100 ms", NULL},
        {500, "500 ms", NULL},   {2000, "2 s", NULL}, {0, NULL, NULL},
    };
    weft_menu_heading(menu, "Figures cover");
    offer_numbers(menu, WEFT_OPTION_FRAMES, counts);
    if (weft_menu_item(menu, false, "Reset now", "")) {
        weft_stats_reset();
    }
    weft_menu_heading(menu, "Live timeline spans");
    offer_numbers(menu, WEFT_OPTION_TIMELINE_MS, spans);
}

static void fill_columns_menu(weft_menu *menu) {
    static const char *const meanings[] = {
        "in the latest frame",
        "a frame",
        "of frames it ran in",
        "in any frame",
        "the median frame",
        "1 frame in 20 is slower",
        "1 in 100 is slower",
        "",
        "without the zones inside",
        "",
        "",
        "a frame",
        "on average",
        "",
        "on a waiting fiber",
        "over all the frames",
        "from WEFT_COUNT",
        "against the reference",
    };
    const char *const *choices = weft_setting_at(WEFT_OPTION_COLUMNS)->choices;
    for (size_t i = 0; i < WEFT_COUNT_OF(meanings); i++) {
        if (weft_menu_item(menu,
                           weft_is_listed(&menu->overlay->options, WEFT_OPTION_COLUMNS, choices[i]),
                           weft_column_titles[i], meanings[i])) {
            weft_toggle_listed(&menu->overlay->view, WEFT_OPTION_COLUMNS, choices[i]);
        }
    }
}

static void fill_reference_menu(weft_menu *menu) {
    static const number_item times[] = {
        {1, "1 ms", NULL},
        {2, "2 ms", NULL},
        {4.17, "4.17 ms", "240 fps"},
        {6.94, "6.94 ms", "144 fps"},
        {8.33, "8.33 ms", "120 fps"},
        {11.1, "11.1 ms", "90 fps"},
        {16.7, "16.7 ms", "60 fps"},
        {33.3, "33.3 ms", "30 fps"},
        {50, "50 ms", "20 fps"},
        {100, "100 ms", "10 fps"},
        {0, NULL, NULL},
    };
    offer_numbers(menu, WEFT_OPTION_REFERENCE_MS, times);
}

static void fill_display_menu(weft_menu *menu) {
    static const number_item opacities[] = {
        {0.5, "50%", NULL},  {0.7, "70%", NULL}, {0.85, "85%", NULL},
        {0.96, "96%", NULL}, {1, "100%", NULL},  {0, NULL, NULL},
    };
    static const number_item scales[] = {
        {0.85, "85%", NULL}, {1, "100%", NULL}, {1.25, "125%", NULL},
        {1.5, "150%", NULL}, {2, "200%", NULL}, {0, NULL, NULL},
    };
    static const char *const corners[] = {"Top left", "Top right", "Bottom left", "Bottom right"};
    weft_menu_heading(menu, "Opacity");
    offer_numbers(menu, WEFT_OPTION_OPACITY, opacities);
    weft_menu_heading(menu, "Scale");
    offer_numbers(menu, WEFT_OPTION_SCALE, scales);
    weft_menu_heading(menu, "Notices");
    const bool notices = weft_flag(&menu->overlay->options, WEFT_OPTION_HITCH_NOTICES);
    if (weft_menu_item(menu, notices, "Of hitches", "")) {
        choose_in_menu(menu, WEFT_OPTION_HITCH_NOTICES, (weft_setting_value){.flag = !notices});
    }
    weft_menu_heading(menu, "HUD");
    offer_choices(menu, WEFT_OPTION_CORNER, corners);
}

static void fill_help_menu(weft_menu *menu) {
    static const char *const lines[][2] = {
        {"Anywhere", NULL},
        {"F1  F2  F3", "show or hide, next view, pause"},
        {"F4", "explain the worst recent hitch"},
        {"Shift+F1", "work the overlay with the keys"},
        {"Shift+F2", "the view before"},
        {"Both sticks, clicked", "work it with a gamepad"},
        {"Escape", "clear the selection, then back to panels"},
        {"Panels", NULL},
        {"Drag a title", "move it; it snaps to edges"},
        {"Drag an edge", "resize it"},
        {"Frame strip", NULL},
        {"Click, drag", "select a frame, or several"},
        {"Wheel, right-drag", "zoom, scroll"},
        {"Page Up, Page Down", "while paused: the frame before, or after"},
        {"Bars", NULL},
        {"Click", "graph a zone, fold, or sort"},
        {"Right-click", "find the zone in the timeline"},
        {"Timeline", NULL},
        {"Wheel, drag", "zoom, pan"},
        {"Shift+wheel", "scroll the lanes"},
        {"Click", "pin a zone's tooltip, or fold a lane"},
        {"Right-click", "fit a zone or frame, or hide a lane"},
        {"Right-drag", "measure; so does a drag on the ruler"},
        {"Ctrl+F", "search"},
        {"Timeline, while paused", NULL},
        {"W S  A D  arrows", "zoom, pan, scroll"},
        {"Home, End", "the whole history, the latest frame"},
        {"N, Shift+N", "the next match, the one before"},
    };
    weft_ui *ui = menu->ui;
    for (size_t i = 0; i < WEFT_COUNT_OF(lines); i++) {
        if (!lines[i][1]) {
            weft_menu_heading(menu, lines[i][0]);
            continue;
        }
        const int keys = weft_ui_cells(ui, 22);
        weft_rect row =
            weft_menu_row(menu, keys + weft_text_width(&ui->canvas, lines[i][1]) + 3 * ui->pad);
        row = weft_rect_inset(row, ui->pad, 0);
        weft_write(&ui->canvas, weft_cut_left(&row, keys), WEFT_INK_BRIGHT, lines[i][0]);
        weft_write(&ui->canvas, row, WEFT_INK_MUTED, lines[i][1]);
    }
}

const weft_menu_kind weft_menu_kinds[] = {
    {"View", fill_view_menu, NULL},
    {"Panels", weft_fill_panels_menu, NULL},
    {"Sections", weft_fill_sections_menu, weft_offers_sections_menu},
    {"Channels", fill_channels_menu, NULL},
    {"Tracks", fill_tracks_menu, NULL},
    {"Frames", fill_frames_menu, NULL},
    {"Columns", fill_columns_menu, NULL},
    {"Reference", fill_reference_menu, NULL},
    {"Display", fill_display_menu, NULL},
    {"Presets", weft_fill_presets_menu, weft_offers_presets_menu},
    {"Help", fill_help_menu, NULL},
    {NULL, NULL, NULL},
};
