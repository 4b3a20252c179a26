// A few frames copied out of a history into a small one of their own, on which every query works.
// It takes only the bytes of those frames, where a pin would hold whole slabs.
#pragma once

#include "history/snapshot.h"

typedef struct weft_excerpt {
    weft_history history; // shares its source's memory, names and problems
    weft_history *source;
    uint64_t first_frame;
    size_t bytes; // in all, once it is complete
    atomic_uint references;
    size_t next_block; // of the frame that is being added
} weft_excerpt;

// What an excerpt of the frames would take.
size_t weft_excerpt_bytes(weft_frames frames);

// An empty one with one reference. NULL when out of memory.
weft_excerpt *weft_excerpt_create_empty(weft_history *source);
// An empty one with room for the frames, and one reference. NULL when out of memory.
weft_excerpt *weft_excerpt_create(weft_frames frames);
// Adds the first of the frames that are left of those it was made for, and takes it off them. A
// large frame needs several calls. `bytes` is how much this one copied. False when out of memory.
bool weft_excerpt_add_part(weft_excerpt *excerpt, weft_frames *left, size_t *bytes);

// Any thread may call these, and both ignore NULL. A snapshot holds a reference of its own.
weft_excerpt *weft_excerpt_retain(weft_excerpt *excerpt);
void weft_excerpt_release(weft_excerpt *excerpt);
