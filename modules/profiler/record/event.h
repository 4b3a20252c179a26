// What a thread writes: 64-bit words, some of which are followed by payload words. The upper half
// of a word is its stamp, the lower 32 bits of the clock's reading. The reading's upper 32 bits are
// its epoch, which is written only when it changes. A stamp of 0 keeps the time of the word before.
// The lower half of a word is its tag: from the top, 6 bits of the session in a word that begins a
// zone, a 20-bit argument, and a 6-bit operation.
#pragma once

#include "base/compiler.h"

// Events other than zones. `a` and `b` are as they stand in the history (weft_event).
// Captures store these numbers.
typedef enum weft_event_kind {
    WEFT_EVENT_LABEL,         // text
    WEFT_EVENT_VALUE,         // a: the number; b: 0, or its 64 bits if it is an integer past 2^53
    WEFT_EVENT_COUNT,         // site: the counter; a: the number
    WEFT_EVENT_PLOT,          // site: the plot; a: the number
    WEFT_EVENT_MESSAGE,       // text; a: its style
    WEFT_EVENT_INSTANT,       // site
    WEFT_EVENT_FRAME_SET,     // site: the set, one of whose frames ends here
    WEFT_EVENT_FLOW_BEGIN,    // site; a: the flow
    WEFT_EVENT_FLOW_END,      // site; a: the flow
    WEFT_EVENT_ALLOC,         // with a call stack. site: the pool; a: address; b: bytes
    WEFT_EVENT_FREE,          // the same, and other: the allocating zone; only in 1.0's blocks
    WEFT_EVENT_LOCK_WAIT,     // site: the lock's name; a: the lock
    WEFT_EVENT_LOCK_ACQUIRED, // site: its name and this place; a: the lock; b: ns waited
    WEFT_EVENT_LOCK_SHARED,   // the same, for a shared hold
    WEFT_EVENT_LOCK_FAILED,   // site: its name; a: the lock; b: ns waited
    WEFT_EVENT_LOCK_RELEASED, // site: as when acquired; a: the lock; b: ns held; other: 1 if shared
    WEFT_EVENT_JOB_SUBMIT,    // site: the job's zone; a: the job
    WEFT_EVENT_JOB_START,     // the same, just inside the job's zone
    WEFT_EVENT_JOB_FINISH,    // the same
    WEFT_EVENT_JOB_WAIT_END,  // just inside the wait's zone; site and a: the last job, or 0
    WEFT_EVENT_GAP_BEGIN,     // this thread's events are lost from here
    WEFT_EVENT_GAP_END,       // b: ns since the gap began
    // On a GPU's track. a: when the CPU did it; other: in which zone; b: the list.
    WEFT_EVENT_GPU_ISSUED,    // just inside each zone: its recording
    WEFT_EVENT_GPU_SUBMITTED, // the submit of the zones from here on; zeroed if they had none
    // On the CPU's tracks. a: the list.
    WEFT_EVENT_GPU_RECORDING, // this zone records GPU zones from here on
    WEFT_EVENT_GPU_SUBMIT,
    // a: a call stack. With a pool as its site, b is the address of the allocation that it led to.
    WEFT_EVENT_STACK, // otherwise b is one of the two below
    // These two say how the system treated a thread. See record/usage.h for their fields.
    WEFT_EVENT_CPU_USED,
    WEFT_EVENT_SCHEDULED,
    WEFT_EVENT_SIGHTING, // site: the call that it was asleep in; see history/sighting_queue.h
    // Sums, of a pool. a: how many; b: bytes. A thread writes the first for one allocation, with
    // the fields of WEFT_EVENT_ALLOC, and the second for a range, with its first and last address.
    WEFT_EVENT_ALLOCS, // those of one call, from here on
    WEFT_EVENT_FREES,  // the whole block's, of those that the zone in `other` made
    WEFT_EVENT_COST,   // see record/cost_report.h
    WEFT_EVENT_KINDS
} weft_event_kind;

enum { WEFT_STACK_OF_ZONE, WEFT_STACK_OF_MESSAGE }; // the zone that it is in; the event before it

static inline int weft_event_has_text(weft_event_kind kind) {
    return kind == WEFT_EVENT_LABEL || kind == WEFT_EVENT_MESSAGE;
}

typedef enum weft_op {
    WEFT_OP_END,         // its whole tag is 0
    WEFT_OP_BEGIN,       // argument: site
    WEFT_OP_NEXT,        // argument: site
    WEFT_OP_UNWIND,      // ends a zone whose own end never came
    WEFT_OP_EPOCH,       // payload: the ticks from time 0 to a stamp of 0, from here on
    WEFT_OP_FIBER_ENTER, // argument: slot; payload: generation << 32 | turn
    WEFT_OP_FIBER_LEAVE, //
    WEFT_OP_FIBER_END,   // argument: slot; payload as for entering
    WEFT_OP_DESCRIBE,    // argument: the site of the running context's name; payload: its group
    WEFT_OP_GAP,         // leaves the fiber, if any; later events are lost
    WEFT_OP_RESUME,      // recording works again
    WEFT_OP_KEEP,        // after a gap: only `argument` of the context's open zones are left
    WEFT_OP_REOPEN,      // after a gap: a zone that began during it is open; argument: site
    WEFT_OP_THREAD_END,  //
    // Plus a weft_event_kind. Argument: site, or depth for a label or value. Payload: a and b.
    // Where there is text, b is its length, and the bytes follow.
    WEFT_OP_EVENT
} weft_op;

enum { WEFT_OP_BITS = 6, WEFT_ARGUMENT_BITS = 20, WEFT_TAG_SESSION_SHIFT = 26 };

_Static_assert(WEFT_OP_EVENT + WEFT_EVENT_KINDS <= 1 << WEFT_OP_BITS, "an operation must fit");

WEFT_ALWAYS_INLINE uint64_t weft_word(uint64_t stamp, unsigned op, uint32_t argument) {
    return stamp << 32 | argument << WEFT_OP_BITS | op;
}

// The tag of a word that begins a zone.
WEFT_ALWAYS_INLINE uint32_t weft_zone_tag(uint32_t session, uint32_t site) {
    return session << WEFT_TAG_SESSION_SHIFT | site << WEFT_OP_BITS | WEFT_OP_BEGIN;
}

WEFT_ALWAYS_INLINE unsigned weft_word_op(uint64_t word) {
    return word & ((1u << WEFT_OP_BITS) - 1);
}

WEFT_ALWAYS_INLINE uint32_t weft_word_argument(uint64_t word) {
    return (uint32_t)word >> WEFT_OP_BITS & ((1u << WEFT_ARGUMENT_BITS) - 1);
}

WEFT_ALWAYS_INLINE uint32_t weft_word_stamp(uint64_t word) {
    return (uint32_t)(word >> 32);
}

static inline uint64_t weft_words_for_text(uint64_t length) {
    return (length + 7) / 8;
}
