// Adds up each track's columns. A span's time is taken from its parent's self time.
#include "query/zone_summary.h"

#include "base/map.h"
#include "base/text.h"
#include "query/call.h"

typedef struct summary_row {
    weft_zone_summary summary;
    weft_distribution calls;
} summary_row;

typedef struct summary_work {
    const weft_snapshot *snapshot;
    weft_memory *memory;
    weft_map left_out; // tracks, by id
    WEFT_ARRAY(summary_row) rows;
    WEFT_ARRAY(uint32_t) row_of_site; // an index plus 1
    // Where the work stands:
    const weft_block *block;
    const weft_track *track;
    weft_span_place place;
    bool in_last_block;
} summary_work;

// Gives each site in the block a row, so that nothing moves while its spans are added.
static bool prepare_summary_rows(summary_work *work) {
    uint32_t *row_of_site = work->row_of_site.items;
    for (uint32_t i = 0; i < work->block->total_count; i++) {
        const uint32_t site = work->block->totals[i].site;
        const uint32_t canonical = weft_catalog_canonical(work->snapshot->catalog, site);
        if (!row_of_site[canonical]) {
            const summary_row row = {.summary = {.site = canonical, .gpu = work->place.gpu}};
            if (!weft_array_append(work->memory, &work->rows, row)) {
                return false;
            }
            row_of_site[canonical] = (uint32_t)work->rows.count;
        }
        row_of_site[site] = row_of_site[canonical];
    }
    return true;
}

static inline summary_row *row_of_span(const summary_work *work, const weft_span *span) {
    return &work->rows.items[work->row_of_site.items[weft_span_site(span)] - 1];
}

// For a span that is only part of its call, or whose call is not counted or not whole.
static bool add_unusual_call(summary_work *work, summary_row *row, const weft_span *span,
                             int64_t running) {
    row->summary.count += !(span->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_UNCOUNTED));
    row->summary.open += work->in_last_block && (span->what & WEFT_SPAN_CONTINUES);
    if (span->what & (WEFT_SPAN_CONTINUES | WEFT_SPAN_BROKEN)) {
        return true;
    }
    if (span->what & WEFT_SPAN_CONTINUED) {
        const weft_whole_call call = weft_call_at(work->snapshot, work->place);
        if (call.flags) {
            return true;
        }
        running = call.running_ns;
    }
    return weft_distribution_add(&row->calls, work->memory, running);
}

static bool summarise_depth(summary_work *work, uint32_t depth) {
    const uint32_t unusual =
        WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES | WEFT_SPAN_BROKEN | WEFT_SPAN_UNCOUNTED;
    const weft_block *block = work->block;
    const weft_spans spans = weft_block_column(block, work->track, depth);
    const weft_span *next_parent = weft_block_column(block, work->track, depth - 1).items;
    const bool fiber = work->track->kind == WEFT_TRACK_FIBER;
    summary_row *parent = NULL;
    bool added = true;
    work->place.depth = depth;
    for (uint32_t i = 0; added && i < spans.count; i++) {
        const weft_span *span = &spans.items[i];
        const int64_t begin = weft_span_begin(block, span), end = weft_span_end(block, span);
        const int64_t running =
            fiber ? weft_track_running_ns(block, work->track, begin, end) : end - begin;
        if (depth > 1 && (span->what & WEFT_SPAN_FIRST_CHILD)) {
            while (!(next_parent->what & WEFT_SPAN_PARENT)) {
                next_parent++;
            }
            parent = row_of_span(work, next_parent++);
        }
        if (parent) {
            parent->summary.self_ns -= running;
        }
        summary_row *row = row_of_span(work, span);
        row->summary.total_ns += running;
        row->summary.self_ns += running;
        row->summary.suspended_ns += end - begin - running;
        if (WEFT_UNLIKELY(span->what & unusual)) {
            work->place.index = i;
            added = add_unusual_call(work, row, span, running);
        } else {
            row->summary.count++;
            added = weft_distribution_add(&row->calls, work->memory, running);
        }
    }
    return added;
}

