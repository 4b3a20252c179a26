// Keeping a folder of saved hitches under its cap, alone and beside another game.
#include "tests/profiler/support/captured.h"

#include "saving/hitch_folder.h"

#include <weft/explain.h>

static weft_memory memory;
static char folder_path[512];

static void remove_scratch_file(void *context, const char *name) {
    (void)context;
    remove(scratch(name));
}

static int empty_the_folder(void **state) {
    (void)state;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    snprintf(folder_path, sizeof folder_path, "%s", scratch("."));
    weft_folder_list(folder_path, remove_scratch_file, NULL);
    return 0;
}

static void plant_file(const char *name, const char *text) {
    FILE *file = fopen(scratch(name), "wb");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

// Each takes 10 bytes. `game` stands in for the frame.
static void save_hitch(weft_hitch_folder *folder, int game, uint64_t now_ns) {
    char name[WEFT_HITCH_NAME_SIZE];
    assert_true(weft_hitch_folder_refresh(folder, now_ns));
    snprintf(name, sizeof name, "hitch-%06d-frame%d-9ms.weft", (int)folder->newest_number + 1,
             game);
    plant_file(name, WEFT_CAPTURE_MAGIC "..");
    assert_true(weft_hitch_folder_add(folder, name, 10));
    assert_true(weft_hitch_folder_prune(folder));
}

static void the_files_examined_for_each_save_do_not_grow_with_the_folder(void **state) {
    (void)state;
    weft_hitch_folder folder = {.memory = &memory, .path = folder_path, .disk_budget = 2000};
    for (int saves = 1; saves <= 400; saves++) {
        save_hitch(&folder, 1, 0);
        assert_in_range(folder.files_examined, 0, 10 * saves);
    }
    assert_int_equal(scratch_file_count(), 200);
    assert_true(weft_file_exists(scratch("hitch-000201-frame1-9ms.weft")));
    weft_hitch_folder_release(&folder);
}

static void two_games_prune_each_others_files_and_both_go_on(void **state) {
    (void)state;
    weft_hitch_folder first = {.memory = &memory, .path = folder_path, .disk_budget = 400};
    weft_hitch_folder second = first;
    for (int i = 0; i < 200; i++) {
        save_hitch(&first, 1, 0);
        save_hitch(&second, 2, 0);
        assert_in_range(scratch_file_count(), 2, 50);
    }
    save_hitch(&second, 3, 1000000000);
    assert_int_equal(scratch_file_count(), 40);
    weft_hitch_folder_release(&first);
    weft_hitch_folder_release(&second);
}

static void a_file_that_is_only_named_like_a_hitch_stays(void **state) {
    (void)state;
    plant_file("hitch-000001-frame7-9ms.weft", "my notes on this hitch");
    plant_file("hitch-000001-frame7-9ms.html", "my notes on this hitch");
    plant_file("hitch-000001-frame8-9ms.html", "<!doctype html>");
    weft_hitch_folder folder = {.memory = &memory, .path = folder_path, .disk_budget = 10};
    save_hitch(&folder, 1, 0);
    save_hitch(&folder, 1, 0);
    assert_int_equal(scratch_file_count(), 3);
    assert_true(weft_file_exists(scratch("hitch-000001-frame7-9ms.weft")));
    assert_true(weft_file_exists(scratch("hitch-000001-frame7-9ms.html")));
    weft_hitch_folder_release(&folder);
}

static void saving_goes_on_past_a_hitch_that_is_larger_than_the_budget(void **state) {
    (void)state;
    scripted_start((weft_config){0});
    assert_int_equal(weft_hitch_save_start(folder_path, 4000), 0);
    int64_t now = 0;
    uint64_t noise = 1;
    for (int frame = 0; frame < 100; frame++) {
        for (int i = 0; frame == 20 && i < 10000; i++) {
            WEFT_BEGIN(zone, "game", "step");
            noise = noise * 6364136223846793005u + 1;
            at(now += (int64_t)(noise >> 54));
            WEFT_END(zone);
        }
        at(now += frame == 20 || frame == 80 ? 50000000 : 10000000);
        weft_frame();
    }
    assert_int_equal(weft_hitch_save_stop(), -1);
    assert_last_error_has("-frame20-55ms.weft is skipped");
    assert_int_equal(scratch_file_count(), 1);
    weft_capture *capture = open_capture(scratch("hitch-000001-frame80-50ms.weft"));
    assert_int_equal(capture->recording.first_frame_asked, 80 - 12);
    weft_capture_close(capture);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup(test, empty_the_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_files_examined_for_each_save_do_not_grow_with_the_folder),
        FOLDER_TEST(two_games_prune_each_others_files_and_both_go_on),
        FOLDER_TEST(a_file_that_is_only_named_like_a_hitch_stays),
        cmocka_unit_test_setup_teardown(saving_goes_on_past_a_hitch_that_is_larger_than_the_budget,
                                        empty_the_folder, scripted_teardown),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
