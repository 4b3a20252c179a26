// The watcher must not disturb its host: its blocked calls, handlers, masks, stacks or children.
#include "tests/profiler/support/sighted.h"
#include "tests/profiler/support/watched.h"

#include "system/loader.h"
#include "system/probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static watched_thread subject;

static WEFT_OUT_OF_LINE void planted_compute(void) {
    for (volatile uint64_t sum = 0;
         !atomic_load_explicit(&watched_release, memory_order_relaxed);) {
        sum = sum * 3 + 1;
    }
}

// ---- Blocked calls ---------------------------------------------------------------------------

enum { WAITERS = 8, WAIT_NS = 50000 };
static _Atomic uint64_t waits, disturbed, some_waiter;

// None of these is restarted after a handler. Returns whether it timed out.
static bool wait_in_call(unsigned which, int poller, sem_t *never) {
    struct timespec span = {0, WAIT_NS}, until;
    sigset_t signals;
    sigemptyset(&signals);
    switch (which % 32) {
    case 0:
        return poll(NULL, 0, 1) == 0;
    case 1:
        return epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0;
    }
    switch (which % 5) {
    case 0:
        return nanosleep(&span, NULL) == 0;
    case 1:
        return ppoll(NULL, 0, &span, &signals) == 0;
    case 2:
        return select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_NS / 1000}) == 0;
    case 3:
        sigaddset(&signals, SIGUSR1);
        return sigtimedwait(&signals, NULL, &span) < 0 && errno == EAGAIN;
    default:
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + WAIT_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + WAIT_NS) % 1000000000;
        return sem_clockwait(never, CLOCK_MONOTONIC, &until) < 0 && errno == ETIMEDOUT;
    }
}

// The work is short, so that the thread is often entering a call just as it is seen running.
static void work_and_wait(void) {
    const int poller = epoll_create1(0);
    sem_t never;
    sem_init(&never, 0, 0);
    atomic_store(&some_waiter, weft_os_thread_id());
    for (uint64_t random = sighted_thread(); !atomic_load(&watched_release); waits++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        const uint64_t until = weft_os_monotonic_ns() + (random >> 48);
        while (weft_os_monotonic_ns() < until) {
        }
        const bool timed_out = wait_in_call((unsigned)(random >> 24), poller, &never);
        disturbed += !timed_out || weft_os_monotonic_ns() - until < WAIT_NS;
    }
    close(poller);
}

// In the frame that has just ended.
static size_t count_running_stacks(void) {
    weft_snapshot snapshot = {0};
    weft_sighting_list list = {0};
    weft_history *history = live_history();
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){.max_frames = 1}));
    assert_true(weft_sightings_list(weft_frames_latest(&snapshot, 1), history->memory, &list));
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        count += list.items[i].doing == WEFT_DOING_RUNNING && list.items[i].stack;
    }
    weft_array_release(history->memory, &list);
    weft_snapshot_release(&snapshot);
    return count;
}

static void no_wait_is_cut_short_though_a_plain_signal_would_do_it(void **state) {
    (void)state;
    watched_start((weft_config){0});
    watched_skip_without_running_stacks();
    static watched_thread waiters[WAITERS];
    for (int i = 0; i < WAITERS; i++) {
        watched_spawn(&waiters[i], work_and_wait);
    }
    const char *wanted = getenv("WEFT_STRESS_STACKS");
    const size_t enough = wanted ? strtoul(wanted, NULL, 10) : 100;
    size_t stacks = 0;
    while (stacks < enough) {
        watched_pause();
        weft_frame();
        const size_t more = count_running_stacks();
        if (more) {
            watched_renew_patience();
        }
        stacks += more;
    }
    print_message("%zu stacks among %llu waits\n", stacks, (unsigned long long)waits);
    assert_int_equal(disturbed, 0);

    // The same handler, sent its signal at once when the thread is seen running.
    weft_sleep asleep;
    int sent = 0;
    for (int tries = 1; !disturbed; tries++) {
        if (weft_probe_thread(some_waiter, &asleep) == WEFT_PROBE_AWAKE) {
            syscall(SYS_tgkill, getpid(), (pid_t)some_waiter, SIGURG);
            sent++;
        }
        if (tries % 1000 == 0) {
            watched_pause();
        }
    }
    print_message("a plain signal disturbed a wait, by number %d\n", sent);
    atomic_store(&watched_release, true);
    for (int i = 0; i < WAITERS; i++) {
        pthread_join(waiters[i].handle, NULL);
    }
}

// ---- Handlers and masks ----------------------------------------------------------------------

static atomic_int host_signals;

static void count_host_signal(int number) {
    (void)number;
    host_signals++;
}

