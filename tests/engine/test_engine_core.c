// Memory, and the user's folder.
#include "tests/engine/support/support.h"

#include "engine/core/memory.h"
#include "engine/platform/folders.h"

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

static void libraries_allocate_from_the_engines_heap(void **state) {
    (void)state;
    size_t before = memory_get_usage().live_bytes;
    void *block = weft_memory_allocate(&memory_for_libraries, 100);
    assert_int_equal(memory_get_usage().live_bytes - before, 100);
    weft_memory_release(&memory_for_libraries, block, 100);
    assert_int_equal(memory_get_usage().live_bytes, before);
}

static void the_users_folder_is_made_unless_a_file_has_its_name(void **state) {
    (void)state;
    file_path path;
    error_message error;
    assert_true(folders_find_user(&path, scratch_path("deep/er"), &error));
    scratch_file("deep/er/inside", "");
    assert_false(folders_find_user(&path, scratch_file("plain", ""), &error));
    assert_contains(error.text, "plain");
    assert_true(strstr(error.text, "not a folder") || strstr(error.text, "Not a directory"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reserving_keeps_items_and_allocates_only_to_grow),
        cmocka_unit_test(libraries_allocate_from_the_engines_heap),
        cmocka_unit_test(the_users_folder_is_made_unless_a_file_has_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
