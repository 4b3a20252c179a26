// What the watcher sees of real threads.
#include "tests/profiler/support/sighted.h"
#include "tests/profiler/support/watched.h"

#include "session/session.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP_FRAME() __asm__ volatile("" ::: "memory")
// Asking for the frame's address makes the compiler keep a frame pointer, and unwind by it.
#define USE_FRAME_POINTER() __asm__ volatile("" ::"r"(__builtin_frame_address(0)) : "memory")

static int ends[2];
static watched_thread subject, holder;

static void end_reader(watched_thread *reader) {
    close(ends[1]);
    watched_join(reader);
    close(ends[0]);
}

static WEFT_OUT_OF_LINE void planted_read(void) {
    char byte;
    if (read(ends[0], &byte, 1) != 0) {
        abort();
    }
}

static int planted_compare(const void *a, const void *b) {
    planted_read();
    return *(const int *)a - *(const int *)b;
}

static WEFT_OUT_OF_LINE void planted_sort(void) {
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, planted_compare);
    KEEP_FRAME();
}

static seen_thread see_reader(void (*body)(void)) {
    assert_int_equal(pipe(ends), 0);
    watched_spawn(&subject, body);
    const seen_thread seen = await_sighting(subject.track, WEFT_DOING_POLLING, true);
    end_reader(&subject);
    return seen;
}

static void a_blocked_read_has_its_call_its_pipe_and_its_stack_through_libc(void **state) {
    (void)state;
    watched_start((weft_config){0});
    watched_skip_without_names();
    const seen_thread seen = see_reader(planted_sort);
    assert_string_equal(seen.call, "read");
    assert_string_equal(seen.file, "pipe");
    assert_string_equal(seen.stack, "sort;compare;read");
    assert_true(seen.reaches_start);
}

// It leaves return addresses where the next function's locals will be.
static WEFT_OUT_OF_LINE void planted_litter(int depth) {
    if (depth) {
        planted_litter(depth - 1);
    }
    USE_FRAME_POINTER();
}

static WEFT_OUT_OF_LINE void planted_fixed(void) {
    char room[2000];
    __asm__ volatile("" ::"r"(room) : "memory");
    planted_read();
    USE_FRAME_POINTER();
}

static WEFT_OUT_OF_LINE void planted_varying(size_t size) {
    char room[size];
    __asm__ volatile("" ::"r"(room) : "memory");
    planted_read();
    USE_FRAME_POINTER();
}

static WEFT_OUT_OF_LINE void planted_calls_through_pointer(void) {
    void (*volatile callee)(void) = planted_fixed;
    planted_litter(200);
    callee();
    USE_FRAME_POINTER();
}

static WEFT_OUT_OF_LINE void planted_calls_varying(void) {
    planted_litter(200);
    planted_varying(1500);
    USE_FRAME_POINTER();
}

static void frames_that_need_the_frame_pointer_are_found_without_it(void **state) {
    (void)state;
#ifndef __x86_64__
    print_message("only x86-64 code is read for its frames\n");
    skip();
#endif
    watched_start((weft_config){0});
    watched_skip_without_names();
    seen_thread seen = see_reader(planted_calls_through_pointer);
    assert_string_equal(seen.stack, "calls_through_pointer;fixed;read");
    assert_true(seen.reaches_start);
    seen = see_reader(planted_calls_varying);
    assert_string_equal(seen.stack, "calls_varying;varying;read");
    assert_true(seen.reaches_start);
}

// ---- Files -----------------------------------------------------------------------------------

static char locked_path[512];

static void wait_for_file_lock(void) {
    const int file = open(locked_path, O_RDONLY);
    flock(file, LOCK_EX);
    close(file);
}

static seen_thread see_wait_for_file(const char *name) {
    snprintf(locked_path, sizeof locked_path, "%s", scratch(name));
    const int file = open(locked_path, O_CREAT | O_WRONLY, 0600);
    assert_int_equal(flock(file, LOCK_EX), 0);
    watched_spawn(&subject, wait_for_file_lock);
    seen_thread seen;
    do { // it may also be seen in a page fault, or opening the file
        seen = await_sighting(subject.track, WEFT_DOING_BLOCKED, false);
    } while (strcmp(seen.call, "flock") != 0);
    close(file);
    watched_join(&subject);
    return seen;
}

static void a_files_name_hides_the_home_folder(void **state) {
    (void)state;
    char *home = realpath(scratch(""), NULL);
    setenv("HOME", home, 1);
    free(home);
    watched_start((weft_config){0});
    assert_string_equal(see_wait_for_file("save.dat").file, "~/save.dat");
}