static void (*current_handler(void))(int) {
    struct sigaction action;
    sigaction(SIGURG, NULL, &action);
    return action.sa_handler;
}

// Until the watcher has had many chances to interrupt it, and the kernel many ticks.
static void watch_subject_work(void) {
    clockid_t clock;
    struct timespec used;
    pthread_getcpuclockid(subject.handle, &clock);
    await_sighting(subject.track, WEFT_DOING_RUNNING, false);
    do {
        watched_pause();
        weft_frame();
        clock_gettime(clock, &used);
    } while (!used.tv_sec && used.tv_nsec < 60000000);
}

static void assert_subject_had_no_stack(void) {
    seen_thread seen;
    assert_false(find_sighting(live_history(), subject.track, WEFT_DOING_RUNNING, true, &seen));
}

static void assert_host_handler_is_left_alone(void) {
    watched_spawn(&subject, planted_compute);
    watch_subject_work();
    watched_join(&subject);
    assert_non_null(strstr(watch_status_now().refusal, "its own use for SIGURG"));
    assert_int_equal(host_signals, 0);
    weft_shutdown();
    assert_true(current_handler() == count_host_signal);
    signal(SIGURG, SIG_DFL);
}

static void a_handler_of_the_hosts_is_never_called_or_replaced(void **state) {
    (void)state;
    watched_start((weft_config){0});
    watched_skip_without_running_stacks();
    assert_true(current_handler() != SIG_DFL);
    weft_shutdown();
    assert_true(current_handler() == SIG_DFL);

    signal(SIGURG, count_host_signal);
    watched_start((weft_config){0});
    assert_host_handler_is_left_alone();

    watched_start((weft_config){0});
    signal(SIGURG, count_host_signal);
    assert_host_handler_is_left_alone();
}

static void with_an_io_uring_open_no_thread_is_interrupted(void **state) {
    (void)state;
    enum { IO_URING_SETUP = 425 };
    watched_start((weft_config){0});
    watched_skip_without_running_stacks();
    const int ring = (int)syscall(IO_URING_SETUP, 1L, (uint64_t[15]){0});
    if (ring < 0) {
        print_message("io_uring is not allowed here\n");
        skip();
    }
    while (!strstr(watch_status_now().refusal, "io_uring")) {
        watched_pause();
        weft_frame();
    }
    watched_spawn(&subject, planted_compute);
    watch_subject_work();
    watched_join(&subject);
    assert_subject_had_no_stack();
    close(ring);
}

static atomic_bool as_expected;

static void compute_with_signals_blocked(void) {
    sigset_t all, pending;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    atomic_store(&as_expected, true);
    planted_compute();
    sigpending(&pending);
    atomic_store(&as_expected, !sigismember(&pending, SIGURG));
}

static void a_thread_that_blocks_signals_has_none_left_pending(void **state) {
    (void)state;
    watched_start((weft_config){0});
    assert_int_equal(weft_watch_start(&(weft_watch_config){.overdue_ms = 1e6}), 0);
    atomic_store(&as_expected, false);
    watched_spawn(&subject, compute_with_signals_blocked);
    while (!atomic_load(&as_expected)) {
        watched_pause();
    }
    assert_int_equal(weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1}), 0);
    watch_subject_work();
    watched_join(&subject);
    assert_true(atomic_load(&as_expected));
}

static void compute_and_keep_alternate_stack(void) {
    stack_t before, after;
    sigaltstack(NULL, &before);
    { WEFT_ZONE("test", "mark"); }
    planted_compute();
    sigaltstack(NULL, &after);
    atomic_store(&as_expected, before.ss_sp == after.ss_sp && before.ss_size != 1 << 20);
}

static void with_no_signal_there_is_no_handler_and_no_alternate_stack(void **state) {
    (void)state;
    watched_start((weft_config){0});
    const weft_watch_config config = {.overdue_ms = 0.1, .no_signal = true};
    assert_int_equal(weft_watch_start(&config), 0);
    watched_spawn(&subject, compute_and_keep_alternate_stack);
    watch_subject_work();
    watched_join(&subject);
    assert_true(atomic_load(&as_expected));
    assert_true(current_handler() == SIG_DFL);
    assert_subject_had_no_stack();
}

// ---- Stacks ----------------------------------------------------------------------------------

enum { PAINT = 0xa5 };
static unsigned char painted[256 << 10];
static size_t host_stack_size;
static atomic_bool watcher_is_back;

static size_t bytes_unpainted(size_t size) {
    size_t first = 0;
    while (first < size && painted[first] == PAINT) {
        first++;
    }
    return size - first;
}

