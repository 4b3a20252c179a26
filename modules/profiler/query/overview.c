// How much some frames hold, and how long they took.
#include "query/overview.h"

static void count_block_contents(const weft_catalog *catalog, const weft_block *block,
                                 const char *own_channel, weft_overview *out) {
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

weft_overview weft_overview_count(weft_frames frames) {
    weft_overview out = {0};
    const weft_catalog *catalog = frames.snapshot->catalog;
    // Equal strings in a catalog are one string.
    const uint32_t own = weft_catalog_find(catalog, WEFT_SITE_CHANNEL, NULL, WEFT_OWN_CHANNEL);
    const char *own_channel = own ? weft_catalog_name(catalog, own) : NULL;
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            count_block_contents(catalog, both[kind].items[i], own_channel, &out);
        }
    }
    out.open_zones = both[0].count ? count_open_zones(both[0].items[both[0].count - 1]) : 0;
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        out.frames += !frame->open;
        out.frames_with_gaps += frame->gap;
        out.duration_ns += frame->end - frame->begin;
    }
    return out;
}

bool weft_overview_of(weft_frames frames, weft_memory *memory, weft_overview *out) {
    *out = weft_overview_count(frames);
    weft_distribution times = {0};
    bool added = true;
    for (size_t i = 0; added && i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        added = frame->open || weft_distribution_add(&times, memory, frame->end - frame->begin);
    }
    out->frame_time = weft_distribution_spread(&times);
    weft_distribution_release(&times, memory);
    return added;
}

void weft_problems_by_kind(weft_problems *problems, uint64_t counts[WEFT_PROBLEM_KINDS]) {
    weft_problem rows[WEFT_MAX_PROBLEMS];
    memset(counts, 0, WEFT_PROBLEM_KINDS * sizeof *counts);
    for (size_t i = weft_problems_list(problems, rows); i--;) {
        counts[rows[i].kind] += rows[i].count;
    }
}
