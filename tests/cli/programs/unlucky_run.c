// Streams 1,200 frames on a scripted clock, in levels "one" and "two". "ai/think" takes 1 ms, but
// 500 ms in frame 700. Usage: unlucky_run FILE whole|killed|stalled
// "killed" waits to be killed after frame 600. "stalled" says so when all its frames have ended,
// for a reader of FILE that waits until then.
#include <weft/capture.h>

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static _Atomic uint64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return now;
}

static void play(int frame, int entities) {
    WEFT_BEGIN(zone, "ai", "think");
    now += frame == 700 ? 500000000 : 1000000;
    WEFT_END(zone);
    for (int i = 0; i < entities; i++) {
        WEFT_ZONE("game", "entity");
        now += (uint64_t)i * 7919 * (uint64_t)frame % 997;
    }
    weft_frame();
}

int main(int count, char **words) {
    if (count != 3) {
        return 2;
    }
    const bool stalled = strcmp(words[2], "stalled") == 0, killed = strcmp(words[2], "killed") == 0;
    weft_init(&(weft_config){.clock.read = read_clock, .memory_budget = 16 << 20});
    if (!killed && weft_capture_stream_start(words[1]) != 0) {
        return 1;
    }
    for (int frame = 0; frame < 1200; frame++) {
        if (frame % 600 == 0) {
            weft_section(frame ? "two" : "one");
        }
        if (killed && frame == 601) {
            weft_capture_stream_start(words[1]);
            pause(); // until the test has seen the frames, and kills it
        }
        play(frame, stalled ? 5000 : 1);
    }
    puts("played");
    fflush(stdout);
    return weft_capture_stream_stop();
}
