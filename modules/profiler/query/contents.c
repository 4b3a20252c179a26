// Counts zones and events from the totals that blocks carry.
#include "query/contents.h"

static void count_block_contents(const weft_catalog *catalog, const weft_block *block,
                                 const char *own_channel, weft_contents *out) {
    for (uint32_t i = 0; i < block->total_count; i++) {
        const bool own =
            weft_catalog_site(catalog, block->totals[i].site)->source.channel == own_channel;
        *(own ? &out->own_zones : &out->zones) += block->totals[i].calls;
    }
    out->events += block->event_count;
}

// How many of a track's zones are open at the block's beginning, or else at its end.
static uint64_t count_open_zones(const weft_block *block, const weft_track *track, bool at_end) {
    uint64_t count = 0;
    for (uint32_t depth = 1; depth < track->column_count; depth++) {
        const weft_spans spans = weft_block_column(block, track, depth);
        count += spans.count && (at_end ? spans.items[spans.count - 1].what & WEFT_SPAN_CONTINUES
                                        : spans.items->what & WEFT_SPAN_CONTINUED);
    }
    return count;
}

// Parked fibers are in no block, so the open zones are a running sum.
static void follow_open_zones(const weft_block *block, weft_contents *out) {
    const bool is_first = !out->has_blocks || block->begin != out->end;
    if (is_first) {
        out->open_zones = 0;
        out->unbroken_since = block->begin;
    }
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        const bool was_seen =
            track->parked_ns ? block->begin - track->parked_ns > out->unbroken_since : !is_first;
        if (was_seen) {
            out->open_zones -= WEFT_MIN(out->open_zones, count_open_zones(block, track, false));
        }
        out->open_zones += count_open_zones(block, track, true);
    }
    out->has_blocks = true;
    out->end = block->end;
}

void weft_contents_add(weft_contents *contents, weft_frames frames) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    // Equal strings in a catalog are one string.
    const uint32_t own = weft_catalog_find(catalog, WEFT_SITE_CHANNEL, NULL, WEFT_OWN_CHANNEL);
    const char *own_channel = own ? weft_catalog_name(catalog, own) : NULL;
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            count_block_contents(catalog, both[kind].items[i], own_channel, contents);
        }
    }
    for (size_t i = 0; i < both[0].count; i++) {
        follow_open_zones(both[0].items[i], contents);
    }
}

weft_contents weft_contents_of(weft_frames frames) {
    weft_contents contents = {0};
    weft_contents_add(&contents, frames);
    return contents;
}

void weft_problems_by_kind(weft_problems *problems, uint64_t counts[WEFT_PROBLEM_KINDS]) {
    weft_problem rows[WEFT_MAX_PROBLEMS];
    memset(counts, 0, WEFT_PROBLEM_KINDS * sizeof *counts);
    for (size_t i = weft_problems_list(problems, rows); i--;) {
        counts[rows[i].kind] += rows[i].count;
    }
}
