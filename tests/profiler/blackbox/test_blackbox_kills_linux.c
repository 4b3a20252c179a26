// Kills of a running black box at seeded moments, and what its start refuses.
#include "tests/profiler/support/captured.h"

#include "base/os.h"
#include "recording/last_moments.h"

#include <weft/blackbox.h>

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLS = 300, AT_ONCE = 30, LONGEST_LIFE_US = 900000, DISK_BUDGET = 1 << 20 };
enum { TICKS_A_FRAME = 10000000, ZONES_A_FRAME = 3 };

typedef struct child {
    pid_t id;
    _Atomic uint64_t began_ns, frames; // the first is 0 until its black box has started
    uint64_t life_ns;
    // If the first is set, it lives on until that long after its black box's thread next wakes.
    uint64_t after_waking_ns;
    _Atomic uint64_t woke_ns;
    char folder[512];
} child;

static bool has_lived(const child *one) {
    return one->began_ns && weft_os_monotonic_ns() >= one->began_ns + one->life_ns;
}

static _Thread_local bool is_playing;

static uint64_t read_frame_clock(void *context) {
    child *self = context;
    if (!is_playing && !self->woke_ns && has_lived(self)) {
        self->woke_ns = weft_os_monotonic_ns();
    }
    return self->frames * TICKS_A_FRAME;
}

// Its messages are so long that the file is trimmed several times a second.
static _Noreturn void play_until_killed(child *self) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    is_playing = true;
    const weft_blackbox_config config = {.seconds = 0.2, .disk_budget = DISK_BUDGET};
    if (weft_init(&(weft_config){.clock = {read_frame_clock, 0, self}}) != 0 ||
        weft_blackbox_start(self->folder, &config) != 0) {
        _exit(1);
    }
    for (self->began_ns = weft_os_monotonic_ns();; usleep(10000)) {
        for (int frame = 0; frame < 5; frame++) {
            for (int i = 0; i < ZONES_A_FRAME; i++) {
                WEFT_ZONE("game", "step");
                WEFT_MESSAGE("%01000d", (int)self->frames);
            }
            self->frames++;
            weft_frame();
        }
    }
}

typedef struct kill_counts {
    unsigned trimmed, with_frames;
} kill_counts;

static bool check_killed_frames(void *next_frame, weft_frames frames) {
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        assert_int_equal(frame->number, (*(uint64_t *)next_frame)++);
        assert_true(frame->open || frame->end == (int64_t)(frame->number + 1) * TICKS_A_FRAME);
    }
    return true;
}

static uint64_t bytes_in_folder(const child *killed, const char *ending, char *only_path) {
    char pattern[600];
    glob_t found;
    struct stat status;
    uint64_t bytes = 0;
    snprintf(pattern, sizeof pattern, "%s/*%s", killed->folder, ending);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        assert_int_equal(stat(found.gl_pathv[i], &status), 0);
        bytes += (uint64_t)status.st_size;
        assert_true(only_path || unlink(found.gl_pathv[i]) == 0);
    }
    if (only_path) {
        assert_int_equal(found.gl_pathc, 1);
        snprintf(only_path, WEFT_PATH_SIZE, "%s", found.gl_pathv[0]);
    }
    globfree(&found);
    return bytes;
}

static void check_killed_child(const child *killed, kill_counts *counts) {
    char path[WEFT_PATH_SIZE];
    bytes_in_folder(killed, ".weft", path);
    weft_capture *capture = open_capture(path);
    const weft_range extent = weft_recording_extent(&capture->recording);
    weft_death death;
    assert_true(weft_recording_death(&capture->recording, &death));
    assert_int_equal(death.kind, WEFT_DEATH_KILLED);
    assert_false(death.is_running);
    assert_in_range(extent.end_frame, 1, killed->frames + 1);
    uint64_t next_frame = extent.first_frame;
    assert_true(weft_recording_walk(&capture->recording, (weft_range){0}, check_killed_frames,
                                    &next_frame));
    assert_int_equal(next_frame, extent.end_frame);
    counts->trimmed += extent.first_frame > 0;
    counts->with_frames += extent.end_frame > 1;
    weft_capture_close(capture);
    assert_in_range(bytes_in_folder(killed, "", NULL), 1, DISK_BUDGET);
    assert_int_equal(rmdir(killed->folder), 0);
}

