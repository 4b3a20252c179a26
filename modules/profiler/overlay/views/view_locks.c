// Locks: how long each was waited for and held, and who kept whom waiting.
#include "overlay/view.h"
#include "query/locks.h"
#include "ui/sheet.h"

enum { LISTED_WAITS = 30 };

typedef struct locks_view_state {
    weft_scope_scan scan;
    weft_range first_pass; // what is left of it
    weft_lock_report locks, adding;
    size_t frame_count, frames_added;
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

// False when out of memory.
static bool read_more_locks(weft_view *view, locks_view_state *state) {
    weft_frames run;
    while (weft_scan_next(view->feed, &state->first_pass, false, &run)) {
        if (!weft_lock_report_add_long_waits(&state->adding, view->memory, run)) {
            return false;
        }
    }
    while (weft_scan_is_over(state->first_pass) &&
           weft_scan_next(view->feed, &state->scan.left, false, &run)) {
        if (!weft_lock_report_add_the_rest(&state->adding, view->memory, run, LISTED_WAITS)) {
            return false;
        }
        state->frames_added += run.count;
    }
    return true;
}

static void add_up_locks(weft_view *view, locks_view_state *state) {
    weft_scope_scan *scan = &state->scan;
    if (weft_scope_scan_restarts(view->feed, scan, 0)) {
        weft_lock_report_clear(&state->adding);
        state->first_pass = scan->frames;
        state->frames_added = 0;
    }
    if (!scan->running) {
        return;
    }
    const bool read = read_more_locks(view, state);
    if (read && !weft_scan_is_over(scan->left)) {
        return;
    }
    const weft_lock_report shown = state->locks;
    scan->running = false;
    state->failed = !read || !weft_lock_report_finish(&state->adding, view->memory,
                                                      view->feed->snapshot.catalog);
    state->locks = state->adding;
    state->adding = shown;
    state->frame_count = state->frames_added;
}

static int build_locks_view(weft_view *view, weft_rect area) {
    locks_view_state *state = view->state;
    add_up_locks(view, state);
    weft_scope_toolbar(
        view, &area, "Waited and held are a frame's worth. Click a wait to see it on the timeline.",
        view->feed->scope.loaded);
    if (state->scan.running && state->scan.urgent) {
        return weft_say_empty(view->ui, area, "Adding up…");
    }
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
    weft_lock_report_release(&state->adding, memory);
}

const weft_view_kind weft_locks_view = {"Locks", sizeof(locks_view_state), build_locks_view,
                                        release_locks_view, .has_strip = true};
