// Makes blocks from what happens on each track. The collector, the GPU core and anything that
// loads a recording all go through it, so they all agree on every figure.
//
// Times never go backwards on one track, and lie between the block's beginning and
// WEFT_BLOCK_MAX_NS after it. Tracks may be fed in any order. Nothing here fails: out of memory,
// zones are counted as dropped and the stacks stay right. One thread at a time may use a builder.
#pragma once

#include "base/assert.h"
#include "history/history.h"

// The bits of a level's `name` and of a site's `open`. With no flag, a zone takes a short cut.
enum {
    WEFT_NAME_MASK = (1 << 28) - 1,
    WEFT_NAME_IDLE = 1 << 28,
    WEFT_NAME_SHARED = 1 << 29,    // of a site: the number is its canonical site's
    WEFT_NAME_REENTERED = 1 << 30, // of a level: the number is the depth of the nearest that is not
};

// One depth of a track: the zone open there, and the column that its spans go to.
typedef struct weft_open_level {
    uint32_t what, begin;
    uint32_t total_at; // for weft_total_at
    uint32_t name;     // the canonical site
    uint32_t column;
    uint32_t next_span;   // in the builder's `spans`; at a segment's edge, a new one is needed
    uint32_t span_offset; // added to `next_span`, it gives how many spans the column has
    int64_t mark;         // the track's running time when this block's share of the zone began
    int64_t children;     // running time inside it, in this block
    int64_t carried;      // its running time in earlier blocks
} weft_open_level;

typedef struct weft_open_track {
    WEFT_ARRAY(weft_open_level) levels; // 0 is for runs; `count` are in use in this block
    uint32_t depth;
    uint32_t lost_depth; // open zones that there was no memory for
    int64_t paused;      // a fiber's suspended time up to `left_at`
    int64_t left_at;
    struct weft_open_track *peer; // the fiber that a thread is in, or the thread that a fiber is on
    uint32_t index;               // in this block
    bool parked;                  // a fiber with zones open that is not in this block
    weft_track info;
    uint64_t os_thread; // of a thread being recorded
    struct weft_open_track *next_in_block, *previous, *next;
} weft_open_track;

// Until the block is sealed, a column's spans are in segments of this many, taken as needed.
enum { WEFT_SEGMENT_SPANS = 32 };

// While sealing: where a column's next segment goes, and how many of its spans are left.
typedef struct weft_column_cursor {
    weft_span *next;
    uint32_t left;
} weft_column_cursor;

typedef struct weft_builder_site {
    uint32_t total; // for weft_total_at, or 0
    uint32_t open;  // how many tracks have a zone of this name open
} weft_builder_site;

typedef struct weft_builder {
    weft_history *history;
    weft_memory *memory;
    bool posts_to_ledger;            // leave it off for events that are complete already
    bool replays;                    // a capture's blocks, whose problems have been counted
    int64_t begin;                   // may be set directly while no zone or run is open
    uint64_t dropped;                // zones lost in this block; may be added to
    bool has_sightings;              // set it with each event of that kind
    bool failed;                     // out of memory: this block will be lost
    const weft_system_draft *system; // may be set for the block about to be sealed
    WEFT_ARRAY(weft_span) spans;
    WEFT_ARRAY(uint32_t) segment_columns;
    WEFT_ARRAY(weft_total) totals;       // 0 is a dummy for when there is no memory
    WEFT_ARRAY(weft_builder_site) sites; // used up to its capacity
    bool has_room_for_every_site;        // so that `sites` grows where it lies
    WEFT_ARRAY(weft_event) events;
    WEFT_ARRAY(char) text;
    WEFT_ARRAY(weft_column_cursor) cursors;
    uint32_t summed_marks; // of pools, in this block: they take time to collect, but no room
    size_t slab_room;      // after the last block
    uint32_t column_count, track_count;
    uint32_t restated_columns; // that the block began with
    weft_open_track *first_in_block, *last_in_block;
    weft_open_track *tracks, *fibers; // the first has all that are not fibers
    uint32_t parked_count;
    weft_open_track no_track; // handed out when there is no memory
} weft_builder;

bool weft_builder_init(weft_builder *builder, weft_history *history);
void weft_builder_release(weft_builder *builder);

// An `id` of 0 takes the history's next. The track lasts until it is retired.
weft_open_track *weft_builder_track(weft_builder *builder, weft_track_kind kind, uint32_t id);
// `name` is a site. This also puts the track in the current block.
void weft_builder_describe(weft_builder *builder, weft_open_track *track, uint32_t name, int group);
// Closes what is open on it as broken. The pointer must not be used again.
void weft_builder_retire(weft_builder *builder, weft_open_track *track, int64_t now);

