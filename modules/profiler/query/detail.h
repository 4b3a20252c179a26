// A track's zones at the level of detail that a screen can show. The cost is in pixels and blocks,
// not zones: what is too small to tell apart is read from the blocks' summaries.
#pragma once

#include "query/lane_plan.h"

typedef struct weft_window {
    const weft_snapshot *snapshot;
    int64_t begin, end;
    // Spans shorter than this merge with neighbours that are also shorter and closer than this.
    int64_t grain;
} weft_window;

// One track in one block, between two times.
typedef struct weft_stretch {
    const weft_block *block;
    const weft_track *track;
    int64_t begin, end;
    uint32_t block_index;
    uint32_t merged_runs; // if not 0, it stands for this many runs, the first of them `track`'s
} weft_stretch;

typedef struct weft_stretch_list {
    WEFT_ARRAY(weft_stretch) stretches; // in order of time
    uint32_t depth;                     // of the deepest zone that they may have
} weft_stretch_list;

// The call goes on, or was under way, outside the piece.
#define WEFT_PIECE_CUT (1u << 31)

// One call, joined across blocks and cut to its stretch, or several that have merged.
typedef struct weft_piece {
    int64_t begin, end;
    uint32_t what;           // the first's site and flags, with WEFT_SPAN_CONTINUES from the last
    uint32_t count;          // of calls
    uint32_t stretch, index; // where the first is: in the list, and in its column
} weft_piece;
typedef WEFT_ARRAY(weft_piece) weft_piece_list;

// These replace the contents of `out`. Out of memory, they leave out the rest.

void weft_stretches_of(const weft_window *window, const weft_track *track, weft_memory *memory,
                       weft_stretch_list *out);
// Those of every member of the lane at this index.
void weft_stretches_of_lane(const weft_window *window, const weft_lane_plan *plan, uint32_t lane,
                            weft_memory *memory, weft_stretch_list *out);
// The fibers that ran during a thread's stretches.
void weft_stretches_hosted(const weft_window *window, const weft_stretch_list *thread,
                           weft_memory *memory, weft_piece_list *scratch, weft_stretch_list *out);
// Depth 0 is for runs.
void weft_pieces_of(const weft_window *window, const weft_stretch_list *list, uint32_t depth,
                    weft_memory *memory, weft_piece_list *out);

// Of a piece whose count is 1.
weft_span_place weft_piece_place(const weft_stretch_list *list, const weft_piece *piece,
                                 uint32_t depth);

// The id of the thread that was running a fiber at this time, or 0.
uint32_t weft_host_of(const weft_snapshot *snapshot, uint32_t fiber, int64_t time);
