// What each kind of new file does about a file that already has its name.
#include "tests/profiler/support/captured.h"

#include "base/file.h"

#include <sys/stat.h>

#define CAPTURE(text) WEFT_CAPTURE_MAGIC text

static void start_file(weft_new_file *file, const char *name, weft_file_kind kind,
                       const char *text) {
    assert_true(weft_new_file_open_as(file, scratch(name), kind));
    assert_true(weft_new_file_write(file, text, strlen(text)));
}

static void write_file(const char *name, weft_file_kind kind, const char *text) {
    weft_new_file file;
    start_file(&file, name, kind, text);
    assert_true(weft_new_file_commit(&file));
}

static void assert_file_holds(const char *name, const char *text) {
    char held[64] = "";
    uint64_t size = 0;
    FILE *file = weft_file_open(scratch(name), &size);
    assert_non_null(file);
    assert_int_equal(fread(held, 1, sizeof held - 1, file), size);
    fclose(file);
    assert_string_equal(held, text);
}

static void assert_not_opened(const char *name, weft_file_kind kind, const char *cause) {
    const size_t files = scratch_file_count();
    weft_new_file file;
    assert_false(weft_new_file_open_as(&file, scratch(name), kind));
    assert_last_error_has(cause);
    assert_int_equal(scratch_file_count(), files);
}

static void only_a_capture_replaces_a_capture(void **state) {
    (void)state;
    write_file("baseline", WEFT_FILE_CAPTURE, CAPTURE("old"));
    assert_not_opened("baseline", WEFT_FILE_OTHER, "it is a capture");
    assert_not_opened("absent.WEFT", WEFT_FILE_OTHER, "only a capture's name may end in .weft");
    write_file("baseline", WEFT_FILE_CAPTURE, CAPTURE("new"));
    assert_file_holds("baseline", CAPTURE("new"));
}

static void a_capture_that_appears_during_a_write_is_kept(void **state) {
    (void)state;
    weft_new_file report;
    start_file(&report, "late", WEFT_FILE_OTHER, "<xml>");
    write_file("late", WEFT_FILE_CAPTURE, CAPTURE("run"));
    assert_false(weft_new_file_commit(&report));
    assert_file_holds("late", CAPTURE("run"));
}

static void a_held_file_is_replaced_only_once_it_is_let_go(void **state) {
    (void)state;
    write_file("open.weft", WEFT_FILE_CAPTURE, CAPTURE("old"));
    weft_file_hold hold = weft_file_hold_take(scratch("open.weft"));
    assert_not_opened("./open.weft", WEFT_FILE_CAPTURE, "it is in use");
    assert_true(weft_file_prune(scratch("open.weft"), WEFT_CAPTURE_MAGIC));
    assert_file_holds("open.weft", CAPTURE("old"));
    weft_file_hold_release(&hold);
    write_file("open.weft", WEFT_FILE_CAPTURE, CAPTURE("new"));
    assert_file_holds("open.weft", CAPTURE("new"));
}

static void a_read_only_file_stays_where_it_is(void **state) {
    (void)state;
    write_file("fixed.weft", WEFT_FILE_CAPTURE, CAPTURE("old"));
    assert_int_equal(chmod(scratch("fixed.weft"), 0444), 0);
    assert_not_opened("fixed.weft", WEFT_FILE_CAPTURE, "it is read-only");
    write_file("fixed.weft", WEFT_FILE_STREAM, CAPTURE("new"));
    assert_int_equal(chmod(scratch("fixed.weft"), 0644), 0);
    assert_file_holds("fixed.weft", CAPTURE("old"));
    assert_file_holds("fixed.other-1.weft", CAPTURE("new"));
}

static void made_up_names_differ_while_both_are_being_written(void **state) {
    (void)state;
    weft_new_file first, second;
    start_file(&first, "same.weft", WEFT_FILE_NEW_CAPTURE, "1");
    start_file(&second, "same.weft", WEFT_FILE_NEW_CAPTURE, "2");
    assert_string_equal(second.path, scratch("same-2.weft"));
    assert_true(weft_new_file_commit(&second));
    assert_true(weft_new_file_commit(&first));
    write_file("same.weft", WEFT_FILE_NEW_CAPTURE, "3");
    assert_file_holds("same.weft", "1");
    assert_file_holds("same-2.weft", "2");
    assert_file_holds("same-3.weft", "3");
}

static void a_stream_keeps_every_earlier_file_but_an_empty_one(void **state) {
    (void)state;
    write_file("Run.WEFT", WEFT_FILE_CAPTURE, "");
    write_file("Run.WEFT", WEFT_FILE_STREAM, "1");
    write_file("Run.WEFT", WEFT_FILE_STREAM, "2");
    write_file("Run.WEFT", WEFT_FILE_STREAM, "3");
    assert_file_holds("Run.earlier-1.weft", "1");
    assert_file_holds("Run.earlier-2.weft", "2");
    assert_file_holds("Run.WEFT", "3");
}

static void an_open_stream_is_neither_replaced_nor_moved(void **state) {
    (void)state;
    weft_new_file save, first, second;
    start_file(&save, "live.weft", WEFT_FILE_CAPTURE, "save");
    start_file(&first, "live.weft", WEFT_FILE_STREAM, "1");
    start_file(&second, "live.weft", WEFT_FILE_STREAM, "2");
    assert_true(weft_new_file_publish(&first));
    assert_true(weft_new_file_publish(&second));
    assert_string_equal(first.notice, "");
    assert_non_null(strstr(second.notice, "live.weft is in use, so this recording goes to"));
    assert_false(weft_new_file_commit(&save));
    assert_last_error_has("it is in use");
    assert_true(weft_new_file_commit(&first));
    assert_true(weft_new_file_commit(&second));
    assert_file_holds("live.weft", "1");
    assert_file_holds("live.other-1.weft", "2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_capture_replaces_a_capture),
        cmocka_unit_test(a_capture_that_appears_during_a_write_is_kept),
        cmocka_unit_test(a_held_file_is_replaced_only_once_it_is_let_go),
        cmocka_unit_test(a_read_only_file_stays_where_it_is),
        cmocka_unit_test(made_up_names_differ_while_both_are_being_written),
        cmocka_unit_test(a_stream_keeps_every_earlier_file_but_an_empty_one),
        cmocka_unit_test(an_open_stream_is_neither_replaced_nor_moved),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