static bool kill_if_due(child *one) {
    assert_int_equal(waitpid(one->id, NULL, WNOHANG), 0);
    const bool has_woken =
        one->woke_ns && weft_os_monotonic_ns() >= one->woke_ns + one->after_waking_ns;
    if (one->after_waking_ns ? !has_woken : !has_lived(one)) {
        return false;
    }
    kill(one->id, SIGKILL);
    assert_int_equal(waitpid(one->id, NULL, 0), one->id);
    one->id = 0;
    return true;
}

// Half of the kills come in the 2 ms after the black box's thread wakes.
static void seed_life(child *one, unsigned *seed) {
    *one = (child){.life_ns = 1000 * ((uint64_t)rand_r(seed) % LONGEST_LIFE_US)};
    one->after_waking_ns = rand_r(seed) % 2 ? 0 : 1 + (uint64_t)rand_r(seed) % 2000000;
}

static void test_every_kill_leaves_one_capture_with_no_frame_missing(void **state) {
    (void)state;
    child *children = mmap(NULL, AT_ONCE * sizeof *children, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    kill_counts counts = {0};
    unsigned seed = 18;
    const int kills = getenv("WEFT_RUNS") ? AT_ONCE : KILLS; // under a sanitizer
    for (int started = 0, killed = 0; killed < kills; usleep(200)) {
        for (child *one = children; one < children + AT_ONCE; one++) {
            if (one->id && kill_if_due(one)) {
                check_killed_child(one, &counts);
                killed++;
            } else if (!one->id && started < kills) {
                seed_life(one, &seed);
                snprintf(one->folder, sizeof one->folder, "%s-%d", scratch("box"), started++);
                const pid_t id = fork();
                if (!id) {
                    play_until_killed(one);
                }
                one->id = id;
            }
        }
    }
    print_message("%u had frames, and %u had been trimmed\n", counts.with_frames, counts.trimmed);
    assert_true(counts.with_frames > 0);
}

static void assert_start_refused(const char *folder, weft_blackbox_config config,
                                 const char *cause) {
    weft_blackbox_status status;
    assert_int_equal(weft_blackbox_start(folder, &config), -1);
    assert_last_error_has(cause);
    assert_true(weft_blackbox_status_get(&status) != 0 || !status.running);
}

static void test_a_bad_start_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_start_refused(scratch("box"), (weft_blackbox_config){0}, "weft_init");
    assert_int_equal(weft_init(NULL), 0);
    assert_start_refused(NULL, (weft_blackbox_config){0}, "needs a folder");
    assert_start_refused(scratch("box"), (weft_blackbox_config){.seconds = -1}, "seconds must");
    assert_start_refused(scratch("box"), (weft_blackbox_config){.disk_budget = 9}, "at least");
    assert_true(weft_file_write(scratch("file"), "", 0));
    assert_start_refused(scratch("file/box"), (weft_blackbox_config){0}, "Not a directory");
    weft_shutdown();
}

static void test_stopping_gives_back_the_handlers_and_starting_again_moves_the_file(void **state) {
    (void)state;
    struct sigaction before, after;
    weft_blackbox_status first, second;
    sigaction(SIGSEGV, NULL, &before);
    assert_int_equal(weft_init(NULL), 0);
    assert_int_equal(weft_blackbox_start(scratch("first"), NULL), 0);
    assert_int_equal(weft_blackbox_status_get(&first), 0);
    assert_true(first.running && weft_file_exists(first.path));
    assert_int_equal(weft_blackbox_start(scratch("second"), NULL), 0);
    assert_int_equal(weft_blackbox_status_get(&second), 0);
    assert_true(!weft_file_exists(first.path) && weft_file_exists(second.path));
    weft_blackbox_stop();
    sigaction(SIGSEGV, NULL, &after);
    assert_ptr_equal(after.sa_handler, before.sa_handler);
    weft_shutdown();
    assert_int_equal(rmdir(scratch("first")) | rmdir(scratch("second")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_kill_leaves_one_capture_with_no_frame_missing),
        cmocka_unit_test(test_a_bad_start_is_refused_with_its_cause),
        cmocka_unit_test(test_stopping_gives_back_the_handlers_and_starting_again_moves_the_file),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
