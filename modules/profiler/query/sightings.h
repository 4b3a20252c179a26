// What the watcher saw threads doing while frames were overdue. See <weft/watch.h>.
#pragma once

#include "history/sighting_queue.h" // for weft_doing
#include "history/snapshot.h"

// One look at one thread. The strings last as long as the snapshot is pinned, and none is NULL.
typedef struct weft_sighting {
    int64_t time;
    uint32_t track; // the thread's id
    uint32_t owner; // the id of the thread that held the mutex that it was waiting for, or 0
    uint32_t stack; // see record/stacks.h; 0 if none was taken
    weft_doing doing;
    const char *call; // that it was asleep in, such as "read"
    const char *file; // that the call was on
} weft_sighting;

typedef WEFT_ARRAY(weft_sighting) weft_sighting_list;

// Replaces the contents of `out`, in order of track and then of time. False when out of memory.
bool weft_sightings_list(weft_frames frames, weft_memory *memory, weft_sighting_list *out);
