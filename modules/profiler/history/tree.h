// Steps through one track's zones in one block in the order they began: parents before children.
//   for (weft_tree_walk walk = weft_tree_start(block, track, room); weft_tree_next(&walk);) ...
#pragma once

#include "history/block.h"

#include <string.h>

typedef struct weft_tree_walk {
    const weft_block *block;
    const weft_track *track;
    uint32_t *next; // for each depth, the index of its next span
    const weft_span *span;
    uint32_t depth, index;
} weft_tree_walk;

// `room` holds `track->column_count` numbers, and is used until the walk ends.
static inline weft_tree_walk weft_tree_start(const weft_block *block, const weft_track *track,
                                             uint32_t *room) {
    memset(room, 0, track->column_count * sizeof *room);
    return (weft_tree_walk){.block = block, .track = track, .next = room};
}

static inline bool weft_tree_next(weft_tree_walk *walk) {
    const bool descend = !walk->span || (walk->span->what & WEFT_SPAN_PARENT);
    for (uint32_t depth = walk->depth + descend; depth; depth--) {
        const weft_spans spans = weft_block_column(walk->block, walk->track, depth);
        if (!spans.count || walk->next[depth] == spans.count) {
            continue;
        }
        const weft_span *span = &spans.items[walk->next[depth]];
        // A first child belongs to a later parent, unless the walk has just stepped down to it.
        if (depth == 1 || depth > walk->depth || !(span->what & WEFT_SPAN_FIRST_CHILD)) {
            walk->span = span;
            walk->depth = depth;
            walk->index = walk->next[depth]++;
            return true;
        }
    }
    return false;
}
