// What a comparison needs of a run: each zone's time and calls, in bins of consecutive frames. Its
// size does not depend on the run's length. It owns its names, so it outlasts its capture.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "history/snapshot.h"

enum { WEFT_PROFILE_BINS = 128 };

// The first two rows are not zones.
enum { WEFT_PROFILE_FRAME_ROW, WEFT_PROFILE_GPU_ROW, WEFT_PROFILE_FIRST_ZONE };

typedef struct weft_profile_bin {
    int64_t ns, self_ns;
    uint32_t calls;
    float best_ns; // the least time of any frame in which the zone ran, or else 0
} weft_profile_bin;

typedef struct weft_profile_row {
    size_t channel, name, shown; // offsets in `names`
    uint32_t site;               // canonical, in the catalog that it was made from
    bool gpu, idle;
    int64_t frame_ns; // of the frame that is being added
    double total_ns;
    weft_profile_bin bins[WEFT_PROFILE_BINS];
} weft_profile_row;

// A zeroed one is empty. Making it again reuses its memory, which must be from the same place.
// Pairs are of the CPU, and of the GPU.
typedef struct weft_profile {
    WEFT_ARRAY(weft_profile_row) rows;
    size_t frames[2];
    // Frame n is in bin (n >> bin_shift) - first_bin.
    unsigned bin_shift;
    uint64_t first_bin;
    size_t bin_count, bin_frames[2][WEFT_PROFILE_BINS];
    weft_buffer names;
    weft_map by_name;                 // rows, and what was off or muted
    WEFT_ARRAY(uint32_t) row_of_site; // used up to its capacity
} weft_profile;

// It takes the regular frames that lost nothing. They come in order. Each sets the error on
// failure.
bool weft_profile_start(weft_profile *profile, weft_memory *memory);
bool weft_profile_add(weft_profile *profile, weft_frames frames);
// Both.
bool weft_profile_make(weft_profile *profile, weft_memory *memory, weft_frames frames);
void weft_profile_release(weft_profile *profile);

static inline const char *weft_profile_text(const weft_profile *profile, size_t offset) {
    return profile->names.bytes.items + offset;
}

// The row that has the name of another profile's row, or NULL.
const weft_profile_row *weft_profile_match(const weft_profile *profile, const weft_profile *other,
                                           const weft_profile_row *row);

// Whether the channel was off in any of its frames.
bool weft_profile_lacks_channel(const weft_profile *profile, const char *channel);
// Whether the zone was muted in any of them.
bool weft_profile_lacks_zone(const weft_profile *profile, const char *channel, const char *name);

void weft_profile_bin_add(weft_profile_bin *sum, weft_profile_bin part);
