// A block is a stretch of history that never changes once sealed. Times are nanoseconds from the
// start of the recording; inside a block they are 32-bit offsets from its beginning. A block lies
// within one frame, and a frame may take several.
#pragma once

#include "history/system_data.h"
#include "record/catalog.h"
#include "record/event.h"

// Everything that happens in a block happens within this long of its beginning. The block itself
// may go on for longer, with nothing but the same zones staying open.
#define WEFT_BLOCK_MAX_NS ((int64_t)UINT32_MAX - 1)

enum {
    WEFT_SPAN_SITE_MASK = (1 << 24) - 1,
    WEFT_SPAN_CONTINUED = 1 << 24, // began in an earlier block, where its call is counted
    WEFT_SPAN_CONTINUES = 1 << 25, // still open when the block ends
    WEFT_SPAN_BROKEN = 1 << 26,    // its true end or beginning is not known
    WEFT_SPAN_UNCOUNTED = 1 << 27, // began during a gap, so its call counts as dropped
    WEFT_SPAN_MERGED = 1 << 28,    // a summary of several spans, with the site of the longest
    // These two make the nesting exact even where times are equal:
    WEFT_SPAN_PARENT = 1 << 29, // has children in this block
    WEFT_SPAN_FIRST_CHILD =
        1 << 30, // is its parent's first in this block; means nothing at depth 1
};

// The call lies inside another of the same channel and name on its track, which has its time.
#define WEFT_SPAN_REENTERED 0x80000000u

// The part of one call that lies in this block. On a fiber it takes in suspended time too.
typedef struct weft_span {
    uint32_t begin, end;
    uint32_t what; // a site and flags; in a column of runs, a track's index in this block and flags
} weft_span;

// The spans of one track at one depth, in order and not overlapping. Summary levels follow them in
// memory: each span of the first stands for 16 of the column's, each of a later one for 4 of the
// level below, until a level has at most 16.
typedef struct weft_column {
    uint32_t first, count;
    // These let a view from far away pass over the column without reading its spans:
    weft_span whole;   // a summary of them all
    uint32_t coarsest; // no span, and no gap between two, is longer
} weft_column;

enum { WEFT_FIRST_SUMMARY_FAN = 16, WEFT_SUMMARY_FAN = 4 };

// How many spans of `level` (0 is the column itself) one span of the next level stands for.
static inline uint32_t weft_summary_fan(unsigned level) {
    return level ? WEFT_SUMMARY_FAN : WEFT_FIRST_SUMMARY_FAN;
}

// The length of the level above one of `count` spans, or 0 when there is none.
static inline uint32_t weft_summary_count(unsigned level, uint32_t count) {
    const uint32_t fan = weft_summary_fan(level);
    return count > WEFT_FIRST_SUMMARY_FAN ? (count + fan - 1) / fan : 0;
}

typedef enum weft_track_kind {
    WEFT_TRACK_THREAD,
    WEFT_TRACK_FIBER,
    WEFT_TRACK_GPU
} weft_track_kind;

// A thread, fiber or GPU queue that did something in the block, or had a zone open. A fiber that is
// suspended in a zone may be parked: left out of blocks until it runs again.
// Column 0 holds runs: for a fiber, when it ran and on which thread; for a thread, which fibers it
// hosted. Column d holds the zones at depth d, from 1.
typedef struct weft_track {
    uint32_t id;   // from 1, and never used again within a recording
    uint32_t name; // a site, or 0 for a track with no name
    int32_t group;
    uint32_t first_column;
    uint16_t column_count;
    uint8_t kind;
    bool ended;      // it exited or was destroyed in this block
    int64_t idle_ns; // the self time of idle zones on a thread, and on the fibers that it hosted
    // From the end of the last block that had the fiber's open zones to the beginning of this one.
    // It is part of this block's suspended time.
    int64_t parked_ns;
} weft_track;

// One site's share of the block. Time is running time: a fiber's suspended time is kept apart.
// A thread's zone keeps running while the thread hosts a fiber, but that is not its self time.
typedef struct weft_total {
    uint32_t site;
    uint32_t calls; // that began in this block
    int64_t total_ns, suspended_ns, self_ns;
    int64_t reentered_ns; // the running time of reentered calls, which is in no other sum but self
    // Of whole calls that ended in this block, broken ones aside. With none, min is above max.
    int64_t min_call_ns, max_call_ns;
} weft_total;

// See weft_event_kind for what `site`, `a`, `b` and `other` hold.
typedef struct weft_event {
    uint32_t time;
    uint32_t track; // an index in this block
    uint32_t site;
    uint32_t zone;  // the site of the zone that it belongs to, or 0
    uint32_t span;  // that zone's index in the track's column `depth`
    uint32_t other; // where there is text, its offset in the block's text; `b` is its length
    uint16_t depth;
    uint8_t kind;
    union {
        uint64_t a;
        double number;
    };
    uint64_t b;
} weft_event;

