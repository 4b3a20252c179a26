// What readers cost on a game's thread with 256 MiB of history full, against the same with a
// hundredth of that history: every view, weft_frame, starting a save, and one zone's statistics.
#include "tests/bench/support/measure.h"

#include "overlay/state.h"

#include <weft/capture.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FRAME_NS = 16000000, ZONES = 100, MANY_NAMES = 20000, LOCKS = 4, ROUNDS = 5 };
enum { FULL, HUNDREDTH, FILLS };
enum { DRAWS = 200, KEY_HOME_DRAW = 1, LISTED_DRAW = 150 };

static const size_t history_bytes = (size_t)256 << 20;

// A game: how many locks it takes, and how many allocations it makes and frees, in each frame.
typedef struct game {
    const char *title;
    int marks;
    uint64_t hitch_period; // in frames
} game;

typedef enum manner { LIVE, PAUSED, ALL_IN_VIEW, WHOLE_STRIP, ALL_SELECTED, SEARCHING } manner;

typedef struct scene {
    const char *view; // or "three panels", or "nine panels"
    manner manner;
} scene;

#define LIVE_SCENE(CONSTANT, name) {#name, LIVE},
#define PAUSED_SCENE(CONSTANT, name) {#name, PAUSED},
static const scene scenes[] = {WEFT_VIEWS(LIVE_SCENE)
                                   WEFT_VIEWS(PAUSED_SCENE){"timeline", ALL_IN_VIEW},
                               {"bars", WHOLE_STRIP},
                               {"graphs", WHOLE_STRIP},
                               {"hud", ALL_SELECTED},
                               {"timeline", SEARCHING},
                               {"three panels", LIVE},
                               {"three panels", PAUSED},
                               {"nine panels", LIVE},
                               {"nine panels", PAUSED}};
enum { SCENES = WEFT_COUNT_OF(scenes) };

// In nanoseconds.
typedef struct costs {
    double draws[SCENES], frame, resume, capture, page;
} costs;

static int64_t clock_ns;
static uint64_t frames_played;
static weft_lock locks[LOCKS];
static const char *only_view;

static uint64_t read_clock(void *context) {
    (void)context;
    return (uint64_t)clock_ns;
}

static void measure_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    *width = (pixel_size * 6 + 5) / 10;
    *height = (pixel_size * 132 + 50) / 100;
}

static weft_quad make_glyph(void *context, uint32_t character, int pixel_size) {
    (void)context;
    return (weft_quad){.x1 = character == ' ' ? 0 : (float)pixel_size / 2, .y1 = (float)pixel_size};
}

static void start(void) {
    clock_ns = 0;
    frames_played = 0;
    const weft_config config = {.memory_budget = history_bytes, .clock = {.read = read_clock}};
    require(weft_init(&config) == 0, "Weft starts");
    for (int i = 0; i < LOCKS; i++) {
        locks[i] = weft_lock_create("queue");
    }
}

static weft_status status(void) {
    weft_status now;
    weft_status_get(&now);
    return now;
}

static void mark_locks_and_allocations(int count) {
    WEFT_ZONE("game", "spawn");
    for (int i = 0; i < count; i++) {
        weft_lock_wait(locks[i % LOCKS]);
        clock_ns += 20;
        weft_lock_acquired(locks[i % LOCKS]);
        WEFT_ALLOC("heap", (uintptr_t)(i + 1) * 64, 48);
        clock_ns += 50;
        WEFT_FREE("heap", (uintptr_t)(i + 1) * 64);
        weft_lock_released(locks[i % LOCKS]);
    }
}

// Returns what weft_frame took.
static double play_frame(const game *game) {
    const bool slow = ++frames_played % game->hitch_period == 0;
    const int64_t end = clock_ns + (slow ? 4 : 1) * FRAME_NS;
    WEFT_BEGIN(update, "game", "update");
    for (int i = 0; i < ZONES; i++) {
        WEFT_ZONE("game", "work");
        clock_ns += slow ? 550000 : 100000;
    }
    mark_locks_and_allocations(game->marks);
    WEFT_END(update);
    WEFT_PLOT("entities", (double)(frames_played % 97));
    if (frames_played % 10 == 1) {
        WEFT_MESSAGE("a wave begins");
    }
    clock_ns = end;
    const double before = thread_ns();
    weft_frame();
    return thread_ns() - before;
}

static double time_draw(weft_overlay *overlay) {
    static const weft_font font = {.cell = measure_cell, .glyph = make_glyph};
    const weft_screen screen = {1920, 1080, 1, 1.0f / 60, &font};
    const weft_quad *quads;
    const double before = thread_ns();
    const size_t count = weft_overlay_draw(overlay, &screen, &quads);
    const double ns = thread_ns() - before;
    require(count > 30, "the view is drawn");
    return ns;
}

