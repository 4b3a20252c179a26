// Locks: how long each was waited for and held, and who kept whom waiting.
#include "overlay/view.h"
#include "query/locks.h"
#include "ui/sheet.h"

enum { LISTED_WAITS = 30 };

typedef struct locks_view_state {
    weft_refresh refresh;
    weft_lock_report locks;
    size_t frame_count;
    bool failed;
    int scroll;
} locks_view_state;

static void list_locks(weft_view *view, weft_sheet *sheet, const locks_view_state *state) {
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
    const double reference = (double)weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < state->locks.locks.count; i++) {
        const weft_lock_summary *lock = &state->locks.locks.items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        weft_sheet_text(sheet, lock->contended ? WEFT_INK_WARNING : WEFT_INK_TEXT,
                        weft_name_of(view, lock->site));
        weft_sheet_time(sheet, (double)lock->wait_ns / frames);
        weft_sheet_time(sheet, (double)lock->max_wait_ns);
        weft_sheet_time(sheet, (double)lock->hold_ns / frames);
        weft_sheet_time(sheet, (double)lock->max_hold_ns);
        weft_sheet_count(sheet, (double)lock->acquisitions);
        weft_sheet_count(sheet, (double)lock->contended);
        weft_sheet_count(sheet, (double)lock->failed);
        weft_sheet_text(sheet, WEFT_INK_MUTED,
                        weft_show_place(weft_source_of(view, lock->longest_hold_site)).text);
        weft_sheet_meter(sheet, (double)lock->wait_ns / frames / reference, WEFT_INK_WARNING);
    }
}

static weft_line_text name_lock_user(weft_view *view, const weft_lock_span *span) {
    const char *zone = weft_name_of(view, span->zone);
    return weft_show("%s%s%s", weft_name_track_id(view->feed, span->track).text,
                     *zone ? " in " : "", zone);
}

static void list_longest_waits(weft_view *view, weft_sheet *sheet, const weft_lock_report *report) {
    static const weft_sheet_column columns[] = {
        {"Longest waits", -22}, {"blocked", 9},   {"at", 9}, {"waiter", -32},
        {"holder", -32},        {"taken at", -1}, {NULL, 0},
    };
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < WEFT_MIN(report->blocks.count, LISTED_WAITS); i++) {
        const weft_lock_block *block = &report->blocks.items[i];
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (weft_sheet_clicked(sheet)) {
            const int64_t begin = WEFT_MIN(block->waiter.begin, block->holder.begin);
            const int64_t margin = (block->waiter.end - begin) / 4;
            weft_timeline_show(view, begin - margin, block->waiter.end + margin);
        }
        weft_sheet_text(sheet, WEFT_INK_TEXT, weft_name_of(view, block->waiter.site));
        weft_sheet_time(sheet, (double)block->ns);
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(block->waiter.begin).text);
        weft_sheet_text(sheet, WEFT_INK_TEXT, name_lock_user(view, &block->waiter).text);
        weft_sheet_text(sheet, WEFT_INK_TEXT, name_lock_user(view, &block->holder).text);
        weft_sheet_text(sheet, WEFT_INK_MUTED,
                        weft_show_place(weft_source_of(view, block->holder.site)).text);
    }
    if (!report->blocks.count) {
        weft_sheet_remark(sheet, "Nothing waited for a lock that was held.");
    }
}

static int build_locks_view(weft_view *view, weft_rect area) {
    locks_view_state *state = view->state;
    if (weft_feed_due(view->feed, &state->refresh, 0)) {
        state->failed = !weft_locks_report(view->feed->scope.loaded, view->memory, &state->locks);
        state->frame_count = view->feed->scope.loaded.count;
    }
    weft_scope_toolbar(
        view, &area, "Waited and held are a frame's worth. Click a wait to see it on the timeline.",
        view->feed->scope.loaded);
    if (state->failed || !state->locks.locks.count) {
        return weft_say_empty(view->ui, area,
                              state->failed ? "The memory budget has no room for this view."
                                            : "No marked lock was taken in these frames.");
    }
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    list_locks(view, &sheet, state);
    list_longest_waits(view, &sheet, &state->locks);
    return weft_sheet_end(&sheet);
}

static void release_locks_view(void *released, weft_memory *memory) {
    locks_view_state *state = released;
    weft_lock_report_release(&state->locks, memory);
}

const weft_view_kind weft_locks_view = {"Locks", sizeof(locks_view_state), build_locks_view,
                                        release_locks_view, .has_strip = true};
