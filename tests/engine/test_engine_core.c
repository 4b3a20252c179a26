// Memory, text and files.
#include "tests/engine/support/support.h"

#include "engine/core/file.h"
#include "engine/core/memory.h"
#include "engine/core/text.h"

#include <stdio.h>

static void reserving_keeps_items_and_allocates_only_to_grow(void **state) {
    (void)state;
    memory_usage before = memory_get_usage();
    int capacity = 0;
    int *items = memory_reserve(NULL, &capacity, 3, sizeof *items);
    items[2] = 7;
    items = memory_reserve(items, &capacity, 4, sizeof *items);
    items = memory_reserve(items, &capacity, 6, sizeof *items);
    assert_int_equal(items[2], 7);
    assert_int_equal(memory_get_usage().allocations - before.allocations, 2);
    assert_int_equal(memory_get_usage().live_bytes - before.live_bytes, 6 * sizeof *items);
    memory_free(items);
    assert_int_equal(memory_get_usage().live_bytes, before.live_bytes);
}

static void decoding_replaces_malformed_sequences_and_stops_at_the_end(void **state) {
    (void)state;
    const char *text = "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\x80\xC0\xAF\xED\xA0\x80\xE2\x82";
    const uint32_t expected[] = {'a', 0xE9, 0x20AC, 0x1F600, 0xFFFD, 0xFFFD, 0xFFFD, 0xFFFD};
    for (int i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(text_decode(&text), expected[i]);
    assert_int_equal(*text, '\0');
}

static void only_close_names_are_suggested(void **state) {
    (void)state;
    const char *cases[][2] = {{"shwo", "show"}, {"PAUSE", "pause"}, {"pase", "pause"}, {"xyz", ""}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        text_suggestion suggestion = {.wrong = cases[i][0]};
        text_consider(&suggestion, "show");
        text_consider(&suggestion, "pause");
        assert_string_equal(suggestion.best, cases[i][1]);
    }
}

static void append_name(void *names, const char *name) {
    size_t length = strlen(names);
    snprintf((char *)names + length, 64 - length, "%s ", name);
}

static void writing_replaces_a_file_and_leaves_nothing_else(void **state) {
    (void)state;
    error_message error;
    assert_true(file_make_folder(scratch_path("deep/er"), &error));
    scratch_file("deep/er/b", "a long first version");
    scratch_file("deep/er/a", "");
    size_t size;
    char *contents = file_read(scratch_file("deep/er/b", "second"), &size, &error);
    assert_string_equal(contents, "second");
    assert_int_equal(size, 6);
    memory_free(contents);
    char names[64] = "";
    file_list(scratch_path("deep/er"), append_name, names);
    assert_string_equal(names, "a b ");
}

static void file_errors_name_the_path_and_the_cause(void **state) {
    (void)state;
    error_message error;
    size_t size;
    assert_null(file_read(scratch_path("absent"), &size, &error));
    assert_contains(error.text, "absent: No such file");
    assert_null(file_read(scratch_folder(), &size, &error));
    assert_contains(error.text, "not a regular file");
    assert_false(file_write_atomic(scratch_path("absent/file"), "x", 1, &error));
    assert_contains(error.text, "absent/file: No such file");
    assert_false(file_make_folder(scratch_file("plain", ""), &error));
    assert_contains(error.text, "plain is not a folder");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reserving_keeps_items_and_allocates_only_to_grow),
        cmocka_unit_test(decoding_replaces_malformed_sequences_and_stops_at_the_end),
        cmocka_unit_test(only_close_names_are_suggested),
        cmocka_unit_test(writing_replaces_a_file_and_leaves_nothing_else),
        cmocka_unit_test(file_errors_name_the_path_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
