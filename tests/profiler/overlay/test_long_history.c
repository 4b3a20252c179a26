// Views over a long history: no draw reads much of it, and what they come to show is exact.
#include "overlay/state.h"
#include "query/distant.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"

#include <weft/explain.h>

enum { FRAMES = 20000, HITCH_FRAME = 100, ENOUGH_DRAWS = 120 };

static uint32_t seed;

static uint32_t next_random(void) {
    return (seed = seed * 1664525 + 1013904223) >> 8;
}

// Frames of 10 ms, but for one of 4 s. A load lasts until frame 9,100, and saves are rare.
static void play_long_history(int message_period) {
    int64_t now = 0;
    weft_zone load = {0};
    seed = 1;
    for (int frame = 0; frame < FRAMES; frame++) {
        const int64_t length = frame == HITCH_FRAME ? 4000 * MS : 10 * MS;
        if (frame == 0) {
            load = begin_at(now, "io/load");
        }
        zone_between(now + MS, now + length - 2 * MS,
                     frame == HITCH_FRAME ? "game/stall" : "game/update");
        if (next_random() % 300 == 0) {
            const weft_zone outer = begin_at(now + length - 2 * MS, "game/save");
            zone_between(now + length - 2 * MS, now + length - MS, "io/write");
            end_at(now + length - MS, outer);
        }
        if (frame % message_period == 0) {
            WEFT_MESSAGE("wave %d.", frame);
        }
        if (frame == 9100) {
            end_at(now + length - MS, load);
        }
        frame_at(now += length);
    }
}

// Returns the most blocks that one draw read to pin frames.
static uint64_t draw_until_settled(void) {
    uint64_t most = 0;
    for (int i = 0; i < ENOUGH_DRAWS; i++) {
        const uint64_t before = live_history()->blocks_read;
        draw();
        most = WEFT_MAX(most, live_history()->blocks_read - before);
    }
    return most;
}

static void no_draw_of_any_view_pins_more_than_a_screenful_of_frames(void **state) {
    (void)state;
    play_long_history(5000);
    for (int view = 0; view < WEFT_VIEW_COUNT; view++) {
        weft_set_choice(&screen.overlay->view, WEFT_OPTION_VIEW, view);
        assert_in_range(draw_until_settled(), 1, FRAMES / 4);
        const uint64_t before = live_history()->blocks_read;
        weft_overlay_toggle_pause(screen.overlay);
        assert_in_range(live_history()->blocks_read - before, 1, FRAMES / 4);
        assert_in_range(draw_until_settled(), 1, FRAMES / 4);
        weft_overlay_toggle_pause(screen.overlay);
    }
}

static void a_pause_comes_to_have_the_frames_that_there_were_and_no_later_ones(void **state) {
    (void)state;
    play_long_history(5000);
    weft_snapshot whole = {0};
    assert_true(weft_snapshot_pin(&whole, live_history(), (weft_range){0}));
    weft_overlay_toggle_pause(screen.overlay);
    frame_at(1000000 * MS);
    draw_until_settled();
    const weft_snapshot *shown = &screen.overlay->feed.snapshot;
    assert_int_equal(shown->frames.count, FRAMES);
    assert_int_equal(shown->blocks.count, whole.blocks.count);
    assert_memory_equal(shown->blocks.items, whole.blocks.items,
                        whole.blocks.count * sizeof(void *));
    for (size_t i = 0; i < FRAMES; i++) {
        assert_int_equal(shown->frames.items[i].number, i);
        assert_int_equal(shown->frames.items[i].first_block, whole.frames.items[i].first_block);
    }
    weft_snapshot_release(&whole);
}

static void an_old_frame_is_shown_at_once_and_stays(void **state) {
    (void)state;
    play_long_history(5000);
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    draw();
    assert_true(shows("Frame 100 4.00 s"));
    set("frame", "12345");
    draw();
    assert_true(weft_feed_is_listing(&screen.overlay->feed));
    assert_true(shows("Frame 12345 10.0 ms"));
    draw_until_settled();
    assert_false(weft_feed_is_listing(&screen.overlay->feed));
    assert_true(shows("Frame 12345 10.0 ms"));
}

