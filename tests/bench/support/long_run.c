// Records a capture that is far longer than the history.
#include "tests/bench/support/long_run.h"

#include "saving/whole_run.h"
#include "tests/bench/support/measure.h"

enum { LEAVES = 6 };

static _Atomic uint64_t clock_ns;

static uint64_t read_clock(void *context) {
    (void)context;
    return clock_ns;
}

void record_long_run(const char *path, int frames) {
    uint32_t seed = 1;
    weft_capture_place place;
    require(weft_init(&(weft_config){.clock = {.read = read_clock}}) == 0, "Weft starts");
    require(weft_whole_run_start(path, &place), "the capture starts");
    for (int frame = 0; frame < frames; frame++) {
        for (int tree = 0; tree < LONG_RUN_ZONES_A_FRAME / (1 + LEAVES); tree++) {
            WEFT_ZONE("ai", "think");
            for (int leaf = 0; leaf < LEAVES; leaf++) {
                WEFT_ZONE("ai", "step");
                clock_ns += 13000 + ((seed = seed * 1664525 + 1013904223) >> 22);
            }
        }
        if (frame % 1000 == 500) {
            WEFT_ZONE("io", "load");
            clock_ns += 50000000;
        }
        weft_frame();
        require(weft_whole_run_keep_up(), "the capture is written");
    }
    require(weft_whole_run_finish(), "the capture ends");
}
