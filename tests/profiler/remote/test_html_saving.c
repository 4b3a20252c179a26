// Saving the viewer from C, and how that fails. tests/viewer opens such files in a browser.
#include "formats/export_job.h"
#include "formats/html/packet.h"
#include "saving/page_saver.h"
#include "tests/profiler/support/captured.h"

#include <weft/capture.h>
#include <weft/explain.h>

static void assert_is_whole_page(const char *path) {
    static const char ending[] = "</script>\n";
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_buffer file = {.memory = &memory};
    assert_true(weft_file_read(path, SIZE_MAX / 2, &file));
    assert_true(file.bytes.count > weft_viewer_page_size + 500);
    assert_memory_equal(file.bytes.items, weft_viewer_page, weft_viewer_page_size);
    assert_string_equal(weft_buffer_text(&file) + file.bytes.count - strlen(ending), ending);
    weft_buffer_release(&file);
    assert_true(weft_file_remove(path));
}

static void the_extension_picks_the_format(void **state) {
    (void)state;
    assert_true(weft_path_is_html("a.html") && weft_path_is_html("a.weft.HTML"));
    assert_false(weft_path_is_html("html") || weft_path_is_html("a.ht") ||
                 weft_path_is_html("a.html5") || weft_path_is_html("a.html/b"));
}

static void a_page_is_saved_now_or_in_the_background(void **state) {
    (void)state;
    record_scene();
    assert_int_equal(weft_save(scratch("now.html")), 0);
    assert_is_whole_page(scratch("now.html"));
    assert_int_equal(weft_capture_save_start(scratch("later.html"), 0, 1), 0);
    weft_shutdown();
    assert_is_whole_page(scratch("later.html"));
}

static void what_cannot_be_saved_is_refused_with_no_file(void **state) {
    (void)state;
    record_scene();
    assert_int_equal(weft_capture_stream_start(scratch("stream.html")), -1);
    assert_last_error_has("a stream is a .weft file");
    assert_int_equal(weft_capture_save_start(scratch("future.html"), 50, 1), -1);
    assert_last_error_has("none of those frames");
    assert_int_equal(weft_save(scratch("absent/page.html")), -1);
    assert_int_equal(scratch_file_count(), 0);
}

static void any_failed_allocation_leaves_a_whole_page_or_none(void **state) {
    (void)state;
    record_scene();
    assert_int_equal(weft_save(scratch("page.html")), 0);
    assert_is_whole_page(scratch("page.html"));
    size_t failures = 0;
    for (size_t nth = 1; nth == 1 || heap.allocations >= heap.fail_from; nth++) {
        heap.fail_from = heap.allocations + nth;
        heap.fail_to = heap.fail_from + 1;
        if (weft_save(scratch("page.html")) == 0) {
            assert_is_whole_page(scratch("page.html"));
        } else {
            assert_last_error_has("out of memory");
            failures++;
        }
        assert_int_equal(scratch_file_count(), 0);
    }
    heap.fail_from = heap.fail_to = 0;
    assert_true(failures > 20);
}

static void record_busy_frames(int64_t *now, int count) {
    for (int frame = 0; frame < count; frame++) {
        for (int i = 0; i < 500; i++) {
            WEFT_ZONE("game", "step");
            at(*now += frame == 20 ? 100000 : 10000);
        }
        weft_frame();
    }
}

static void a_page_is_of_the_frames_and_hitches_that_there_were_when_it_began(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 8 << 20});
    int64_t now = 0;
    record_busy_frames(&now, 50);
    static const weft_details details;
    weft_page_order order = {.path = scratch("early.html"),
                             .recording = live_recording(),
                             .details = &details,
                             .blocks = live_history()};
    assert_true(weft_page_save(&order));
    order.path = scratch("late.html");
    weft_page_saver *saver = weft_page_saver_create(&order);
    assert_non_null(saver);
    weft_hitch_clear();
    record_busy_frames(&now, 3000);
    assert_true(weft_recording_extent(live_recording()).first_frame > 50);
    assert_true(weft_page_saver_finish(saver));
    weft_page_saver_destroy(saver);

    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_buffer early = {.memory = &memory}, late = {.memory = &memory};
    assert_true(weft_file_read(scratch("early.html"), SIZE_MAX / 2, &early));
    assert_true(weft_file_read(scratch("late.html"), SIZE_MAX / 2, &late));
    assert_int_equal(late.bytes.count, early.bytes.count);
    assert_memory_equal(late.bytes.items, early.bytes.items, early.bytes.count);
    weft_buffer_release(&early);
    weft_buffer_release(&late);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_extension_picks_the_format),
        SCRIPTED_TEST(a_page_is_saved_now_or_in_the_background),
        SCRIPTED_TEST(what_cannot_be_saved_is_refused_with_no_file),
        SCRIPTED_TEST(any_failed_allocation_leaves_a_whole_page_or_none),
        SCRIPTED_TEST_OWN_START(a_page_is_of_the_frames_and_hitches_that_there_were_when_it_began),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
