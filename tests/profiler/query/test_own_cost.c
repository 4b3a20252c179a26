// The estimate of Weft's own cost, from measurements that the test supplies.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"

#include "query/own_cost.h"
#include "record/cost_report.h"
#include "record/writer.h"
#include "reports/cost_summary.h"

#include <stdio.h>

static weft_own_cost cost_of(weft_history *history) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    weft_breakdown zones = {0};
    weft_breakdown_start(&zones, history->memory,
                         &(weft_breakdown_request){.catalog = history->catalog});
    weft_breakdown_add_frames(&zones, weft_frames_all(&snapshot));
    weft_breakdown_finish(&zones);
    weft_cost_sums sums = {0};
    weft_cost_sums_add(&sums, weft_frames_all(&snapshot));
    const weft_own_cost cost = weft_own_cost_estimate(&sums, &zones);
    weft_breakdown_release(&zones);
    weft_snapshot_release(&snapshot);
    return cost;
}

static void record_report(weft_cost_report report) {
    weft_thread *thread = weft_thread_enter();
    weft_writer_event(thread, WEFT_EVENT_COST, 0, weft_cost_report_a(report),
                      weft_cost_report_b(report), true);
    weft_thread_leave(thread);
}

// Each of 8 frames of 1 ms has 99 calls of 15 ns, one of 500 us, and 2 us of the overlay: 202 marks
// of 3 names. A mark takes 10 ns, a fetch 100 ns, collecting 808 ns a frame and the rest 5 us.
static void play_measured_frames(void) {
    weft_channel_enable("weft", true);
    weft_zone_mute("weft/collect", true);
    for (int64_t start = 0; start < 8 * MS; start += MS) {
        for (int64_t i = 1; i < 100; i++) {
            zone_between(start + 100 * i, start + 100 * i + 15, "game/tiny");
        }
        zone_between(start + 100 * US, start + 600 * US, "game/long");
        zone_between(start + 700 * US, start + 702 * US, "weft/overlay");
        if (start == 7 * MS) {
            record_report((weft_cost_report){8, 8 * 808, 5000, 1000, 100});
        }
        frame_at(start + MS);
    }
}

static void assert_measured_frames(weft_history *history) {
    const weft_own_cost cost = cost_of(history);
    assert_true(cost.is_known);
    assert_float_equal(cost.marks_ns, 202 * 8 + 3 * 3 * 100, 0.01);
    assert_float_equal(cost.collecting_ns, 808, 0.01);
    assert_float_equal(cost.frame_ns, 5000, 0.01);
    assert_float_equal(cost.own_zones_ns, 2000, 0.01);
    assert_float_equal(cost.total_ns, 10324, 0.01);
    assert_float_equal(cost.share, 0.010324, 1e-7);
    assert_float_equal(cost.zone_ns, 24, 0.01);
    assert_int_equal(cost.costly_count, 1);
    assert_string_equal(weft_catalog_name(history->catalog, cost.costly[0].site), "tiny");
    assert_float_equal(cost.costly[0].call_ns, 5, 0.01);
    assert_float_equal(cost.costly[0].cost_ns, 99 * 24, 0.01);
}

static void marks_are_priced_by_the_measurements_live_and_saved(void **state) {
    (void)state;
    play_measured_frames();
    assert_measured_frames(live_history());
    weft_capture *capture = save_and_open();
    assert_measured_frames(&capture->history);
    weft_capture_close(capture);
}

static void the_json_has_the_parts_and_the_costly_zones(void **state) {
    (void)state;
    play_measured_frames();
    weft_own_cost cost = cost_of(live_history());
    cost.share = 0.25;
    weft_json_writer json = {.text.memory = live_history()->memory};
    weft_cost_add_json(&cost, live_history()->catalog, &json);
    assert_string_equal(
        weft_buffer_text(&json.text),
        "\"cost\":{\"total_ns\":10324,\"share\":0.25,\"marks_ns\":2516,\"collecting_ns\":808,"
        "\"frame_ns\":5000,\"own_zones_ns\":2000,\"zone_ns\":24,\"costly_zones\":[{\"channel\":"
        "\"game\",\"name\":\"tiny\",\"calls\":99,\"call_ns\":5,\"cost_ns\":2376}],"
        "\"costly_zones_unlisted\":0}");
    weft_buffer_release(&json.text);
}

static void status_shows_the_estimate_and_the_costly_zones(void **state) {
    (void)state;
    play_measured_frames();
    set("view", "status");
    draw();
    assert_string_equal(line_of("in all"), "in all 10.3 µs 1.03%");
    assert_string_equal(line_of("game/tiny"), "game/tiny 99 5 ns 2.38 µs");
    assert_false(shows("game/long"));
}

static void only_the_ten_with_most_calls_are_listed(void **state) {
    (void)state;
    int64_t now = 0;
    for (int name = 0; name < 12; name++) {
        char zone[32];
        snprintf(zone, sizeof zone, "game/tiny %d", name);
        for (int call = 0; call <= name * 5 % 12; call++, now += 100) {
            zone_between(now, now + 10, zone);
        }
    }
    record_report((weft_cost_report){1, 0, 0, 1000, 0});
    frame_at(MS);
    const weft_own_cost cost = cost_of(live_history());
    assert_int_equal(cost.costly_count, 10);
    assert_int_equal(cost.costly_unlisted, 2);
    for (int i = 0; i < 10; i++) {
        assert_float_equal(cost.costly[i].calls, 12 - i, 0.01);
    }
}

static void play_empty_frames(void) {
    for (int frame = 0; frame < 20; frame++) {
        WEFT_BEGIN(zone, "game", "step");
        WEFT_END(zone);
        at(frame * MS);
        weft_frame();
    }
}

static void nothing_is_claimed_on_a_clock_of_the_programs_own(void **state) {
    (void)state;
    play_empty_frames();
    const weft_own_cost cost = cost_of(live_history());
    assert_false(cost.is_known);
    assert_int_equal(cost.costly_count, 0);
}

static void on_the_real_clock_a_capture_carries_its_measurements(void **state) {
    (void)state;
    assert_int_equal(weft_init(NULL), 0);
    play_empty_frames();
    weft_capture *capture = save_and_open();
    weft_shutdown();
    const weft_own_cost cost = cost_of(&capture->history);
    assert_true(cost.is_known);
    assert_true(cost.marks_ns > 0);
    assert_true(cost.collecting_ns > 0);
    weft_capture_close(capture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(marks_are_priced_by_the_measurements_live_and_saved),
        SCRIPTED_TEST(the_json_has_the_parts_and_the_costly_zones),
        SCREEN_TEST(status_shows_the_estimate_and_the_costly_zones),
        SCRIPTED_TEST(only_the_ten_with_most_calls_are_listed),
        SCRIPTED_TEST(nothing_is_claimed_on_a_clock_of_the_programs_own),
        cmocka_unit_test(on_the_real_clock_a_capture_carries_its_measurements),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
