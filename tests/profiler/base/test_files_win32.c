// What Windows does differently with files. The checks use its wide functions, not the library's.
#include "tests/profiler/support/captured.h"

#include "base/file.h"
#include "base/win32.h"
#include "capture/machine.h"

#include <weft/capture.h>

#include <wchar.h>

static const wchar_t *wide_scratch(const wchar_t *name) {
    static wchar_t path[600];
    MultiByteToWideChar(CP_UTF8, 0, scratch(""), -1, path, 300);
    return wcsncat(path, name, 299);
}

static void assert_file_holds(const char *path, const char *text) {
    char held[64] = "";
    uint64_t size = 0;
    FILE *file = weft_file_open(path, &size);
    assert_non_null(file);
    assert_int_equal(fread(held, 1, sizeof held - 1, file), size);
    fclose(file);
    assert_string_equal(held, text);
}

static void match_name(void *wanted, const char *name) {
    *(const char **)wanted = strcmp(*(const char **)wanted, name) ? *(const char **)wanted : "";
}

static void names_are_utf8_and_contents_are_bytes(void **state) {
    (void)state;
    const char *name = "caf\xc3\xa9 \xe6\x97\xa5\xf0\x9f\xa7\xb5";
    assert_true(weft_file_write(scratch(name), "a\r\n\x1a\n", 5));
    assert_int_not_equal(GetFileAttributesW(wide_scratch(L"caf\xe9 \x65e5\xd83e\xddf5")),
                         INVALID_FILE_ATTRIBUTES);
    assert_file_holds(scratch(name), "a\r\n\x1a\n");
    weft_folder_list(scratch(""), match_name, (void *)&name);
    assert_string_equal(name, "");
}

static void a_path_may_pass_260_characters_and_mix_its_slashes(void **state) {
    (void)state;
    char path[1000];
    size_t ends[5], length = (size_t)snprintf(path, sizeof path, "%s", scratch("."));
    for (int i = 0; i < 5; i++) {
        length +=
            (size_t)snprintf(path + length, sizeof path - length, "%c%0100d", "/\\"[i % 2], i);
        ends[i] = length;
    }
    assert_true(weft_folder_create(path));
    snprintf(path + length, sizeof path - length, "\\deep");
    assert_true(weft_file_write(path, "down", 4));
    assert_file_holds(path, "down");
    assert_true(weft_file_remove(path));
    for (int i = 5; i-- > 0;) {
        wchar_t folder[1000];
        path[ends[i]] = 0;
        MultiByteToWideChar(CP_UTF8, 0, path, -1, folder, WEFT_COUNT_OF(folder));
        assert_true(RemoveDirectoryW(folder));
    }
}

static void a_name_that_windows_cannot_hold_is_refused_at_once(void **state) {
    (void)state;
    const size_t files = scratch_file_count();
    static const char *const names[] = {"what?", "a:stream", "a|b", "nul", "CON.weft"};
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        weft_new_file file;
        assert_false(weft_new_file_open(&file, scratch(names[i])));
        assert_last_error_has("Windows does not allow that name");
    }
    assert_false(weft_file_write(scratch("caf\xe9"), "", 0));
    assert_last_error_has("the path is not UTF-8");
    assert_int_equal(scratch_file_count(), files);
    assert_true(weft_file_write("NUL", "gone", 4));
}

static void a_file_that_another_program_holds_is_kept(void **state) {
    (void)state;
    assert_true(weft_file_write(scratch("held"), "old", 3));
    const size_t files = scratch_file_count();
    HANDLE holder = CreateFileW(wide_scratch(L"held"), GENERIC_READ, FILE_SHARE_READ, NULL,
                                OPEN_EXISTING, 0, NULL);
    assert_false(weft_file_write(scratch("held"), "new", 3));
    assert_last_error_has("held: another program has it open");
    assert_file_holds(scratch("held"), "old");
    assert_int_equal(scratch_file_count(), files);
    CloseHandle(holder);
    assert_true(weft_file_write(scratch("held"), "new", 3));
    assert_file_holds(scratch("held"), "new");
}

static void a_published_file_can_be_read_while_it_grows(void **state) {
    (void)state;
    weft_new_file file;
    assert_true(weft_new_file_open(&file, scratch("growing")) &&
                weft_new_file_write(&file, "a", 1));
    assert_false(weft_file_exists(scratch("growing")));
    assert_true(weft_new_file_publish(&file));
    assert_file_holds(scratch("growing"), "a");
    assert_true(weft_new_file_write(&file, "b", 1) && weft_new_file_commit(&file));
    assert_file_holds(scratch("growing"), "ab");
}

static void a_named_pipe_is_written_directly(void **state) {
    (void)state;
    char path[64], received[8] = "";
    DWORD size = 0;
    snprintf(path, sizeof path, "\\\\.\\pipe\\weft-test-%lu", GetCurrentProcessId());
    HANDLE pipe = CreateNamedPipeA(path, PIPE_ACCESS_INBOUND, 0, 1, 64, 64, 0, NULL);
    assert_true(weft_file_write(path, "piped", 5));
    assert_true(ReadFile(pipe, received, sizeof received - 1, &size, NULL));
    assert_string_equal(received, "piped");
    CloseHandle(pipe);
}

static void a_capture_describes_the_machine(void **state) {
    (void)state;
    weft_capture *capture = save_and_open();
    assert_string_equal(weft_details_get(&capture->details, "program"), "test_files_win32.exe");
    assert_memory_equal(weft_details_get(&capture->details, "system"), "Windows ", 8);
    assert_int_equal(strlen(weft_details_get(&capture->details, "date")), 20);
    assert_true(weft_machine_memory() > 100 << 20);
    weft_capture_close(capture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_utf8_and_contents_are_bytes),
        cmocka_unit_test(a_path_may_pass_260_characters_and_mix_its_slashes),
        cmocka_unit_test(a_name_that_windows_cannot_hold_is_refused_at_once),
        cmocka_unit_test(a_file_that_another_program_holds_is_kept),
        cmocka_unit_test(a_published_file_can_be_read_while_it_grows),
        cmocka_unit_test(a_named_pipe_is_written_directly),
        SCRIPTED_TEST(a_capture_describes_the_machine),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
