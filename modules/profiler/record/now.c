// The recording's time, which goes on from where it was when the clock steps back.
#include "record/thread.h"

void weft_recorder_reach(weft_recorder *recorder, uint64_t ticks) {
    uint64_t reached = atomic_load(&recorder->reached);
    while (reached < ticks && !atomic_compare_exchange_weak(&recorder->reached, &reached, ticks)) {
    }
}

uint64_t weft_recorder_latest(const weft_recorder *recorder) {
    // In this order: a step raises `reached` before it makes the threads' readings stale.
    const uint64_t of_threads = weft_threads_latest_tick(recorder);
    return WEFT_MAX(of_threads, atomic_load(&recorder->reached));
}

void weft_recorder_mend_clock(weft_recorder *recorder) {
    weft_timebase *timebase = &recorder->timebase;
    weft_mutex_lock(&recorder->clock_lock);
    const uint64_t latest = weft_recorder_latest(recorder);
    const bool stepped = weft_timebase_is_step(timebase, latest, weft_timebase_ticks(timebase));
    if (stepped) {
        weft_recorder_reach(recorder, latest);
        weft_timebase_resume_at(timebase, latest);
        weft_threads_close_short_paths();
    }
    weft_mutex_unlock(&recorder->clock_lock);
    if (stepped) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_CLOCK_BACKWARDS, 0);
    }
}

uint64_t weft_recorder_now(weft_recorder *recorder) {
    const uint64_t latest = weft_recorder_latest(recorder);
    const uint64_t ticks = weft_timebase_ticks(&recorder->timebase);
    if (weft_timebase_is_step(&recorder->timebase, latest, ticks)) {
        weft_recorder_mend_clock(recorder);
    }
    const uint64_t now = (int64_t)(ticks - latest) < 0 ? latest : ticks;
    weft_recorder_reach(recorder, now);
    return now;
}
