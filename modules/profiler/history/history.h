// The blocks of one recording, live or opened from a file. They are packed into slabs, and the
// oldest slab makes way when the budget runs short.
#pragma once

#include "history/chain.h"
#include "history/held_plots.h"
#include "history/ledger.h"
#include "history/pool_ledger.h"
#include "history/sections.h"
#include "history/switches.h"
#include "record/problem.h"

// Every zone ever begun is in exactly one of the three.
typedef struct weft_history_counts {
    uint64_t kept, aged_out, dropped;
    size_t bytes;
} weft_history_counts;

// The frames that a history has, though some in between may have been lost.
typedef struct weft_history_extent {
    uint64_t first;
    uint64_t first_whole; // the first, unless that has lost its beginning to make room
    uint64_t end;         // one past the last, which may not have ended; 0 with no frames
} weft_history_extent;

typedef struct weft_history {
    weft_memory *memory;
    weft_catalog *catalog;
    weft_problems *problems;
    weft_ledger ledger;
    weft_pool_ledger pools;
    weft_sections sections;
    weft_switches switches, mutes;
    weft_held_plots held;         // belongs to whoever builds its CPU blocks
    struct weft_excerpt *excerpt; // the one that it is part of, or NULL
    size_t slab_size;
    // Sees each block but images as it is sealed, one at a time.
    void (*observe)(void *context, const weft_block *block);
    void *observe_context;
    // GPU results are still to come for this frame and later ones. UINT64_MAX when none are.
    _Atomic uint64_t gpu_pending_frame;
    _Atomic uint64_t images_end; // the frame after the latest that has an image, or 0
    atomic_uint last_track_id;
    _Atomic uint64_t blocks_read; // to pin snapshots: a measure of their cost that needs no clock

    weft_mutex append_lock; // from reserving a block to publishing it
    weft_mutex lock;        // for all below; never held while allocating
    struct weft_slab *oldest, *newest;
    // Evicted while pinned, and since let go. Freeing them all at once would hold up that reader.
    struct weft_slab *spare;
    const weft_block *newest_block;
    uint64_t first_serial, next_serial;
    weft_chain_runs runs;
    weft_history_extent extent;
    uint64_t unreported_drops; // to be written into the next CPU block
    uint64_t evicted_drops;    // the same, for those of blocks that were evicted too young
    int64_t frame_begin;       // of the latest CPU block's frame
    uint64_t overflowed_end;   // the frame after the latest that lost blocks while young, or 0
    weft_history_counts counts;
} weft_history;

// Allocates nothing. With no budget on `memory`, nothing is ever evicted.
void weft_history_init(weft_history *history, weft_memory *memory, weft_catalog *catalog,
                       weft_problems *problems);
// Every snapshot has been unpinned.
void weft_history_release(weft_history *history);

// Returns `size` bytes that start with a block, or NULL. Unless NULL, publishing must follow.
weft_block *weft_history_reserve(weft_history *history, size_t size);
void weft_history_publish(weft_history *history, weft_block *block);
// Publishes a copy of a block that has WEFT_BLOCK_OUTLINE. False when out of memory.
bool weft_history_add_outline(weft_history *history, const weft_block *outline);
// Takes the frame of a CPU block into the extent. The caller holds the lock, or needs none.
void weft_history_extend(weft_history *history, uint64_t frame);
// How much more fits in the slab of a block that is reserved and not yet published.
size_t weft_history_room_after(const weft_block *block);
// For the oldest CPU block that a reader has. If its frame began in earlier slabs, this is an empty
// block that stands for those, and lasts as long as this one. Otherwise it is NULL.
const weft_block *weft_block_lead(const weft_block *block);
// Counts zones that could not be kept, and marks the next block as having a gap.
void weft_history_drop(weft_history *history, uint64_t zones);

// Frees a spare slab, or evicts the oldest that is not pinned, if there is one. Fits weft_memory's
// `reclaim`.
bool weft_history_reclaim(void *history);
// Evicts the oldest slabs, as long as they hold only earlier frames, and none of the last two.
void weft_history_forget_before(weft_history *history, uint64_t frame);

weft_history_counts weft_history_count(weft_history *history);
weft_history_extent weft_history_frames(weft_history *history);
// Whether the slabs with the blocks from `serial` on take more than half of the room that it has
// for blocks.
bool weft_history_half_fills_from(weft_history *history, uint64_t serial);

// All its blocks. The caller holds the lock for as long as it reads them.
static inline weft_chain weft_history_chain(const weft_history *history) {
    return (weft_chain){history->newest_block, history->next_serial - history->first_serial};
}

// Blocks that stay as they are, and can be walked without the lock, until they are let go. Taking
// them costs a step for each slab, so a game's thread can leave the walk to later or to another.
// A zeroed one holds nothing.
typedef struct weft_hold {
    weft_history *history;
    weft_chain blocks;
    const weft_block *oldest_block;
    struct weft_slab *oldest, *newest;
    bool has_oldest;                       // of the history's blocks
    uint64_t zones_before;                 // in the slabs that were left out for their frames
    uint64_t end_frame, gpu_pending_frame; // the history's, at the time
} weft_hold;

// What a hold must have. It has more, since it takes whole slabs.
typedef struct weft_hold_order {
    uint64_t first_serial;
    uint64_t first_frame, end_frame;
    size_t max_bytes; // the newest are kept; 0 for no limit
} weft_hold_order;

// Taking needs the lock; letting go takes it.
weft_hold weft_hold_take(weft_history *history, weft_hold_order order);
void weft_hold_let_go(weft_hold *hold);
// Its newest CPU block of a frame before `end_frame`, or NULL.
const weft_block *weft_hold_last_block(const weft_hold *hold, uint64_t end_frame);
// Whether it has a CPU block of one of these frames.
bool weft_hold_has_frames(const weft_hold *hold, uint64_t first_frame, uint64_t end_frame);

// A pin keeps a block's slab from being reused. Pinning needs the lock; unpinning takes it.
void weft_slab_pin(struct weft_slab *slab);
void weft_slab_unpin(weft_history *history, struct weft_slab *slab);
