// The chain of work and waits that set a frame's length, found by walking back from its end.
#pragma once

#include "explain/waits.h"
#include "query/call.h"

typedef enum weft_stretch_state {
    WEFT_STRETCH_RUNNING,
    WEFT_STRETCH_QUEUED,  // ready to run, with no worker for it
    WEFT_STRETCH_BLOCKED, // waiting, with nobody known to be working towards its end
    WEFT_STRETCH_UNKNOWN, // no zone is open
    WEFT_STRETCH_STATES
} weft_stretch_state;

// What a stretch's time went to, where it was not the zones open on its track.
typedef enum weft_delay {
    WEFT_DELAY_NONE,
    WEFT_DELAY_IDLE,      // site: the idle zone
    WEFT_DELAY_LOCK,      // site: the lock, whose holder was not recorded
    WEFT_DELAY_WAKING,    // site: the lock, job or flow that had already ended the wait
    WEFT_DELAY_QUEUE,     // site: the job, or 0 for a fiber; its worker had nothing marked to do
    WEFT_DELAY_SUSPENDED, // a fiber, in no wait that was marked
    WEFT_DELAY_DEADLOCK,  // it waits for a track that is waiting for it
} weft_delay;

typedef enum weft_link_kind {
    WEFT_LINK_NONE,   // link 0, which stands for the thread that ends the frame
    WEFT_LINK_JOB,    // site: the job waited for
    WEFT_LINK_LOCK,   // site: the lock, and where its holder took it
    WEFT_LINK_QUEUE,  // site: the job that waited for a worker, or 0 for a fiber ready to resume
    WEFT_LINK_SUBMIT, // site: the job, which had yet to be submitted
    WEFT_LINK_FLOW,   // site: the flow
    WEFT_LINK_FIBER,  // the thread was running a fiber
    WEFT_LINK_GPU,    // site: the zone that waited
    WEFT_LINK_FOUND,  // site: the same; id: the index of a found wait
} weft_link_kind;

// Why the path left one track for another.
typedef struct weft_path_link {
    weft_link_kind kind;
    uint32_t parent; // the link that had led to `from`
    uint32_t from, to;
    uint32_t site;
    uint32_t depth;
    uint64_t id;                    // of the job
    int64_t floor;                  // the path leaves the link at this time, if not sooner,
    uint32_t next_track, next_link; // for here; mostly `from` and `parent`
    bool queued;                    // it, or a link before it, is a queue
} weft_path_link;

typedef struct weft_path_stretch {
    int64_t begin, end;
    uint32_t track; // an id. For a queued stretch, it is what had the worker.
    uint32_t block; // an index into the snapshot's `blocks`, or its `gpu_blocks`
    uint32_t link;
    uint32_t site; // see weft_delay
    uint8_t state, delay;
    bool gpu;
} weft_path_stretch;

// Zeroes mean that nothing is known.
typedef struct weft_path_hints {
    uint32_t track;     // for a frame that does not say which thread ended it
    int64_t usual_ns;   // a GPU that is still busy this long into the frame has made it late
    uint32_t gpu_wait;  // a canonical zone that is not idle, but may be waiting for the GPU
    uint32_t busy_idle; // a canonical zone that is idle, but was seen to work
    const weft_found_wait_list *found; // may be NULL
} weft_path_hints;

// A zeroed path is empty. Finding another reuses its memory.
typedef struct weft_path {
    uint32_t track; // the thread that ends the frame, or 0 if there is none
    WEFT_ARRAY(weft_path_stretch)
    stretches; // in order, end to end, from the frame's begin to its end
    WEFT_ARRAY(weft_path_link) links;
    int64_t state_ns[WEFT_STRETCH_STATES];
    int64_t behind_others_ns; // the queued time in which the worker was busy
    weft_wait_index index;
} weft_path;

// `frame` indexes the snapshot's frames. False when out of memory.
bool weft_path_find(weft_path *path, weft_memory *memory, const weft_snapshot *snapshot,
                    size_t frame, weft_path_hints hints);
void weft_path_release(weft_path *path, weft_memory *memory);

// The thread that ended a frame. Where the recording does not say, as in an imported trace, it is
// the thread that most often closes the last zone of the frames around. 0 if there is none.
uint32_t weft_frame_thread(const weft_snapshot *snapshot, size_t frame);

// The name of the track that a stretch is on; empty if its block does not have that track.
const char *weft_stretch_track_label(const weft_snapshot *snapshot,
                                     const weft_path_stretch *stretch, weft_track_name *fallback);

// "running", "queued", "blocked" or "unknown".
const char *weft_stretch_state_name(weft_stretch_state state);

// Whether some track is waiting, for as long as the path is on this link.
static inline bool weft_path_link_waits(const weft_path *path, uint32_t link) {
    while (path->links.items[link].kind == WEFT_LINK_FIBER) {
        link = path->links.items[link].parent;
    }
    return link != 0;
}
