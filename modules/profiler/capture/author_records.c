// Sections, channel switches, budgets, hitches and held plots as bytes.
#include "capture/author_records.h"

#include "capture/format.h"

#include <math.h>

// Those whose frames are all missing are written too, so that a gate knows what it has not seen.
void weft_put_section_of(weft_buffer *out, weft_author_progress *progress, weft_history *history,
                         uint64_t frame) {
    weft_section_info section;
    uint64_t next = WEFT_MIN(WEFT_MAX(progress->section.first_frame, progress->first_frame), frame);
    do {
        section = weft_sections_at(&history->sections, next);
        if (section.first_frame != progress->section.first_frame ||
            section.site != progress->section.site) {
            progress->section = section;
            weft_put_number(out, section.first_frame);
            weft_put_number(out, section.site);
        }
        next = section.end_frame;
    } while (next <= frame);
}

static uint32_t take_known_site(weft_cursor *in, const weft_capture *capture) {
    return (uint32_t)weft_take_at_most(in, weft_catalog_count(&capture->catalog) - 1);
}

bool weft_take_sections(weft_cursor *in, weft_capture *capture) {
    while (weft_cursor_has_more(in)) {
        weft_section_start start = {.frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER)};
        start.name = take_known_site(in, capture);
        if (!in->failed && !weft_sections_add(&capture->history.sections, start)) {
            return false;
        }
    }
    return true;
}

static void put_switch_list(weft_buffer *out, weft_channel_switch *latest, weft_switches *list,
                            uint32_t site_count) {
    weft_channel_switch change = *latest;
    while (weft_switches_next(list, &change) && change.site < site_count) {
        *latest = change;
        weft_put_number(out, change.frame);
        weft_put_number(out, change.site);
        weft_put_number(out, change.on);
    }
}

void weft_put_switches(weft_buffer *out, weft_author_progress *progress, weft_history *history,
                       uint32_t site_count) {
    put_switch_list(out, &progress->change, &history->switches, site_count);
    put_switch_list(out, &progress->mute, &history->mutes, site_count);
}

bool weft_take_switches(weft_cursor *in, weft_capture *capture) {
    while (weft_cursor_has_more(in)) {
        const uint64_t frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
        const weft_site *site = weft_catalog_site(&capture->catalog, take_known_site(in, capture));
        const bool on = weft_take_at_most(in, 1);
        const bool is_mute = site->kind == WEFT_SITE_PATTERN;
        weft_switches *list = is_mute ? &capture->history.mutes : &capture->history.switches;
        in->failed |= !is_mute && site->kind != WEFT_SITE_CHANNEL;
        if (!in->failed && !weft_switches_add(list, frame, site, on)) {
            return false;
        }
    }
    return true;
}

static void put_double(weft_buffer *out, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    weft_put_number(out, bits);
}

static double take_finite_double(weft_cursor *in) {
    const uint64_t bits = weft_take_number(in);
    double number;
    memcpy(&number, &bits, sizeof number);
    in->failed |= !isfinite(number);
    return number;
}

typedef struct budget_writing {
    weft_buffer *out;
    weft_author_progress *progress;
} budget_writing;

static void put_budgets_from(void *context, uint64_t frame, const weft_limit_list *limits) {
    const budget_writing *writing = context;
    weft_buffer *out = writing->out;
    if (frame < writing->progress->budgets_frame) {
        return;
    }
    writing->progress->budgets_frame = frame;
    weft_put_number(out, frame);
    weft_put_number(out, limits->count);
    for (const weft_limit *limit = limits->items; limit < limits->items + limits->count; limit++) {
        weft_put_number(out, limit->kind);
        weft_put_string(out, limit->name);
        weft_put_number(out, (uint64_t)limit->line);
        put_double(out, limit->limit);
        put_double(out, limit->percentile);
    }
}

void weft_put_budgets(weft_buffer *out, weft_author_progress *progress, weft_keeper *keeper) {
    const uint64_t changes = atomic_load(&keeper->budget_changes);
    if (changes != progress->budget_changes) {
        progress->budget_changes = changes;
        weft_keeper_each_limits(keeper, put_budgets_from, &(budget_writing){out, progress});
    }
}

