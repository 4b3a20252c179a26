// What a thread did with time that it does not usually take: worked, slept or waited for a core.
#pragma once

#include "explain/clues.h"
#include "query/cpu_time.h"

#include <weft/explain.h>

typedef struct weft_conduct_question {
    uint32_t thread;
    int64_t begin, end;    // the time lies between these
    int64_t extra_ns;      // how much of it there is
    int64_t elsewhere_ns;  // the thread's other extra time in the frame, which may have been work
    weft_run_times traced; // of the extra time, where context switches were recorded
    uint32_t seen[WEFT_DOINGS]; // the watcher's looks at it
} weft_conduct_question;

typedef struct weft_conduct {
    weft_thread_state state;
    bool measured;  // by the thread's CPU clock, or by its context switches
    bool may_sleep; // nothing rules out that it slept for most of the time
    // The least of the extra time that went to each:
    int64_t cpu_ns, off_ns, preempted_ns, asleep_ns;
    // More than in a usual frame; known only for the thread that ends it:
    int64_t ready_ns;
    uint64_t sleeps, faults, disk_faults;
    weft_doing doing; // what the watcher mostly saw, or WEFT_DOINGS
} weft_conduct;

weft_conduct weft_conduct_of(const weft_clues *clues, const weft_conduct_question *question);

// A thread's CPU time in a usual frame, or -1 if that is not known.
int64_t weft_usual_cpu_ns(const weft_clues *clues, uint32_t thread);
