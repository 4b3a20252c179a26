// Records, as each frame ends, how much CPU time the threads that made marks have used, and how the
// system treated the thread that ends it. Nothing is recorded on a clock of the program's own,
// whose times cannot be compared with the system's.
#pragma once

#include "base/thread_usage.h"
#include "record/thread.h"

// A WEFT_EVENT_CPU_USED has the thread's id as the lower half of `a`. The lower half of `b` is its
// CPU time in the stretch that ends with the event, the upper half that stretch's length, and the
// upper half of `a` how far the CPU time may be out, all in microseconds.
// A WEFT_EVENT_SCHEDULED follows it where more is known of the same stretch. The halves of `a` are
// 1 + the microseconds spent waiting for a core, or 0 if that is not known, and the sleeps. Those
// of `b` are the page faults, and those of them that read from disk.
static inline uint64_t weft_usage_pair(uint64_t lower, uint64_t upper) {
    return WEFT_MIN(upper, UINT32_MAX) << 32 | WEFT_MIN(lower, UINT32_MAX);
}

// A zeroed one is ready.
typedef struct weft_usage_meter {
    atomic_bool busy;
    uint64_t next_ns; // a coarse clock is not read again before this
    uint32_t track;   // of the thread that the rest is about
    weft_os_schedule_reader reader;
    weft_os_schedule latest;
} weft_usage_meter;

void weft_usage_meter_release(weft_usage_meter *meter);
// Call it just before the frame is marked.
void weft_usage_end_frame(weft_usage_meter *meter);

// For a thread whose stream has just opened, and for one that is exiting.
void weft_usage_begin(weft_thread *thread);
void weft_usage_end(weft_thread *thread);
