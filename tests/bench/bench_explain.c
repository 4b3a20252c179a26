// What it costs to explain a frame of 100,000 zones, and to watch for hitches and keep one.
#include "tests/bench/support/measure.h"

#include <weft/explain.h>

#include <stdio.h>
#include <string.h>

enum { NAMES = 100, ZONES = 100000, ZONES_PER_TREE = 10, USUAL_FRAMES = 30, ROUNDS = 15 };

static weft_site_ sites[NAMES];
static char names[NAMES][16];
static weft_lock lock;

// A root with three children, each of which has two.
static void record_tree(int tree) {
    weft_site_ *site = &sites[tree % (NAMES / ZONES_PER_TREE) * ZONES_PER_TREE];
    WEFT_ZONE_SHARED(site[0]);
    for (int child = 0; child < 3; child++) {
        WEFT_ZONE_SHARED(site[1 + 3 * child]);
        for (int leaf = 0; leaf < 2; leaf++) {
            WEFT_ZONE_SHARED(site[2 + 3 * child + leaf]);
        }
    }
}

// With jobs, every 100 zones are one, which takes a lock and is waited for.
static void record_frame(bool jobs) {
    for (int batch = 0; batch < ZONES / 100; batch++) {
        const weft_job job = jobs ? weft_job_submit("batch") : (weft_job){0};
        const weft_zone waiting = jobs ? weft_job_wait_begin() : (weft_zone){0};
        const weft_zone started = jobs ? weft_job_start(job) : (weft_zone){0};
        for (int tree = 0; tree < 100 / ZONES_PER_TREE; tree++) {
            record_tree(tree);
        }
        if (jobs) {
            weft_lock_wait(lock);
            weft_lock_acquired(lock);
            weft_lock_released(lock);
            weft_job_finish(started, job);
            weft_job_wait_end(waiting, job);
        }
    }
}

static double time_frame_end(void) {
    const double start = thread_ns();
    weft_frame();
    return thread_ns() - start;
}

static void measure(const char *title, bool jobs) {
    double usual[USUAL_FRAMES], explaining[ROUNDS], worst = 0;
    require(weft_init(NULL) == 0, "Weft starts");
    lock = weft_lock_create("lock");
    weft_hitch_configure(&(weft_hitch_config){.median_factor = -1});
    for (int frame = 0; frame < USUAL_FRAMES; frame++) {
        record_frame(jobs);
        usual[frame] = time_frame_end();
    }
    record_frame(jobs);
    WEFT_BEGIN(stall, "bench", "stall");
    for (const double until = wall_ns() + 200e6; wall_ns() < until;) {
    }
    WEFT_END(stall);
    weft_hitch_keep(NULL);
    weft_frame();
    for (int frame = 0; frame < 12; frame++) {
        record_frame(jobs);
        const double took = time_frame_end();
        worst = took > worst ? took : worst;
    }
    weft_hitch hitch;
    require(weft_hitch_list(&hitch, 1) == 1 && hitch.copied, "the hitch is kept");
    for (int round = 0; round < ROUNDS; round++) {
        weft_explanation explanation;
        weft_cause cause;
        const double floor = floor_over(10000), start = thread_ns();
        require(weft_explain(USUAL_FRAMES, &explanation, &cause, 1) == 0, "the frame is explained");
        explaining[round] = (thread_ns() - start) / ZONES / floor;
        require(strcmp(cause.name, "stall") == 0, "the stall is the first cause");
    }
    printf("  %s\n", title);
    report("  explaining, a zone", median(explaining, ROUNDS), "floors", 5);
    report("  the worst weft_frame while a hitch is copied", worst / median(usual, USUAL_FRAMES),
           "of the usual", 0);
    weft_shutdown();
}

int main(void) {
    for (int i = 0; i < NAMES; i++) {
        snprintf(names[i], sizeof names[i], "zone %d", i);
        sites[i] = (weft_site_)WEFT_SITE_("bench", names[i], __func__, 0);
    }
    measure("100,000 zones a frame, all on the critical path", false);
    measure("the same in 1,000 jobs that each take a lock", true);
    return bench_status();
}
