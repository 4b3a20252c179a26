// What marked allocations cost a game's thread: 100,000 pairs a frame, and 400,000 live at once.
#include "tests/bench/support/measure.h"

#include "base/compiler.h"
#include "session/session.h"

#include <weft/capture.h>
#include <weft/overlay.h>
#include <weft/results.h>

#include <stdio.h>
#include <unistd.h>

enum { PAIRS = 100000, LIVE = 400000, A_FRAME = 2000, ROUNDS = 5, FRAMES = 41 };

// Different for each `i`: rising as an arena's do, or in no order at all.
static uint64_t address_of(uint32_t i, bool scattered) {
    return ((uint64_t)(scattered ? i * 0x9e3779b1u : i) + 1) * 64;
}

static double time_frame(void) {
    const double before = thread_ns();
    weft_frame();
    return thread_ns() - before;
}

static void stop(void) {
    weft_status status;
    weft_status_get(&status);
    require(!status.problems, "every mark is followed");
    weft_shutdown();
}

static size_t history_bytes(void) {
    size_t bytes = 0;
    const weft_block *block = weft_session_hold()->history.newest_block;
    for (; block; block = block->previous) {
        bytes += block->size;
    }
    weft_session_let_go();
    return bytes;
}

static void measure_pairs(const char *what, uint32_t at_once, bool scattered) {
    require(weft_init(NULL) == 0, "Weft starts");
    double samples[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        for (uint32_t first = 0; first < PAIRS; first += at_once) {
            for (uint32_t i = first; i < first + at_once; i++) {
                WEFT_ALLOC("heap", address_of(i, scattered), 48);
            }
            for (uint32_t i = first; i < first + at_once; i++) {
                WEFT_FREE("heap", address_of(i, scattered));
            }
        }
        samples[frame] = time_frame();
    }
    report(what, median(samples, FRAMES) / 1e6, "ms", 0);
    report("    history for each pair", (double)history_bytes() / FRAMES / PAIRS, "bytes", 1);
    stop();
}

// Returns the dearest frame on the way.
static double grow_to(uint32_t count, bool scattered) {
    require(weft_init(NULL) == 0, "Weft starts");
    WEFT_ALLOC("heap", 1, 1); // outside every range below
    double dearest = 0;
    for (uint32_t i = 0; i < count; i++) {
        WEFT_ALLOC("heap", address_of(i, scattered), 16 + i % 49);
        if ((i + 1) % A_FRAME == 0) {
            const double ns = time_frame();
            dearest = WEFT_MAX(dearest, ns);
        }
    }
    return dearest;
}

static void measure_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    *width = pixel_size / 2;
    *height = pixel_size;
}

static weft_quad make_glyph(void *context, uint32_t character, int pixel_size) {
    (void)context, (void)character;
    return (weft_quad){.x1 = (float)pixel_size / 2, .y1 = (float)pixel_size};
}

static double dearest_memory_draw(void) {
    static const weft_font font = {.cell = measure_cell, .glyph = make_glyph};
    weft_overlay *overlay = weft_overlay_create();
    require(overlay && weft_overlay_set(overlay, "view", "memory") == 0, "the overlay opens");
    weft_overlay_toggle(overlay);
    double dearest = 0;
    for (int draw = 0; draw < 60; draw++) {
        const weft_quad *quads;
        const double before = thread_ns();
        weft_overlay_draw(overlay, &(weft_screen){1920, 1080, 1, 1.0f / 60, &font}, &quads);
        const double ns = thread_ns() - before;
        dearest = WEFT_MAX(dearest, ns);
    }
    weft_overlay_destroy(overlay);
    return dearest;
}

static double time_save_start(void) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/weft-bench-%d.weft", (int)getpid());
    const double before = thread_ns();
    const int started = weft_capture_save_start(path, 0, 0);
    const double ns = thread_ns() - before;
    require(started == 0 && weft_capture_save_wait() == 0, "the save succeeds");
    require(remove(path) == 0, "the file is there");
    return ns;
}

enum { GROWING, SCATTERED, VIEW, SAVE, FEW, ALL, MOST, FIGURES };

static void measure_live(uint32_t count, double out[FIGURES]) {
    double samples[FIGURES][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        samples[GROWING][round] = grow_to(count, false);
        samples[VIEW][round] = dearest_memory_draw();
        samples[SAVE][round] = time_save_start();
        WEFT_FREE_RANGE("heap", 6400, 64000);
        samples[FEW][round] = time_frame();
        WEFT_FREE_RANGE("heap", 64, SIZE_MAX);
        samples[MOST][round] = time_frame();
        stop();
        samples[SCATTERED][round] = grow_to(count, true);
        WEFT_FREE_ALL("heap");
        samples[ALL][round] = time_frame();
        stop();
    }
    for (int figure = 0; figure < FIGURES; figure++) {
        out[figure] = median(samples[figure], ROUNDS);
    }
}

int main(void) {
    puts("weft_frame with 100,000 allocations and frees");
    measure_pairs("  each freed at once", 1, false);
    measure_pairs("  all made and then all freed, at rising addresses", PAIRS, false);
    measure_pairs("  the same at scattered addresses", PAIRS, true);

    static const char *const titles[FIGURES] = {
        "  the dearest weft_frame, at 2,000 more a frame",
        "  the same at scattered addresses",
        "  the Memory view's dearest draw",
        "  starting a save",
        "  weft_frame after freeing a range of 1,000",
        "  weft_frame after freeing the pool",
        "  weft_frame after freeing a range of all but one"};
    double many[FIGURES], few[FIGURES];
    measure_live(LIVE, many);
    measure_live(LIVE / 100, few);
    puts("400,000 live allocations");
    for (int figure = 0; figure < FIGURES; figure++) {
        report(titles[figure], many[figure] / 1e6, "ms", 2);
        report("    with a hundredth of them", few[figure] / 1e6, "ms", 0);
    }
    return bench_status();
}
