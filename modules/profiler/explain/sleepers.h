// Finds the zones that only wait and are not marked so, from the readings of threads' CPU time.
#pragma once

#include "base/map.h"
#include "explain/busy_walk.h"
#include "query/thread_usage.h"

// Give it frames in order, finish it, and then ask.
typedef struct weft_sleepers {
    weft_busy_walk walk;
    uint32_t ignored_thread; // an id, or 0; the caller may set it first
    weft_map threads;        // that are alive, by id
    weft_map votes;          // by zone, and by the name of the thread or none
    weft_usage_list readings;
    bool has_any;
} weft_sleepers;

// Allocates nothing.
void weft_sleepers_init(weft_sleepers *sleepers, weft_memory *memory, const weft_catalog *catalog);
// As if it were new, but it keeps its memory.
void weft_sleepers_clear(weft_sleepers *sleepers);
void weft_sleepers_release(weft_sleepers *sleepers);

// These two are false when out of memory.
bool weft_sleepers_add(weft_sleepers *sleepers, weft_frames frames);
bool weft_sleepers_finish(weft_sleepers *sleepers);

// Whether the thread sleeps through the self time of the zone, a canonical site. Where threads of
// its name were never read in that zone, other threads speak for it.
bool weft_sleepers_have(const weft_sleepers *sleepers, const weft_track *thread, uint32_t site);
