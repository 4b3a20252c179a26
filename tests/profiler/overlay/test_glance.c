// Glance, Threads and Channels, over simulated games whose figures are worked out by hand.
#include "tests/profiler/support/screen.h"
#include "tests/profiler/support/stage.h"

static void play_and_show(stage_setup setup, void (*frame)(script *main), const char *view) {
    stage *game = stage_create(setup);
    for (int i = 0; i < 80; i++) {
        frame(stage_main(game));
        do_frame(stage_main(game));
    }
    stage_play(game);
    set("view", view);
    draw();
}

// The menu bar has "Frames" too, so this looks three lines above the GPU's.
static bool frame_took(const char *number) {
    const weft_rect gpu = text_at("GPU"), waiting = text_at("Waiting");
    const int row = waiting.y0 - gpu.y0;
    return text_in((weft_rect){0, gpu.y0 - 3 * row, screen.width, gpu.y0 - 2 * row}, number).x1;
}

static void works_then_sleeps(script *main) {
    do_zone(main, "game", "step", 4 * MS);
    do_begin(main, "render", "vsync", WEFT_IDLE);
    do_pace(main, 16 * MS, false);
    do_end(main);
}

static void a_frame_that_mostly_sleeps_is_bound_by_nothing(void **state) {
    (void)state;
    play_and_show((stage_setup){0}, works_then_sleeps, "glance");
    assert_true(shows("Idle for 75% of the frame"));
    assert_true(frame_took("16.0"));
    assert_string_equal(line_of("Main"), "Main 4.00 ms");
    assert_string_equal(line_of("Others"), "Others –");
    assert_string_equal(line_of("GPU"), "GPU –");
    assert_string_equal(line_of("Waiting"), "Waiting 12.0 ms");
}

static void works_mostly_unmarked(script *main) {
    do_zone(main, "game", "step", 1 * MS);
    do_work(main, 9 * MS);
}

static void work_outside_any_zone_is_the_frame_threads(void **state) {
    (void)state;
    play_and_show((stage_setup){.metered = true}, works_mostly_unmarked, "glance");
    assert_true(shows("Bound by Main"));
    assert_true(frame_took("10.0"));
    assert_string_equal(line_of("Waiting"), "Waiting 0 ns");
}

static void without_cpu_readings_time_in_no_zone_is_not_called_a_bound(void **state) {
    (void)state;
    play_and_show((stage_setup){0}, works_mostly_unmarked, "glance");
    assert_true(shows("Main is 90% in no zone"));
}

static void waits_for_a_job(script *main) {
    do_zone(main, "game", "step", 1 * MS);
    do_zone(do_submit(main, "solve", 0), "physics", "islands", 9 * MS);
    do_wait(main, 0);
}

static void expect_the_worker_to_bound(stage_setup setup, const char *verdict) {
    play_and_show(setup, waits_for_a_job, "glance");
    assert_true(shows(verdict));
    assert_string_equal(line_of("Main"), "Main 1.00 ms");
    assert_int_equal(text_in((weft_rect){0, text_at("Main").y1, 99, 720}, "Worker 1").y1,
                     text_at("9.00").y1);
    assert_string_equal(line_of("Waiting"), "Waiting 9.00 ms");
}

static void a_worker_that_is_waited_for_bounds_the_frame(void **state) {
    (void)state;
    expect_the_worker_to_bound((stage_setup){.workers = 1}, "Bound by Worker 1");
}

static void with_zones_only_that_is_a_guess(void **state) {
    (void)state;
    expect_the_worker_to_bound((stage_setup){.workers = 1, .zones_only = true, .metered = true},
                               "Maybe bound by Worker 1");
}

static void a_busy_thread_that_nobody_waits_for_bounds_nothing(void **state) {
    (void)state;
    stage *game = stage_create((stage_setup){0});
    script *baker = stage_thread(game, "Baker");
    for (int i = 0; i < 80; i++) {
        works_then_sleeps(stage_main(game));
        do_frame(stage_main(game));
        do_zone(baker, "light", "bake", 16 * MS);
    }
    stage_play(game);
    set("view", "glance");
    draw();
    assert_string_equal(line_of("Baker"), "Baker 16.0 ms");
    assert_true(shows("Idle for 75% of the frame"));
}

static void waits_for_the_gpu(script *main) {
    do_gpu_pass(main, "shadows", 20 * MS);
    do_zone(main, "game", "step", 2 * MS);
    do_await_gpu(main, 0);
}

static void a_full_gpu_bounds_the_frame(void **state) {
    (void)state;
    play_and_show((stage_setup){.metered = true}, waits_for_the_gpu, "glance");
    assert_true(shows("Bound by the GPU"));
    assert_string_equal(line_of("Main"), "Main 2.00 ms");
}