// It began before the watcher did, so only this mark can make it ready.
static void await_watcher_and_mark(void) {
    for (bool last = false; !last; weft_os_sleep_us(1000)) {
        last = atomic_load(&watcher_is_back);
        WEFT_ZONE("test", "mark");
    }
}

static void spawn_before_watcher(void (*body)(void)) {
    weft_watch_stop();
    memset(painted, PAINT, sizeof painted);
    atomic_store(&watcher_is_back, false);
    atomic_store(&as_expected, false);
    watched_spawn(&subject, body);
    while (!atomic_load(&as_expected)) {
        watched_pause();
    }
    assert_int_equal(weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1}), 0);
    atomic_store(&watcher_is_back, true);
}

static void compute_on_unmarked_fiber(void) {
    ucontext_t thread, fiber;
    atomic_store(&as_expected, true);
    await_watcher_and_mark();
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = painted, .ss_size = sizeof painted};
    fiber.uc_link = &thread;
    makecontext(&fiber, planted_compute, 0);
    swapcontext(&thread, &fiber);
}

static void a_fibers_stack_is_read_and_never_written(void **state) {
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    print_message("a sanitizer has its own use for stacks\n");
    skip();
#endif
    watched_start((weft_config){0});
    watched_skip_without_names();
    watched_skip_without_running_stacks();
    spawn_before_watcher(compute_on_unmarked_fiber);
    while (strcmp(await_sighting(subject.track, WEFT_DOING_RUNNING, true).stack, "compute") != 0) {
    }
    watched_join(&subject);
    assert_in_range(bytes_unpainted(sizeof painted), 1, 256); // a signal takes over 1,000
}

static void compute_with_own_alternate_stack(void) {
    stack_t earlier, after;
    sigaltstack(&(stack_t){.ss_sp = painted, .ss_size = host_stack_size}, &earlier);
    atomic_store(&as_expected, true);
    await_watcher_and_mark();
    planted_compute();
    sigaltstack(&earlier, &after);
    atomic_store(&as_expected, after.ss_sp == painted && after.ss_size == host_stack_size);
}

static void the_hosts_alternate_stack_stays_and_is_used_only_if_roomy(void **state) {
    (void)state;
    watched_start((weft_config){0});
    watched_skip_without_running_stacks();
    host_stack_size = 8192;
    spawn_before_watcher(compute_with_own_alternate_stack);
    watch_subject_work();
    watched_join(&subject);
    assert_true(atomic_load(&as_expected));
    assert_subject_had_no_stack();
    assert_int_equal(bytes_unpainted(host_stack_size), 0);

    host_stack_size = sizeof painted;
    spawn_before_watcher(compute_with_own_alternate_stack);
    await_sighting(subject.track, WEFT_DOING_RUNNING, true);
    watched_join(&subject);
    assert_true(atomic_load(&as_expected));
}

// ---- Children --------------------------------------------------------------------------------

static atomic_bool in_loader, may_leave_loader;

static int dawdle_in_loader(struct dl_phdr_info *module, size_t size, void *context) {
    (void)module, (void)size, (void)context;
    atomic_store(&in_loader, true);
    while (!atomic_load(&may_leave_loader)) {
        weft_os_sleep_us(1000);
    }
    weft_os_sleep_us(20000);
    return 1;
}

static void visit_loader(void *unused) {
    weft_loader_visit(dawdle_in_loader, unused);
}

static void a_child_can_load_a_library_though_weft_was_reading_the_loaders_list(void **state) {
    (void)state;
    weft_os_thread visitor;
    assert_true(weft_os_thread_start(&visitor, visit_loader, NULL, 0));
    while (!atomic_load(&in_loader)) {
        weft_os_sleep_us(1000);
    }
    atomic_store(&may_leave_loader, true);
    const pid_t child = fork();
    if (!child) {
        alarm(20);
        _exit(!dlopen("libresolv.so.2", RTLD_NOW));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    weft_os_thread_join(&visitor);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WATCHED_TEST(no_wait_is_cut_short_though_a_plain_signal_would_do_it),
        WATCHED_TEST(a_handler_of_the_hosts_is_never_called_or_replaced),
        WATCHED_TEST(with_an_io_uring_open_no_thread_is_interrupted),
        WATCHED_TEST(a_thread_that_blocks_signals_has_none_left_pending),
        WATCHED_TEST(with_no_signal_there_is_no_handler_and_no_alternate_stack),
        WATCHED_TEST(a_fibers_stack_is_read_and_never_written),
        WATCHED_TEST(the_hosts_alternate_stack_stays_and_is_used_only_if_roomy),
        cmocka_unit_test(a_child_can_load_a_library_though_weft_was_reading_the_loaders_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