// A fiber's zones run only between these two. Neither track may be in a run already.
void weft_builder_enter(weft_builder *builder, weft_open_track *thread, weft_open_track *fiber,
                        int64_t now);
// Ends the run that `track`, a thread or a fiber, is in, if any.
void weft_builder_leave(weft_builder *builder, weft_open_track *track, int64_t now);

// Adds a stretch in which the fiber was parked to the suspended time of its open zones. It is in
// the block, and has done nothing there yet. Only a builder that replays needs to be told.
void weft_builder_charge_parking(weft_builder *builder, weft_open_track *fiber, int64_t ns);

// Adds an event that belongs to the zone open at `depth`, or to the innermost if that is less.
// The caller fills in `site`, `a`, `b` and `other` at once. NULL when out of memory.
weft_event *weft_builder_event(weft_builder *builder, weft_open_track *track, int64_t now,
                               weft_event_kind kind, uint32_t depth);
// Gives the newest event its text.
void weft_builder_event_text(weft_builder *builder, const char *text, size_t length);

// Whether the block is as large as blocks should get.
bool weft_builder_is_full(const weft_builder *builder);
// Ends the block at `end` and begins the next there. False if it was lost for want of memory.
bool weft_builder_seal(weft_builder *builder, int64_t end, uint64_t frame, uint32_t flags);

// For the inline functions below and for sealing.
bool weft_builder_open_level(weft_builder *builder, weft_open_track *track, uint32_t depth);
// Puts a track into the block with the zones that it has open.
void weft_builder_reopen(weft_builder *builder, weft_open_track *track);
uint32_t weft_builder_add_total(weft_builder *builder, uint32_t site);
bool weft_builder_add_segment(weft_builder *builder, weft_open_level *level);
void weft_builder_search_name(weft_builder *builder, const weft_open_track *track,
                              weft_open_level *level, uint32_t site);
// Counts a fiber that is not running as suspended up to `now`.
void weft_builder_settle(weft_open_track *track, int64_t now);
void weft_builder_put_run(weft_builder *builder, weft_open_track *track, int64_t now,
                          uint32_t flags);
void weft_builder_release_track(weft_builder *builder, weft_open_track *track);

// The end of a long block is past what an offset can hold.
static inline uint32_t weft_builder_offset(const weft_builder *builder, int64_t time) {
    return (uint32_t)WEFT_MIN(time - builder->begin, (int64_t)UINT32_MAX);
}

// A total is known by its distance in bytes from the builder's first, which spares a
// multiplication.
WEFT_ALWAYS_INLINE weft_total *weft_total_at(weft_total *totals, uint64_t distance) {
    return (weft_total *)(void *)((char *)totals + distance);
}

WEFT_ALWAYS_INLINE uint32_t weft_builder_total(weft_builder *builder, uint32_t site) {
    const uint32_t known =
        WEFT_LIKELY(site < builder->sites.capacity) ? builder->sites.items[site].total : 0;
    return WEFT_LIKELY(known) ? known : weft_builder_add_total(builder, site);
}

static inline uint32_t weft_level_span_count(const weft_open_level *level) {
    return level->next_span + level->span_offset;
}

WEFT_ALWAYS_INLINE bool weft_builder_has_spare_segment(const weft_builder *builder) {
    return builder->spans.count + WEFT_SEGMENT_SPANS <= builder->spans.capacity &&
           builder->segment_columns.count < builder->segment_columns.capacity;
}

// There is a spare one.
WEFT_ALWAYS_INLINE void weft_builder_take_segment(weft_builder *builder, weft_open_level *level) {
    const uint32_t first = (uint32_t)builder->spans.count;
    builder->segment_columns.items[builder->segment_columns.count++] = level->column;
    builder->spans.count += WEFT_SEGMENT_SPANS;
    level->span_offset = weft_level_span_count(level) - first;
    level->next_span = first;
}

WEFT_ALWAYS_INLINE void weft_builder_put_span(weft_builder *builder, weft_open_level *level,
                                              uint32_t end, uint32_t flags) {
    if (WEFT_LIKELY(level->next_span % WEFT_SEGMENT_SPANS) ||
        weft_builder_add_segment(builder, level)) {
        builder->spans.items[level->next_span++] =
            (weft_span){level->begin, end, level->what | flags};
    }
}

// Follows the usual charge, for a zone that is reentered or idle.
WEFT_ALWAYS_INLINE void weft_level_correct_charge(const weft_open_level *level,
                                                  weft_open_track *track, weft_total *total,
                                                  int64_t running, int64_t suspended) {
    if (level->name & WEFT_NAME_REENTERED) {
        total->total_ns -= running;
        total->reentered_ns += running;
        total->suspended_ns -= suspended;
    }
    if (level->name & WEFT_NAME_IDLE) {
        weft_open_track *thread = track->info.kind == WEFT_TRACK_FIBER ? track->peer : track;
        if (thread) {
            thread->info.idle_ns += running - level->children;
        }
    }
}

