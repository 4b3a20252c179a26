// Weft's own passes on the GPU, and its own time under vsync, make no hitch and no slow period.
#include "session/session.h"
#include "tests/profiler/support/paced.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <weft/capture.h>

#define MS INT64_C(1000000)

static weft_gpu gpu;
static weft_hitch listed[WEFT_MAX_HITCHES];
static const char *pass_channel;

// As on a software driver, presenting waits for the GPU. The overlay opens in frame 100.
static void draw_in_software(uint64_t frame) {
    PACED_ZONE("ai", "think", frame == 50 ? 45 : 1);
    WEFT_ZONE("render", "present");
    scripted_gpu_zone(gpu, "scene", game.now, game.now + 6 * MS);
    at(game.now += 6 * MS);
    if (frame >= 100) {
        const int64_t ns = (frame == 100 || frame % 37 == 0 ? 150 : 15) * MS;
        const weft_gpu_zone pass =
            scripted_gpu_begin_in(weft_gpu_immediate(gpu), pass_channel, "overlay pass", game.now);
        scripted_gpu_end(pass, game.now + ns);
        at(game.now += ns);
    }
    weft_gpu_poll(gpu);
}

static void the_games_hitch_is_picked_after_the_overlay_opens(void **state) {
    for (int run = 0; run < 5; run++) {
        paced_start(1, run % 2, 0);
        pass_channel = run < 4 ? "weft" : "gpu";
        weft_channel_enable("weft", true);
        gpu = scripted_gpu_create(NULL);
        scripted_gpu_delay_ns = run / 2 * 60 * MS;
        const weft_budget budgets[] = {{.kind = WEFT_BUDGET_GPU, .limit = 10},
                                       {.kind = WEFT_BUDGET_FRAME, .limit = 25}};
        assert_int_equal(weft_budgets_set(budgets, 2), 0);
        paced_play(250, draw_in_software);
        const weft_findings *found = paced_explain(live_recording(), WEFT_WORST_FRAME);
        if (run < 4) {
            assert_int_equal(weft_hitch_list(listed, WEFT_MAX_HITCHES), 1);
            assert_int_equal(paced_period_count(), 0);
            assert_int_equal(found->frame, 50);
            assert_string_equal(found->causes->name, "think");
        } else { // the same passes are the game's in another channel
            assert_true(found->frame >= 100);
        }
        weft_gpu_destroy(gpu);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void hitch_under_the_overlay(uint64_t frame) {
    if (frame == 108) {
        PACED_ZONE("io", "load", 45);
    }
    draw_in_software(frame);
}

static void a_stream_lists_a_hitch_whose_gpu_results_it_did_not_live_to_see(void **state) {
    (void)state;
    paced_start(1, false, 0);
    pass_channel = "weft";
    weft_channel_enable("weft", true);
    gpu = scripted_gpu_create(NULL);
    scripted_gpu_delay_ns = 100 * MS;
    assert_int_equal(weft_capture_stream_start(scratch("ends.weft")), 0);
    paced_play(110, hitch_under_the_overlay);
    assert_int_equal(weft_hitch_list(listed, WEFT_MAX_HITCHES), 1);
    assert_int_equal(weft_capture_stream_stop(), 0);
    weft_gpu_destroy(gpu);

    weft_capture *capture = open_capture(scratch("ends.weft"));
    weft_hitch_array hitches = {0};
    assert_true(weft_keeper_hitches(&capture->keeper, (weft_range){0}, &capture->memory, &hitches));
    assert_int_equal(hitches.count, 2);
    assert_int_equal(hitches.items[1].frame, 108);
    weft_array_release(&capture->memory, &hitches);
    weft_capture_close(capture);
}

static void draw_overlay_on_cpu(uint64_t frame) {
    PACED_ZONE("ai", "think", frame == 180 ? 20 : 11);
    if (frame >= 100) {
        weft_session *session = weft_session_hold();
        const int64_t began = game.now;
        paced_spend(frame % 5 ? 5 : 1);
        weft_session_note_own_time(session, began);
        weft_session_let_go();
    }
}

static void a_vsync_that_only_the_overlay_missed_is_no_hitch(void **state) {
    (void)state;
    paced_start(1, true, 0);
    paced_play(300, draw_overlay_on_cpu);
    assert_int_equal(paced_period_count(), 0);
    assert_int_equal(paced_explain(live_recording(), WEFT_WORST_FRAME)->frame, 180);
    assert_int_equal(weft_hitch_list(listed, WEFT_MAX_HITCHES), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(the_games_hitch_is_picked_after_the_overlay_opens),
        SCRIPTED_TEST_OWN_START(a_stream_lists_a_hitch_whose_gpu_results_it_did_not_live_to_see),
        SCRIPTED_TEST_OWN_START(a_vsync_that_only_the_overlay_missed_is_no_hitch),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
