// What recording costs, in floors. Each round times the floor and then the work, and the figure is
// the median of the rounds' ratios. This is built against the static and the shared library.
#include "tests/bench/support/measure.h"

#include "record/clock.h"

#include <weft/results.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 301, WARM_UP_ROUNDS = 20, OPERATIONS = 10000, OPEN_ZONES = 4 };

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

typedef struct workload {
    void (*run)(weft_fiber fiber);
    const char *zone; // that it records, or NULL
    int zones_per_round;
    int open_zones; // around it
} workload;

static void empty_zones(weft_fiber fiber) {
    (void)fiber;
    for (int i = 0; i < OPERATIONS; i++) {
        WEFT_ZONE("bench", "empty");
    }
}

static void chained_zones(weft_fiber fiber) {
    (void)fiber;
    WEFT_BEGIN(zone, "bench", "chained");
    for (int i = 1; i < OPERATIONS; i++) {
        WEFT_NEXT(zone, "bench", "chained");
    }
    WEFT_END(zone);
}

static void muted_zones(weft_fiber fiber) {
    (void)fiber;
    for (int i = 0; i < OPERATIONS; i++) {
        WEFT_ZONE("muted", "muted");
        KEEP(i);
    }
}

static void fiber_switches(weft_fiber fiber) {
    for (int i = 0; i < OPERATIONS; i++) {
        weft_fiber_leave();
        weft_fiber_enter(fiber);
    }
}

static void zones_named_at_run_time(weft_fiber fiber) {
    (void)fiber;
    for (int i = 0; i < OPERATIONS; i++) {
        weft_zone_end(weft_zone_begin(&(weft_source){.channel = "bench", .name = "dynamic"}));
    }
}

typedef struct runner {
    const workload *work;
    pthread_barrier_t *barrier;
    bool ends_frames;
    double floors;
} runner;

static void *run_rounds(void *argument) {
    runner *self = argument;
    const weft_fiber fiber = weft_fiber_create("bench", 0);
    weft_fiber_enter(fiber);
    weft_zone open[OPEN_ZONES] = {0};
    for (int i = 0; i < self->work->open_zones; i++) {
        open[i] = weft_zone_begin(&(weft_source){.channel = "bench", .name = "open"});
    }
    double ratios[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        pthread_barrier_wait(self->barrier);
        const double floor = floor_over(OPERATIONS), start = wall_ns();
        self->work->run(fiber);
        ratios[round < 0 ? 0 : round] = (wall_ns() - start) / OPERATIONS / floor;
        pthread_barrier_wait(self->barrier);
        if (self->ends_frames) {
            weft_frame();
        }
    }
    for (int i = self->work->open_zones; i-- > 0;) {
        weft_zone_end(open[i]);
    }
    weft_fiber_destroy(fiber);
    self->floors = median(ratios, ROUNDS);
    return NULL;
}

static void require_recorded(const char *zone, uint64_t expected) {
    weft_stats stats;
    weft_status status;
    weft_collect();
    require(weft_stats_get(zone, WEFT_SINCE_RESET, &stats) == 0 && stats.calls == expected,
            "every zone is recorded");
    require(weft_status_get(&status) == 0 && !status.zones_dropped && !status.problems,
            "nothing is dropped");
    weft_stats_reset();
}

// The slowest thread's figure.
static double measure(workload work, int thread_count) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)thread_count);
    pthread_t threads[16];
    runner runners[16];
    for (int i = 0; i < thread_count; i++) {
        runners[i] = (runner){&work, &barrier, i == 0, 0};
        require(pthread_create(&threads[i], NULL, run_rounds, &runners[i]) == 0, "a thread starts");
    }
    double slowest = 0;
    for (int i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        slowest = runners[i].floors > slowest ? runners[i].floors : slowest;
    }
    pthread_barrier_destroy(&barrier);
    require_recorded(work.zone,
                     (uint64_t)work.zones_per_round * (ROUNDS + WARM_UP_ROUNDS) * thread_count +
                         (uint64_t)work.open_zones * thread_count);
    return slowest;
}

// One cycle through all the slots, so that each load depends on the last and misses the caches.
static uint32_t *make_chase(uint32_t count) {
    uint32_t *next = malloc(count * sizeof *next);
    require(next != NULL, "there is memory");
    for (uint32_t i = 0; i < count; i++) {
        next[i] = (i * 1664525u + 1013904223u) % count;
    }
    return next;
}

static void measure_around_real_work(void) {
    uint32_t *next = make_chase(1u << 26), at = 0;
    double clock_only[ROUNDS], in_zones[ROUNDS], bare[ROUNDS];
    enum { LOADS = 2000 };
    for (int round = 0; round < ROUNDS; round++) {
        const double floor = floor_over(OPERATIONS), start = wall_ns();
        for (int i = 0; i < LOADS; i++) {
            at = next[at];
            KEEP(at);
        }
        const double after_bare = wall_ns();
        for (int i = 0; i < LOADS; i++) {
            WEFT_ZONE("bench", "load");
            at = next[at];
            KEEP(at);
        }
        const double after_zones = wall_ns();
        for (int i = 0; i < LOADS; i++) {
            KEEP(weft_cpu_ticks());
            at = next[at];
            KEEP(at);
            KEEP(weft_cpu_ticks());
        }
        const double loads = after_bare - start;
        clock_only[round] = (wall_ns() - after_zones - loads) / LOADS / floor;
        in_zones[round] = (after_zones - after_bare - loads) / LOADS / floor;
        bare[round] = loads / LOADS / floor;
        weft_frame();
    }
    require_recorded("bench/load", (uint64_t)ROUNDS * LOADS);
    report("a load that misses the caches", median(bare, ROUNDS), "floors", 0);
    report("  added by two counter reads around it", median(clock_only, ROUNDS), "floors", 0);
    report("  added by a zone around it", median(in_zones, ROUNDS), "floors", 0);
    free(next);
}

int main(void) {
    require(weft_init(NULL) == 0, "Weft starts");
    weft_channel_enable("muted", false);
    report("the floor: two counter reads", floor_ns(), "ns", 0);
    const workload zones = {empty_zones, "bench/empty", OPERATIONS, 0};
    report("zone in a fiber, 1 thread", measure(zones, 1), "floors", 1.10);
    report("zone in a fiber, 2 threads", measure(zones, 2), "floors", 1.10);
    report("zone in a fiber, 16 threads", measure(zones, 16), "floors", 0);
    report("WEFT_NEXT", measure((workload){chained_zones, "bench/chained", OPERATIONS, 0}, 1),
           "floors", 0.60);
    report("zone with its channel off", measure((workload){muted_zones, "muted/muted", 0, 0}, 1),
           "floors", 0.05);
    report("fiber enter and leave, 4 zones open",
           measure((workload){fiber_switches, "bench/open", 0, OPEN_ZONES}, 1), "floors", 1.4);
    report("zone named at run time",
           measure((workload){zones_named_at_run_time, "bench/dynamic", OPERATIONS, 0}, 1),
           "floors", 0);
    measure_around_real_work();
    weft_shutdown();
    return bench_status();
}
