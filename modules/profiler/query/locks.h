// Wait and hold times of locks, and who blocked whom. A wait or hold belongs to the frame in which
// it ended. Locks of one name are added together.
#pragma once

#include "history/snapshot.h"

enum {
    WEFT_MOST_LOCK_BLOCKS = 50000, // the longest are listed, and all are counted
    // A report that is made in steps compares each wait with at least this many holds before its
    // end, of any lock, and follows this many waits until their lock is next released.
    WEFT_LOCK_WINDOW = 1 << 16,
};

typedef struct weft_lock_summary {
    uint32_t site; // canonical
    uint64_t acquisitions, shared, failed;
    uint64_t contended; // waits during which another thread or fiber held the lock
    int64_t wait_ns, max_wait_ns, hold_ns, max_hold_ns;
    uint32_t longest_hold_site; // where that hold was taken
} weft_lock_summary;

// A wait or a hold.
typedef struct weft_lock_span {
    uint64_t lock;
    int64_t begin, end;
    uint32_t site;  // has the lock's name, and where it was taken
    uint32_t track; // an id
    uint32_t track_name;
    uint32_t zone;  // canonical: innermost when the wait ended, or when the lock was released
    uint16_t depth; // that zone's
    uint8_t track_kind;
    bool shared;
} weft_lock_span;

// A stretch in which one track waited while another held the lock.
typedef struct weft_lock_block {
    weft_lock_span waiter, holder;
    int64_t ns;
} weft_lock_block;

// A zeroed report is empty. Making it again reuses its memory.
typedef struct weft_lock_report {
    WEFT_ARRAY(weft_lock_summary) locks; // most waited for first
    WEFT_ARRAY(weft_lock_span) waits;    // in order of end
    WEFT_ARRAY(weft_lock_span) holds;    // in order of lock, then of end
    WEFT_ARRAY(weft_lock_block) blocks;  // longest first; one for each wait, with its worst holder
    WEFT_ARRAY(weft_lock_block) unsettled; // waits that a hold yet to end may have blocked
} weft_lock_report;

// These are false when out of memory.
bool weft_locks_report(weft_frames frames, weft_memory *memory, weft_lock_report *out);
// The same in steps and in bounded memory, from a zeroed report, for frames that come a run at a
// time. Only the latest `waits` and `holds` are kept.
bool weft_lock_report_add(weft_lock_report *report, weft_memory *memory, weft_frames frames);
// The same, exactly, where the work for a run must depend on that run alone. After clearing, all
// the frames go through the first, and then all again through the second. Only the `most_blocks`
// longest are kept, and no `waits` or `holds`.
bool weft_lock_report_add_long_waits(weft_lock_report *report, weft_memory *memory,
                                     weft_frames frames);
bool weft_lock_report_add_the_rest(weft_lock_report *report, weft_memory *memory,
                                   weft_frames frames, size_t most_blocks);
// Empties it but keeps its memory.
void weft_lock_report_clear(weft_lock_report *report);
bool weft_lock_report_finish(weft_lock_report *report, weft_memory *memory,
                             const weft_catalog *catalog);
void weft_lock_report_release(weft_lock_report *report, weft_memory *memory);
