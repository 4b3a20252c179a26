// What a mark and a frame cost while one line makes names without end, and with many channels.
#include "tests/bench/support/measure.h"

#include <weft/results.h>

#include <stdio.h>

enum { NAMES_A_FRAME = 100, FRAMES_AFTER_THE_LAST_NAME = 200, MOST_CHANNELS = 4000, ROUNDS = 3 };

typedef struct worst_times {
    double mark_ns, frame_ns;
} worst_times;

static worst_times run_out_of_names(void) {
    worst_times worst = {0};
    weft_status status = {0};
    require(weft_init(NULL) == 0, "Weft starts");
    for (int name = 0, late_frames = 0; late_frames < FRAMES_AFTER_THE_LAST_NAME;) {
        for (int i = 0; i < NAMES_A_FRAME; i++) {
            const double start = thread_ns();
            { WEFT_ZONEF("ai", "entity %d", name++); }
            const double ns = thread_ns() - start;
            worst.mark_ns = ns > worst.mark_ns ? ns : worst.mark_ns;
        }
        const double start = thread_ns();
        weft_frame();
        const double ns = thread_ns() - start;
        worst.frame_ns = ns > worst.frame_ns ? ns : worst.frame_ns;
        require(weft_status_get(&status) == 0, "Weft is running");
        late_frames += status.problems > 0;
    }
    require(!status.zones_dropped, "nothing is dropped");
    weft_shutdown();
    return worst;
}

// Of switching each off by name.
static double time_to_switch(int count) {
    static char channels[MOST_CHANNELS][16];
    require(weft_init(NULL) == 0, "Weft starts");
    for (int i = 0; i < count; i++) {
        snprintf(channels[i], sizeof channels[i], "script%d", i);
        weft_zone_end(weft_zone_begin(&(weft_source){.channel = channels[i], .name = "update"}));
    }
    const double start = thread_ns();
    for (int i = 0; i < count; i++) {
        weft_channel_enable(channels[i], false);
    }
    const double ns = thread_ns() - start;
    require(!weft_channel_is_enabled(channels[count - 1]), "the channels are off");
    weft_shutdown();
    return ns;
}

int main(void) {
    double marks[ROUNDS], frames[ROUNDS], growth[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        const worst_times worst = run_out_of_names();
        marks[i] = worst.mark_ns / 1e6;
        frames[i] = worst.frame_ns / 1e6;
        growth[i] = time_to_switch(MOST_CHANNELS) / time_to_switch(MOST_CHANNELS / 4);
    }
    report("the dearest mark, until names run out", median(marks, ROUNDS), "ms", 2);
    report("the dearest weft_frame meanwhile", median(frames, ROUNDS), "ms", 2);
    report("switching off each of 4,000 channels", median(growth, ROUNDS), "times 1,000", 24);
    return bench_status();
}
