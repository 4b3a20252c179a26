// What the files of a breakdown share. Rows are 0 when there is no room for them.
#pragma once

#include "query/breakdown.h"

uint32_t weft_breakdown_add_zone_row(weft_breakdown *breakdown, uint32_t site);
uint32_t weft_breakdown_child_row(weft_breakdown *breakdown, uint32_t parent, uint32_t site);

static inline uint32_t weft_breakdown_zone_row(weft_breakdown *breakdown, uint32_t site) {
    const uint32_t known =
        site < breakdown->row_of_site.capacity ? breakdown->row_of_site.items[site] : 0;
    return WEFT_LIKELY(known) ? known : weft_breakdown_add_zone_row(breakdown, site);
}

// Ends the row's open frame, and opens a later one.
static inline void weft_row_move_to_frame(weft_breakdown_row *row, uint64_t frame) {
    if (row->running) {
        row->min_ns = WEFT_MIN(row->min_ns, row->open.time_ns);
        row->max_ns = WEFT_MAX(row->max_ns, row->open.time_ns);
        row->self_min_ns = WEFT_MIN(row->self_min_ns, row->open.self_ns);
        row->self_max_ns = WEFT_MAX(row->self_max_ns, row->open.self_ns);
        row->sum.time_ns += row->open.time_ns;
        row->sum.self_ns += row->open.self_ns;
        row->sum.calls += row->open.calls;
    }
    row->last = row->frame + 1 == frame ? row->open : (weft_frame_share){0};
    row->open = (weft_frame_share){0};
    row->running = false;
    row->frame = frame;
}

// The frame after the last that has ended, of the CPU or the GPU as the row is.
static inline uint64_t weft_breakdown_open_frame(const weft_breakdown *breakdown,
                                                 const weft_breakdown_row *row) {
    return row->gpu ? breakdown->gpu_end_frame : breakdown->end_frame - breakdown->frame_is_open;
}

// Takes no notice of the total's shortest and longest call.
void weft_breakdown_charge(weft_breakdown *breakdown, uint32_t row, const weft_total *total);
void weft_breakdown_count(weft_breakdown *breakdown, uint32_t row, const weft_event *event);
bool weft_breakdown_wants_track(const weft_breakdown *breakdown, const weft_track *track);

// Adds a block zone by zone, and returns how many it read.
size_t weft_call_paths_add(weft_breakdown *breakdown, const weft_block *block);
// Adds a block's calls to the rows' spreads.
void weft_call_lengths_add(weft_breakdown *breakdown, const weft_block *block);
void weft_call_lengths_count_open(weft_breakdown *breakdown);
