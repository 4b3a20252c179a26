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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_flushes_stdio_adds_nothing_to_the_file),
        cmocka_unit_test(a_pipe_whose_reader_has_gone_is_an_error_and_no_signal),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