static void threads_gives_shares_parallelism_and_what_ran_alone(void **state) {
    (void)state;
    play_and_show((stage_setup){.workers = 1}, waits_for_a_job, "threads");
    assert_string_equal(line_of("Main"), "Main 10% 1.00 ms 1.00 ms");
    assert_string_equal(line_of("Worker 1"), "Worker 1 90% 9.00 ms 9.00 ms");
    assert_true(shows("in zones") && !shows("busy"));
    assert_true(shows("In zones at once: 1.00, and at most 1"));
    assert_string_equal(line_of("physics/islands"), "physics/islands 9.00 ms 90% 9.00 ms Worker 1");
    assert_true(text_at("physics/islands").y0 < text_at("game/step").y0);
    click_text("game/step");
    assert_true(get("frame").number >= 20);
}

// Each zone works and then blocks, so neither is a wait as a whole.
static void blocks_inside_zones(script *main) {
    do_begin(main, "game", "step", 0);
    do_work(main, 4 * MS);
    do_sleep(main, 6 * MS);
    do_end(main);
    script *job = do_submit(main, "load", 0);
    do_work(job, 5 * MS);
    do_sleep(job, 5 * MS);
    do_wait(main, 0);
}

static void a_thread_that_blocks_in_a_zone_is_as_busy_in_threads_as_in_glance(void **state) {
    (void)state;
    play_and_show((stage_setup){.workers = 1, .metered = true}, blocks_inside_zones, "glance");
    assert_true(shows("Main waits for 80%"));
    assert_string_equal(line_of("Worker 1"), "Worker 1 5.00 ms");
    assert_string_equal(line_of("Waiting"), "Waiting 16.0 ms");
    set("view", "threads");
    draw();
    assert_string_equal(line_of("busy"), "Thread busy time in zones alone");
    assert_string_equal(line_of("Main"), "Main 20% 4.00 ms 10.0 ms 10.0 ms");
    assert_string_equal(line_of("Worker 1"), "Worker 1 25% 5.00 ms 10.0 ms 10.0 ms");
}

static void work_outside_any_zone_is_busy_in_threads_too(void **state) {
    (void)state;
    play_and_show((stage_setup){.metered = true}, works_mostly_unmarked, "threads");
    assert_string_equal(line_of("Main"), "Main 100% 10.0 ms 1.00 ms 1.00 ms");
}

static void channels_are_set_against_their_tightest_budgets(void **state) {
    (void)state;
    const weft_budget budgets[] = {{WEFT_BUDGET_CHANNEL, "physics", 20, 0},
                                   {WEFT_BUDGET_CHANNEL, "physics", 6, 95}};
    assert_int_equal(weft_budgets_set(budgets, 2), 0);
    play_and_show((stage_setup){.workers = 1}, waits_for_a_job, "channels");
    assert_string_equal(line_of("game"), "game 1.00 ms");
    assert_string_equal(line_of("physics"), "physics 9.00 ms p95 9.00 ms of 6 ms");
}

static void a_heavy_game_is_added_up_over_draws(void **state) {
    (void)state;
    for (int64_t start = 0; start < 100 * MS; frame_at(start += 10 * MS)) {
        for (int64_t i = 0; i < 7000; i++) {
            zone_between(start + i * US, start + (i + 1) * US, "ai/ant");
        }
    }
    set("view", "glance");
    int draws = 1;
    for (draw(); shows("Adding up") && draws < 100; draw()) {
        draws++;
    }
    assert_int_equal(draws, 2 * 10); // two passes, at a frame a draw
    assert_true(frame_took("10.0"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_frame_that_mostly_sleeps_is_bound_by_nothing),
        SCREEN_TEST(work_outside_any_zone_is_the_frame_threads),
        SCREEN_TEST(without_cpu_readings_time_in_no_zone_is_not_called_a_bound),
        SCREEN_TEST(a_worker_that_is_waited_for_bounds_the_frame),
        SCREEN_TEST(with_zones_only_that_is_a_guess),
        SCREEN_TEST(a_busy_thread_that_nobody_waits_for_bounds_nothing),
        SCREEN_TEST(a_full_gpu_bounds_the_frame),
        SCREEN_TEST(threads_gives_shares_parallelism_and_what_ran_alone),
        SCREEN_TEST(a_thread_that_blocks_in_a_zone_is_as_busy_in_threads_as_in_glance),
        SCREEN_TEST(work_outside_any_zone_is_busy_in_threads_too),
        SCREEN_TEST(channels_are_set_against_their_tightest_budgets),
        SCREEN_TEST(a_heavy_game_is_added_up_over_draws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
