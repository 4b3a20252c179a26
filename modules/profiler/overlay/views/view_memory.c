// Memory: each pool's live bytes and churn, by the zone that allocated, and the largest
// allocations.
#include "overlay/view.h"
#include "query/pools.h"
#include "ui/sheet.h"

enum { LARGEST_ALLOCATIONS = 12 };

typedef struct memory_view_state {
    weft_scope_scan scan;
    weft_pool_list pools, adding;
    weft_allocation largest[LARGEST_ALLOCATIONS];
    size_t largest_count, frame_count, frames_added;
    bool failed;
    int scroll;
} memory_view_state;

static const char *name_allocating_zone(const weft_view *view, uint32_t zone) {
    return zone ? weft_name_of(view, zone) : "outside any zone";
}

// A sign before each figure says that it is a least or a rough one.
static void show_live_figures(weft_sheet *sheet, const weft_pool_account *account) {
    const weft_pool_state state = account->state;
    if (state == WEFT_POOL_EXACT) {
        weft_sheet_bytes(sheet, (double)account->live_bytes);
        weft_sheet_count(sheet, (double)account->live_count);
        weft_sheet_bytes(sheet, (double)account->peak_bytes);
        return;
    }
    const weft_short_text figures[] = {weft_format_bytes((double)account->live_bytes),
                                       weft_show_value((double)account->live_count, 0),
                                       weft_format_bytes((double)account->peak_bytes)};
    for (size_t i = 0; i < WEFT_COUNT_OF(figures); i++) {
        const char *sign = state == WEFT_POOL_INEXACT ? "~" : ">=";
        const bool unknown = state == WEFT_POOL_OFF && i < 2;
        weft_sheet_text(sheet, WEFT_INK_WARNING,
                        unknown ? "off" : weft_show("%s%s", sign, figures[i].text).text);
    }
}

static void explain_pool_states(weft_sheet *sheet, const memory_view_state *state) {
    static const char *const meanings[WEFT_POOL_STATES] = {
        [WEFT_POOL_PARTIAL] = ">= leaves some allocations out: the pool was off, or had too many.",
        [WEFT_POOL_INEXACT] = "~ may be too low or too high, because marks were lost.",
        [WEFT_POOL_OFF] = "A pool that is off records nothing. The Channels menu switches it."};
    bool seen[WEFT_POOL_STATES] = {0};
    for (size_t i = 0; i < state->pools.count; i++) {
        seen[state->pools.items[i].account.state] = true;
    }
    for (size_t i = WEFT_POOL_PARTIAL; i < WEFT_POOL_STATES; i++) {
        if (seen[i]) {
            weft_sheet_remark(sheet, meanings[i]);
        }
    }
}

static void list_pools(weft_view *view, weft_sheet *sheet, const memory_view_state *state) {
    static const weft_sheet_column columns[] = {
        {"Pool, by zone", -30},      {"live", 12},      {"blocks", 11}, {"peak", 12},
        {"allocations", 11},         {"allocated", 10}, {"frees", 8},   {"freed", 10},
        {"share of live bytes", -1}, {NULL, 0},
    };
    const double frames = (double)WEFT_MAX(state->frame_count, 1);
    double all_bytes = 0;
    for (size_t i = 0; i < state->pools.count; i++) {
        const weft_pool_account *account = &state->pools.items[i].account;
        all_bytes += account->zone == WEFT_WHOLE_POOL ? (double)account->live_bytes : 0;
    }
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < state->pools.count; i++) {
        const weft_pool_row *row = &state->pools.items[i];
        const bool whole = row->account.zone == WEFT_WHOLE_POOL;
        if (!(whole || row->account.live_count || row->allocations || row->frees) ||
            !weft_sheet_row(sheet)) {
            continue;
        }
        const weft_source *pool = weft_source_of(view, row->account.pool);
        weft_offer_zone_row(view, whole ? 0 : row->account.zone, sheet->row);
        weft_sheet_text(
            sheet, whole ? WEFT_INK_BRIGHT : WEFT_INK_MUTED,
            whole ? pool->name
                  : weft_show("  %s", name_allocating_zone(view, row->account.zone)).text);
        show_live_figures(sheet, &row->account);
        weft_sheet_count(sheet, (double)row->allocations / frames);
        weft_sheet_bytes(sheet, (double)row->allocated_bytes / frames);
        weft_sheet_count(sheet, (double)row->frees / frames);
        weft_sheet_bytes(sheet, (double)row->freed_bytes / frames);
        weft_sheet_meter(sheet, (double)row->account.live_bytes / WEFT_MAX(all_bytes, 1),
                         weft_mix(weft_source_hue(pool, 0), WEFT_INK_PANEL, whole ? 0 : 45));
    }
}

