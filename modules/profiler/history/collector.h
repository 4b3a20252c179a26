// Turns every thread's events into blocks, cut at frame marks, by size and by time.
// Any thread may call these; collections take turns.
#pragma once

#include "history/decoder.h"
#include "history/sighting_queue.h"

enum { WEFT_MAX_WAITING_FRAMES = 256 };

typedef struct weft_frame_mark {
    int64_t time;
    const weft_stream *stream; // of the thread that made it; only compared, as it may be gone
    bool excused;
    uint64_t dropped; // zones lost since the mark before
} weft_frame_mark;

typedef struct weft_collector {
    weft_mutex lock; // for a collection
    weft_builder builder;
    weft_decoder decoder;
    // Unless it is 0, what comes later waits for a tracer's records, where the collection allows.
    _Atomic int64_t waits_from;
    weft_stream *streams;                                    // those that are not resting
    uint64_t frame;                                          // of the block being built
    void (*before_seal)(weft_builder *builder, int64_t end); // may add to the block
    weft_sighting_queue sightings;
    bool times_itself;
    _Atomic uint64_t cpu_ns;      // what collections have taken, since this was last emptied
    _Atomic(const void *) runner; // weft_collector_caller of the collection under way, or NULL
    void (*after_run)(void);      // for the copy of a crashed process, which waits for that
    int64_t stops_at; // for that copy too: no collection goes past this time, unless it is 0

    weft_mutex marks_lock;
    weft_frame_mark marks[WEFT_MAX_WAITING_FRAMES]; // frame n's end, at n modulo the size
    _Atomic uint64_t frames_marked; // so also the number of the frame being recorded
    _Atomic int64_t frame_began;    // that frame's beginning; stored before its number
    atomic_bool excusing;           // set it to excuse the frame being recorded
    _Atomic uint64_t frames_taken;  // into the history
    _Atomic int64_t sealed_until;   // the end of the latest block
    uint64_t drops_marked;          // of the recorder's, those that marks have claimed
    int64_t latest; // the latest time handed out, as a mark or as the end of a collection
} weft_collector;

// Release it even if this fails.
bool weft_collector_init(weft_collector *collector, weft_recorder *recorder, weft_history *history);
void weft_collector_release(weft_collector *collector);

// Ends the frame now. It reaches the history with the next collection.
void weft_collector_mark_frame(weft_collector *collector);

typedef enum weft_collection {
    WEFT_COLLECT_MARKED_FRAMES, // up to the latest frame mark
    WEFT_COLLECT_WHAT_IS_DUE,   // up to now, leaving a young block open
    WEFT_COLLECT_EVERYTHING,    // up to now, and sealed
    WEFT_COLLECT_ONE_BLOCK      // at most one, and nothing if a collection is under way
} weft_collection;

void weft_collector_run(weft_collector *collector, weft_collection how);
// Stands for the calling thread.
const void *weft_collector_caller(void);
// Puts the parked fibers into the block being built, so that it says which zones they are in.
void weft_collector_restate_fibers(weft_collector *collector);
// Collects everything, with the names that the system has for threads by now.
void weft_collector_run_for_save(weft_collector *collector);

// Visits each thread that has recorded and not yet been read to its end. The visitor must neither
// record nor allocate.
void weft_collector_buffers(weft_collector *collector,
                            void (*visit)(void *context, const weft_track *thread, size_t bytes),
                            void *context);
