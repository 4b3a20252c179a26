// The watcher's sightings, for a test on a scripted clock, where no watcher can run.
#pragma once

#include "query/sightings.h"

typedef struct scripted_sighting {
    weft_doing doing;
    uint32_t thread; // that was seen, from sighted_thread(); 0 for the calling thread
    uint32_t owner;  // from sighted_thread(), or 0
    const char *call, *file, *stack; // each may be NULL; the last is as for sighted_stack
} scripted_sighting;

// Records one at the clock's time, which must not be before that of the one before. A thread can be
// seen from the time of its first mark.
void sighted(scripted_sighting sighting);

// The id of the calling thread, or of one of on_thread's. It must have made a mark or been named.
uint32_t sighted_thread(void);
uint32_t sighted_worker(int thread);

// Adds a stack to the running session's catalog. Functions go from the outermost, and are the
// program's own unless a library is given: "main;load;read@libc.so.6".
uint32_t sighted_stack(const char *functions);
