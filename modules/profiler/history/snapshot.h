// A pinned run of frames. Queries read a snapshot, so they take no lock and see nothing change
// while recording carries on.
#pragma once

#include "history/history.h"

typedef enum weft_gpu_state {
    WEFT_GPU_NONE,
    WEFT_GPU_PENDING,
    WEFT_GPU_COMPLETE,
    WEFT_GPU_LOST // some or all of its results never came
} weft_gpu_state;

typedef struct weft_frame_info {
    uint64_t number;
    uint64_t section; // the number of its section's first frame
    int64_t begin, end;
    uint32_t first_block, block_count;
    uint32_t first_gpu_block, gpu_block_count;
    int64_t gpu_ns; // the busiest queue's time
    uint64_t dropped;
    const struct weft_thumbnail *image; // or NULL
    weft_gpu_state gpu_state;
    uint32_t track; // the id of the thread that ended it; 0 if that is not known
    bool open;      // it has not ended; only the last can be
    bool gap;       // it lost events, so it is no baseline for others
    bool headless;  // its first blocks have gone, and an empty one stands for them
    bool excused;   // the program expected it to be slow
    bool outline;   // its blocks have their times and counts, but no tracks, totals or events
} weft_frame_info;

// Whether a frame shows the program's usual pace: it has ended, and is neither excused nor frame 0,
// which takes in start-up.
static inline bool weft_frame_is_regular(const weft_frame_info *frame) {
    return frame->number && !frame->open && !frame->excused;
}

// A zeroed range is the whole history. Where a limit bites, the newest frames are kept.
typedef struct weft_range {
    uint64_t first_frame;
    uint64_t end_frame;  // the first frame left out; 0 for no limit
    uint64_t max_frames; // besides an open one
    size_t max_bytes;
} weft_range;

#define WEFT_NO_FRAMES ((weft_range){.first_frame = UINT64_MAX})

static inline uint64_t weft_range_end(weft_range range) {
    return range.end_frame ? range.end_frame : UINT64_MAX;
}

static inline bool weft_range_has(weft_range range, uint64_t frame) {
    return frame >= range.first_frame && frame < weft_range_end(range);
}

// A zeroed snapshot is empty. Pinning again reuses its arrays.
typedef struct weft_snapshot {
    weft_history *history;        // the whole recording's
    struct weft_excerpt *excerpt; // a reference to the one that has the blocks, or NULL
    const weft_catalog *catalog;
    WEFT_ARRAY(const weft_block *) blocks;     // the CPU's, in order of time
    WEFT_ARRAY(const weft_block *) gpu_blocks; // in order of frame
    WEFT_ARRAY(weft_frame_info) frames;        // in order; after a loss, numbers may be missing
    WEFT_ARRAY(struct weft_slab *) slabs;      // oldest first
} weft_snapshot;

// Replaces the snapshot's contents. Costs a step for each block of the range, however
// far back that is. Out of memory, it sets the error and leaves the snapshot empty.
bool weft_snapshot_pin(weft_snapshot *snapshot, weft_history *history, weft_range range);
// The same from held blocks, as they were when they were taken. It outlasts the hold.
bool weft_snapshot_pin_held(weft_snapshot *snapshot, const weft_hold *hold, weft_range range);
// Takes the lock, and holds the blocks of a range, whose `max_frames` is ignored.
weft_hold weft_hold_range(weft_history *history, weft_range range);
// Empties it but keeps its arrays.
void weft_snapshot_unpin(weft_snapshot *snapshot);
void weft_snapshot_release(weft_snapshot *snapshot);

// Part of a snapshot, by index into its `frames`. Most queries take one.
typedef struct weft_frames {
    const weft_snapshot *snapshot;
    size_t first, count;
} weft_frames;

// Replaces the snapshot's contents with frames of another, which stays pinned for as long as this
// one is read. It fails as weft_snapshot_pin does.
bool weft_snapshot_borrow(weft_snapshot *snapshot, weft_frames frames);
// Adds later frames to such a one, which may be a third snapshot's of the same recording.
bool weft_snapshot_borrow_more(weft_snapshot *snapshot, weft_frames frames);

// These make a long snapshot of a hold a part at a time. The first makes room in a zeroed one,
// without touching that memory. The second adds later frames, and pins them. They set the error on
// failure.
bool weft_snapshot_make_room(weft_snapshot *snapshot, const weft_hold *hold, uint64_t frames);
bool weft_snapshot_append(weft_snapshot *snapshot, const weft_snapshot *part);

weft_frames weft_frames_all(const weft_snapshot *snapshot);
// The last `count` frames that have ended, or as many as there are.
weft_frames weft_frames_latest(const weft_snapshot *snapshot, size_t count);
// From the first of them to the last.
weft_range weft_frames_range(weft_frames frames);

typedef struct weft_blocks {
    const weft_block *const *items;
    size_t count;
} weft_blocks;

weft_blocks weft_frames_blocks(weft_frames frames);
weft_blocks weft_frames_gpu_blocks(weft_frames frames);

// The index of the first frame or CPU block that ends after `time`; their count if none does.
size_t weft_snapshot_frame_at(const weft_snapshot *snapshot, int64_t time);
size_t weft_snapshot_block_at(const weft_snapshot *snapshot, int64_t time);
// The frame with this number, or NULL.
const weft_frame_info *weft_snapshot_frame(const weft_snapshot *snapshot, uint64_t number);
enum { WEFT_IMAGE_STANDS_FOR_FRAMES = 60 }; // its own, and those after it that have none
// The image of the frame at `index`, or else of the nearest that came shortly before it, or NULL.
const struct weft_thumbnail *weft_snapshot_image(const weft_snapshot *snapshot, size_t index);
