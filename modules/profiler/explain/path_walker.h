// Where the walk back through a frame stands, for the files that find the critical path.
#pragma once

#include "explain/critical_path.h"

enum { WEFT_MAX_PATH_LINK_DEPTH = 64 };

typedef struct weft_path_walker {
    weft_path *path;
    weft_memory *memory;
    const weft_snapshot *snapshot;
    const weft_frame_info *frame;
    weft_path_hints hints;
    int64_t time;
    uint32_t track, link;
    uint32_t block_index; // the block and the track's part of it, just before `time`
    const weft_block *block;
    const weft_track *lane; // NULL if the track is not in the block
    bool failed;
} weft_path_walker;

static inline const weft_path_link *weft_walker_link(const weft_path_walker *walker) {
    return &walker->path->links.items[walker->link];
}

static inline bool weft_walker_can_follow(const weft_path_walker *walker) {
    return weft_walker_link(walker)->depth < WEFT_MAX_PATH_LINK_DEPTH;
}

// path_walker.c

void weft_walker_add(weft_path_walker *walker, weft_path_stretch stretch);
// Takes the track's time back to `begin`, or to the edge of the block or the link if that is later.
void weft_walker_take(weft_path_walker *walker, int64_t begin, weft_stretch_state state,
                      weft_delay delay, uint32_t site);
// Moves to `link.to`. Its kind, site, id and floor are the caller's to fill in.
void weft_walker_follow(weft_path_walker *walker, weft_path_link link);
void weft_walker_return(weft_path_walker *walker);
// The last span of one of the track's columns to begin before `time`, or NULL.
const weft_span *weft_walker_span_before(const weft_path_walker *walker, uint32_t column,
                                         int64_t time);

// path_waits.c

// False if the wait leads nowhere, so that the track's own zones stand for it.
bool weft_walker_step_through_wait(weft_path_walker *walker, weft_wait *wait);
bool weft_walker_step_through_found(weft_path_walker *walker, const weft_wait *wait);
// Until when a thread that runs jobs while it waits was last doing so. Its zones then stand for
// that time, rather than the wait.
int64_t weft_walker_helped_until(const weft_path_walker *walker, const weft_wait *wait,
                                 int64_t *since);

// path_gpu.c

// Nothing marks a wait as one for the GPU. An idle zone is taken for one if the GPU finishes a
// frame's work during it, either just before it ends or later than frames usually do.
bool weft_walker_step_through_gpu(weft_path_walker *walker, weft_wait *idle);
