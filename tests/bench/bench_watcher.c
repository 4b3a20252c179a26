// What the watcher costs: in usual frames, with and without it in turn, and in overdue ones.
#include "tests/bench/support/measure.h"

#include "base/compiler.h"
#include "base/os.h"

#include <weft/watch.h>

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 11, FRAMES = 20, FRAME_NS = 16666667, ZONES = 200, STEPS = 2000 };
enum { LONG_FRAME_NS = 80000000, LONG_FRAMES = 3 };

static volatile uint64_t sink;

static double process_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static WEFT_OUT_OF_LINE void compute(void) {
    uint64_t state = sink;
    for (int i = 0; i < STEPS; i++) {
        state = state * 6364136223846793005u + 1;
    }
    sink = state;
}

static void play_usual_frame(void) {
    const double end = wall_ns() + FRAME_NS;
    for (int i = 0; i < ZONES; i++) {
        WEFT_ZONE("bench", "work");
        compute();
    }
    const double left = end - wall_ns();
    weft_os_sleep_us(left > 0 ? (unsigned)(left / 1000) : 0);
    weft_frame();
}

static void play_sleeping_hitch(void) {
    weft_os_sleep_us(LONG_FRAME_NS / 1000);
    weft_frame();
}

// The time that the thread lost is in the gaps between its readings of the clock. Long ones are
// other programs' turns.
static double gap_ns;

static void play_running_hitch(void) {
    for (double now = wall_ns(), end = now + LONG_FRAME_NS; now < end;) {
        const double next = wall_ns();
        gap_ns += next - now > 1000 && next - now < 200000 ? next - now : 0;
        now = next;
    }
    weft_frame();
}

// Of the median frame.
typedef struct cost {
    double own_ns, others_ns, gap_ns;
} cost;

static cost play_round(void (*play_frame)(void), int frames) {
    play_usual_frame();
    play_usual_frame();
    double own[FRAMES], others[FRAMES], gaps[FRAMES];
    for (int frame = 0; frame < frames; frame++) {
        gap_ns = 0;
        const double process_began = process_ns(), own_began = thread_ns();
        play_frame();
        own[frame] = thread_ns() - own_began;
        others[frame] = process_ns() - process_began - own[frame];
        gaps[frame] = gap_ns;
    }
    const size_t count = (size_t)frames;
    return (cost){median(own, count), median(others, count), median(gaps, count)};
}

// The median of the differences between rounds with the watcher and without.
static cost added_cost(void (*play_frame)(void), int frames, const weft_watch_config *config) {
    double own[ROUNDS], others[ROUNDS], gaps[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const cost without = play_round(play_frame, frames);
        require(weft_watch_start(config) == 0, weft_last_error());
        const cost with = play_round(play_frame, frames);
        weft_watch_stop();
        own[round] = with.own_ns - without.own_ns;
        others[round] = with.others_ns - without.others_ns;
        gaps[round] = with.gap_ns - without.gap_ns;
    }
    return (cost){median(own, ROUNDS), median(others, ROUNDS), median(gaps, ROUNDS)};
}

int main(void) {
    require(weft_init(NULL) == 0, weft_last_error());
    if (weft_watch_start(NULL) != 0) {
        printf("skipped: %s\n", weft_last_error());
        return 0;
    }
    weft_watch_stop();
    const cost usual = added_cost(play_usual_frame, FRAMES, NULL);
    report("usual frame: the frame's thread", 100 * usual.own_ns / FRAME_NS, "% of a frame", 0.2);
    report("usual frame: the whole process", 100 * (usual.own_ns + usual.others_ns) / FRAME_NS,
           "% of a frame", 0.2);
    const weft_watch_config fixed = {.overdue_ms = 19};
    const cost asleep = added_cost(play_sleeping_hitch, LONG_FRAMES, &fixed);
    report("80 ms asleep: the watcher", 100 * asleep.others_ns / LONG_FRAME_NS, "% of a frame", 20);
    const cost running = added_cost(play_running_hitch, LONG_FRAMES, &fixed);
    report("80 ms running: the watcher", 100 * running.others_ns / LONG_FRAME_NS, "% of a frame",
           20);
    report("80 ms running: the frame's thread", 100 * running.gap_ns / LONG_FRAME_NS,
           "% of a frame", 0);
    weft_watch_status status;
    require(weft_watch_status_get(&status) == 0 && status.sightings > ROUNDS * LONG_FRAMES,
            "the watcher looked");
    weft_shutdown();
    return bench_status();
}
