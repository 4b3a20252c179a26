// Saving the viewer from C, and how that fails. tests/viewer opens such files in a browser.
#include "formats/export_job.h"
#include "formats/html/packet.h"
#include "tests/profiler/support/captured.h"

#include <weft/capture.h>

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_extension_picks_the_format),
        SCRIPTED_TEST(a_page_is_saved_now_or_in_the_background),
        SCRIPTED_TEST(what_cannot_be_saved_is_refused_with_no_file),
        SCRIPTED_TEST(any_failed_allocation_leaves_a_whole_page_or_none),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
