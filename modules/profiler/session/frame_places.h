// Notices when frames are ended from two places by turns, as when a library marks frames too.
#pragma once

#include "history/history.h"

// A zeroed one has seen no frame. Any thread may use it; a race costs at most a miscount.
typedef struct weft_frame_places {
    _Atomic uintptr_t latest, other; // the last place, and the last that differed from it
    atomic_uint run;                 // frames in a row that `latest` has ended
    atomic_uint turns;               // back to `other` in a row, each after a short run
    atomic_uint blamed;              // the zone of the problem, while the turns go on; or 0
} weft_frame_places;

// For weft_frame_places_note.
void weft_frame_places_change(weft_frame_places *places, uintptr_t place, weft_history *history);

// `place` tells callers apart. It lists the problem in the history's.
static inline void weft_frame_places_note(weft_frame_places *places, uintptr_t place,
                                          weft_history *history) {
    if (place != atomic_load_explicit(&places->latest, memory_order_relaxed)) {
        weft_frame_places_change(places, place, history);
        return;
    }
    const unsigned run = atomic_load_explicit(&places->run, memory_order_relaxed);
    atomic_store_explicit(&places->run, run + 1, memory_order_relaxed);
}
