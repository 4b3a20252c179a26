// Hitches, each with its first cause, and the budgets; and the HUD's word on both.
#include "history/thumbnail.h"
#include "overlay/sheet.h"

enum { MOST_HUD_BUDGETS = 4, HUD_HITCH_SECONDS = 10 };

static void copy_hitch_image(weft_overlay *overlay, weft_hitch_summary *summary,
                             const weft_thumbnail *image) {
    const size_t bytes =
        image ? sizeof *image + weft_thumbnail_bytes(image->width, image->height) : 0;
    const size_t words = bytes / sizeof *summary->image.items;
    summary->image.count = weft_array_reserve(overlay->memory, &summary->image, words) ? words : 0;
    if (image && summary->image.count) {
        memcpy(summary->image.items, image, bytes);
    }
}

static void summarise_hitch(weft_overlay *overlay, weft_hitch_summary *summary) {
    weft_snapshot snapshot = {0};
    size_t index;
    weft_findings *findings = weft_memory_allocate_zeroed(overlay->memory, sizeof *findings);
    const bool present =
        weft_recording_pin_frame(overlay->recording, &snapshot, summary->frame, &index);
    const bool made =
        present && findings && weft_findings_make(findings, overlay->memory, &snapshot, index);
    copy_hitch_image(overlay, summary, present ? weft_snapshot_image(&snapshot, index) : NULL);
    summary->found = made && findings->verdict == WEFT_VERDICT_FOUND;
    if (summary->found) {
        const weft_cause *cause = findings->causes;
        weft_text_copy(summary->text, sizeof summary->text,
                       weft_show("+%s %s%s%s on %s", weft_show_time((double)cause->extra_ns).text,
                                 cause->channel, *cause->channel ? "/" : "", cause->name,
                                 cause->track)
                           .text);
    } else {
        weft_text_copy(summary->text, sizeof summary->text,
                       !present                                  ? "no longer in memory"
                       : !made                                   ? "no memory to explain it"
                       : findings->verdict == WEFT_VERDICT_USUAL ? "no slower than usual"
                       : findings->verdict == WEFT_VERDICT_IDLE  ? "it idled longer"
                                                                 : "none stands out");
    }
    if (findings) {
        weft_findings_release(findings, overlay->memory);
    }
    weft_memory_release(overlay->memory, findings, sizeof *findings);
    weft_snapshot_release(&snapshot);
}

// Makes at most one a draw, and none until the frame's GPU results have had time to come.
static const weft_hitch_summary *summary_of_hitch(weft_overlay *overlay, const weft_hitch *hitch,
                                                  bool *may_make) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    weft_hitch_summary *slot = NULL;
    for (size_t i = 0; i < diagnosis->summaries.count; i++) {
        weft_hitch_summary *summary = &diagnosis->summaries.items[i];
        if (summary->frame == hitch->frame) {
            return summary;
        }
        slot = slot || weft_hitches_find(&diagnosis->hitches, summary->frame) ? slot : summary;
    }
    const bool settled = overlay->capture || hitch->copied ||
                         atomic_load(&overlay->session->collector.frames_marked) >
                             hitch->frame + WEFT_FRAMES_AWAITING_GPU;
    if (!*may_make || !settled ||
        !(slot = slot ? slot : weft_array_push(overlay->memory, &diagnosis->summaries))) {
        return NULL;
    }
    *may_make = false;
    slot->frame = hitch->frame;
    summarise_hitch(overlay, slot);
    return slot;
}

static void list_hitches(weft_sheet *sheet, const weft_hitch_array *hitches) {
    static const weft_sheet_column columns[] = {
        {"Hitch", -12}, {"at", 9},      {"took", 9},          {"running median", 15},
        {"frames", 6},  {"cause", -44}, {"kept because", -1}, {NULL, 0},
    };
    bool may_summarise = sheet->overlay->drawing;
    weft_sheet_table(sheet, columns);
    for (size_t i = hitches->count; i-- > 0;) {
        const weft_hitch *hitch = &hitches->items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (weft_sheet_clicked(sheet)) {
            weft_request_explanation(sheet->overlay, hitch->frame);
        }
        const weft_hitch_summary *summary = summary_of_hitch(sheet->overlay, hitch, &may_summarise);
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
        weft_sheet_text(sheet, summary && summary->found ? WEFT_INK_TEXT : WEFT_INK_FAINT,
                        summary ? summary->text : "…");
        weft_sheet_text(sheet, WEFT_INK_MUTED, hitch->text);
    }
    if (!hitches->count) {
        weft_sheet_remark(sheet, "There has been no hitch.");
    }
}

static weft_short_text show_budgeted(const weft_limit *limit, const weft_budget_result *result,
                                     double value) {
    return limit->kind == WEFT_BUDGET_PLOT ? weft_show_value(value, result->style)
                                           : weft_show_time(value);
}

