// How times reach the history: epochs, stamps that go back, and runs of one zone in a loop.
#include "tests/profiler/support/scripted.h"

#include "record/writer.h"

#define EPOCH (INT64_C(1) << 32)

static void zones_keep_their_times_around_the_start_of_an_epoch(void **state) {
    (void)state;
    at(EPOCH - 1000);
    weft_frame();
    static const int64_t times[] = {-30, -20, -10, -1, -1, 0, 0, 0, 0, 5, 20, 40};
    for (size_t i = 0; i < WEFT_COUNT_OF(times); i += 2) {
        at(EPOCH + times[i]);
        WEFT_ZONE("c", "step");
        at(EPOCH + times[i + 1]);
    }
    weft_frame();
    const weft_stats step = stats_of("c/step");
    assert_int_equal(step.calls, 6);
    assert_int_equal(step.time.total_ns, 10 + 9 + 1 + 0 + 5 + 20);
    assert_int_equal(status_now().problems, 0);
}

// Writes a zone as the short path would, which takes whatever the counter says.
static void write_zone(uint32_t begin, uint32_t end) {
    static weft_site_ site = WEFT_SITE_("c", "raw", __func__, 0);
    weft_thread *thread = weft_thread_enter();
    const uint32_t id = weft_recorder_register(thread->recorder, WEFT_SITE_ZONE, &site);
    assert_true(weft_writer_reserve(thread, 2));
    weft_writer_put(thread, (uint64_t)begin << 32 | weft_zone_tag(thread->recorder->session, id));
    weft_writer_put(thread, weft_word(end, WEFT_OP_END, 0));
    atomic_store(&thread->stamp, end);
    weft_thread_leave(thread);
}

static void a_stamp_that_goes_back_is_held_and_is_one_problem(void **state) {
    (void)state;
    weft_thread_name("T");
    write_zone(10, 20);
    write_zone(30, 40);
    write_zone(50, 60);
    write_zone(35, 45);
    write_zone(55, 70);
    write_zone(80, 90);
    write_zone(100, 95);
    write_zone(110, 120);
    weft_frame(); // the clock still reads 0, and the frame must end after its last zone
    assert_string_equal(frame_text(0), "T:0 raw 10-20;T:0 raw 30-40;T:0 raw 50-60;T:0 raw 60-60;"
                                       "T:0 raw 60-70;T:0 raw 80-90;T:0 raw 100-100;"
                                       "T:0 raw 110-120;");
    assert_int_equal(problem_count("clock_backwards", NULL), 2);
}

static void a_chunk_that_ends_before_one_of_its_words_is_read(void **state) {
    (void)state;
    write_zone(10, 5000);
    for (uint32_t i = 0; i < WEFT_CHUNK_WORDS; i++) {
        write_zone(20 + i, 20 + i);
    }
    at(6000);
    weft_frame();
    assert_int_equal(stats_of("c/raw").calls, 1 + WEFT_CHUNK_WORDS);
    assert_int_equal(stats_of("c/raw").time.total_ns, 4990);
}

// Call i of a loop takes i + 1 ns. The counts end on, before and after a segment and a chunk.
static void a_zone_in_a_loop_has_exact_figures(void **state) {
    (void)state;
    static const int64_t counts[] = {2, 3, 31, 32, 33, 34, 64, 65, 1019, 1020, 5000};
    int64_t now = 0;
    for (size_t round = 0; round < WEFT_COUNT_OF(counts); round++) {
        const int64_t count = counts[round];
        WEFT_BEGIN(loop, "c", "loop");
        for (int64_t i = 0; i < count; i++) {
            at(now += 2);
            WEFT_ZONE("c", "body");
            at(now += i + 1);
        }
        WEFT_END(loop);
        weft_frame();
        const weft_stats body = stats_of("c/body");
        assert_int_equal(body.calls, count);
        assert_int_equal(body.time.total_ns, count * (count + 1) / 2);
        assert_int_equal(body.self.total_ns, count * (count + 1) / 2);
        assert_int_equal(body.min_call_ns, 1);
        assert_int_equal(body.max_call_ns, count);
        assert_int_equal(stats_of("c/loop").self.total_ns, 2 * count);
        weft_stats_reset();
    }
}

static void a_frame_may_end_in_the_middle_of_a_loop(void **state) {
    (void)state;
    scripted_start((weft_config){.collector = WEFT_COLLECT_MANUALLY});
    weft_thread_name("T");
    for (int64_t i = 0; i < 6; i++) {
        at(10 * i + 1);
        WEFT_ZONE("c", "z");
        if (i == 4) {
            at(43);
            weft_frame();
        }
        at(10 * i + 5);
    }
    weft_frame();
    weft_collect();
    assert_string_equal(frame_text(1),
                        "T:0 z 1-5;T:0 z 11-15;T:0 z 21-25;T:0 z 31-35;T:0 z 41-43>;");
    assert_string_equal(frame_text(0), "T:0 z <43-45;T:0 z 51-55;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(zones_keep_their_times_around_the_start_of_an_epoch),
        SCRIPTED_TEST(a_stamp_that_goes_back_is_held_and_is_one_problem),
        SCRIPTED_TEST(a_chunk_that_ends_before_one_of_its_words_is_read),
        SCRIPTED_TEST(a_zone_in_a_loop_has_exact_figures),
        SCRIPTED_TEST_OWN_START(a_frame_may_end_in_the_middle_of_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
