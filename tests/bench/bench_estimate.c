// How far Weft's estimate of its own cost is from what is measured, in programs with many zones.
// Each frame's work is done once with marks and once without, and the difference is the cost.
#include "tests/bench/support/measure.h"

#include "query/own_cost.h"
#include "session/session.h"

#include <math.h>
#include <stdio.h>

enum { FRAMES = 400, BODIES = 4000, ZONES_FOR_A_BODY = 3 };

static float bodies[BODIES][16];

// Arithmetic with some branches, at about a nanosecond a step.
static WEFT_NOINLINE void work_on(float *body, int steps) {
    for (int i = 0; i < steps; i++) {
        const float moved = body[i % 16] * 0.75F + body[(i + 5) % 16] * 0.25F + 1;
        body[i % 16] = moved > 1000 ? 0 : moved;
    }
}

static void step_plainly(int steps) {
    for (int i = 0; i < BODIES; i++) {
        work_on(bodies[i], steps);
        work_on(bodies[i], steps);
        work_on(bodies[i], steps);
    }
}

static void step_in_zones(int steps) {
    for (int i = 0; i < BODIES; i++) {
        WEFT_ZONE("bench", "body");
        work_on(bodies[i], steps);
        WEFT_BEGIN(collide, "bench", "collide");
        work_on(bodies[i], steps);
        WEFT_END(collide);
        WEFT_BEGIN(solve, "bench", "solve");
        work_on(bodies[i], steps);
        WEFT_END(solve);
    }
    weft_frame();
}

static weft_own_cost estimate_cost(void) {
    weft_session *session = weft_session_hold();
    weft_snapshot snapshot = {0};
    require(weft_snapshot_pin(&snapshot, &session->history, (weft_range){0}), "frames are pinned");
    weft_breakdown zones = {0};
    weft_breakdown_start(&zones, &session->memory,
                         &(weft_breakdown_request){.catalog = snapshot.catalog});
    weft_breakdown_add_frames(&zones, weft_frames_all(&snapshot));
    weft_breakdown_finish(&zones);
    weft_cost_sums sums = {0};
    weft_cost_sums_add(&sums, weft_frames_all(&snapshot));
    const weft_own_cost cost = weft_own_cost_estimate(&sums, &zones);
    weft_breakdown_release(&zones);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return cost;
}

static void measure(int steps) {
    require(weft_init(NULL) == 0, "Weft starts");
    double plain = 0, marked = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const double start = thread_ns();
        step_plainly(steps);
        const double between = thread_ns();
        step_in_zones(steps);
        marked += thread_ns() - between;
        plain += between - start;
    }
    const weft_own_cost cost = estimate_cost();
    require(cost.is_known, "there is an estimate");
    const double zones = BODIES * ZONES_FOR_A_BODY, measured = (marked - plain) / FRAMES;
    printf("  %.0f zones a frame, with %.0f ns of work each\n", zones, plain / FRAMES / zones);
    report("  measured, a zone", measured / zones, "ns", 0);
    report("  estimated, a zone", cost.total_ns / zones, "ns", 0);
    report("  the error", 100 * fabs(cost.total_ns / measured - 1), "%", 33.3);
    report("  zones named as shorter than timing them", (double)cost.costly_count, "", 0);
    weft_shutdown();
}

int main(void) {
    measure(0);
    measure(20);
    measure(150);
    return bench_status();
}
