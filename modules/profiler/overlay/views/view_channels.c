// Channels: a small table of each channel's time, against its budget.
#include "base/sort.h"
#include "overlay/view.h"
#include "ui/sheet.h"

typedef struct channel_time {
    uint32_t site;
    bool gpu;
    double ns; // a frame's worth
} channel_time;

typedef struct channels_view_state {
    weft_scope_scan scan;
    weft_breakdown adding;
    WEFT_ARRAY(channel_time) channels; // in the order of every table of channels
    int scroll;
} channels_view_state;

static bool channel_comes_before(const weft_view *view, channel_time a, channel_time b) {
    if (a.gpu != b.gpu) {
        return b.gpu;
    }
    return weft_compare_channels(weft_name_of(view, a.site), weft_name_of(view, b.site)) < 0;
}

static void keep_channel_times(weft_view *view, channels_view_state *state) {
    state->channels.count = 0;
    for (uint32_t i = 1; i < state->adding.rows.count; i++) {
        const weft_breakdown_row *row = &state->adding.rows.items[i];
        if (!row->channel) {
            continue;
        }
        const channel_time time = {row->site, row->gpu,
                                   weft_breakdown_measure(&state->adding, i, WEFT_MEASURE_AVERAGE)};
        size_t at;
        WEFT_SEARCH(at, state->channels.count,
                    channel_comes_before(view, time, state->channels.items[at]));
        if (!weft_array_insert(view->memory, &state->channels, at, time)) {
            return;
        }
    }
}

static void sum_channel_rows(weft_view *view, channels_view_state *state) {
    weft_scope_scan *scan = &state->scan;
    if (weft_scope_scan_restarts(view->feed, scan, 0)) {
        const weft_breakdown_request request = {.catalog = view->feed->snapshot.catalog};
        weft_breakdown_start(&state->adding, view->memory, &request);
    }
    if (!scan->running) {
        return;
    }
    for (weft_frames run; weft_scan_next(view->feed, &scan->left, false, &run);) {
        weft_breakdown_add_frames(&state->adding, run);
    }
    if (weft_scan_is_over(scan->left)) {
        scan->running = false;
        weft_breakdown_finish(&state->adding);
        keep_channel_times(view, state);
    }
}

// Of a channel's budgets, a broken one or else the nearest to its limit. SIZE_MAX if it has none.
static size_t tightest_budget_of(weft_view *view, const weft_budget_check *check, uint32_t site) {
    size_t found = SIZE_MAX;
    double most = -1;
    for (size_t i = 0; i < check->results.count; i++) {
        const weft_limit *limit = &view->feed->verdicts.limits.items[i];
        const weft_budget_result *result = &check->results.items[i];
        const double share = result->value / limit->limit + result->broken;
        if (limit->kind == WEFT_BUDGET_CHANNEL && result->site == site && share > most) {
            found = i;
            most = share;
        }
    }
    return found;
}

static void fill_budget_cells(weft_sheet *sheet, const weft_limit *limit,
                              const weft_budget_result *result) {
    const weft_short_text allowed = weft_show_round_time(limit->limit);
    const weft_line_text whole = weft_show("%s %s of %s", weft_limit_statistic(limit).text,
                                           weft_show_time(result->value).text, allowed.text);
    const int room =
        WEFT_MIN(weft_rect_width(sheet->rest), weft_ui_cells(sheet->ui, sheet->most_text_cells));
    const bool fits = weft_text_width(&sheet->ui->canvas, whole.text) <= room;
    weft_sheet_text(sheet, result->broken ? WEFT_INK_ERROR : WEFT_INK_TEXT,
                    fits ? whole.text : allowed.text);
    weft_sheet_meter(sheet, result->value / limit->limit,
                     result->broken ? WEFT_INK_ERROR : WEFT_INK_CPU);
}

// The chosen zone if it is of this channel, or else 0.
static uint32_t chosen_zone_in_channel(const weft_view *view, uint32_t channel) {
    const uint32_t zone = view->feed->chosen_site;
    const char *name = weft_source_of(view, channel)->name;
    return zone && strcmp(weft_source_of(view, zone)->channel, name) == 0 ? zone : 0;
}

static int build_channels_view(weft_view *view, weft_rect area) {
    static const weft_sheet_column columns[] = {
        {"Channel", -9}, {"average", 8}, {"budget", -21}, {"", -1}, {NULL, 0},
    };
    channels_view_state *state = view->state;
    sum_channel_rows(view, state);
    if (state->scan.running && state->scan.urgent) {
        return weft_say_empty(view->ui, area, "Adding up…");
    }
    if (!state->channels.count) {
        return weft_say_empty(view->ui, area, "No zone ran in these frames.");
    }
    const weft_budget_check *check = weft_scope_budgets(view->feed);
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    weft_sheet_table(&sheet, columns);
    for (size_t i = 0; i < state->channels.count; i++) {
        const channel_time *channel = &state->channels.items[i];
        if (!weft_sheet_row(&sheet)) {
            continue;
        }
        weft_mark_if_chosen(view, chosen_zone_in_channel(view, channel->site), sheet.row);
        const size_t budget = tightest_budget_of(view, check, channel->site);
        const bool broken = budget != SIZE_MAX && check->results.items[budget].broken;
        weft_sheet_text(&sheet, broken ? WEFT_INK_ERROR : WEFT_INK_TEXT,
                        weft_name_of(view, channel->site));
        weft_sheet_time(&sheet, channel->ns);
        if (budget != SIZE_MAX) {
            fill_budget_cells(&sheet, &view->feed->verdicts.limits.items[budget],
                              &check->results.items[budget]);
        }
    }
    return weft_sheet_end(&sheet);
}

static void release_channels_view(void *released, weft_memory *memory) {
    channels_view_state *state = released;
    weft_breakdown_release(&state->adding);
    weft_array_release(memory, &state->channels);
}

const weft_view_kind weft_channels_view = {"Channels",
                                           sizeof(channels_view_state),
                                           build_channels_view,
                                           release_channels_view,
                                           .widest_cells = WEFT_SMALL_PANEL_CELLS,
                                           .useful_rows = 5,
                                           .is_small = true};
