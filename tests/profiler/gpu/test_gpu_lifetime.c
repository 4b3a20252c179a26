// Making and destroying a GPU queue, against a fake GPU.
#include "tests/profiler/support/fake_gpu.h"

#include <string.h>

static void destroy_fake(void *context) {
    (void)context;
    fake_gpu.destroyed++;
}

static void zones_in_flight_are_counted_when_a_queue_goes(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_gpu_zone("done", 10, 20, 0);
    weft_gpu_poll(fake_gpu.queue);
    fake_commands buffer;
    fake_gpu_record(&buffer, "submitted");
    fake_gpu_submit(&buffer, 30, 10, 9);
    const weft_gpu_zone open = fake_gpu_begin("open", 50, 9);
    weft_gpu_destroy(fake_gpu.queue);
    weft_gpu_end(open);
    weft_gpu_submit(&buffer.list, 1);
    weft_gpu_list_close(buffer.list);
    assert_int_equal(stats_of("gpu/done").calls, 1);
    assert_int_equal(status_now().zones_dropped, 2);
}

static void a_queue_may_outlast_its_session(void **state) {
    (void)state;
    weft_gpu_config config = fake_gpu_config();
    config.destroy = destroy_fake;
    fake_gpu_start_with(config, 0);
    const weft_gpu old = fake_gpu.queue;
    const weft_gpu_zone open = fake_gpu_begin("pass", 0, 9);
    weft_shutdown();
    weft_gpu_end(open);
    scripted_start((weft_config){0});
    fake_gpu_start(1, 64, 0);
    assert_int_equal(fake_gpu_begin_on(open.list, "after").id, 0);
    assert_int_equal(weft_gpu_list_open(old, NULL).id, 0);
    weft_gpu_poll(old);
    assert_int_equal(fake_gpu.destroyed, 0);
    weft_gpu_destroy(old);
    weft_gpu_destroy(old);
    assert_int_equal(fake_gpu.destroyed, 1);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (size_t failing = 1; failing < 60; failing++) {
        scripted_start((weft_config){0});
        heap.fail_from = heap.fail_to = heap.allocations + failing;
        weft_gpu_config config = fake_gpu_config();
        fake_gpu.queue = weft_gpu_create(&config);
        fake_commands primary, secondary;
        fake_gpu_record(&secondary, "secondary");
        fake_gpu_record(&primary, "primary");
        weft_gpu_execute(primary.list, secondary.list);
        fake_gpu_zone("immediate", 10, 20, 1);
        fake_gpu_submit(&primary, 30, 10, 1);
        fake_gpu_run(&secondary, 50, 10, 1);
        fake_gpu_end_frames(1);
        heap.fail_from = heap.fail_to = 0;
        assert_true(failing < 59 || stats_of("gpu/secondary").calls == 1);
        assert_int_equal(scripted_teardown(NULL), 0);
    }
}

static void a_bad_queue_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_int_equal(weft_gpu_create(NULL).id, 0);
    assert_non_null(strstr(weft_last_error(), "write function"));
    weft_gpu_config config = fake_gpu_config();
    config.valid_bits = 65;
    config.destroy = destroy_fake;
    assert_int_equal(weft_gpu_create(&config).id, 0);
    assert_non_null(strstr(weft_last_error(), "valid_bits is 65"));
    assert_int_equal(fake_gpu.destroyed, 1);
    config = (weft_gpu_config){.write = fake_gpu_write, .query_count = 15};
    assert_int_equal(weft_gpu_create(&config).id, 0);
    assert_non_null(strstr(weft_last_error(), "query_count is 15"));
    config.query_count = 16;
    for (int i = 0; i <= 64; i++) {
        assert_int_equal(weft_gpu_create(&config).id != 0, i < 64);
    }
    assert_non_null(strstr(weft_last_error(), "64 already"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(zones_in_flight_are_counted_when_a_queue_goes),
        SCRIPTED_TEST(a_queue_may_outlast_its_session),
        cmocka_unit_test(any_allocation_may_fail),
        SCRIPTED_TEST(a_bad_queue_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