static void past_their_share_of_the_budget_new_files_have_no_names(void **state) {
    (void)state;
    watched_start((weft_config){.memory_budget = 1 << 20}); // so the share is 4 KiB
    char name[201];
    int named = 0;
    for (int i = 0; i < 20; i++) {
        snprintf(name, sizeof name, "%0200d", i);
        named += see_wait_for_file(name).file[0] != 0;
    }
    assert_in_range(named, 8, 15);
    snprintf(name, sizeof name, "%0200d", 0);
    assert_string_not_equal(see_wait_for_file(name).file, "");
}

// ---- Running ---------------------------------------------------------------------------------

static WEFT_OUT_OF_LINE void planted_compute(void) {
    for (volatile uint64_t sum = 0;
         !atomic_load_explicit(&watched_release, memory_order_relaxed);) {
        sum = sum * 3 + 1;
    }
}

static int planted_slow_compare(const void *a, const void *b) {
    planted_compute();
    return *(const int *)a - *(const int *)b;
}

static WEFT_OUT_OF_LINE void planted_slow_sort(void) {
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, planted_slow_compare);
    KEEP_FRAME();
}

static void spin_on_pause(void) {
    while (!atomic_load(&watched_release)) {
#ifdef __x86_64__
        __asm__ volatile("pause");
#elif defined(__aarch64__)
        __asm__ volatile("yield");
#endif
    }
}

static void spin_on_yield(void) {
    while (!atomic_load(&watched_release)) {
        sched_yield();
    }
}

static void sleep_in_poll(void) {
    while (!atomic_load(&watched_release)) {
        poll(NULL, 0, 20);
    }
}

static void working_spinning_and_sleeping_are_told_apart(void **state) {
    (void)state;
    watched_start((weft_config){0});
    watched_skip_without_names();
    watched_skip_without_running_stacks();
    watched_spawn(&subject, planted_slow_sort);
    seen_thread seen;
    do {
        seen = await_sighting(subject.track, WEFT_DOING_RUNNING, true);
    } while (strcmp(seen.stack, "slow_sort;slow_compare;compute") != 0);
    watched_join(&subject);
    assert_true(seen.reaches_start);
    assert_false(find_sighting(live_history(), subject.track, WEFT_DOING_SPINNING, false, &seen));
    watched_spawn(&subject, spin_on_pause);
    await_sighting(subject.track, WEFT_DOING_SPINNING, true);
    watched_join(&subject);
    watched_spawn(&subject, sleep_in_poll);
    assert_non_null(strstr(await_sighting(subject.track, WEFT_DOING_SLEEPING, true).call, "poll"));
    watched_join(&subject);
    watched_spawn(&subject, spin_on_yield);
    await_sighting(subject.track, WEFT_DOING_SPINNING, true);
    watched_join(&subject);
}

static cpu_set_t one_core;

static void compute_on_one_core(void) {
    sched_setaffinity(0, sizeof one_core, &one_core);
    planted_compute();
}

static void a_thread_that_shares_its_core_is_seen_ready(void **state) {
    (void)state;
    watched_start((weft_config){0});
    CPU_SET(sched_getcpu(), &one_core);
    watched_spawn(&holder, compute_on_one_core);
    watched_spawn(&subject, compute_on_one_core);
    await_sighting(subject.track, WEFT_DOING_READY, false);
    atomic_store(&watched_release, true);
    pthread_join(holder.handle, NULL);
    watched_join(&subject);
}

// ---- Frames ----------------------------------------------------------------------------------

static void end_a_frame_and_hang(void) {
    weft_frame();
    planted_read();
    KEEP_FRAME();
}

static void a_hung_frame_is_in_a_save_from_another_thread_and_looks_grow_rare(void **state) {
    (void)state;
    watched_start((weft_config){0});
    assert_int_equal(pipe(ends), 0);
    watched_spawn(&subject, end_a_frame_and_hang);
    const uint64_t began = weft_os_monotonic_ns();
    seen_thread seen;
    for (bool found = false; !found;) {
        watched_pause();
        weft_capture *capture = save_and_open();
        found = find_sighting(&capture->history, subject.track, WEFT_DOING_POLLING, true, &seen);
        weft_capture_close(capture);
    }
    while (weft_os_monotonic_ns() - began < 500000000) {
        watched_pause();
    }
    // 1,000 looks would fit. Backing off leaves 80, or 160 in a minute, at each of two threads.
    assert_in_range(watch_status_now().sightings, 1, 2 * 200);
    end_reader(&subject);
}

