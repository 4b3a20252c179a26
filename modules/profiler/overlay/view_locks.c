// Locks: how long each was waited for and held, and who kept whom waiting.
#include "overlay/sheet.h"

enum { LISTED_WAITS = 30 };

static void list_locks(weft_sheet *sheet, const weft_sheets_state *state) {
    static const weft_sheet_column columns[] = {
        {"Lock", -22},
        {"waited", 9},
        {"longest", 9},
        {"held", 9},
        {"longest", 9},
        {"taken", 8},
        {"contended", 9},
        {"failed", 6},
        {"longest hold taken at", -24},
        {"wait, of the reference", -1},
        {NULL, 0},
    };
    const double frames = (double)WEFT_MAX(state->frame_count, 1);
    const double reference = (double)weft_nanoseconds(sheet->overlay, WEFT_OPTION_REFERENCE_MS);
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < state->locks.locks.count; i++) {
        const weft_lock_summary *lock = &state->locks.locks.items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        weft_sheet_text(sheet, lock->contended ? WEFT_INK_WARNING : WEFT_INK_TEXT,
                        weft_source_of(sheet->overlay, lock->site)->name);
        weft_sheet_time(sheet, (double)lock->wait_ns / frames);
        weft_sheet_time(sheet, (double)lock->max_wait_ns);
        weft_sheet_time(sheet, (double)lock->hold_ns / frames);
        weft_sheet_time(sheet, (double)lock->max_hold_ns);
        weft_sheet_count(sheet, (double)lock->acquisitions);
        weft_sheet_count(sheet, (double)lock->contended);
        weft_sheet_count(sheet, (double)lock->failed);
        weft_sheet_text(
            sheet, WEFT_INK_MUTED,
            weft_show_place(weft_source_of(sheet->overlay, lock->longest_hold_site)).text);
        weft_sheet_meter(sheet, (double)lock->wait_ns / frames / reference, WEFT_INK_WARNING);
    }
}

static weft_line_text name_lock_user(weft_overlay *overlay, const weft_lock_span *span) {
    const char *zone = weft_source_of(overlay, span->zone)->name;
    return weft_show("%s%s%s", weft_name_track_id(overlay, span->track).text, *zone ? " in " : "",
                     zone);
}

static void list_longest_waits(weft_sheet *sheet, const weft_lock_report *report) {
    static const weft_sheet_column columns[] = {
        {"Longest waits", -22}, {"blocked", 9},   {"at", 9}, {"waiter", -32},
        {"holder", -32},        {"taken at", -1}, {NULL, 0},
    };
    weft_overlay *overlay = sheet->overlay;
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < WEFT_MIN(report->blocks.count, LISTED_WAITS); i++) {
        const weft_lock_block *block = &report->blocks.items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (weft_sheet_clicked(sheet)) {
            const int64_t begin = WEFT_MIN(block->waiter.begin, block->holder.begin);
            const int64_t margin = (block->waiter.end - begin) / 4;
            weft_timeline_show(overlay, begin - margin, block->waiter.end + margin);
        }
        weft_sheet_text(sheet, WEFT_INK_TEXT, weft_source_of(overlay, block->waiter.site)->name);
        weft_sheet_time(sheet, (double)block->ns);
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(block->waiter.begin).text);
        weft_sheet_text(sheet, WEFT_INK_TEXT, name_lock_user(overlay, &block->waiter).text);
        weft_sheet_text(sheet, WEFT_INK_TEXT, name_lock_user(overlay, &block->holder).text);
        weft_sheet_text(sheet, WEFT_INK_MUTED,
                        weft_show_place(weft_source_of(overlay, block->holder.site)).text);
    }
    if (!report->blocks.count) {
        weft_sheet_remark(sheet, "Nothing waited for a lock that was held.");
    }
}

int weft_locks_build(weft_overlay *overlay, weft_rect area) {
    weft_sheets_state *state = &overlay->views.sheets;
    if (weft_feed_due(overlay, &state->refresh, WEFT_VIEW_LOCKS)) {
        state->failed =
            !weft_locks_report(overlay->feed.scope.frames, overlay->memory, &state->locks);
        state->frame_count = overlay->feed.scope.frames.count;
    }
    weft_scope_toolbar(
        overlay, &area,
        "Waited and held are a frame's worth. Click a wait to see it on the timeline.");
    if (state->failed || !state->locks.locks.count) {
        return weft_say_empty(&overlay->ui, area,
                              state->failed ? "The memory budget has no room for this view."
                                            : "No marked lock was taken in these frames.");
    }
    weft_sheet sheet = weft_sheet_begin(overlay, area);
    list_locks(&sheet, state);
    list_longest_waits(&sheet, &state->locks);
    return weft_sheet_end(&sheet);
}
