// shell.h with signals and descriptors.
#include "cli/shell.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void shell_prepare(void) {
}

bool shell_shows_progress(void) {
    return isatty(STDERR_FILENO);
}

bool shell_expand(const char *path, bool (*visit)(void *, const char *), void *context) {
    return visit(context, path);
}

int shell_open_input(const char *path) {
    const int descriptor = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        weft_fail("cannot read %s: %s", path, strerror(errno));
    }
    return descriptor;
}

bool shell_is_same_file(const char *input_path, const char *path) {
    struct stat in, out;
    const int unknown =
        strcmp(input_path, "-") == 0 ? fstat(STDIN_FILENO, &in) : stat(input_path, &in);
    return !unknown && stat(path, &out) == 0 && S_ISREG(in.st_mode) && in.st_dev == out.st_dev &&
           in.st_ino == out.st_ino;
}

bool shell_is_stream(const char *path, FILE *stream) {
    struct stat named, opened;
    if (stat(path, &named) != 0 || fstat(fileno(stream), &opened) != 0) {
        return false;
    }
    return !S_ISCHR(named.st_mode) && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

static const weft_new_file *_Atomic unfinished_file;

static void delete_unfinished_file(int number) {
    const weft_new_file *file = unfinished_file;
    if (file && file->temporary[0]) {
        unlink(file->temporary);
    }
    raise(number);
}

void shell_guard_output(const weft_new_file *file) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = delete_unfinished_file,
                                     .sa_flags = SA_RESETHAND};
    unfinished_file = file;
    for (size_t i = 0; i < WEFT_COUNT_OF(fatal); i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(fatal[i], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); // so that a limit on file size is an error like any other
}

static sigset_t interruptions;

void shell_hold_interruption(void) {
    sigemptyset(&interruptions);
    sigaddset(&interruptions, SIGINT);
    sigaddset(&interruptions, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &interruptions, NULL);
}

void shell_await_interruption(void) {
    sigwait(&interruptions, &(int){0});
}

void shell_release_interruption(void) {
    pthread_sigmask(SIG_UNBLOCK, &interruptions, NULL);
}