// The time that a thread spends in a fiber is not the self time of the zone that entered it.
static void subtract_hosted_time(const summary_work *work) {
    const weft_block *block = work->block;
    const weft_spans runs = weft_block_column(block, work->track, 0);
    for (uint32_t i = 0; i < runs.count; i++) {
        const int64_t begin = weft_span_begin(block, &runs.items[i]);
        const weft_span *host = NULL;
        for (uint32_t depth = 1;; depth++) {
            const weft_spans spans = weft_block_column(block, work->track, depth);
            const uint32_t index = weft_spans_find(block, spans, begin);
            if (index == spans.count || weft_span_begin(block, &spans.items[index]) > begin) {
                break;
            }
            host = &spans.items[index];
        }
        if (host) {
            row_of_span(work, host)->summary.self_ns -=
                weft_span_end(block, &runs.items[i]) - begin;
        }
    }
}

static bool summarise_block(summary_work *work) {
    bool added = prepare_summary_rows(work);
    for (uint32_t i = 0; added && i < work->block->track_count; i++) {
        const weft_track *track = work->track = &work->block->tracks[i];
        if (weft_map_find(&work->left_out, (weft_map_key){track->id, 1})) {
            continue;
        }
        work->place.track = track->id;
        for (uint32_t depth = 1; added && depth < track->column_count; depth++) {
            added = summarise_depth(work, depth);
        }
        if (track->kind == WEFT_TRACK_THREAD) {
            subtract_hosted_time(work);
        }
    }
    return added;
}

static bool summarise_blocks(summary_work *work, weft_blocks blocks, bool gpu) {
    const weft_block *const *all =
        gpu ? work->snapshot->gpu_blocks.items : work->snapshot->blocks.items;
    for (size_t i = 0; i < blocks.count; i++) {
        work->block = blocks.items[i];
        work->place = (weft_span_place){.block = (size_t)(blocks.items - all) + i, .gpu = gpu};
        work->in_last_block = i + 1 == blocks.count;
        if (!summarise_block(work)) {
            return false;
        }
    }
    return true;
}

static bool leave_out_tracks(summary_work *work, weft_frames frames, const char *pattern) {
    weft_track_list tracks = {0};
    bool listed = weft_tracks_list(frames, work->memory, &tracks);
    for (size_t i = 0; listed && i < tracks.count; i++) {
        weft_track_name fallback;
        const char *name = weft_track_label(work->snapshot->catalog, &tracks.items[i], &fallback);
        listed = weft_text_matches(pattern, name) ||
                 weft_map_insert(&work->left_out, (weft_map_key){tracks.items[i].id, 1});
    }
    weft_array_release(work->memory, &tracks);
    return listed;
}

static bool is_summary_wanted(const weft_catalog *catalog, const summary_row *row,
                              const char *channel) {
    const weft_zone_summary *zone = &row->summary;
    return (zone->count || zone->total_ns || zone->suspended_ns || zone->open ||
            row->calls.count) &&
           (!channel ||
            weft_text_matches(channel, weft_catalog_site(catalog, zone->site)->source.channel));
}

bool weft_zones_summarise(weft_frames frames, weft_zone_filter filter, weft_memory *memory,
                          weft_zone_summary_list *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    summary_work work = {.snapshot = frames.snapshot, .memory = memory};
    weft_map_init(&work.left_out, memory, 0, SIZE_MAX);
    bool done =
        weft_array_reserve(memory, &work.row_of_site, weft_catalog_count(catalog) + (size_t)1) &&
        (!filter.track || leave_out_tracks(&work, frames, filter.track)) &&
        summarise_blocks(&work, weft_frames_blocks(frames), false) &&
        summarise_blocks(&work, weft_frames_gpu_blocks(frames), true);
    out->count = 0;
    for (size_t i = 0; i < work.rows.count; i++) {
        summary_row *row = &work.rows.items[i];
        if (done && is_summary_wanted(catalog, row, filter.channel)) {
            row->summary.call = weft_distribution_spread(&row->calls);
            done = weft_array_append(memory, out, row->summary);
        }
        weft_distribution_release(&row->calls, memory);
    }
    weft_array_release(memory, &work.rows);
    weft_array_release(memory, &work.row_of_site);
    weft_map_release(&work.left_out);
    return done;
}