static void explaining_a_hung_frame_collects_its_sightings(void **state) {
    (void)state;
    watched_start((weft_config){0});
    assert_int_equal(pipe(ends), 0);
    watched_spawn(&subject, end_a_frame_and_hang);
    seen_thread seen;
    do {
        watched_pause();
        weft_explain(1, NULL, NULL, 0);
    } while (!find_sighting(live_history(), subject.track, WEFT_DOING_POLLING, true, &seen));
    assert_int_equal(weft_explain(1, NULL, NULL, 0), 0);
    end_reader(&subject);
}

static void
nothing_is_seen_of_a_frame_that_is_not_overdue_and_the_watcher_has_no_lane(void **state) {
    (void)state;
    watched_start((weft_config){0});
    assert_int_equal(weft_watch_start(&(weft_watch_config){.overdue_ms = 1e6}), 0);
    const weft_watch_status before = watch_status_now();
    for (int frame = 0; frame < 5; frame++) {
        watched_pause();
        weft_frame();
    }
    assert_int_equal(watch_status_now().frames, before.frames);
    assert_int_equal(watch_status_now().sightings, before.sightings);
    assert_int_equal(weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1}), 0);
    see_reader(planted_read);
    assert_int_equal(live_history()->last_track_id, 2);
    weft_watch_stop();
    assert_false(watch_status_now().running);
}

static void after_a_frame_that_was_far_from_overdue_the_next_is_watched(void **state) {
    (void)state;
    watched_start((weft_config){0});
    assert_int_equal(weft_watch_start(NULL), 0);
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){1e8, .median_factor = -1}), 0);
    while (watch_status_now().overdue_ns < 1000000000000) {
        weft_frame();
    }
    weft_frame();
    watched_pause();
    assert_int_equal(weft_hitch_configure(NULL), 0);
    const uint64_t frames = watch_status_now().frames;
    weft_frame();
    weft_frame();
    while (watch_status_now().frames == frames) {
        watched_pause();
    }
}

static void an_excused_frame_is_overdue_only_after_a_second(void **state) {
    (void)state;
    watched_start((weft_config){0});
    weft_hitch_excuse();
    assert_int_equal(watch_status_now().overdue_ns, 1000000000);
    weft_frame();
    assert_int_equal(watch_status_now().overdue_ns, 100000);
}

// Root becomes nobody. The kernel then hides the process from itself until it says otherwise.
static int watch_as_ordinary_user(void) {
    if ((getuid() == 0 && setuid(65534) != 0) || prctl(PR_SET_DUMPABLE, 0) != 0) {
        return 77;
    }
    weft_init(NULL);
    if (weft_watch_start(NULL) == 0 || !strstr(weft_last_error(), "PR_SET_DUMPABLE")) {
        return 1;
    }
    weft_shutdown();
    prctl(PR_SET_DUMPABLE, 1);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    watched_start((weft_config){0});
    const seen_thread seen = see_reader(planted_read);
    watched_spawn(&subject, planted_compute);
    await_sighting(subject.track, WEFT_DOING_RUNNING, !watch_status_now().refusal[0]);
    return strcmp(seen.file, "pipe") != 0;
}

static void an_ordinary_user_can_watch(void **state) {
    watched_start((weft_config){0});
    watched_teardown(state);
    const pid_t child = fork();
    if (!child) {
        _exit(watch_as_ordinary_user());
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 77) {
        print_message("there is no other user to become\n");
        skip();
    }
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WATCHED_TEST(a_blocked_read_has_its_call_its_pipe_and_its_stack_through_libc),
        WATCHED_TEST(frames_that_need_the_frame_pointer_are_found_without_it),
        WATCHED_TEST(a_files_name_hides_the_home_folder),
        WATCHED_TEST(past_their_share_of_the_budget_new_files_have_no_names),
        WATCHED_TEST(working_spinning_and_sleeping_are_told_apart),
        WATCHED_TEST(a_thread_that_shares_its_core_is_seen_ready),
        WATCHED_TEST(a_hung_frame_is_in_a_save_from_another_thread_and_looks_grow_rare),
        WATCHED_TEST(explaining_a_hung_frame_collects_its_sightings),
        WATCHED_TEST(nothing_is_seen_of_a_frame_that_is_not_overdue_and_the_watcher_has_no_lane),
        WATCHED_TEST(after_a_frame_that_was_far_from_overdue_the_next_is_watched),
        WATCHED_TEST(an_excused_frame_is_overdue_only_after_a_second),
        WATCHED_TEST(an_ordinary_user_can_watch),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
