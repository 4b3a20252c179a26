// Looks at the program's threads, and queues what it sees for the collector. It belongs to the
// watcher's thread, apart from its counts.
#pragma once

#include "base/map.h"
#include "system/namer.h"
#include "system/probe.h"

// What is remembered of a thread from one look to the next.
typedef struct weft_watched_thread {
    uint32_t track;
    uint64_t os_thread;
    int interrupt;      // 1 + the number of the one that is under way, or 0
    bool is_left_alone; // it is never interrupted again
    uint64_t round;     // the latest that it was looked at in

    // These hold within one frame:
    uint64_t watch; // which of the lookout's they are of
    int64_t time;   // of the latest look
    uint64_t cpu_ns, sleeps;
    bool was_awake, was_blocking; // the second is of interrupts
    uint32_t sleeping_stack;      // 0 unless it was asleep then
    const uint64_t *spin_cursor;  // its cursor when it was found spinning, or NULL
} weft_watched_thread;

typedef struct weft_lookout {
    weft_session *session;
    weft_namer *namer;
    weft_symbols *symbols;
    bool interrupts;
    _Atomic uint64_t sightings, lost;

    uint64_t frame;        // being watched
    uint64_t watch, round; // counts of frames watched, and of looks
    unsigned next_slot;    // where the next look begins, when one cannot take in every thread
    WEFT_ARRAY(weft_watched_thread) threads; // by slot
    unsigned interrupted[WEFT_INTERRUPTS];   // 1 + the slot of each one's thread, or 0
    size_t file_bytes;                       // that it has added to the catalog
    weft_map files;                          // the sites of calls on files, by a hash
    weft_stack_copy *copy;
} weft_lookout;

// Fills in a zeroed one. On failure it sets the error, and must still be released.
bool weft_lookout_init(weft_lookout *lookout, weft_session *session);
void weft_lookout_release(weft_lookout *lookout);
// Does the slow part of the first look beforehand.
void weft_lookout_warm_up(weft_lookout *lookout);

// Between these two, it watches one frame. What it sees after that has ended is left out.
void weft_lookout_begin(weft_lookout *lookout, uint64_t frame);
void weft_lookout_end(weft_lookout *lookout);
// One look, at the frame's thread and then at others.
void weft_lookout_look(weft_lookout *lookout);
// Takes the stacks that running threads have handed over.
void weft_lookout_take_answers(weft_lookout *lookout);
