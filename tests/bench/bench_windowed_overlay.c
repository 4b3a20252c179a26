// What the overlay costs on a capture of 50 million zones, at 1920x1080: opening it, going to a far
// frame, and adding up all of it.
#include "tests/bench/support/long_run.h"
#include "tests/bench/support/measure.h"

#include "capture/capture.h"
#include "overlay/state.h"

#include <weft/capture.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FRAMES = FRAMES_OF_50_MILLION_ZONES, JUMPS = 15, STILL_DRAWS = 31 };

static void measure_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    *width = (pixel_size * 6 + 5) / 10;
    *height = (pixel_size * 132 + 50) / 100;
}

static weft_quad make_glyph(void *context, uint32_t character, int pixel_size) {
    (void)context;
    return (weft_quad){.x1 = character == ' ' ? 0 : (float)pixel_size / 2, .y1 = (float)pixel_size};
}

static double time_draw(weft_overlay *overlay) {
    static const weft_font font = {.cell = measure_cell, .glyph = make_glyph};
    const weft_screen screen = {1920, 1080, 1, 1, &font};
    const weft_quad *quads;
    const double before = thread_ns();
    const size_t count = weft_overlay_draw(overlay, &screen, &quads);
    const double ns = thread_ns() - before;
    require(count > 300, "more is drawn than the menus");
    return ns;
}

static double time_still_draw(weft_overlay *overlay) {
    double samples[STILL_DRAWS];
    for (int i = 0; i < STILL_DRAWS; i++) {
        samples[i] = time_draw(overlay);
    }
    return median(samples, STILL_DRAWS);
}

static double time_jump(weft_overlay *overlay) {
    double samples[JUMPS];
    for (int i = 0; i < JUMPS; i++) {
        weft_select_frames(&overlay->view, (uint64_t)(i * 7 % JUMPS) * FRAMES / JUMPS, 1);
        samples[i] = time_draw(overlay);
        require(overlay->feed.scope.loaded.count == 1, "the frame's zones are loaded");
    }
    weft_set_number(&overlay->view, WEFT_OPTION_FRAME, -1);
    return median(samples, JUMPS);
}

static void measure_adding_up(weft_overlay *overlay) {
    const weft_feed *feed = &overlay->feed;
    require(weft_overlay_set(overlay, "view", "bars") == 0, "bars opens");
    double sum = time_draw(overlay);
    int draws = 1;
    for (; !weft_feed_sums(feed)->are_whole; draws++) {
        sum += time_draw(overlay);
    }
    require(weft_feed_sums(feed)->breakdowns[weft_feed_sums(feed)->shown].frame_count == FRAMES,
            "every frame is added up");
    report("  bars of every frame", sum / 1e9, "s", 0);
    report("  a draw meanwhile", sum / draws / 1e6, "ms", 0);
}

int main(void) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/weft-bench-%d.weft", (int)getpid());
    record_long_run(path, FRAMES);
    weft_overlay *overlay = weft_overlay_create();
    require(overlay && weft_overlay_set(overlay, "view", "timeline") == 0, "the overlay opens");
    weft_overlay_toggle(overlay);

    const double before = thread_ns();
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    remove(path);
    require(capture, "the capture opens");
    weft_overlay_show_recording(overlay, &capture->recording, "long.weft");
    time_draw(overlay);
    report("overlay, 50M zones, open and first draw", (thread_ns() - before) / 1e6, "ms", 250);
    require(overlay->feed.snapshot.frames.count >= FRAMES, "the strip has every frame");
    report("  a draw of the timeline", time_still_draw(overlay) / 1e6, "ms", 1);
    report("  going to a far frame", time_jump(overlay) / 1e6, "ms", 250);
    measure_adding_up(overlay);
    report("  the capture's memory at its peak", (double)atomic_load(&capture->memory.peak) / 1e6,
           "MB", 64);

    weft_overlay_destroy(overlay);
    weft_capture_close(capture);
    weft_shutdown();
    return bench_status();
}
