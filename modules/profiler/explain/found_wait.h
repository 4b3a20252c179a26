// Waits that no finished pair of marks describes, for the critical path to follow.
#pragma once

#include "base/memory.h"

#include <weft/explain.h>

typedef enum weft_habit {
    WEFT_HABIT_NONE,
    WEFT_HABIT_READY,   // the other zone runs in every frame, and this one usually takes no time
    WEFT_HABIT_HELPS,   // this one usually runs the same jobs as the other's thread
    WEFT_HABIT_FOLLOWS, // this one usually ends just after the other
} weft_habit;

typedef enum weft_found_kind {
    WEFT_FOUND_TIMING, // the two grew alike and ended together
    WEFT_FOUND_OWNER,  // the watcher saw who held the mutex
    WEFT_FOUND_QUEUE,  // a job stayed queued beside an idle worker while another worker was stuck
    WEFT_FOUND_LOCK,   // a marked wait for a lock that has not ended
    WEFT_FOUND_HANG,   // the frame has hung, and the other thread is in a deadlock
} weft_found_kind;

typedef struct weft_found_wait {
    int64_t begin, end;
    uint32_t track;
    uint32_t other; // the track that it waited for; 0 for a lock whose holder is not known
    uint32_t site;  // the zone that waited; for a marked lock, the lock where it was taken
    weft_found_kind kind;
    bool deadlocked; // it is one of a cycle
    // Why it was inferred:
    weft_thread_state state; // the waiter's
    weft_habit habit;
    bool named;     // its name says that it waits
    int64_t gap_ns; // from the other's end to its own
} weft_found_wait;

typedef WEFT_ARRAY(weft_found_wait) weft_found_wait_list;

static inline weft_basis weft_found_basis(weft_found_kind kind) {
    return kind == WEFT_FOUND_LOCK    ? WEFT_BASIS_MARKED
           : kind == WEFT_FOUND_OWNER ? WEFT_BASIS_OBSERVED
                                      : WEFT_BASIS_INFERRED;
}
