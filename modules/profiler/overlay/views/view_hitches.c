// Hitches, each with its first cause; slow periods; and the budgets.
#include "history/thumbnail.h"
#include "overlay/view.h"
#include "ui/sheet.h"

typedef struct hitch_summary {
    uint64_t frame;
    weft_hitch_summary cause;
    WEFT_ARRAY(uint64_t) image; // a copy of its weft_thumbnail, or empty
} hitch_summary;

typedef struct hitches_view_state {
    WEFT_ARRAY(hitch_summary) summaries;
    int scroll;
} hitches_view_state;

static void copy_hitch_image(weft_view *view, hitch_summary *summary, const weft_thumbnail *image) {
    const size_t bytes =
        image ? sizeof *image + weft_thumbnail_bytes(image->width, image->height) : 0;
    const size_t words = bytes / sizeof *summary->image.items;
    summary->image.count = weft_array_reserve(view->memory, &summary->image, words) ? words : 0;
    if (image && summary->image.count) {
        memcpy(summary->image.items, image, bytes);
    }
}

static void summarise_hitch(weft_view *view, hitch_summary *summary) {
    weft_snapshot snapshot = {0};
    size_t index;
    const bool present =
        weft_recording_pin_frame(view->feed->recording, &snapshot, summary->frame, &index);
    copy_hitch_image(view, summary, present ? weft_snapshot_image(&snapshot, index) : NULL);
    summary->cause = present ? weft_summarise_hitch(view->feed, &snapshot, index)
                             : (weft_hitch_summary){.text = "no longer in memory"};
    weft_snapshot_release(&snapshot);
}

// The summary of a hitch that has left the list, or else a new one. NULL when out of memory.
static hitch_summary *spare_hitch_summary(weft_view *view) {
    hitches_view_state *state = view->state;
    const weft_hitch_array listed = weft_hitches_in(view->feed, (weft_range){0});
    for (size_t i = 0; i < state->summaries.count; i++) {
        if (!weft_hitches_find(&listed, state->summaries.items[i].frame)) {
            return &state->summaries.items[i];
        }
    }
    return weft_array_push(view->memory, &state->summaries);
}

// Makes at most one a draw, and none until the frame's GPU results have had time to come.
static const hitch_summary *summary_of_hitch(weft_view *view, const weft_hitch *hitch,
                                             bool *may_make) {
    hitches_view_state *state = view->state;
    for (size_t i = 0; i < state->summaries.count; i++) {
        hitch_summary *summary = &state->summaries.items[i];
        if (summary->frame == hitch->frame) {
            return summary;
        }
    }
    const bool settled = weft_hitch_is_settled(view->feed->recording, hitch);
    hitch_summary *slot = *may_make && settled ? spare_hitch_summary(view) : NULL;
    if (!slot) {
        return NULL;
    }
    *may_make = false;
    view->feed->work_left = 0; // the other panels wait for the next draw
    slot->frame = hitch->frame;
    summarise_hitch(view, slot);
    return slot;
}

static void list_hitches(weft_view *view, weft_sheet *sheet, const weft_hitch_array *hitches) {
    static const weft_sheet_column columns[] = {
        {"Hitch", -12}, {"at", 9},      {"took", 9},          {"running median", 15},
        {"frames", 6},  {"cause", -44}, {"kept because", -1}, {NULL, 0},
    };
    bool may_summarise =
        view->ui->drawing && (view->feed->work_left || weft_is_maximised(view->options));
    weft_sheet_table_with_minor(sheet, columns, 1 << 0 | 1 << 1 | 1 << 3 | 1 << 4 | 1 << 6);
    for (size_t i = hitches->count; i-- > 0;) {
        const weft_hitch *hitch = &hitches->items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (weft_sheet_clicked(sheet)) {
            weft_request_explanation(view->feed, hitch->frame);
        }
        const hitch_summary *summary = summary_of_hitch(view, hitch, &may_summarise);
        if (summary && summary->image.count && weft_ui_hovers(sheet->ui, sheet->row)) {
            weft_tip_begin(sheet->ui, 0,
                           weft_show("Frame %llu", (unsigned long long)hitch->frame).text, "");
            weft_tip_add_image(sheet->ui, (const weft_thumbnail *)summary->image.items,
                               hitch->frame);
        }
        weft_sheet_text(sheet, weft_hitch_color(hitch),
                        weft_show("Frame %llu", (unsigned long long)hitch->frame).text);
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(hitch->begin_ns).text);
        weft_sheet_time(sheet, (double)hitch->duration_ns);
        weft_sheet_time(sheet, (double)hitch->median_ns);
        weft_sheet_count(sheet, hitch->slow_frames);
        weft_sheet_text(sheet, summary && summary->cause.found ? WEFT_INK_TEXT : WEFT_INK_FAINT,
                        summary ? summary->cause.text : "…");
        weft_sheet_text(sheet, WEFT_INK_MUTED, hitch->text);
    }
    const size_t others = weft_hitches_in(view->feed, (weft_range){0}).count - hitches->count;
    if (!hitches->count) {
        weft_sheet_remark(sheet,
                          others ? "This section has no hitch." : "There has been no hitch.");
    }
    if (others) {
        weft_sheet_remark(sheet, weft_show("Other sections have %zu.", others).text);
    }
}

