// What a thread writes: 64-bit words, each with the ticks since the thread's last word in its
// upper half, then a 24-bit argument and an 8-bit operation. Some are followed by payload words.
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
    WEFT_EVENT_ALLOC,         // site: the pool; a: address; b: bytes
    WEFT_EVENT_FREE,          // site: the pool; a: address; b: bytes; other: the allocating zone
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
    WEFT_EVENT_KINDS
} weft_event_kind;

enum { WEFT_STACK_OF_ZONE, WEFT_STACK_OF_MESSAGE }; // the zone that it is in; the event before it

static inline int weft_event_has_text(weft_event_kind kind) {
    return kind == WEFT_EVENT_LABEL || kind == WEFT_EVENT_MESSAGE;
}

typedef enum weft_op {
    WEFT_OP_BEGIN,       // argument: site
    WEFT_OP_END,         //
    WEFT_OP_NEXT,        // argument: site
    WEFT_OP_UNWIND,      // ends a zone whose own end never came
    WEFT_OP_SKIP,        // payload: ticks that did not fit a word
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

WEFT_ALWAYS_INLINE uint64_t weft_word(uint64_t delta, unsigned op, uint32_t argument) {
    return delta << 32 | argument << 8 | op;
}

WEFT_ALWAYS_INLINE unsigned weft_word_op(uint64_t word) {
    return (uint8_t)word;
}

WEFT_ALWAYS_INLINE uint32_t weft_word_argument(uint64_t word) {
    return (uint32_t)word >> 8;
}

WEFT_ALWAYS_INLINE uint64_t weft_word_delta(uint64_t word) {
    return word >> 32;
}

static inline uint64_t weft_words_for_text(uint64_t length) {
    return (length + 7) / 8;
}
