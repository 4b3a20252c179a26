// Fibers that are left out of the history while they wait, and the calls that they have open.
#include "tests/profiler/support/captured.h"

#include "query/call.h"
#include "reports/statistics.h"

#include <weft/capture.h>

enum { FIBERS = 2000, FRAME_NS = 1000 };

static weft_fiber fibers[FIBERS];
static weft_zone outer[FIBERS], inner[FIBERS];
static int64_t frames;

static void play(int count) {
    for (int i = 0; i < count; i++) {
        { WEFT_ZONE("game", "tick"); }
        at(++frames * FRAME_NS);
        weft_frame();
    }
}

// Each is left suspended in "wait", inside "script".
static void start_fibers(int count) {
    for (int i = 0; i < count; i++) {
        weft_fiber_enter(fibers[i] = weft_fiber_create("actor", 0));
        outer[i] = weft_zone_begin(&(weft_source){.channel = "ai", .name = "script"});
        inner[i] = weft_zone_begin(&(weft_source){.channel = "ai", .name = "wait"});
    }
    weft_fiber_leave();
}

// 100 ns into the frame, it ends "wait" after 5 ns and "script" after 7.
static void finish_fiber(int index) {
    at(frames * FRAME_NS + 100);
    weft_fiber_enter(fibers[index]);
    at(frames * FRAME_NS + 105);
    weft_zone_end(inner[index]);
    at(frames * FRAME_NS + 107);
    weft_zone_end(outer[index]);
    weft_fiber_leave();
}

static int tear_down(void **state) {
    for (int i = 0; i < FIBERS; i++) {
        weft_fiber_destroy(fibers[i]);
        fibers[i] = (weft_fiber){0};
    }
    frames = 0;
    return scripted_teardown(state);
}

static void parked_fibers_add_nothing_to_a_frame(void **state) {
    (void)state;
    play(2);
    const size_t usual = live_history()->newest_block->size;
    start_fibers(FIBERS);
    play(2);
    assert_int_equal(live_history()->newest_block->size, usual);
    assert_int_equal(live_history()->newest_block->track_count, 1);
}

static weft_whole_call call_of_fiber(const weft_snapshot *snapshot, size_t block, uint32_t depth) {
    const weft_track *track = snapshot->blocks.items[block]->tracks;
    while (track->kind != WEFT_TRACK_FIBER) {
        track++;
    }
    return weft_call_at(snapshot, (weft_span_place){block, false, track->id, depth, 0});
}

static void assert_first_of_twenty_is_whole(weft_history *history) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    for (size_t block = 1; block <= 51; block += 50) {
        const weft_whole_call call = call_of_fiber(&snapshot, block, 1);
        assert_int_equal(call.flags, 0);
        assert_int_equal(call.begin, 1000);
        assert_int_equal(call.end, 51107);
        assert_int_equal(call.running_ns, 7);
        assert_int_equal(call.self_ns, 2);
    }
    assert_int_equal(weft_contents_of(weft_frames_all(&snapshot)).open_zones, 2 * 19);
    weft_snapshot_release(&snapshot);
    const zone_summary wait = summary_of(history, "ai/wait", "actor");
    assert_int_equal(wait.count, 20);
    assert_int_equal(wait.open, 19);
    assert_int_equal(wait.call.max_ns, 5);
    // The others count as far as the end of the frame in which they last ran.
    assert_int_equal(wait.suspended_ns, 50100 + 19 * 1000);
    assert_int_equal(summary_of(history, "ai/wait", NULL).suspended_ns, 50100 + 19 * 1000);
}

static void a_call_is_whole_across_its_parking_live_and_saved(void **state) {
    (void)state;
    play(1);
    start_fibers(20);
    play(50);
    finish_fiber(0);
    play(3);
    assert_int_equal(stats_of("ai/script").max_call_ns, 7);
    assert_first_of_twenty_is_whole(live_history());
    weft_capture *capture = save_and_open();
    assert_same_blocks(live_history(), &capture->history, true);
    assert_first_of_twenty_is_whole(&capture->history);
    weft_capture_close(capture);
}

static void a_capture_may_begin_while_fibers_are_parked(void **state) {
    (void)state;
    start_fibers(20);
    play(12);
    WEFT_BEGIN(level, "game", "level");
    play(8);
    finish_fiber(3);
    play(2);
    WEFT_END(level);
    play(1);
    assert_int_equal(weft_capture_save_start(scratch("late.weft"), 10, 13), 0);
    assert_int_equal(weft_capture_save_wait(), 0);
    weft_capture *capture = open_capture(scratch("late.weft"));
    assert_same_blocks(live_history(), &capture->history, false);
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &capture->history, (weft_range){0}));
    assert_int_equal(call_of_fiber(&snapshot, 10, 2).flags, WEFT_SPAN_CONTINUED);
    assert_int_equal(weft_contents_of(weft_frames_all(&snapshot)).open_zones, 0);
    const uint32_t site = weft_catalog_find_zone(snapshot.catalog, "game/level");
    const weft_total *total = snapshot.blocks.items[12]->totals;
    while (total->site != site) {
        total++;
    }
    assert_int_equal(total->max_call_ns, 10 * FRAME_NS);
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
}

static void a_call_has_its_length_in_a_range_that_begins_while_it_is_parked(void **state) {
    (void)state;
    play(1);
    start_fibers(20);
    play(100);
    finish_fiber(0);
    play(10);
    finish_fiber(1);
    play(1);
    weft_statistics statistics = {0};
    const weft_history *history = live_history();
    weft_statistics_start(&statistics, history->memory,
                          (weft_breakdown_request){.catalog = history->catalog, .calls = true});
    assert_true(
        weft_statistics_of_range(&statistics, live_recording(), (weft_range){.first_frame = 90}));
    const uint32_t row =
        weft_breakdown_find(&statistics.zones, weft_catalog_find_zone(history->catalog, "ai/wait"));
    assert_int_equal(statistics.zones.spreads.items[row].calls.count, 2);
    assert_int_equal(statistics.zones.spreads.items[row].calls.sum, 2 * 5);
    weft_statistics_release(&statistics);
}

static void a_parked_fiber_can_be_destroyed(void **state) {
    (void)state;
    weft_thread_name("T");
    start_fibers(20);
    play(5);
    at(5200);
    weft_fiber_destroy(fibers[7]);
    fibers[7] = (weft_fiber){0};
    weft_frame();
    assert_string_equal(frame_text(0), "actor:0 script <5000-5200!;actor:1 wait <5000-5200!;");
    assert_int_equal(stats_of("ai/wait").suspended_ns, 5200 + 19 * 1000);
}

#define PARKED_TEST(test) cmocka_unit_test_setup_teardown(test, scripted_setup, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        PARKED_TEST(parked_fibers_add_nothing_to_a_frame),
        PARKED_TEST(a_call_is_whole_across_its_parking_live_and_saved),
        PARKED_TEST(a_capture_may_begin_while_fibers_are_parked),
        PARKED_TEST(a_call_has_its_length_in_a_range_that_begins_while_it_is_parked),
        PARKED_TEST(a_parked_fiber_can_be_destroyed),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
