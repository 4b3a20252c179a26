// Opening captures, and keeping outputs from doing harm.
#include "cli/files.h"

#include "base/error.h"
#include "capture/format.h"
#include "capture/whole_run.h"
#include "cli/terminal.h"
#include "query/pace.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool input_lacks_memory(const input *input) {
    return weft_capture_fail_for_memory(input->capture, input->path);
}

static bool choose_frames(input *input, const arguments *arguments) {
    const weft_snapshot *snapshot = &input->snapshot;
    const uint64_t first = WEFT_MIN(arguments->first_frame, WEFT_CAPTURE_MAX_NUMBER + 1);
    const uint64_t last = WEFT_MIN(arguments->last_frame, WEFT_CAPTURE_MAX_NUMBER + 1);
    input->frames = weft_frames_numbered(snapshot, first, last - first + 1);
    if (input->frames.count || !arguments->given[OPTION_FRAMES]) {
        return true;
    }
    if (!snapshot->frames.count) {
        return weft_fail("%s has no frames", input->path);
    }
    return weft_fail("%s has no frame in %s: its frames are %" PRIu64 "-%" PRIu64, input->path,
                     arguments->given[OPTION_FRAMES], snapshot->frames.items[0].number,
                     snapshot->frames.items[snapshot->frames.count - 1].number);
}

static bool was_changed_after(const struct stat *a, const struct stat *b) {
    return a->st_mtim.tv_sec != b->st_mtim.tv_sec ? a->st_mtim.tv_sec > b->st_mtim.tv_sec
                                                  : a->st_mtim.tv_nsec > b->st_mtim.tv_nsec;
}

// A run with --capture that crashed leaves the file of the run before it.
static void warn_of_unfinished_run(const char *path) {
    char real[WEFT_PATH_SIZE], unfinished[WEFT_PATH_SIZE];
    struct stat finished_status, unfinished_status;
    const bool is_link = readlink(path, real, 1) > 0 && realpath(path, real);
    weft_path_tag(unfinished, is_link ? real : path, WEFT_UNFINISHED_TAG);
    if (stat(path, &finished_status) == 0 && stat(unfinished, &unfinished_status) == 0 &&
        was_changed_after(&unfinished_status, &finished_status)) {
        terminal_say(
            "warning: %s is from an earlier run; a later one has not finished, and is in %s", path,
            unfinished);
    }
}

bool input_open(input *input, const arguments *arguments, const char *path) {
    input->path = path;
    input->capture = weft_capture_open(
        path, (weft_capture_options){arguments->memory_limit, progress_show, "Reading"});
    if (!input->capture) {
        return false;
    }
    input->capture->hold = weft_file_hold_take(path);
    warn_of_unfinished_run(path);
    input->memory = &input->capture->memory;
    return (weft_snapshot_pin(&input->snapshot, &input->capture->history, (weft_range){0}) ||
            input_lacks_memory(input)) &&
           choose_frames(input, arguments);
}

void input_close(input *input) {
    weft_snapshot_release(&input->snapshot);
    weft_capture_close(input->capture);
}

int input_use(const arguments *arguments, bool (*use)(const input *, const struct arguments *)) {
    input input = {0};
    const bool used = input_open(&input, arguments, arguments->files[0]) && use(&input, arguments);
    input_close(&input);
    return used ? STATUS_FINE : STATUS_BAD_INPUT;
}

void input_warn(const input *input) {
    const uint64_t dropped = weft_history_count(&input->capture->history).dropped;
    if (input->capture->missing[0]) {
        terminal_say("warning: %s: %s", input->path, input->capture->missing);
    }
    if (dropped) {
        terminal_say("warning: %s: %" PRIu64 " zones were dropped while it was recorded",
                     input->path, dropped);
    }
}

bool output_check(const arguments *arguments, weft_file_kind kind) {
    const char *path = arguments->given[OPTION_OUTPUT];
    if (strcmp(path, "-") == 0) {
        return weft_fail("-o takes a file's name; for standard output, give /dev/stdout");
    }
    return output_is_not(path, arguments->files[0]) && output_is_possible(path, kind);
}

bool output_is_possible(const char *path, weft_file_kind kind) {
    weft_new_file file;
    return weft_new_file_check(&file, path, kind);
}

bool output_is_not(const char *path, const char *input_path) {
    struct stat in, out;
    const int unknown =
        strcmp(input_path, "-") == 0 ? fstat(STDIN_FILENO, &in) : stat(input_path, &in);
    return unknown || stat(path, &out) != 0 || !S_ISREG(in.st_mode) || in.st_dev != out.st_dev ||
           in.st_ino != out.st_ino || weft_fail("cannot write %s: it is the file being read", path);
}

static const weft_new_file *_Atomic unfinished_file;

static void delete_unfinished_file(int number) {
    const weft_new_file *file = unfinished_file;
    if (file && file->temporary[0]) {
        unlink(file->temporary);
    }
    raise(number);
}

void output_guard(const weft_new_file *file) {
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
