// Which tracks share a lane of a timeline. A thread or fiber takes the lane of one that has ended,
// if they are of one group and their names differ only in numbers. Each keeps its own id and name.
#pragma once

#include "query/call.h"

typedef struct weft_planned_lane {
    weft_track track; // its first member, with the most columns that any had; ended while free
    uint32_t members;
    uint32_t latest; // a member's id
    uint32_t rank;   // its place in `order`
    bool names_differ;
    uint64_t free_after; // the block in which its latest member ended
} weft_planned_lane;

typedef struct weft_lane_member {
    uint32_t id, name;
    uint32_t lane; // an index
    uint64_t first_block;
} weft_lane_member;

// A zeroed one is empty. A block never has two members of one lane.
typedef struct weft_lane_plan {
    WEFT_ARRAY(weft_planned_lane) lanes;
    WEFT_ARRAY(weft_lane_member) members; // in order of id
    WEFT_ARRAY(uint32_t) free;            // indices of lanes, in the order that they were left
    WEFT_ARRAY(uint32_t) order;           // of those with members, as weft_tracks_list has it
    uint64_t blocks;                      // seen so far
} weft_lane_plan;

void weft_lane_plan_clear(weft_lane_plan *plan);
void weft_lane_plan_release(weft_lane_plan *plan, weft_memory *memory);
// Add runs of frames in order, and then put the lanes in order. Both are false when out of memory.
bool weft_lane_plan_add(weft_lane_plan *plan, weft_memory *memory, weft_frames frames);
bool weft_lane_plan_order(weft_lane_plan *plan, weft_memory *memory, const weft_catalog *catalog);

// Whether it has a place for every track of these frames, under its name and with its depth.
bool weft_lane_plan_covers(const weft_lane_plan *plan, weft_frames frames);
// NULL for a track that it has not seen.
const weft_lane_member *weft_lane_plan_member(const weft_lane_plan *plan, uint32_t track);
// The block's member of the lane at this index, or NULL.
const weft_track *weft_lane_plan_track(const weft_lane_plan *plan, uint32_t lane,
                                       const weft_block *block);

typedef struct weft_lane_name {
    char text[128];
} weft_lane_name;

// Its members' name, with # for each number if they differ. With no names, "Threads" or "Fibers".
weft_lane_name weft_lane_label(const weft_catalog *catalog, const weft_planned_lane *lane);
