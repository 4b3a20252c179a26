// Of each eight frames, one uses a line of memory, the next times it and itself, and the third
// records the report. The others only count.
#include "session/cost_meter.h"

#include "base/thread_usage.h"
#include "record/writer.h"

#include <errno.h>

enum { TURN_TO_USE_LINE, TURN_TO_MEASURE, TURN_TO_REPORT };
// A core's speed changes, so marks are timed again and again.
enum { TIMED_MARKS = 128, TIMED_ROUNDS = 3, FRAMES_BETWEEN_TIMING_MARKS = 32 };

// In a page of its own, as a site's or a name's memory may well be.
static _Alignas(64) atomic_uint lonely_lines[2 * 4096 / sizeof(atomic_uint)];

static void use_lonely_line(void) {
    atomic_fetch_add_explicit(&lonely_lines[WEFT_COUNT_OF(lonely_lines) / 2], 1,
                              memory_order_relaxed);
}

static uint16_t time_a_fetch(void) {
    weft_os_monotonic_ns(); // the clock's own code is fetched first
    const uint64_t start = weft_os_monotonic_ns();
    use_lonely_line();
    const uint64_t cold = weft_os_monotonic_ns();
    use_lonely_line();
    const int64_t ns = (int64_t)((cold - start) - (weft_os_monotonic_ns() - cold));
    return (uint16_t)WEFT_MIN(WEFT_MAX(ns, 0), UINT16_MAX);
}

// Real marks would be recorded, so this has a mark's steps without its stream.
static WEFT_OUT_OF_LINE void imitate_mark(const weft_timebase *timebase, volatile uint64_t *state) {
    state[0] = 1;
    const uint64_t at = state[1] % TIMED_MARKS;
    state[2 + at] = weft_timebase_ticks(timebase);
    state[1] = at + 1;
    state[0] = 0;
}

static uint16_t time_a_hundred_marks(const weft_timebase *timebase) {
    volatile uint64_t state[2 + TIMED_MARKS] = {0};
    uint64_t shortest = UINT64_MAX;
    for (int round = 0; round < TIMED_ROUNDS; round++) {
        const uint64_t start = weft_os_monotonic_ns();
        for (int i = 0; i < TIMED_MARKS; i++) {
            imitate_mark(timebase, state);
        }
        const uint64_t ns = weft_os_monotonic_ns() - start;
        shortest = WEFT_MIN(shortest, ns);
    }
    return (uint16_t)WEFT_MIN(shortest * 100 / TIMED_MARKS, UINT16_MAX);
}

// The watcher's CPU time since this was last asked, or 0 if it was not running then.
static uint64_t take_watching_time(weft_cost_meter *meter) {
    const uint64_t thread = atomic_load(&meter->watching_thread), before = meter->watching_ns;
    const bool follows = thread == meter->watched_by;
    const int host_errno = errno;
    meter->watched_by = weft_os_thread_cpu_ns(thread, &meter->watching_ns) ? thread : 0;
    errno = host_errno;
    return follows && meter->watched_by ? meter->watching_ns - before : 0;
}

static WEFT_OUT_OF_LINE void record_cost_report(weft_cost_meter *meter, weft_collector *collector) {
    weft_cost_report *report = &meter->next;
    const uint64_t collecting_ns = atomic_exchange(&collector->cpu_ns, 0);
    report->frames = (uint32_t)(meter->frames - meter->frames_reported);
    report->collecting_ns = (uint32_t)WEFT_MIN(collecting_ns, UINT32_MAX);
    report->other_ns += (uint32_t)(take_watching_time(meter) / report->frames);
    if (meter->frames % FRAMES_BETWEEN_TIMING_MARKS == TURN_TO_REPORT) {
        report->mark_ns_100 = time_a_hundred_marks(&collector->decoder.recorder->timebase);
    }
    meter->frames_reported = meter->frames;
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    // A thread in a gap would only report the gap again.
    if (!thread->in_gap) {
        weft_writer_event(thread, WEFT_EVENT_COST, 0, weft_cost_report_a(*report),
                          weft_cost_report_b(*report), true);
    }
    weft_thread_leave(thread);
}

bool weft_cost_meter_begin_frame(weft_cost_meter *meter, weft_collector *collector) {
    if (!meter->is_on || atomic_exchange(&meter->busy, true)) {
        return false;
    }
    const uint64_t turn = meter->frames % WEFT_FRAMES_A_COST_REPORT;
    if (turn == TURN_TO_USE_LINE) {
        use_lonely_line();
    } else if (turn == TURN_TO_MEASURE) {
        meter->next.fetch_ns = time_a_fetch();
        meter->frame_began_at = weft_os_own_cpu_ns();
    } else if (turn == TURN_TO_REPORT) {
        record_cost_report(meter, collector);
    }
    meter->frames++;
    atomic_store(&meter->busy, turn == TURN_TO_MEASURE);
    return turn == TURN_TO_MEASURE;
}

void weft_cost_meter_end_frame(weft_cost_meter *meter) {
    const uint64_t ns = weft_os_own_cpu_ns() - meter->frame_began_at;
    meter->next.other_ns = (uint32_t)WEFT_MIN(ns, INT32_MAX);
    atomic_store(&meter->busy, false);
}
