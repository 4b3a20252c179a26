// What a comparison needs of a run: each zone's time a frame, in batches of consecutive frames.
// It owns its names, so a baseline outlasts the capture that it came from.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "history/snapshot.h"

enum { WEFT_PROFILE_BATCHES = 20 };

// The first two rows are not zones.
enum { WEFT_PROFILE_FRAME_ROW, WEFT_PROFILE_GPU_ROW, WEFT_PROFILE_FIRST_ZONE };

// Each figure is a frame's worth, counting frames in which the zone did not run.
typedef struct weft_profile_row {
    size_t channel, name; // offsets in `names`
    uint32_t site;        // canonical, in the catalog that it was made from
    bool gpu, idle;
    double calls;
    double batch_ns[WEFT_PROFILE_BATCHES], batch_self_ns[WEFT_PROFILE_BATCHES];
} weft_profile_row;

// A zeroed one is empty. Making it again reuses its memory, which must be from the same place.
typedef struct weft_profile {
    WEFT_ARRAY(weft_profile_row) rows;
    size_t frames[2], batches[2]; // of the CPU, and of the GPU
    weft_buffer names;
    weft_map by_name;
    WEFT_ARRAY(uint32_t) row_of_site; // used up to its capacity
} weft_profile;

// Of the regular frames that lost nothing. Sets the error on failure.
bool weft_profile_make(weft_profile *profile, weft_memory *memory, weft_frames frames);
void weft_profile_release(weft_profile *profile);

static inline const char *weft_profile_text(const weft_profile *profile, size_t offset) {
    return profile->names.bytes.items + offset;
}

// The row that has the name of another profile's zone, or NULL.
const weft_profile_row *weft_profile_match(const weft_profile *profile, const weft_profile *other,
                                           const weft_profile_row *row);
