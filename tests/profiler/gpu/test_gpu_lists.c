// Lists of GPU commands and their zones, against a fake GPU.
#include "tests/profiler/support/fake_gpu.h"

#include <stdio.h>
#include <string.h>

static void label_fake(void *context, void *target, const char *name) {
    (void)context, (void)target;
    const size_t used = strlen(fake_gpu.labels);
    snprintf(fake_gpu.labels + used, sizeof fake_gpu.labels - used, name ? "%s(" : ")", name);
}

static void lists_are_submitted_out_of_order_twice_or_never(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands never, twice, first;
    fake_gpu_record(&never, "never");
    fake_gpu_record(&twice, "twice");
    fake_gpu_record(&first, "first");
    fake_gpu_submit(&first, 100, 50, 3);
    weft_gpu_list_close(first.list);
    fake_gpu_submit(&twice, 200, 10, 1);
    fake_gpu_end_frames(1);
    fake_gpu_submit(&twice, 1200, 30, 1);
    weft_gpu_list_close(twice.list);
    weft_gpu_list_close(never.list);
    fake_gpu_end_frames(2);
    assert_string_equal(frame_text(2), "GPU:0 first 100-150;GPU:0 twice 200-210;");
    assert_string_equal(frame_text(1), "GPU:0 twice 1200-1230;");
    assert_int_equal(status_now().zones_dropped, 0);
    assert_int_equal(fake_gpu.busy_ranges, 0);
}

static void lists_that_are_never_submitted_give_their_queries_back(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    for (int i = 0; i < 10000; i++) {
        fake_commands unused;
        fake_gpu_record(&unused, "unused");
        assert_int_equal(unused.count, 2);
        weft_gpu_list_close(unused.list);
    }
}

static void a_list_submitted_again_while_it_runs_loses_the_earlier_run(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands buffer;
    fake_gpu_record(&buffer, "pass");
    fake_gpu_submit(&buffer, 100, 10, 1);
    fake_gpu_submit(&buffer, 200, 20, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 pass 200-220;");
    assert_int_equal(problem_count("gpu_result_lost", "pass"), 1);
    assert_int_equal(fake_gpu.busy_ranges, 1);
}

static void submits_with_no_poll_are_bounded_and_counted(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands buffer;
    fake_gpu_record(&buffer, "pass");
    for (uint64_t i = 0; i < 100; i++) {
        fake_gpu_submit(&buffer, 2 * i, 1, 0);
    }
    fake_gpu_end_frames(1);
    assert_int_equal(stats_of("gpu/pass").calls, 64);
    assert_int_equal(status_now().zones_dropped, 36);
}

static void lists_are_shown_in_the_order_that_they_ran(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands waits, overtakes;
    fake_gpu_record(&waits, "waits");
    fake_gpu_record(&overtakes, "overtakes");
    fake_gpu_submit(&waits, 500, 100, 1);
    fake_gpu_submit(&overtakes, 100, 100, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 overtakes 100-200;GPU:0 waits 500-600;");
}

static void record_secondary(void *buffer) {
    fake_gpu_record(buffer, "secondary");
}

static void secondary_lists_nest_where_they_are_executed(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands primary = {.list = weft_gpu_list_open(fake_gpu.queue, &primary)}, one, two;
    on_thread(0, record_secondary, &two);
    on_thread(1, record_secondary, &one);
    const weft_gpu_zone pass = fake_gpu_begin_on(primary.list, "pass");
    weft_gpu_execute(primary.list, one.list);
    weft_gpu_end(pass);
    weft_gpu_execute(primary.list, two.list);
    weft_gpu_list_close(one.list);
    weft_gpu_list_close(two.list);
    fake_gpu_submit(&primary, 100, 300, 1);
    fake_gpu_run(&one, 200, 10, 1);
    fake_gpu_run(&two, 500, 20, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0),
                        "GPU:0 pass 100-400;GPU:1 secondary 200-210;GPU:0 secondary 500-520;");
}

static void lists_take_their_place_among_immediate_zones(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands between, inside;
    fake_gpu_record(&between, "between");
    fake_gpu_record(&inside, "inside");
    fake_gpu_zone("before", 10, 20, 1);
    fake_gpu_submit(&between, 30, 10, 1);
    const weft_gpu_zone around = fake_gpu_begin("around", 50, 1);
    fake_gpu_submit(&inside, 60, 10, 1);
    fake_gpu_end(around, 80, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 before 10-20;GPU:0 between 30-40;"
                                       "GPU:0 around 50-80;GPU:1 inside 60-70;");
}

static void misuse_is_repaired_and_reported(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_commands buffer = {.list = weft_gpu_list_open(fake_gpu.queue, &buffer)};
    const weft_gpu_zone outer = fake_gpu_begin_on(buffer.list, "outer");
    fake_gpu_begin_on(buffer.list, "skipped");
    weft_gpu_end(outer);
    weft_gpu_end(outer);
    weft_gpu_execute(buffer.list, buffer.list);
    fake_gpu_begin_on(buffer.list, "left open");
    weft_gpu_end(fake_gpu_begin_on(buffer.list, "inner"));
    fake_gpu_submit(&buffer, 100, 10, 1);
    assert_int_equal(fake_gpu_begin_on(buffer.list, "too late").id, 0);
    weft_gpu_list_close(buffer.list);
    weft_gpu_list_close(buffer.list);
    assert_int_equal(fake_gpu_begin_on(buffer.list, "closed").id, 0);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 outer 100-130;GPU:1 skipped 110-120!;"
                                       "GPU:0 left open 140-160!;GPU:1 inner 150-160;");
    assert_int_equal(problem_count("missing_end", "skipped"), 1);
    assert_int_equal(problem_count("missing_end", "left open"), 1);
    assert_int_equal(problem_count("extra_end", "outer"), 1);
    assert_int_equal(problem_count("bad_gpu_list", "too late"), 1);
    assert_int_equal(problem_count("bad_gpu_list", NULL), 2);
}