static void home_shows_every_frame_though_they_are_still_being_listed(void **state) {
    (void)state;
    play_long_history(5000);
    set("view", "timeline");
    weft_overlay_toggle_pause(screen.overlay);
    draw();
    press(WEFT_KEY_HOME);
    assert_true(shows("Reading…"));
    draw_until_settled();
    assert_false(shows("Reading…"));
    assert_true(get("zoom_ms").number > 203990);
    const weft_rect load = text_at("load");
    point(load.x0, load.y0 + 2);
    assert_true(shows("95.0 s"));
}

static void a_strip_of_every_frame_labels_its_spike_and_selects_it(void **state) {
    (void)state;
    play_long_history(5000);
    weft_overlay_toggle_pause(screen.overlay);
    set("strip_frames", "20000");
    draw_until_settled();
    const weft_rect label = text_at("4.00 s");
    for (int x = label.x0 - 12; x < label.x0 && get("frame").number != HITCH_FRAME; x++) {
        click(x, label.y1, WEFT_MOUSE_LEFT);
    }
    assert_int_equal(get("frame").number, HITCH_FRAME);
}

static void zones_from_afar_are_those_that_reading_every_block_gives(void **state) {
    (void)state;
    play_long_history(5000);
    weft_memory *memory = live_history()->memory;
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    const weft_frame_info *frames = snapshot.frames.items;
    const weft_track *track = snapshot.blocks.items[0]->tracks;
    weft_distant_zones zones = {0};
    weft_stretch_list list = {0};
    weft_piece_list plain = {0}, distant = {0};
    for (size_t first = 0; first < FRAMES; first += 250) {
        const weft_window part = {&snapshot, frames[first].begin, frames[first + 249].end, 15 * MS};
        weft_stretches_of(&part, track, memory, &list);
        weft_distant_add(&zones, &part, &list, memory, &plain);
    }
    assert_in_range(zones.list.stretches.count, 30, 200);
    for (int64_t grain = 15 * MS; grain < 2000 * MS; grain *= 3) {
        const weft_window window = {&snapshot, 0, frames[FRAMES - 1].end, grain};
        weft_stretches_of(&window, track, memory, &list);
        for (uint32_t depth = 1; depth <= 3; depth++) {
            weft_pieces_of(&window, &list, depth, memory, &plain);
            weft_distant_pieces(&zones, &window, depth, memory, &distant);
            assert_int_equal(distant.count, plain.count);
            for (size_t i = 0; i < plain.count; i++) {
                assert_int_equal(distant.items[i].begin, plain.items[i].begin);
                assert_int_equal(distant.items[i].end, plain.items[i].end);
                assert_int_equal(distant.items[i].count, plain.items[i].count);
                assert_int_equal(distant.items[i].what & WEFT_SPAN_SITE_MASK,
                                 plain.items[i].what & WEFT_SPAN_SITE_MASK);
            }
        }
    }
    weft_distant_release(&zones, memory);
    weft_array_release(memory, &list.stretches);
    weft_array_release(memory, &plain);
    weft_array_release(memory, &distant);
    weft_snapshot_release(&snapshot);
}

static void assert_log_has_waves_from_10000(void) {
    set("message_filter", "");
    draw();
    assert_true(text_at("wave 19995.").y0 < text_at("wave 19990.").y0);
    draw_until_settled();
    assert_false(shows("Reading"));
    set("message_filter", "wave 10000.");
    draw();
    assert_false(shows("No message matches."));
    set("message_filter", "wave 9995.");
    draw();
    assert_true(shows("No message matches."));
}

static void the_newest_messages_come_first_and_the_log_fills_backwards(void **state) {
    (void)state;
    play_long_history(5);
    set("view", "messages");
    assert_log_has_waves_from_10000();
    weft_overlay_toggle_pause(screen.overlay);
    assert_log_has_waves_from_10000();
}