static void require_view_done(weft_overlay *overlay, scene scene) {
    const weft_feed *feed = &overlay->feed;
    const weft_history_extent extent = weft_history_frames(feed->recording->history);
    const weft_frame_info *frames = feed->snapshot.frames.items;
    const size_t count = feed->snapshot.frames.count;
    require(count > 0, "the view has frames");
    require(scene.manner == LIVE || count > (extent.end - extent.first) / 2,
            "a paused view has half of the history");
    require(scene.manner != ALL_IN_VIEW || feed->focus_end - feed->focus_begin >
                                               (frames[count - 1].end - frames->begin) / 10 * 9,
            "the timeline shows all its frames");
}

static void select_every_frame(weft_overlay *overlay) {
    const weft_range all = weft_frames_range(weft_frames_latest(&overlay->feed.snapshot, SIZE_MAX));
    weft_select_frames(&overlay->view, all.first_frame, all.end_frame - all.first_frame);
}

static int open_scene(weft_overlay *overlay, const char *view) {
    if (strcmp(view, "three panels") == 0) {
        return weft_overlay_set(overlay, "panels",
                                "bars 0 0 42 38\nglance 66 0 34 25 fit\nthreads 66 25 34 25 fit");
    }
    if (strcmp(view, "nine panels") == 0) {
        return weft_overlay_set(
            overlay, "panels",
            "bars\ntimeline\ngraphs\nglance\nchannels\nthreads\nhitches\nlocks\nmemory");
    }
    return weft_overlay_set(overlay, "view", view);
}

// From opening the view on. The history stands still, so that a short one stays short.
static double dearest_draw(scene scene) {
    weft_overlay *overlay = weft_overlay_create();
    require(overlay && open_scene(overlay, scene.view) == 0, "the overlay opens");
    weft_overlay_toggle(overlay);
    double dearest = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const double before = thread_ns();
        if (!draw && scene.manner != LIVE) {
            weft_overlay_toggle_pause(overlay);
        }
        if (draw == KEY_HOME_DRAW && scene.manner == ALL_IN_VIEW) {
            weft_overlay_input(overlay,
                               &(weft_input){.kind = WEFT_INPUT_KEY_DOWN, .key = WEFT_KEY_HOME});
        }
        if (draw == KEY_HOME_DRAW && scene.manner == WHOLE_STRIP) {
            require(weft_overlay_set(overlay, "strip_frames", "100000") == 0,
                    "the strip zooms out");
        }
        if (draw == LISTED_DRAW && scene.manner == ALL_SELECTED) {
            select_every_frame(overlay);
        }
        if (draw >= LISTED_DRAW && scene.manner == SEARCHING) {
            require(weft_overlay_set(overlay, "search", "no such zone") == 0, "it searches");
            weft_overlay_input(overlay,
                               &(weft_input){.kind = WEFT_INPUT_KEY_DOWN, .key = WEFT_KEY_N});
        }
        const double input_ns = thread_ns() - before;
        const double draw_ns = time_draw(overlay);
        dearest = WEFT_MAX(dearest, input_ns + draw_ns);
    }
    require_view_done(overlay, scene);
    weft_overlay_destroy(overlay);
    return dearest;
}

static double time_save_start(const char *extension, uint64_t first_frame) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/weft-bench-%d.%s", (int)getpid(), extension);
    const double before = thread_ns();
    const int started = weft_capture_save_start(path, first_frame, 0);
    const double ns = thread_ns() - before;
    require(started == 0 && weft_capture_save_wait() == 0, "the save succeeds");
    require(remove(path) == 0, "the file is there");
    return ns;
}

// Fills the history, or with `frames` plays that many. Returns how many frames it then has.
static uint64_t fill_history(const game *game, uint64_t frames) {
    start();
    while (frames ? frames_played < frames : !status().zones_aged_out) {
        play_frame(game);
    }
    require(!status().zones_dropped && !status().problems, "everything is recorded");
    require(frames_played < game->hitch_period || weft_hitch_list(NULL, 0), "hitches are listed");
    return frames_played;
}

static double dearest_frame(const game *game, uint64_t frames) {
    double dearest = 0;
    for (uint64_t i = 0; i < frames; i++) {
        const double ns = play_frame(game);
        dearest = WEFT_MAX(dearest, ns);
    }
    return dearest;
}

// The frames that it was paused on have all left the history by then.
static double time_resuming(const game *game, uint64_t frames) {
    weft_overlay *overlay = weft_overlay_create();
    require(overlay, "the overlay opens");
    weft_overlay_toggle_pause(overlay);
    for (int draw = 0; draw < DRAWS; draw++) {
        time_draw(overlay);
    }
    dearest_frame(game, frames);
    const double before = thread_ns();
    weft_overlay_toggle_pause(overlay);
    const double toggle_ns = thread_ns() - before;
    const double ns = toggle_ns + time_draw(overlay);
    require(!overlay->feed.frozen, "the view is live again");
    weft_overlay_destroy(overlay);
    return ns;
}