static void list_largest_allocations(weft_view *view, weft_sheet *sheet,
                                     const memory_view_state *state) {
    static const weft_sheet_column columns[] = {
        {"Largest live allocations", -30},
        {"size", 10},
        {"made at", 9},
        {"address", 18},
        {"in", -1},
        {NULL, 0},
    };
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < state->largest_count; i++) {
        const weft_allocation *allocation = &state->largest[i];
        if (weft_sheet_row(sheet)) {
            if (allocation->stack && weft_ui_hovers(sheet->ui, sheet->row)) {
                weft_tip_begin(sheet->ui, 0, weft_format_bytes((double)allocation->bytes).text, "");
                weft_tip_add_stack(view, allocation->stack);
            }
            weft_sheet_text(sheet, WEFT_INK_TEXT, weft_name_of(view, allocation->pool));
            weft_sheet_bytes(sheet, (double)allocation->bytes);
            weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(allocation->time).text);
            weft_sheet_text(sheet, WEFT_INK_MUTED,
                            weft_show("0x%llx", (unsigned long long)allocation->address).text);
            weft_sheet_text(sheet, WEFT_INK_TEXT, name_allocating_zone(view, allocation->zone));
        }
    }
}

static void show_added_pools(weft_view *view, memory_view_state *state) {
    const weft_pool_list shown = state->pools;
    state->scan.running = false;
    state->failed = !weft_pools_finish(view->memory, &state->adding);
    state->pools = state->adding;
    state->adding = shown;
    state->frame_count = state->frames_added;
    state->largest_count = weft_pool_ledger_largest(&view->feed->recording->history->pools,
                                                    state->largest, LARGEST_ALLOCATIONS);
}

static void add_up_pools(weft_view *view, memory_view_state *state) {
    weft_scope_scan *scan = &state->scan;
    if (weft_scope_scan_restarts(view->feed, scan, 0)) {
        state->failed =
            !weft_pools_start(view->feed->recording->history, view->memory, &state->adding);
        state->frames_added = 0;
        scan->running = !state->failed;
    }
    for (weft_frames run; scan->running && weft_scan_next(view->feed, &scan->left, false, &run);) {
        weft_pools_add(run, &state->adding);
        state->frames_added += run.count;
    }
    if (scan->running && weft_scan_is_over(scan->left)) {
        show_added_pools(view, state);
    }
}

static int build_memory_view(weft_view *view, weft_rect area) {
    memory_view_state *state = view->state;
    add_up_pools(view, state);
    weft_scope_toolbar(view, &area,
                       "Live figures are the latest; allocations and frees are a frame's worth.",
                       view->feed->scope.loaded);
    if (state->scan.running && state->scan.urgent) {
        return weft_say_empty(view->ui, area, "Adding up…");
    }
    if (state->failed || !state->pools.count) {
        return weft_say_empty(view->ui, area,
                              state->failed ? "The memory budget has no room for this view."
                                            : "No allocation has been marked with WEFT_ALLOC.");
    }
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    list_pools(view, &sheet, state);
    explain_pool_states(&sheet, state);
    list_largest_allocations(view, &sheet, state);
    return weft_sheet_end(&sheet);
}

static void release_memory_view(void *released, weft_memory *memory) {
    memory_view_state *state = released;
    weft_array_release(memory, &state->pools);
    weft_array_release(memory, &state->adding);
}

const weft_view_kind weft_memory_view = {"Memory", sizeof(memory_view_state), build_memory_view,
                                         release_memory_view, .has_strip = true};
