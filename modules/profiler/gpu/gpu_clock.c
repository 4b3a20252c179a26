// Maps a GPU's ticks onto the CPU's time axis.
#include "gpu/gpu_clock.h"

#include <stdlib.h>

// Shorter intervals measure the calibration's own jitter rather than drift.
#define SHORTEST_BASELINE_NS 500000000
#define LARGEST_CORRECTION 0.002
// With no calibration, the clocks are taken to drift apart by at most one part in this many.
#define ASSUMED_DRIFT_DIVISOR 5000
#define BACKLOG_WINDOW_NS 1000000000
// A backlog that moves by more than this has changed because the load has.
#define LARGEST_BACKLOG_DRIFT_NS 2000000

void weft_gpu_clock_init(weft_gpu_clock *clock, double ns_per_tick, unsigned valid_bits) {
    *clock = (weft_gpu_clock){
        .mask = UINT64_MAX >> (64 - valid_bits), .nominal_rate = ns_per_tick, .rate = ns_per_tick};
}

uint64_t weft_gpu_clock_unwrap(const weft_gpu_clock *clock, uint64_t ticks, int64_t earliest) {
    const int64_t elapsed = weft_gpu_round((double)(earliest - clock->anchor_ns) / clock->rate);
    const uint64_t lowest = clock->anchor_ticks + (uint64_t)elapsed - clock->mask / 8;
    return lowest + ((ticks - lowest) & clock->mask);
}

// Once is a reset or a suspend. A clock that may have wrapped meanwhile tells nothing.
static void watch_for_stops(weft_gpu_clock *clock, uint64_t ticks, int64_t now) {
    const double elapsed = (double)(now - clock->read_ns);
    const double ticked = (double)((ticks - clock->read_ticks) & clock->mask) * clock->nominal_rate;
    const bool is_comparable = (clock->calibrated || clock->stops) &&
                               2 * elapsed < (double)clock->mask * clock->nominal_rate;
    if (is_comparable && elapsed - ticked > WEFT_GPU_JUMP_NS + LARGEST_CORRECTION * elapsed) {
        clock->stops++;
    } else if (elapsed < SHORTEST_BASELINE_NS && (clock->calibrated || clock->stops)) {
        return; // too soon to tell that it does not
    } else {
        clock->stops = 0;
    }
    clock->read_ticks = ticks;
    clock->read_ns = now;
}

void weft_gpu_clock_calibrate(weft_gpu_clock *clock, uint64_t ticks, int64_t now) {
    watch_for_stops(clock, ticks, now);
    if (weft_gpu_clock_stops(clock)) {
        clock->calibrated = false;
        clock->rate = clock->nominal_rate;
        return;
    }
    const int64_t mapped = weft_gpu_clock_ns(clock, ticks, now), error = now - mapped;
    clock->lead = 0;
    if (!clock->calibrated || error > WEFT_GPU_JUMP_NS || error < -WEFT_GPU_JUMP_NS) {
        clock->anchored = clock->calibrated = true;
        clock->rate = clock->nominal_rate;
        clock->anchor_ticks = clock->base_ticks = ticks;
        clock->anchor_ns = clock->base_ns = now;
        return;
    }
    ticks = weft_gpu_clock_unwrap(clock, ticks, now);
    const double nominal = clock->nominal_rate;
    const double measured =
        now - clock->base_ns < SHORTEST_BASELINE_NS
            ? nominal
            : (double)(now - clock->base_ns) / (double)(ticks - clock->base_ticks);
    const double interval = (double)WEFT_MAX(now - clock->anchor_ns, SHORTEST_BASELINE_NS);
    const double steered = measured * (1 + (double)error / interval / 2);
    clock->rate = WEFT_MAX(nominal * (1 - LARGEST_CORRECTION),
                           WEFT_MIN(steered, nominal * (1 + LARGEST_CORRECTION)));
    clock->anchor_ticks = ticks;
    clock->anchor_ns = mapped;
}

void weft_gpu_clock_guess(weft_gpu_clock *clock, uint64_t ticks, int64_t earliest) {
    if (!clock->anchored) {
        clock->anchored = true;
        clock->anchor_ticks = ticks;
        clock->anchor_ns = clock->fitted_at = earliest;
    }
}

// Work that queues up touches neither its submit nor the poll that finds it. But under a steady
// load it keeps its distance from both, so drift is what moves it from one and towards the other.
static int64_t drift_of_backlog(weft_gpu_clock *clock, weft_gpu_work work, int64_t now) {
    const bool is_new = !clock->backlog.began_at;
    clock->backlog.slack = WEFT_MIN(is_new ? INT64_MAX : clock->backlog.slack, work.slack);
    clock->backlog.room = WEFT_MIN(is_new ? INT64_MAX : clock->backlog.room, now - work.end);
    clock->backlog.began_at = is_new ? now : clock->backlog.began_at;
    const int64_t window = now - clock->backlog.began_at;
    if (window < BACKLOG_WINDOW_NS) {
        return 0;
    }
    const int64_t from_submit = clock->backlog.slack - clock->backlog.usual_slack;
    const int64_t to_poll = clock->backlog.usual_room - clock->backlog.room;
    clock->backlog.began_at = 0;
    clock->fitted_at = now;
    if (!clock->backlog.has_usual || llabs(from_submit) > LARGEST_BACKLOG_DRIFT_NS ||
        llabs(to_poll) > LARGEST_BACKLOG_DRIFT_NS) {
        clock->backlog.has_usual = true;
        clock->backlog.usual_slack = clock->backlog.slack;
        clock->backlog.usual_room = clock->backlog.room;
        return 0;
    }
    const int64_t most = window / ASSUMED_DRIFT_DIVISOR;
    const int64_t later = WEFT_MIN(WEFT_MIN(from_submit, to_poll), most);
    const int64_t earlier = WEFT_MAX(WEFT_MAX(from_submit, to_poll), -most);
    return WEFT_MAX(later, 0) + WEFT_MIN(earlier, 0);
}

// Work that found the queue empty could begin at once. So the estimate creeps earlier, as fast as
// drift could go, until some of it runs into its submit.
static int64_t creep_towards_submits(weft_gpu_clock *clock, int64_t now) {
    const int64_t creep = WEFT_MAX(now - clock->fitted_at, 0) / ASSUMED_DRIFT_DIVISOR;
    clock->fitted_at += creep * ASSUMED_DRIFT_DIVISOR;
    clock->backlog.began_at = 0;
    clock->backlog.has_usual = false;
    return creep;
}

int64_t weft_gpu_clock_fit(weft_gpu_clock *clock, weft_gpu_work work, int64_t now) {
    int64_t shift;
    if (clock->calibrated) {
        // Keeping a small correction saves the next submit from seeming to overlap this one.
        clock->lead =
            -work.slack < WEFT_GPU_JUMP_NS ? WEFT_MAX(clock->lead, -work.slack) : clock->lead;
        shift = WEFT_MAX(clock->lead, -work.slack);
    } else {
        const bool queued = work.released < clock->busy_until;
        int64_t late =
            queued ? drift_of_backlog(clock, work, now) : creep_towards_submits(clock, now);
        // A clock that stops has lost the idle time before work that did not queue.
        late = !queued && weft_gpu_clock_stops(clock) ? work.slack : late;
        // Work begins no earlier than its submit, and ends no later than its results were found.
        shift = -WEFT_MIN(work.slack, WEFT_MAX(late, work.end - now));
        clock->anchor_ns += shift;
    }
    clock->busy_until = WEFT_MIN(work.end + shift, now);
    return shift;
}