static void measure_readers(costs *out) {
    double samples[ROUNDS];
    for (size_t i = 0; i < SCENES; i++) {
        const bool wanted = !only_view || strstr(scenes[i].view, only_view);
        for (int round = 0; round < ROUNDS; round++) {
            samples[round] = wanted ? dearest_draw(scenes[i]) : 0;
        }
        out->draws[i] = median(samples, ROUNDS);
    }
    if (only_view) {
        return;
    }
    double pages[3];
    for (size_t round = 0; round < WEFT_COUNT_OF(pages); round++) {
        samples[round] = time_save_start("weft", 0);
        pages[round] = time_save_start("html", 0);
    }
    out->capture = median(samples, WEFT_COUNT_OF(pages));
    out->page = median(pages, WEFT_COUNT_OF(pages));
}

static void report_pair(const char *what, double full_ns, double hundredth_ns, double limit_ms) {
    report(what, full_ns / 1e6, "ms", limit_ms);
    report("    against a hundredth", full_ns / hundredth_ns, "times", 2);
}

static void measure_game(const game *game) {
    static const char *const manners[] = {"",
                                          ", paused",
                                          ", paused, all in view",
                                          ", paused, all in the strip",
                                          ", paused, all selected",
                                          ", stepping through a search"};
    costs found[FILLS] = {0};
    double samples[ROUNDS], resumes[ROUNDS];
    const uint64_t frames = fill_history(game, 0), few = (frames + 99) / 100;
    measure_readers(&found[FULL]);
    for (int round = 0; round < ROUNDS; round++) {
        samples[round] = dearest_frame(game, 2 * few);
    }
    found[FULL].frame = median(samples, ROUNDS);
    // Only the first time does the C library hand freed slabs back to the system.
    found[FULL].resume = time_resuming(game, frames);
    weft_shutdown();
    for (int round = 0; round < ROUNDS; round++) {
        fill_history(game, few);
        if (!round) {
            measure_readers(&found[HUNDREDTH]);
        }
        samples[round] = dearest_frame(game, 2 * few);
        resumes[round] = time_resuming(game, few);
        weft_shutdown();
    }
    found[HUNDREDTH].frame = median(samples, ROUNDS);
    found[HUNDREDTH].resume = median(resumes, ROUNDS);

    printf("%s: %llu frames, and %llu\n", game->title, (unsigned long long)frames,
           (unsigned long long)few);
    for (size_t i = 0; i < SCENES; i++) {
        if (found[FULL].draws[i] > 0) {
            report_pair(weft_show("  %s%s", scenes[i].view, manners[scenes[i].manner]).text,
                        found[FULL].draws[i], found[HUNDREDTH].draws[i], 2);
        }
    }
    report_pair("  resuming after a long pause", found[FULL].resume, found[HUNDREDTH].resume, 2);
    report_pair("  weft_frame", found[FULL].frame, found[HUNDREDTH].frame, 2);
    if (!only_view) {
        report_pair("  starting to save .weft", found[FULL].capture, found[HUNDREDTH].capture, 0);
        report_pair("  starting to save .html", found[FULL].page, found[HUNDREDTH].page, 0);
    }
}

static void play_many_names(void) {
    static char names[MANY_NAMES][8];
    for (int i = 0; i < MANY_NAMES; i++) {
        if (!names[i][0]) {
            snprintf(names[i], sizeof names[i], "z%d", i);
        }
        const weft_zone zone = weft_zone_begin(&(weft_source){.channel = "a", .name = names[i]});
        clock_ns += 500;
        weft_zone_end(zone);
    }
    weft_frame();
    frames_played++;
}

// Each round asks about another zone, so nothing is left in the caches from the one before.
static double time_statistics(unsigned frames) {
    double samples[21];
    for (int round = 0; round < (int)WEFT_COUNT_OF(samples); round++) {
        const weft_line_text name = weft_show("a/z%d", 500 + round * 900);
        weft_stats stats;
        const double before = thread_ns();
        const int found = weft_stats_get(name.text, frames, &stats);
        samples[round] = thread_ns() - before;
        require(found == 0 && stats.calls == frames, "every call is counted");
    }
    return median(samples, WEFT_COUNT_OF(samples));
}

// A hundredth of this history has two frames, so that is what both are asked about.
static void measure_statistics(void) {
    start();
    while (!status().zones_aged_out) {
        play_many_names();
    }
    const unsigned few = (unsigned)(frames_played + 99) / 100;
    const double second_ns = time_statistics(60), full_ns = time_statistics(few);
    weft_shutdown();
    start();
    while (frames_played < few) {
        play_many_names();
    }
    const double hundredth_ns = time_statistics(few);
    weft_shutdown();
    report("one zone among 20,000 names, 60 frames", second_ns / 1e6, "ms", 2);
    report_pair(weft_show("  %u frames", few).text, full_ns, hundredth_ns, 0);
}

// With the name of a view, or "panels", it measures only that one.
int main(int argument_count, char **arguments) {
    static const game games[] = {
        {"100 zones, 2 locks and 2 allocations a frame", 2, 400},
        {"100 zones, 5,000 locks and 5,000 allocations a frame", 5000, 50}};
    only_view = argument_count > 1 ? arguments[1] : NULL;
    for (size_t i = 0; i < WEFT_COUNT_OF(games); i++) {
        measure_game(&games[i]);
    }
    measure_statistics();
    return bench_status();
}
