// What building the overlay costs at 1920x1080: the timeline at every zoom over 80 frames of
// 100,000 zones and of a tenth of that, and bars with 5,000 names.
#include "tests/bench/support/measure.h"

#include "overlay/state.h"
#include "overlay/views/bars.h"
#include "overlay/views/timeline.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, FRAMES = 80, NAMES = 100, FRAME_NS = 16000000, MANY_NAMES = 5000 };
enum { MIDDLES = 4, LEAVES = 5, ZONES_IN_TREE = 1 + MIDDLES * (1 + LEAVES), DEPTHS = 3 };
enum { ZOOMS = 21, ROUNDS = 41 }; // each zoom is twice as close as the one before

static _Thread_local int64_t clock_ns;
static size_t allocations;
static char names[MANY_NAMES][24];
static pthread_barrier_t barrier;

// One history holds 80 frames of each, so that the two can be timed turn about.
enum { DENSE, SPARSE, PARTS };
static const int zones_in_frame[PARTS] = {100000, 10000};

static uint64_t read_clock(void *context) {
    (void)context;
    return (uint64_t)clock_ns;
}

static void *allocate(void *context, size_t size) {
    (void)context;
    __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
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

static weft_overlay *start(const char *view) {
    clock_ns = 0;
    const weft_config config = {.memory_budget = (size_t)512 << 20,
                                .allocator = {allocate, release, NULL},
                                .clock = {.read = read_clock}};
    require(weft_init(&config) == 0, "Weft starts");
    weft_channel_enable("weft", false);
    weft_overlay *overlay = weft_overlay_create();
    require(overlay && weft_overlay_set(overlay, "view", view) == 0, "the overlay opens");
    weft_overlay_toggle(overlay);
    return overlay;
}

static void stop(weft_overlay *overlay) {
    weft_overlay_destroy(overlay);
    weft_shutdown();
}

static double time_draw(weft_overlay *overlay, float seconds) {
    static const weft_font font = {.cell = measure_cell, .glyph = make_glyph};
    const weft_screen screen = {1920, 1080, 1, seconds, &font};
    const weft_quad *quads;
    const double before = thread_ns();
    const size_t count = weft_overlay_draw(overlay, &screen, &quads);
    const double ns = thread_ns() - before;
    require(count > 300, "more is drawn than the menus and the frame strip");
    return ns;
}

static uint32_t next_random(uint32_t *seed) {
    return (*seed = *seed * 1664525 + 1013904223) >> 8;
}

static weft_zone begin_named(size_t name) {
    static const char *const channels[] = {"ai", "audio", "game", "physics", "render"};
    return weft_zone_begin(&(weft_source){.channel = channels[name % 5], .name = names[name]});
}

// Leaves take from a half to one and a half of `leaf_ns`, with a little time between zones.
static void record_tree(uint32_t *seed, int64_t leaf_ns) {
    const weft_zone outer = begin_named(next_random(seed) % NAMES);
    for (int middle = 0; middle < MIDDLES; middle++) {
        clock_ns += leaf_ns / 10;
        const weft_zone inner = begin_named(next_random(seed) % NAMES);
        for (int leaf = 0; leaf < LEAVES; leaf++) {
            clock_ns += leaf_ns / 10;
            const weft_zone zone = begin_named(next_random(seed) % NAMES);
            clock_ns += leaf_ns / 2 + next_random(seed) % leaf_ns;
            weft_zone_end(zone);
        }
        weft_zone_end(inner);
    }
    weft_zone_end(outer);
    clock_ns += leaf_ns / 2;
}

static void *record_frames(void *first_seed) {
    uint32_t seed = *(uint32_t *)first_seed;
    for (int64_t frame = 0; frame < (int64_t)PARTS * FRAMES; frame++) {
        const int trees_in_frame = zones_in_frame[frame / FRAMES] / THREADS / ZONES_IN_TREE;
        clock_ns = frame * FRAME_NS;
        for (int tree = 0; tree < trees_in_frame; tree++) {
            record_tree(&seed, FRAME_NS / trees_in_frame / 24);
        }
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static weft_overlay *record_history(void) {
    weft_overlay *overlay = start("timeline");
    pthread_t threads[THREADS];
    uint32_t seeds[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (uint32_t i = 0; i < THREADS; i++) {
        seeds[i] = i + 1;
        require(pthread_create(&threads[i], NULL, record_frames, &seeds[i]) == 0,
                "a thread starts");
    }
    for (int64_t frame = 1; frame <= (int64_t)PARTS * FRAMES; frame++) {
        pthread_barrier_wait(&barrier);
        clock_ns = frame * FRAME_NS;
        weft_frame();
        pthread_barrier_wait(&barrier);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&barrier);
    weft_overlay_toggle_pause(overlay);
    uint64_t zones = 0;
    for (size_t i = 0; i < overlay->feed.snapshot.blocks.count; i++) {
        zones += overlay->feed.snapshot.blocks.items[i]->zones;
    }
    require(zones == (uint64_t)FRAMES * (uint64_t)(zones_in_frame[DENSE] + zones_in_frame[SPARSE]),
            "the view has every zone");
    return overlay;
}

// Each round looks somewhere else, so nothing is left from the draw before.
static void time_zoom(weft_overlay *overlay, int zoom, double costs[PARTS]) {
    const double all_ms = (double)FRAMES * FRAME_NS / 1e6, span_ms = all_ms / (1 << zoom);
    double samples[PARTS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const double place = (double)(round * 17 % ROUNDS) / ROUNDS;
        for (int part = 0; part < PARTS; part++) {
            weft_set_number(&overlay->view, WEFT_OPTION_ZOOM_START_MS,
                            part * all_ms + place * (all_ms - span_ms) + place / 1e3);
            weft_set_number(&overlay->view, WEFT_OPTION_ZOOM_MS, span_ms - 1e-3 * (zoom == 0));
            samples[part][round] = time_draw(overlay, 0);
        }
    }
    for (int part = 0; part < PARTS; part++) {
        costs[part] = median(samples[part], ROUNDS);
    }
}

typedef struct plain_row {
    weft_piece pieces[4096];
    size_t count;
} plain_row;

// Reads every zone of one row, and merges them by the timeline's rule.
static void walk_row_plainly(const weft_window *window, uint32_t track_id, uint32_t depth,
                             plain_row *row) {
    weft_piece last = {0};
    bool mergeable = false;
    row->count = 0;
    for (size_t b = 0; b < window->snapshot->blocks.count &&
                       window->snapshot->blocks.items[b]->begin < window->end;
         b++) {
        const weft_block *block = window->snapshot->blocks.items[b];
        const weft_track *track = weft_block_track(block, track_id);
        const weft_spans spans = track ? weft_block_column(block, track, depth) : (weft_spans){0};
        for (uint32_t i = 0; i < spans.count; i++) {
            const weft_span *span = &spans.items[i];
            const int64_t begin = weft_span_begin(block, span), end = weft_span_end(block, span);
            const bool continued = span->what & WEFT_SPAN_CONTINUED,
                       small = end - begin < window->grain;
            if ((small && mergeable && begin - last.end < window->grain) ||
                (continued && last.count == 1)) {
                last.end = end;
                last.count += !continued;
                continue;
            }
            row->pieces[row->count] = last;
            row->count += last.count != 0;
            last = (weft_piece){.begin = begin, .end = end, .what = span->what, .count = 1};
            mergeable = small;
        }
    }
    row->pieces[row->count++] = last;
}

static void require_same_pieces(weft_overlay *overlay, const weft_window *window,
                                const weft_track *track, uint32_t depth, const plain_row *row) {
    weft_timeline_state *state = overlay->view_states[WEFT_VIEW_TIMELINE];
    weft_stretches_of(window, track, overlay->memory, &state->own);
    weft_pieces_of(window, &state->own, depth, overlay->memory, &state->pieces);
    bool same = state->pieces.count == row->count;
    for (size_t i = 0; same && i < row->count; i++) {
        const weft_piece *a = &state->pieces.items[i], *b = &row->pieces[i];
        same = a->begin == b->begin && a->end == b->end && a->count == b->count &&
               !((a->what ^ b->what) & WEFT_SPAN_SITE_MASK);
    }
    require(same, "the plain walk finds the same pieces");
}

// It leaves out turning the pieces into quads, and everything else on the screen.
static double time_plain_walk(weft_overlay *overlay) {
    static plain_row row;
    const int64_t all_ns = (int64_t)FRAMES * FRAME_NS;
    const int width = 1920 - weft_gutter_width(&overlay->ui) - overlay->ui.pad;
    const weft_window window = {&overlay->feed.snapshot, 0, all_ns,
                                WEFT_GRAIN_PIXELS * all_ns / width};
    const weft_lane_plan *plan = weft_known_lanes(&overlay->feed);
    require(plan->members.count == THREADS, "each thread has a lane");
    double samples[7] = {0};
    for (size_t round = 0; round < WEFT_COUNT_OF(samples); round++) {
        for (uint32_t i = 0; i < THREADS * DEPTHS; i++) {
            const weft_track *track = &(weft_track){.id = plan->members.items[i / DEPTHS].id};
            const double before = thread_ns();
            walk_row_plainly(&window, track->id, 1 + i % DEPTHS, &row);
            samples[round] += thread_ns() - before;
            require_same_pieces(overlay, &window, track, 1 + i % DEPTHS, &row);
        }
    }
    return median(samples, WEFT_COUNT_OF(samples));
}

static void measure_timeline(bool each_zoom) {
    weft_overlay *overlay = record_history();
    double costs[ZOOMS][PARTS], dearest[PARTS] = {0}, worst_ratio = 0;
    for (int zoom = 0; zoom < ZOOMS; zoom++) {
        time_zoom(overlay, zoom, costs[zoom]);
    }
    const size_t allocations_before = allocations;
    for (int zoom = 0; zoom < ZOOMS; zoom++) {
        time_zoom(overlay, zoom, costs[zoom]);
        const double dense = costs[zoom][DENSE], sparse = costs[zoom][SPARSE];
        dearest[DENSE] = WEFT_MAX(dearest[DENSE], dense);
        dearest[SPARSE] = WEFT_MAX(dearest[SPARSE], sparse);
        worst_ratio = WEFT_MAX(worst_ratio, dense / sparse);
        if (each_zoom) {
            printf("1/%-8d %7.1f us, and %7.1f us over a tenth\n", 1 << zoom, dense / 1e3,
                   sparse / 1e3);
        }
    }
    require(allocations == allocations_before, "the timeline allocates nothing once it is warm");
    const double plain = time_plain_walk(overlay);
    stop(overlay);
    report("timeline, 8M zones, all in view", costs[0][DENSE] / 1e6, "ms", 1);
    report("timeline, 8M zones, dearest zoom", dearest[DENSE] / 1e6, "ms", 1);
    report("  against a tenth, all in view", costs[0][DENSE] / costs[0][SPARSE], "times", 1.5);
    report("  against a tenth, dearest zoom of each", dearest[DENSE] / dearest[SPARSE], "times",
           1.5);
    // Where a tenth of the zones leaves a tenth as much to draw.
    report("  against a tenth, worst at one zoom", worst_ratio, "times", 0);
    report("  plain walk of the zones in view", plain / 1e6, "ms", 0);
    report("  timeline against the plain walk", 100 * costs[0][DENSE] / plain, "%", 2);
}

// Live, so that the figures are added up and sorted again and again. Each second has a few draws
// that do more than the rest.
static void measure_bars(const char *title, const char *columns) {
    enum { WARM_SECONDS = 8, SECONDS = 7, RATE = 60 };
    weft_overlay *overlay = start("bars");
    require(!columns || weft_overlay_set(overlay, "columns", columns) == 0, "the columns are set");
    double means[SECONDS] = {0}, peaks[SECONDS] = {0};
    uint32_t seed = 1;
    size_t allocated = 0;
    uint64_t version = 0;
    for (int frame = -WARM_SECONDS * RATE; frame < SECONDS * RATE; frame++) {
        for (size_t name = 0; name < MANY_NAMES; name++) {
            const weft_zone zone = begin_named(name);
            clock_ns += 100 + next_random(&seed) % 6000;
            weft_zone_end(zone);
        }
        weft_frame();
        const size_t allocations_before = allocations;
        const double ns = time_draw(overlay, 1.0f / RATE);
        version = frame ? version : overlay->feed.figures_version;
        if (frame >= 0) {
            allocated += allocations - allocations_before;
            means[frame / RATE] += ns / RATE;
            peaks[frame / RATE] = WEFT_MAX(peaks[frame / RATE], ns);
        }
    }
    const weft_bars_state *bars = overlay->view_states[WEFT_VIEW_BARS];
    require(bars->outline.lines.count > MANY_NAMES, "every name has a row");
    require(!weft_feed_sums(&overlay->feed)
                 ->breakdowns[weft_feed_sums(&overlay->feed)->shown]
                 .incomplete,
            "no figure is left out");
    require(!allocated, "bars allocates nothing once it is warm");
    report(title, median(means, SECONDS) / 1e6, "ms", 0.5);
    report("  the dearest draw in a second", median(peaks, SECONDS) / 1e6, "ms", 0.5);
    report("  figures renewed", (double)(overlay->feed.figures_version - version) / SECONDS,
           "times a second", 0);
    stop(overlay);
}

// With any argument, it lists each zoom too.
int main(int argument_count, char **arguments) {
    (void)arguments;
    for (int i = 0; i < MANY_NAMES; i++) {
        snprintf(names[i], sizeof names[i], "update system %d", i);
    }
    measure_timeline(argument_count > 1);
    measure_bars("bars, 5,000 names", NULL);
    measure_bars("bars, 5,000 names, with percentiles", "average\np50\np95\np99\nbar");
    return bench_status();
}