static bool take_limits(weft_cursor *in, weft_memory *memory, weft_limit_list *limits) {
    for (uint64_t left = weft_take_at_most(in, WEFT_MAX_BUDGETS); left && !in->failed; left--) {
        weft_limit limit = {.kind = (weft_budget_kind)weft_take_at_most(in, WEFT_BUDGET_PLOT)};
        weft_take_string(in, limit.name, WEFT_MAX_BUDGET_NAME);
        limit.line = (int)weft_take_at_most(in, INT32_MAX);
        limit.limit = take_finite_double(in);
        limit.percentile = take_finite_double(in);
        in->failed |= !(limit.percentile > 0 && limit.percentile <= 100) ||
                      (limit.kind != WEFT_BUDGET_PLOT && limit.limit < 0);
        if (!weft_array_append(memory, limits, limit)) {
            return false;
        }
    }
    return true;
}

bool weft_take_budgets(weft_cursor *in, weft_capture *capture) {
    weft_limit_list limits = {0};
    bool stored = true;
    while (stored && weft_cursor_has_more(in)) {
        const uint64_t frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
        limits.count = 0;
        stored = take_limits(in, &capture->memory, &limits);
        if (stored && !in->failed) {
            stored = weft_keeper_set_limits(&capture->keeper, frame, &limits);
        }
    }
    weft_array_release(&capture->memory, &limits);
    return stored;
}

void weft_put_hitches(weft_buffer *out, weft_keeper *keeper, weft_range range, bool with_kept) {
    weft_hitch_array hitches = {0};
    out->failed |= !weft_keeper_hitches(keeper, (weft_range){.end_frame = range.end_frame},
                                        out->memory, &hitches);
    size_t count = 0;
    for (size_t i = 0; i < hitches.count; i++) {
        if (hitches.items[i].frame >= range.first_frame || (with_kept && hitches.items[i].copied)) {
            hitches.items[count++] = hitches.items[i];
        }
    }
    hitches.count = count;
    weft_put_number(out, hitches.count);
    for (const weft_hitch *hitch = hitches.items; hitch < hitches.items + hitches.count; hitch++) {
        const uint64_t fields[] = {hitch->frame,
                                   (uint64_t)hitch->begin_ns,
                                   (uint64_t)hitch->duration_ns,
                                   (uint64_t)hitch->median_ns,
                                   (uint64_t)hitch->excess_ns,
                                   hitch->reason,
                                   hitch->slow_frames};
        for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
            weft_put_number(out, fields[i]);
        }
        weft_put_string(out, hitch->text);
    }
    weft_array_release(out->memory, &hitches);
}

static int64_t take_hitch_time(weft_cursor *in) {
    return (int64_t)weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
}

bool weft_take_hitches(weft_cursor *in, weft_capture *capture) {
    weft_hitch_array *hitches = &capture->keeper.hitches;
    hitches->count = 0;
    capture->lists_hitches = true;
    for (uint64_t left = weft_take_at_most(in, WEFT_MAX_HITCHES); left && !in->failed; left--) {
        weft_hitch hitch = {.frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER)};
        hitch.begin_ns = take_hitch_time(in);
        hitch.duration_ns = take_hitch_time(in);
        hitch.median_ns = take_hitch_time(in);
        hitch.excess_ns = take_hitch_time(in);
        hitch.reason = (weft_hitch_reason)weft_take_at_most(in, WEFT_HITCH_REQUESTED);
        hitch.slow_frames = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        weft_take_string(in, hitch.text, sizeof hitch.text - 1);
        in->failed |= hitches->count && hitch.frame <= hitches->items[hitches->count - 1].frame;
        if (!weft_array_append(&capture->memory, hitches, hitch)) {
            return false;
        }
    }
    return true;
}

void weft_put_held_plots(weft_buffer *out, const weft_block *block) {
    for (uint32_t i = 0; i < block->held_count; i++) {
        weft_put_number(out, block->held[i].site);
        put_double(out, block->held[i].value);
        weft_put_number(out, block->held[i].set != 0);
    }
}

bool weft_take_held_plots(weft_cursor *in, weft_capture *capture) {
    weft_held_plots *held = &capture->history.held;
    held->count = 0;
    while (weft_cursor_has_more(in)) {
        const weft_site *site = weft_catalog_site(&capture->catalog, take_known_site(in, capture));
        weft_held_plot plot = {.site = site->canonical};
        plot.value = take_finite_double(in);
        plot.set = (uint32_t)weft_take_at_most(in, 1);
        in->failed |= site->kind != WEFT_SITE_PLOT;
        if (!in->failed && !weft_held_plots_set(held, &capture->memory, plot, NULL)) {
            return false;
        }
    }
    return true;
}
