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

static uint64_t count_open_zones(const weft_block *block) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < block->track_count; i++) {
        for (uint32_t depth = 1; depth < block->tracks[i].column_count; depth++) {
            const weft_spans spans = weft_block_column(block, &block->tracks[i], depth);
            count += spans.count && (spans.items[spans.count - 1].what & WEFT_SPAN_CONTINUES);
        }
    }
    return count;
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
    if (both[0].count) {
        contents->open_zones = count_open_zones(both[0].items[both[0].count - 1]);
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
