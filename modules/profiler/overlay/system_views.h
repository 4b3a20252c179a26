// What the views of context switches and stacks keep between draws.
#pragma once

#include "overlay/feed.h"
#include "query/cpu_time.h"
#include "query/flame.h"

enum { WEFT_FLAME_FOCUS_DEPTH = 256 };

typedef struct weft_system_views {
    weft_refresh presence_refresh;
    weft_system_presence presence; // in the whole snapshot
    weft_run_piece_list pieces;

    weft_refresh cpu_refresh;
    weft_cpu_report cpu;
    size_t cpu_frames;
    bool cpu_failed;

    weft_refresh flame_refresh;
    weft_flame flame;
    // The node that is zoomed in on, as the sites that lead to it, since each refresh renumbers.
    uint32_t focus[WEFT_FLAME_FOCUS_DEPTH];
    uint32_t focus_depth;
    uint32_t hovered_site;
    int flame_scroll;
    int64_t followed_call; // tells the timeline's pinned call from others; 0 with none
} weft_system_views;

void weft_system_views_release(weft_system_views *views, weft_memory *memory);

// Adds a call stack to the tooltip, innermost first, in as many lines as it can spare.
void weft_tip_add_stack(weft_overlay *overlay, uint64_t stack);
// Adds how a track was scheduled between two times, if that was traced.
void weft_tip_add_cpu_time(weft_overlay *overlay, uint32_t track, int64_t begin, int64_t end);
