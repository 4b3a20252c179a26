// What came before a death: the last messages, and where each thread and fiber stood.
#pragma once

#include "explain/explain.h"
#include "history/sighting_queue.h"
#include "query/call.h"
#include "recording/death_note.h"

// A thread or fiber that had not ended. All but `track` and `path` are 0 if they are not known.
typedef struct weft_last_place {
    weft_track track;
    uint32_t zone;  // the innermost that was open
    char path[512]; // the innermost few, outermost first, joined by " > "
    uint32_t host;  // the id of the thread that a fiber was on; 0 if it was suspended
    uint32_t lock;  // the site of the marked lock that it was waiting for
    // The watcher's last look at a thread in the last frame, and its last with a stack:
    bool was_seen;
    weft_queued_sighting sighting;
    uint32_t stack;
} weft_last_place;

// A zeroed one is empty.
typedef struct weft_last_moments {
    weft_last_messages messages;
    WEFT_ARRAY(weft_last_place) places; // threads and then fibers, each in order of id
} weft_last_moments;

// Reads the whole of a black box's capture. Release it in any case. Sets the error on failure.
bool weft_last_moments_read(const weft_recording *recording, weft_memory *memory,
                            weft_last_moments *out);
void weft_last_moments_release(weft_last_moments *moments, weft_memory *memory);
// What it was waiting for or doing, such as "waits for a mutex held by Audio"; or nothing.
void weft_last_place_tell(const weft_last_moments *moments, const weft_last_place *place,
                          const weft_catalog *catalog, weft_buffer *out);

// The site of the innermost zone that is open on a track as its block ends, or 0. If `path` is not
// NULL, it gets the names of the innermost few.
uint32_t weft_zones_left_open(const weft_catalog *catalog, const weft_block *block,
                              const weft_track *track, char *path, size_t path_size);
// Puts a zone's name in front of a path. False, with "..." there, once it is full.
bool weft_zone_path_prepend(char *path, size_t size, const weft_site *zone);

// If the findings are of the frame that the run died in, this has them lead with that. Sets the
// error on failure.
bool weft_findings_add_death(weft_findings *findings, const weft_recording *recording,
                             weft_memory *memory);