static void list_budgets(weft_sheet *sheet, const weft_budget_check *check) {
    static const weft_sheet_column columns[] = {
        {"Budget", -34}, {"of", -6},          {"measured", 10},     {"limit", 10},
        {"result", -8},  {"frames over", 11}, {"of the limit", -1}, {NULL, 0},
    };
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < check->results.count; i++) {
        const weft_limit *limit = &sheet->overlay->diagnosis.limits.items[i];
        const weft_budget_result *result = &check->results.items[i];
        const weft_color color = result->broken   ? WEFT_INK_ERROR
                                 : result->frames ? WEFT_INK_TEXT
                                                  : WEFT_INK_FAINT;
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (result->frames && weft_sheet_clicked(sheet)) {
            weft_request_explanation(sheet->overlay, result->worst_frame);
        }
        weft_sheet_text(sheet, color, limit->name);
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_limit_statistic(limit).text);
        weft_sheet_text(sheet, color,
                        result->frames ? show_budgeted(limit, result, result->value).text : "–");
        weft_sheet_text(sheet, WEFT_INK_MUTED, show_budgeted(limit, result, limit->limit).text);
        weft_sheet_text(sheet, color,
                        result->broken   ? "broken"
                        : result->frames ? "ok"
                                         : "no match");
        weft_sheet_count(sheet, (double)result->frames_over);
        weft_sheet_meter(sheet, result->broken ? 1 : result->value / limit->limit,
                         result->broken ? WEFT_INK_ERROR : WEFT_INK_CPU);
    }
}

int weft_hitches_build(weft_overlay *overlay, weft_rect area) {
    const weft_budget_check *check = weft_scope_budgets(overlay);
    weft_scope_toolbar(overlay, &area,
                       check->results.count
                           ? "Click a hitch to explain it, or a budget to explain its worst frame."
                           : "Click a hitch to explain it.");
    weft_sheet sheet = weft_sheet_begin(overlay, area);
    if (check->results.count) {
        list_budgets(&sheet, check);
    }
    list_hitches(&sheet, weft_shown_hitches(overlay));
    return weft_sheet_end(&sheet);
}

static void write_hud_alert(weft_ui *ui, weft_rect row, const char *name, const char *figure,
                            const char *limit) {
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_FAINT, limit);
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_ERROR, figure) - ui->pad;
    weft_write(&ui->canvas, row, WEFT_INK_TEXT, name);
}

// The worst of the last few seconds of the frames being shown.
static const weft_hitch *hitch_for_hud(weft_overlay *overlay, int64_t *age_ns) {
    const weft_snapshot *snapshot = &overlay->feed.snapshot;
    const weft_hitch *hitch = weft_hitches_worst_recent(weft_shown_hitches(overlay));
    if (!hitch || !snapshot->frames.count) {
        return NULL;
    }
    *age_ns = snapshot->frames.items[snapshot->frames.count - 1].end - hitch->begin_ns;
    return *age_ns >= 0 && *age_ns < HUD_HITCH_SECONDS * INT64_C(1000000000) ? hitch : NULL;
}

void weft_hud_alerts(weft_overlay *overlay, weft_rect panel) {
    weft_ui *ui = &overlay->ui;
    const weft_budget_check *check = weft_scope_budgets(overlay);
    int64_t age_ns = 0;
    const weft_hitch *hitch = hitch_for_hud(overlay, &age_ns);
    const size_t named = check->broken > MOST_HUD_BUDGETS ? MOST_HUD_BUDGETS - 1 : check->broken;
    const int lines = (hitch != NULL) + (int)WEFT_MIN(check->broken, MOST_HUD_BUDGETS);
    const int height = lines * ui->row + ui->pad;
    const bool above = weft_choice(overlay, WEFT_OPTION_CORNER) & WEFT_CORNER_BOTTOM;
    panel.y0 = above ? panel.y0 - ui->pad / 2 - height : panel.y1 + ui->pad / 2;
    panel.y1 = panel.y0 + height;
    if (!lines || panel.y0 < 0 || panel.y1 > ui->screen.y1) {
        return;
    }
    weft_fill(&ui->canvas, panel, weft_panel_color(overlay));
    weft_stroke(&ui->canvas, panel, ui->line, weft_mix(WEFT_INK_ERROR, WEFT_INK_PANEL, 45));
    weft_rect inside = weft_rect_inset(panel, ui->pad, ui->pad / 2);
    if (hitch) {
        write_hud_alert(ui, weft_cut_top(&inside, ui->row),
                        weft_show("Hitch %d s ago", (int)(age_ns / 1000000000)).text,
                        weft_show_time((double)hitch->duration_ns).text, "");
    }
    for (size_t i = 0, shown = 0; shown < named; i++) {
        const weft_limit *limit = &overlay->diagnosis.limits.items[i];
        const weft_budget_result *result = &check->results.items[i];
        if (result->broken) {
            shown++;
            write_hud_alert(
                ui, weft_cut_top(&inside, ui->row),
                weft_show("%s %s",
                          result->site ? weft_source_of(overlay, result->site)->name : limit->name,
                          weft_limit_statistic(limit).text)
                    .text,
                show_budgeted(limit, result, result->value).text,
                weft_show(" > %s", limit->kind == WEFT_BUDGET_PLOT
                                       ? weft_show_value(limit->limit, result->style).text
                                       : weft_show_round_time(limit->limit).text)
                    .text);
        }
    }
    if (named < check->broken) {
        weft_write(&ui->canvas, inside, WEFT_INK_MUTED,
                   weft_show("and %zu more over budget", check->broken - named).text);
    }
}
