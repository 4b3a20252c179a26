// Everything in one frame that ties one track to another, sorted for a walk backwards in time.
#pragma once

#include "explain/found_wait.h"
#include "history/snapshot.h"

typedef enum weft_wait_kind {
    WEFT_WAIT_LOCK,  // id: the lock
    WEFT_WAIT_JOBS,  // id: the job whose finish ended it, or 0
    WEFT_WAIT_FOUND, // id: its index among the found waits
    // These two take no time:
    WEFT_WAIT_JOB_START, // id: the job
    WEFT_WAIT_FLOW_END,  // id: the flow
    // These two are lulls, in which a track does nothing that could hold another up:
    WEFT_WAIT_IDLE,     // site: the idle zone
    WEFT_WAIT_UNMARKED, // no zone is open
} weft_wait_kind;

typedef struct weft_wait {
    int64_t begin, end;
    uint64_t id;
    uint32_t track, site;
    uint32_t outer; // the index of the track's next wait that began sooner, or 0
    uint16_t depth; // of the zone that it is, or lies in
    uint8_t kind;
    bool shared;
    bool spent; // for the walker: it has been followed
} weft_wait;
typedef WEFT_ARRAY(weft_wait) weft_wait_list;

// Something that another track may have waited for: a hold, or a moment in a job's or flow's life.
typedef struct weft_signal {
    uint64_t id;
    int64_t begin, end; // equal unless it is a hold
    uint32_t track, site;
    uint8_t kind; // a weft_event_kind; LOCK_RELEASED for a hold
    bool shared;
} weft_signal;

// A zeroed index is empty. Making it again reuses its memory.
typedef struct weft_wait_index {
    const weft_snapshot *snapshot;
    const weft_frame_info *frame;
    weft_wait_list waits, found, lulls; // in order of track, then of end
    WEFT_ARRAY(weft_signal) signals;    // in order of id, kind and end
} weft_wait_index;

// The zone `also_idle`, a canonical site or 0, counts as idle. False when out of memory.
bool weft_wait_index_make(weft_wait_index *index, weft_memory *memory,
                          const weft_snapshot *snapshot, size_t frame, uint32_t also_idle);
// Replaces those that it had. `found` may be NULL.
bool weft_wait_index_add_found(weft_wait_index *index, weft_memory *memory,
                               const weft_found_wait_list *found);
void weft_wait_index_release(weft_wait_index *index, weft_memory *memory);

// What a walk backwards meets on a track just before `time`.
typedef struct weft_wait_sighting {
    weft_wait *inside;   // the innermost wait under way, or an unspent one of no length; or NULL
    weft_wait *previous; // the last to end before `time`, or NULL
} weft_wait_sighting;
weft_wait_sighting weft_waits_at(weft_wait_list *list, uint32_t track, int64_t time);

// The submit, finish or flow's beginning with this id, or NULL if it is not in the frame.
const weft_signal *weft_signal_find(const weft_wait_index *index, weft_event_kind kind,
                                    uint64_t id);
// The last hold to keep `wait` out before `time`. False if none was recorded.
bool weft_hold_find(const weft_wait_index *index, const weft_wait *wait, int64_t time,
                    weft_signal *out);

// Whether the site is a job's own zone, or the zone of a wait for jobs.
bool weft_site_is_job(const weft_catalog *catalog, uint32_t site);
bool weft_site_is_job_wait(const weft_catalog *catalog, uint32_t site);
