// Turns one track of a block back into what happened on it: begins, ends and events, in an order
// from which a builder makes the same spans and gives each event the same zone.
#pragma once

#include "history/tree.h"

typedef enum weft_happening_kind {
    WEFT_HAPPENS_NOTHING, // the track has no more; zones that continue stay open
    WEFT_HAPPENS_BEGIN,
    WEFT_HAPPENS_END,
    WEFT_HAPPENS_EVENT
} weft_happening_kind;

typedef struct weft_happening {
    weft_happening_kind kind;
    uint32_t time;
    const weft_span *span; // for a begin or an end
    const weft_event *event;
} weft_happening;

typedef struct weft_track_steps {
    weft_tree_walk tree; // stands on the next zone to begin, if `has_next`
    bool has_next;
    uint32_t depth;         // how many zones are open
    const uint32_t *events; // indices of the track's events that are still to come
    uint32_t event_count;
} weft_track_steps;

// Zones that began in an earlier block start out open. `room` is as for weft_tree_start.
static inline weft_track_steps weft_steps_start(const weft_block *block, const weft_track *track,
                                                uint32_t *room, const uint32_t *events,
                                                uint32_t event_count) {
    weft_track_steps steps = {weft_tree_start(block, track, room), false, 0, events, event_count};
    while ((steps.has_next = weft_tree_next(&steps.tree)) && steps.tree.depth > steps.depth &&
           (steps.tree.span->what & WEFT_SPAN_CONTINUED)) {
        steps.depth++;
    }
    return steps;
}

static inline uint32_t weft_steps_open_index(const weft_track_steps *steps, uint32_t depth) {
    return steps->tree.next[depth] - 1 - (steps->has_next && steps->tree.depth == depth);
}

static inline const weft_span *weft_steps_open_span(const weft_track_steps *steps, uint32_t depth) {
    return weft_block_column(steps->tree.block, steps->tree.track, depth).items +
           weft_steps_open_index(steps, depth);
}

// Where times are equal, an event comes as soon as its zone is open.
static inline weft_happening weft_steps_peek(const weft_track_steps *steps) {
    weft_happening next = {WEFT_HAPPENS_NOTHING, UINT32_MAX, NULL, NULL};
    if (steps->has_next && steps->tree.depth > steps->depth) {
        next =
            (weft_happening){WEFT_HAPPENS_BEGIN, steps->tree.span->begin, steps->tree.span, NULL};
    } else if (steps->depth) {
        const weft_span *span = weft_steps_open_span(steps, steps->depth);
        if (!(span->what & WEFT_SPAN_CONTINUES)) {
            next = (weft_happening){WEFT_HAPPENS_END, span->end, span, NULL};
        }
    }
    if (steps->event_count) {
        const weft_event *event = &steps->tree.block->events[*steps->events];
        const bool in_open_zone =
            !event->depth || (event->depth <= steps->depth &&
                              event->span == weft_steps_open_index(steps, event->depth));
        if (!next.kind || event->time < next.time || (event->time == next.time && in_open_zone)) {
            next = (weft_happening){WEFT_HAPPENS_EVENT, event->time, NULL, event};
        }
    }
    return next;
}

static inline void weft_steps_take(weft_track_steps *steps, weft_happening_kind kind) {
    if (kind == WEFT_HAPPENS_BEGIN) {
        steps->depth++;
        steps->has_next = weft_tree_next(&steps->tree);
    } else if (kind == WEFT_HAPPENS_END) {
        steps->depth--;
    } else {
        steps->events++;
        steps->event_count--;
    }
}