static void depth_and_open_lists_are_limited(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    for (int depth = 1; depth <= 65; depth++) {
        assert_int_equal(fake_gpu_begin("deep", 0, 1).id != 0, depth <= 64);
    }
    assert_int_equal(problem_count("too_deep", "deep"), 1);
    for (int lists = 2; lists <= 4097; lists++) {
        assert_int_equal(weft_gpu_list_open(fake_gpu.queue, NULL).id != 0, lists <= 4096);
    }
    assert_int_equal(problem_count("too_many_gpu_lists", NULL), 1);
}

static void channels_names_and_labels_work_as_on_the_cpu(void **state) {
    (void)state;
    weft_gpu_config config = fake_gpu_config();
    config.label = label_fake;
    fake_gpu_start_with(config, 0);
    fake_commands buffer = {.list = weft_gpu_list_open(fake_gpu.queue, &buffer)};
    int evaluated = 0;
    weft_channel_enable("off", false);
    for (int i = 0; i < 2; i++) {
        weft_channel_enable("gpu", true);
        WEFT_GPU_ZONE(buffer.list, "gpu", "shadows");
        WEFT_GPU_ZONE(buffer.list, "off", "hidden");
        WEFT_GPU_BEGINF(hidden, buffer.list, "off", "%d", ++evaluated);
        WEFT_GPU_BEGINF(cascade, buffer.list, "gpu", "cascade %d", i);
        weft_channel_enable("gpu", false);
        WEFT_GPU_END(cascade);
        WEFT_GPU_END(hidden);
    }
    fake_gpu_submit(&buffer, 100, 10, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 shadows 100-130;GPU:1 cascade 0 110-120;"
                                       "GPU:0 shadows 140-170;GPU:1 cascade 1 150-160;");
    assert_string_equal(fake_gpu.labels, "shadows(cascade 0())shadows(cascade 1())");
    assert_int_equal(evaluated, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(lists_are_submitted_out_of_order_twice_or_never),
        SCRIPTED_TEST(lists_that_are_never_submitted_give_their_queries_back),
        SCRIPTED_TEST(a_list_submitted_again_while_it_runs_loses_the_earlier_run),
        SCRIPTED_TEST(submits_with_no_poll_are_bounded_and_counted),
        SCRIPTED_TEST(lists_are_shown_in_the_order_that_they_ran),
        SCRIPTED_TEST(secondary_lists_nest_where_they_are_executed),
        SCRIPTED_TEST(lists_take_their_place_among_immediate_zones),
        SCRIPTED_TEST(misuse_is_repaired_and_reported),
        SCRIPTED_TEST(depth_and_open_lists_are_limited),
        SCRIPTED_TEST(channels_names_and_labels_work_as_on_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