enum { BUSY_FRAMES = 20, MARKS_A_FRAME = 3000 };

static void wait_for_lock(void *lock) {
    weft_lock_wait(*(weft_lock *)lock);
}

static void take_and_release_lock(void *lock) {
    weft_lock_acquired(*(weft_lock *)lock);
    weft_lock_released(*(weft_lock *)lock);
}

// Another thread waits from frame 2 to frame 15 for a lock whose longest hold, 3 ms, is in frame 4.
static void play_busy_frames(void) {
    weft_lock busy = weft_lock_create("busy"), rare = weft_lock_create("rare");
    for (int64_t frame = 0; frame < BUSY_FRAMES; frame++) {
        const int64_t begin = frame * 10 * MS;
        for (int64_t i = 0; i < MARKS_A_FRAME; i++) {
            weft_lock_acquired(busy);
            WEFT_ALLOC("heap", 64, 1024);
            at(begin + (i + 1) * US);
            WEFT_FREE("heap", 64);
            weft_lock_released(busy);
        }
        if (frame == 2 || frame == 15) {
            on_thread(0, frame == 2 ? wait_for_lock : take_and_release_lock, &rare);
        }
        at(begin + 5 * MS);
        weft_lock_acquired(rare);
        at(begin + (frame == 4 ? 8 : 6) * MS);
        weft_lock_released(rare);
        frame_at(begin + 10 * MS);
    }
}

static void locks_are_added_up_over_draws_and_a_long_wait_finds_its_holder(void **state) {
    (void)state;
    play_busy_frames();
    set("view", "locks");
    draw();
    assert_true(shows("Adding up…"));
    draw_until_settled();
    assert_non_null(strstr(line_of("busy"), "3.00 ms 1.00 µs 60,000 0 0"));
    assert_non_null(strstr(line_of("0:00.023"), "rare 3.00 ms 0:00.023"));
}

static void allocations_are_added_up_over_draws_while_frames_go_by(void **state) {
    (void)state;
    play_busy_frames();
    set("view", "memory");
    draw();
    assert_true(shows("Adding up…"));
    for (int64_t frame = BUSY_FRAMES + 1; shows("Adding up…"); frame++) {
        assert_true(frame < 3 * BUSY_FRAMES);
        frame_at(frame * 10 * MS);
        draw();
    }
    assert_non_null(strstr(line_of("heap"), "3,000 2.93 MiB 3,000 2.93 MiB"));
}

static void the_largest_of_many_live_allocations_is_found_in_one_draw(void **state) {
    (void)state;
    for (uintptr_t i = 1; i <= 30000; i++) {
        WEFT_ALLOC("heap", i * 0x1000, i == 0x1234 ? 2048 : i == 0x4321 ? 1024 : 16);
    }
    for (int64_t frame = 1; frame <= 100; frame++) {
        frame_at(frame * 10 * MS);
    }
    set("view", "memory");
    draw();
    assert_true(text_at("0x1234000").y0 < text_at("0x4321000").y0);
    assert_true(text_at("0x4321000").y0 < text_at("0x1000").y0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(no_draw_of_any_view_pins_more_than_a_screenful_of_frames),
        SCREEN_TEST(a_pause_comes_to_have_the_frames_that_there_were_and_no_later_ones),
        SCREEN_TEST(an_old_frame_is_shown_at_once_and_stays),
        SCREEN_TEST(home_shows_every_frame_though_they_are_still_being_listed),
        SCREEN_TEST(a_strip_of_every_frame_labels_its_spike_and_selects_it),
        SCREEN_TEST(zones_from_afar_are_those_that_reading_every_block_gives),
        SCREEN_TEST(the_newest_messages_come_first_and_the_log_fills_backwards),
        SCREEN_TEST(locks_are_added_up_over_draws_and_a_long_wait_finds_its_holder),
        SCREEN_TEST(the_largest_of_many_live_allocations_is_found_in_one_draw),
        SCREEN_TEST(allocations_are_added_up_over_draws_while_frames_go_by),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