// One that is still in the history, or else in the copy of its hitch.
static uint64_t frame_to_show_of(const weft_view *view, const weft_period *period) {
    const bool peaked = period->kind == WEFT_PERIOD_RISE && !period->ongoing;
    const uint64_t frame = peaked ? period->peak_frame : period->last_frame;
    const weft_range extent = weft_recording_extent(view->feed->recording);
    if (frame < extent.first_frame && period->hitch_frame) {
        return period->hitch_frame;
    }
    return WEFT_MIN(frame, extent.end_frame - 1);
}

static void list_slow_periods(weft_view *view, weft_sheet *sheet) {
    static const weft_sheet_column columns[] = {
        {"Slow period", -12}, {"at", 9}, {"slow", 9}, {"usual", 15}, {"frames", -1}, {NULL, 0},
    };
    weft_period_list list;
    weft_keeper_periods(view->feed->recording->keeper, &list);
    const weft_range section = weft_section_range(view->feed->scope.section);
    weft_periods_keep_within(&list, section);
    if (list.count) {
        weft_sheet_table_with_minor(sheet, columns, 1 << 1 | 1 << 3);
    }
    for (size_t i = list.count; i-- > 0;) {
        const weft_period *period = &list.items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (weft_sheet_clicked(sheet)) {
            weft_request_explanation(view->feed, frame_to_show_of(view, period));
        }
        const weft_line_text every =
            weft_show(", every %llu", (unsigned long long)weft_period_every(period));
        weft_sheet_text(sheet, WEFT_INK_WARNING, weft_period_kind_name(period->kind));
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(period->begin_ns).text);
        weft_sheet_time(sheet, (double)period->slow_ns);
        weft_sheet_time(sheet, (double)period->usual_ns);
        weft_sheet_text(sheet, WEFT_INK_MUTED,
                        weft_show("%llu to %llu%s%s", (unsigned long long)period->first_frame,
                                  (unsigned long long)period->last_frame,
                                  period->beats ? every.text : "",
                                  period->ongoing ? ", so far" : "")
                            .text);
    }
}

static void list_budgets(weft_view *view, weft_sheet *sheet, const weft_budget_check *check) {
    static const weft_sheet_column columns[] = {
        {"Budget", -34}, {"of", -6},          {"measured", 10},     {"limit", 10},
        {"result", -8},  {"frames over", 11}, {"of the limit", -1}, {NULL, 0},
    };
    const bool narrow = weft_rect_width(sheet->area) < weft_ui_cells(view->ui, 40);
    weft_sheet_table_with_minor(sheet, columns, (narrow ? 1u << 1 : 0) | 1 << 4 | 1 << 5 | 1 << 6);
    for (size_t i = 0; i < check->results.count; i++) {
        const weft_limit *limit = &view->feed->verdicts.limits.items[i];
        const weft_budget_result *result = &check->results.items[i];
        const weft_color color = result->broken   ? WEFT_INK_ERROR
                                 : result->frames ? WEFT_INK_TEXT
                                                  : WEFT_INK_FAINT;
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (result->frames && weft_sheet_clicked(sheet)) {
            weft_request_explanation(view->feed, result->worst_frame);
        }
        weft_sheet_text(sheet, color, limit->name);
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_limit_statistic(limit).text);
        weft_sheet_text(sheet, color,
                        result->frames ? weft_show_budgeted(limit, result, result->value).text
                                       : "–");
        weft_sheet_text(sheet, WEFT_INK_MUTED,
                        weft_show_budgeted(limit, result, limit->limit).text);
        weft_sheet_text(sheet, color,
                        result->broken    ? "broken"
                        : result->off.end ? (result->was_muted ? "muted" : "was off")
                        : result->frames  ? "ok"
                                          : "no match");
        weft_sheet_count(sheet, (double)result->frames_over);
        weft_sheet_meter(sheet, result->broken ? 1 : result->value / limit->limit,
                         result->broken ? WEFT_INK_ERROR : WEFT_INK_CPU);
    }
}

static int build_hitches_view(weft_view *view, weft_rect area) {
    hitches_view_state *state = view->state;
    const weft_budget_check *check = weft_scope_budgets(view->feed);
    const weft_sweep *sweep = &view->feed->verdicts.check_sweep;
    const char *hint = check->results.count
                           ? "Click a hitch to explain it, or a budget to explain its worst frame."
                           : "Click a hitch to explain it.";
    weft_scope_toolbar(view, &area,
                       sweep->left.count || sweep->failed
                           ? weft_sweep_progress(sweep, "Checking the budgets").text
                           : hint,
                       view->feed->scope.frames);
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    // A small panel has room for little but the hitches, so they come first.
    if (check->results.count && !view->ui->is_cramped) {
        list_budgets(view, &sheet, check);
    }
    list_slow_periods(view, &sheet);
    const weft_hitch_array hitches = weft_section_hitches(view->feed);
    list_hitches(view, &sheet, &hitches);
    if (check->results.count && view->ui->is_cramped) {
        list_budgets(view, &sheet, check);
    }
    return weft_sheet_end(&sheet);
}

static void release_hitches_view(void *released, weft_memory *memory) {
    hitches_view_state *state = released;
    for (size_t i = 0; i < state->summaries.count; i++) {
        weft_array_release(memory, &state->summaries.items[i].image);
    }
    weft_array_release(memory, &state->summaries);
}

const weft_view_kind weft_hitches_view = {"Hitches",          sizeof(hitches_view_state),
                                          build_hitches_view, release_hitches_view,
                                          .has_strip = true,  .useful_rows = 5};
