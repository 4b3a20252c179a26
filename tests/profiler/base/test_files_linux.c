// Writing files in a process that forks, and to pipes.
#include "tests/profiler/support/captured.h"

#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_file_holds(const char *path, const char *text) {
    char held[64] = "";
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(held, 1, sizeof held - 1, file), strlen(text));
    fclose(file);
    assert_string_equal(held, text);
}

static void a_child_that_flushes_stdio_adds_nothing_to_the_file(void **state) {
    (void)state;
    weft_new_file file;
    assert_true(weft_new_file_open(&file, scratch("forked")));
    assert_true(weft_new_file_write(&file, "once", 4));
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        fflush(NULL); // as exit() does
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_true(weft_new_file_commit(&file));
    assert_file_holds(scratch("forked"), "once");
}

static void a_pipe_whose_reader_has_gone_is_an_error_and_no_signal(void **state) {
    (void)state;
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(mkfifo(scratch("left"), 0600), 0);
    const int reader = open(scratch("left"), O_RDONLY | O_NONBLOCK);
    weft_new_file file;
    assert_true(weft_new_file_open(&file, scratch("left")));
    close(reader);
    assert_true(weft_new_file_write(&file, "lost", 4));
    assert_false(weft_new_file_commit(&file));
    assert_last_error_has("Broken pipe");

    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGPIPE));
    assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

static void a_pipe_with_no_reader_is_an_error(void **state) {
    (void)state;
    assert_int_equal(mkfifo(scratch("unread"), 0600), 0);
    assert_false(weft_file_write(scratch("unread"), "lost", 4));
    assert_last_error_has("it is a pipe that nothing is reading");
}

static void a_link_to_nothing_is_replaced(void **state) {
    (void)state;
    assert_int_equal(symlink("nowhere", scratch("dangling")), 0);
    assert_true(weft_file_write(scratch("dangling"), "new", 3));
    assert_file_holds(scratch("dangling"), "new");
}

enum { RACERS = 4, FILES_A_RACER = 25 };

// Each file holds one byte that no other does.
static bool write_racing_files(int racer, const char *path, weft_file_kind kind) {
    for (int i = 0; i < FILES_A_RACER; i++) {
        const char byte = (char)(racer * FILES_A_RACER + i);
        weft_new_file file;
        if (!weft_new_file_open_as(&file, path, kind) || !weft_new_file_write(&file, &byte, 1) ||
            !weft_new_file_commit(&file)) {
            return false;
        }
    }
    return true;
}

static void count_racing_file(void *counts, const char *name) {
    if (strncmp(name, "race", 4) == 0) {
        FILE *file = fopen(scratch(name), "rb");
        ((int *)counts)[fgetc(file)]++;
        fclose(file);
    }
}

static void programs_that_race_for_one_name_lose_no_file(void **state) {
    (void)state;
    for (int racer = 0; racer < RACERS * 2; racer++) {
        if (fork() == 0) {
            const bool streams = racer >= RACERS;
            _exit(!write_racing_files(racer % RACERS, scratch(streams ? "race.weft" : "races.weft"),
                                      streams ? WEFT_FILE_STREAM : WEFT_FILE_NEW_CAPTURE));
        }
    }
    for (int status; wait(&status) > 0;) {
        assert_int_equal(status, 0);
    }
    int counts[RACERS * FILES_A_RACER] = {0};
    char folder[512];
    snprintf(folder, sizeof folder, "%s", scratch(""));
    weft_folder_list(folder, count_racing_file, counts);
    for (size_t i = 0; i < WEFT_COUNT_OF(counts); i++) {
        assert_int_equal(counts[i], 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_flushes_stdio_adds_nothing_to_the_file),
        cmocka_unit_test(a_pipe_whose_reader_has_gone_is_an_error_and_no_signal),
        cmocka_unit_test(a_pipe_with_no_reader_is_an_error),
        cmocka_unit_test(a_link_to_nothing_is_replaced),
        cmocka_unit_test(programs_that_race_for_one_name_lose_no_file),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