// Charges this block's share of the zone at `level`, and returns its running time.
WEFT_ALWAYS_INLINE int64_t weft_builder_charge(weft_builder *builder, weft_open_track *track,
                                               weft_open_level *level, int64_t now) {
    const int64_t running = now - track->paused - level->mark;
    const int64_t suspended = now - builder->begin - level->begin - running;
    weft_total *total = weft_total_at(builder->totals.items, level->total_at);
    total->total_ns += running;
    total->self_ns += running - level->children;
    total->suspended_ns += suspended;
    level[-1].children += running;
    if (WEFT_UNLIKELY(level->name > WEFT_NAME_MASK)) {
        weft_level_correct_charge(level, track, total, running, suspended);
    }
    return running;
}

// Gives a level that is opening its `name`, and flags it if it is reentered. `known` is the site's.
WEFT_ALWAYS_INLINE void weft_builder_open_name(weft_builder *builder, const weft_open_track *track,
                                               weft_open_level *level, weft_builder_site *known,
                                               uint32_t site) {
    if (WEFT_LIKELY(!known->open)) {
        known->open = 1;
        level->name = site;
    } else if (level[-1].name & WEFT_NAME_REENTERED &&
               (level[-1].what & WEFT_SPAN_SITE_MASK) == site) {
        level->what |= WEFT_SPAN_REENTERED;
        level->name = level[-1].name;
    } else {
        weft_builder_search_name(builder, track, level, site);
    }
}

WEFT_ALWAYS_INLINE void weft_builder_close_name(weft_builder *builder,
                                                const weft_open_level *level) {
    if (WEFT_LIKELY(!(level->name & WEFT_NAME_REENTERED))) {
        WEFT_ASSERT(builder->sites.items[level->name & WEFT_NAME_MASK].open & WEFT_NAME_MASK);
        builder->sites.items[level->name & WEFT_NAME_MASK].open--;
    }
}

_Static_assert(WEFT_SPAN_PARENT << 1 == WEFT_SPAN_FIRST_CHILD,
               "weft_builder_begin shifts one to the other");

// `flags` is 0, or WEFT_SPAN_BROKEN, WEFT_SPAN_UNCOUNTED and WEFT_SPAN_CONTINUED in any mix.
WEFT_ALWAYS_INLINE void weft_builder_begin(weft_builder *builder, weft_open_track *track,
                                           uint32_t site, int64_t now, uint32_t flags) {
    const uint32_t depth = track->depth + 1;
    const bool counted = !(flags & (WEFT_SPAN_UNCOUNTED | WEFT_SPAN_CONTINUED));
    if (WEFT_UNLIKELY(depth >= track->levels.count) &&
        !weft_builder_open_level(builder, track, depth)) {
        track->lost_depth++;
        builder->dropped += counted;
        return;
    }
    const uint32_t total = weft_builder_total(builder, site);
    weft_total_at(builder->totals.items, total)->calls += counted;
    weft_open_level *level = &track->levels.items[depth];
    track->depth = depth;
    level->what = site | flags | (~level[-1].what & WEFT_SPAN_PARENT) << 1;
    level[-1].what |= WEFT_SPAN_PARENT;
    level->begin = (uint32_t)(now - builder->begin);
    level->total_at = total;
    level->mark = now - track->paused;
    level->children = level->carried = 0;
    site = total ? site : 0;
    weft_builder_open_name(builder, track, level, &builder->sites.items[site], site);
}

// `flags` is 0 or WEFT_SPAN_BROKEN. With no zone open, this does nothing.
WEFT_ALWAYS_INLINE void weft_builder_end(weft_builder *builder, weft_open_track *track, int64_t now,
                                         uint32_t flags) {
    if (WEFT_UNLIKELY(track->lost_depth || !track->depth)) {
        track->lost_depth -= track->lost_depth != 0;
        return;
    }
    weft_open_level *level = &track->levels.items[track->depth--];
    const int64_t call = weft_builder_charge(builder, track, level, now) + level->carried;
    weft_builder_close_name(builder, level);
    if (WEFT_LIKELY(!((level->what | flags) & WEFT_SPAN_BROKEN))) {
        weft_total *total = weft_total_at(builder->totals.items, level->total_at);
        total->min_call_ns = WEFT_MIN(total->min_call_ns, call);
        total->max_call_ns = WEFT_MAX(total->max_call_ns, call);
    }
    weft_builder_put_span(builder, level, (uint32_t)(now - builder->begin), flags);
}