// A step plot's value at the end of a block.
typedef struct weft_held_plot {
    double value;
    uint32_t site; // canonical
    // 0 if it was last set in an earlier frame. Otherwise 1, plus its time if it was in this block.
    uint32_t set;
} weft_held_plot;

enum {
    WEFT_BLOCK_ENDS_FRAME = 1,
    WEFT_BLOCK_GAP = 2,      // something was lost here
    WEFT_BLOCK_GPU = 4,      // one queue's work for a frame; sealed late, and apart from the CPU's
    WEFT_BLOCK_IMAGE = 32,   // with WEFT_BLOCK_GPU: it holds nothing but a weft_thumbnail
    WEFT_BLOCK_OUTLINE = 64, // it stands for a block that is not in memory, and holds nothing
    WEFT_BLOCK_LEAD = 128,   // it stands for the blocks of its frame that have left the history
    // A frame's last block speaks for it:
    WEFT_BLOCK_EXCUSED = 8,    // the program expected the frame to be slow
    WEFT_BLOCK_TRACK_SHIFT = 8 // from this bit up, the id of the thread that ended it, or 0
};

// Some blocks that were sealed one after another. See chain.h.
typedef struct weft_block_run {
    const struct weft_block *before; // the block before the first of them
    uint64_t least_frame;
} weft_block_run;

typedef struct weft_block {
    int64_t begin, end;
    uint64_t frame;
    uint32_t flags;
    uint32_t track_count, total_count, event_count, held_count;
    uint64_t zones;   // calls that began in it
    uint64_t dropped; // zones lost
    int64_t busy_ns;  // the running time of every track's outermost zones
    const weft_track *tracks;
    const weft_column *columns;
    const weft_span *spans;
    const weft_total *totals;   // see totals.h for finding one
    const weft_event *events;   // in order of time
    const weft_held_plot *held; // in order of site; a GPU block has none
    const char *text;
    const weft_system_data *system; // NULL unless the system was being traced
    size_t size;                    // in memory; in outline, of the block that it stands for
    // The history's own:
    uint64_t inherited_drops; // the part of `dropped` that was in blocks which it could not keep
    bool has_sightings;       // which are rare, so that a search for them need read no event
    bool has_own_gap;         // it would have WEFT_BLOCK_GAP without those
    uint64_t serial;
    const struct weft_block *previous;
    weft_block_run run; // that ends with it
    struct weft_slab *slab;
} weft_block;

// The id of the track of a GPU block's queue, or 0.
static inline uint32_t weft_block_queue(const weft_block *block) {
    return block->track_count ? block->tracks->id : block->flags >> WEFT_BLOCK_TRACK_SHIFT;
}

static inline uint32_t weft_span_site(const weft_span *span) {
    return span->what & WEFT_SPAN_SITE_MASK;
}

static inline int64_t weft_span_begin(const weft_block *block, const weft_span *span) {
    return block->begin + span->begin;
}

static inline int64_t weft_span_end(const weft_block *block, const weft_span *span) {
    return span->what & WEFT_SPAN_CONTINUES ? block->end : block->begin + span->end;
}

typedef struct weft_spans {
    const weft_span *items;
    uint32_t count;
} weft_spans;

// Empty past the track's last column.
static inline weft_spans weft_block_column(const weft_block *block, const weft_track *track,
                                           uint32_t column) {
    if (column >= track->column_count) {
        return (weft_spans){block->spans, 0};
    }
    const weft_column *found = &block->columns[track->first_column + column];
    return (weft_spans){block->spans + found->first, found->count};
}

static inline int64_t weft_event_time(const weft_block *block, const weft_event *event) {
    return block->begin + event->time;
}

// Whether it would spoil the sums that it is part of. No block has such an event.
static inline bool weft_event_is_not_finite(const weft_event *event) {
    const bool has_top_exponent = (event->a >> 52 & 0x7ff) == 0x7ff;
    return has_top_exponent && (event->kind == WEFT_EVENT_COUNT || event->kind == WEFT_EVENT_PLOT);
}

// How many allocations it stands for, whose bytes are in `b`.
static inline uint64_t weft_event_allocations(const weft_event *event) {
    return event->kind == WEFT_EVENT_ALLOCS ? event->a : event->kind == WEFT_EVENT_ALLOC;
}

// The same for frees.
static inline uint64_t weft_event_frees(const weft_event *event) {
    return event->kind == WEFT_EVENT_FREES ? event->a : event->kind == WEFT_EVENT_FREE;
}

// Ends with a zero.
static inline const char *weft_event_text(const weft_block *block, const weft_event *event) {
    return block->text + event->other;
}
