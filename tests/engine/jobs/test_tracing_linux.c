// The real kernel: planted sleeps, competitors and hot functions, on threads and on fibers.
// tests/system/test_system.sh runs this again as an ordinary user. The machine may be busy, so
// times are checked against the thread's own CPU clock, or only from one side.
#include "engine/jobs/job.h"

#include "query/cpu_time.h"
#include "query/flame.h"
#include "session/session.h"
#include "system/code.h"
#include "system/tracer.h"

#include <weft/explain.h>
#include <weft/system.h>

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define MS INT64_C(1000000)
// Keeps a loop, or makes the call before it one that returns here.
#define KEEP() __asm__ volatile("nop")

static cpu_set_t all_cores;
static atomic_bool competing;

static int start_weft(void **state) {
    (void)state;
    sched_getaffinity(0, sizeof all_cores, &all_cores);
    const int failed = weft_init(NULL);
    weft_thread_name("Main");
    return failed;
}

static int stop_weft(void **state) {
    (void)state;
    atomic_store(&competing, false);
    weft_shutdown();
    return sched_setaffinity(0, sizeof all_cores, &all_cores);
}

static weft_system_status system_status(void) {
    weft_system_status status;
    assert_int_equal(weft_system_status_get(&status), 0);
    return status;
}

static void start_or_skip(weft_system_config config) {
    if (weft_system_start(&config) != 0) {
        print_message("%s\n", weft_last_error());
        skip();
    }
    weft_symbols *symbols = config.sample_hz ? weft_symbols_open() : NULL;
    weft_symbols_close(symbols);
    if (config.sample_hz && !symbols) {
        print_message("libdw is not installed, or was left out of the build\n");
        skip();
    }
}

static weft_cpu_time cpu_time_of(const char *zone) {
    weft_cpu_time time;
    weft_collect();
    assert_int_equal(weft_cpu_time_get(zone, 0, &time), 0);
    return time;
}

static int64_t clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

// A leaf, which compilers give no frame.
__attribute__((no_sanitize("thread", "address", "undefined"))) static WEFT_OUT_OF_LINE void
planted_hot_function(void) {
    for (int i = 0; i < 400000; i++) {
        KEEP();
    }
}

static WEFT_OUT_OF_LINE void compute_for(int64_t ns) {
    for (const int64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;) {
        planted_hot_function();
    }
}

// Threads and processes started afterwards share the core.
static uint32_t keep_to_one_core(void) {
    cpu_set_t one;
    const int core = sched_getcpu();
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    return (uint32_t)core;
}

static void compete(void *unused) {
    (void)unused;
    weft_thread_name("Competitor");
    WEFT_ZONE("other", "compete");
    while (atomic_load(&competing)) {
    }
}

typedef struct pinned {
    weft_snapshot snapshot;
    weft_memory *memory;
} pinned;

static pinned pin_everything(void) {
    weft_collect();
    weft_session *session = weft_session_hold();
    pinned all = {.memory = &session->memory};
    weft_stacks_settle(&session->recorder.catalog.stacks);
    assert_true(weft_snapshot_pin(&all.snapshot, &session->history, (weft_range){0}));
    weft_session_let_go();
    return all;
}

static void a_planted_sleep_is_found(void **state) {
    (void)state;
    start_or_skip((weft_system_config){0});
    WEFT_BEGIN(zone, "game", "nap");
    weft_os_sleep_us(30000);
    WEFT_NEXT(zone, "game", "work");
    compute_for(20 * MS);
    WEFT_END(zone);
    const weft_cpu_time nap = cpu_time_of("game/nap"), work = cpu_time_of("game/work");
    // The timer runs from before the thread leaves its core, and it may be preempted in between.
    assert_true(nap.asleep_ns + nap.preempted_ns >= 25 * MS);
    assert_true(nap.asleep_ns > nap.on_cpu_ns);
    assert_true(work.on_cpu_ns >= 19 * MS && work.asleep_ns < work.on_cpu_ns);
    assert_int_equal(nap.untraced_ns + work.untraced_ns + system_status().lost, 0);
}

static void a_planted_competitor_is_found_and_explained(void **state) {
    (void)state;
    enum { SLOW_FRAME = 12 };
    const uint32_t core = keep_to_one_core();
    start_or_skip((weft_system_config){0});
    weft_os_thread rivals[3];
    int64_t computed = 0, elapsed = 0;
    for (int frame = 0; frame < 20; frame++, weft_frame()) {
        atomic_store(&competing, frame == SLOW_FRAME);
        for (size_t i = 0; frame == SLOW_FRAME && i < WEFT_COUNT_OF(rivals); i++) {
            assert_true(weft_os_thread_start(&rivals[i], compete, NULL, 0));
        }
        WEFT_ZONE("game", "update");
        computed -= clock_ns(CLOCK_THREAD_CPUTIME_ID);
        elapsed -= clock_ns(CLOCK_MONOTONIC);
        compute_for(frame == SLOW_FRAME ? 30 * MS : MS);
        elapsed += clock_ns(CLOCK_MONOTONIC);
        computed += clock_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(rivals); i++) {
        weft_os_thread_join(&rivals[i]);
    }
    const weft_cpu_time update = cpu_time_of("game/update");
    // A hypervisor's share of the core counts as time on it, but not on the thread's clock.
    assert_true(update.on_cpu_ns >= computed * 9 / 10);
    assert_true(update.preempted_ns >= (elapsed - computed) / 2 && update.preempted_ns >= 20 * MS);
    assert_true(cpu_time_of("other/compete").on_cpu_ns >= 10 * MS);
    assert_int_equal(system_status().threads, 1);

    weft_explanation explanation;
    assert_int_equal(weft_explain(SLOW_FRAME, &explanation, NULL, 0), 0);
    assert_non_null(strstr(explanation.text, "Main was in game/update [marked]"));
    assert_non_null(strstr(explanation.text, "preempted for "));

    pinned all = pin_everything();
    const weft_frame_info *slow = weft_snapshot_frame(&all.snapshot, SLOW_FRAME);
    weft_run_piece_list runs = {0};
    weft_run_pieces_of(
        &(weft_run_request){&all.snapshot, slow->begin, slow->end, .id = slow->track}, all.memory,
        &runs);
    assert_true(runs.count >= 3);
    for (size_t i = 0; i < runs.count; i++) {
        assert_int_equal(runs.items[i].run.how.core, core);
    }
    weft_array_release(all.memory, &runs);
    weft_snapshot_release(&all.snapshot);
}

// The samples inside `zone`, and in `*matching` those whose folded line holds `path`.
static uint64_t count_samples(const char *zone, const char *path, uint64_t *matching) {
    pinned all = pin_everything();
    weft_flame flame = {0};
    weft_buffer line = {.memory = all.memory};
    const weft_flame_request request = {.frames = weft_frames_all(&all.snapshot),
                                        .zone = weft_catalog_find_zone(all.snapshot.catalog, zone),
                                        .by_zone = true};
    assert_true(request.zone && weft_flame_make(&flame, all.memory, &request));
    *matching = 0;
    for (uint32_t node = 0; node < flame.nodes.count; node++) {
        line.bytes.count = 0;
        weft_flame_fold(&flame, all.snapshot.catalog, node, &line);
        *matching += strstr(weft_buffer_text(&line), path) ? flame.nodes.items[node].self : 0;
    }
    const uint64_t total = flame.nodes.items ? flame.nodes.items[0].total : 0;
    weft_buffer_release(&line);
    weft_flame_release(&flame, all.memory);
    weft_snapshot_release(&all.snapshot);
    return total;
}

static WEFT_OUT_OF_LINE void planted_caller(int64_t ns) {
    compute_for(ns);
    KEEP();
}

static WEFT_OUT_OF_LINE void other_caller(int64_t ns) {
    compute_for(ns);
    KEEP();
}

static void a_planted_hot_function_is_found_in_its_zone(void **state) {
    (void)state;
    start_or_skip((weft_system_config){.sample_hz = 1000});
    for (int frame = 0; frame < 10; frame++, weft_frame()) {
        WEFT_BEGIN(zone, "game", "hot");
        planted_caller(15 * MS);
        WEFT_NEXT(zone, "game", "warm");
        other_caller(5 * MS);
        WEFT_END(zone);
    }
    uint64_t matching;
    const uint64_t hot =
        count_samples("game/hot", ";planted_caller;compute_for;planted_hot_function", &matching);
    assert_in_range(hot, 100, cpu_time_of("game/hot").on_cpu_ns / MS + 12);
    assert_true(matching >= hot * 8 / 10);
    assert_in_range(count_samples("game/warm", "planted_caller", &matching), 25, hot);
    assert_int_equal(matching, 0);
}

static void child_job(void *unused) {
    (void)unused;
    other_caller(4 * MS);
    KEEP();
}

static void parent_job(void *unused) {
    (void)unused;
    WEFT_ZONE_WITH_STACK("ai", "plan");
    for (int turn = 0; turn < 8; turn++) {
        planted_caller(4 * MS);
        job child = {.name = "child", .function = child_job};
        job_run(&child, 1);
    }
}

static void samples_are_right_on_fibers_that_wait_and_migrate(void **state) {
    (void)state;
    start_or_skip((weft_system_config){.sample_hz = 2000});
    job_system_start(3);
    job parents[4];
    for (size_t i = 0; i < WEFT_COUNT_OF(parents); i++) {
        parents[i] = (job){.name = "parent", .function = parent_job};
    }
    job_run(parents, WEFT_COUNT_OF(parents));
    job_system_stop();
    uint64_t matching;
    const uint64_t planning = count_samples(
        "ai/plan", ";parent_job;planted_caller;compute_for;planted_hot_function", &matching);
    assert_true(planning >= 150 && matching >= planning * 8 / 10);
    count_samples("ai/plan", "child_job", &matching);
    assert_int_equal(matching, 0);
    const uint64_t children = count_samples(
        "jobs/child", ";child_job;other_caller;compute_for;planted_hot_function", &matching);
    assert_true(children >= 150 && matching >= children * 8 / 10);
    count_samples("jobs/child", "parent_job", &matching);
    assert_int_equal(matching, 0);
    // A fiber's stack ends where it began: neither its worker's frames nor rubbish lie beyond.
    count_samples("jobs/child", "jobs/child;make_fcontext;", &matching);
    assert_true(matching >= children * 8 / 10);
}

static void cores_show_another_process_or_the_refusal_names_the_setting(void **state) {
    (void)state;
    const uint32_t core = keep_to_one_core();
    start_or_skip((weft_system_config){.cores = true});
    const weft_system_status status = system_status();
    if (!status.cores) {
        print_message("%s\n", status.refusal);
        assert_non_null(strstr(status.refusal, "kernel.perf_event_paranoid"));
        assert_true(status.running && status.threads == 1);
        return;
    }
    const pid_t child = fork();
    if (!child) {
        prctl(PR_SET_NAME, "planted-rival");
        compute_for(40 * MS);
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    pinned all = pin_everything();
    weft_run_piece_list runs = {0};
    weft_run_pieces_of(
        &(weft_run_request){&all.snapshot, 0, INT64_MAX, .is_core = true, .id = core}, all.memory,
        &runs);
    int64_t rival_ns = 0, own_ns = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const weft_run *run = &runs.items[i].run;
        const char *name = weft_occupant_name(&all.snapshot, run->how);
        rival_ns += strcmp(name, "planted-rival") == 0 ? run->end - run->begin : 0;
        own_ns += strcmp(name, "Main") == 0 ? run->end - run->begin : 0;
    }
    assert_true(rival_ns >= 30 * MS && own_ns > 0);
    weft_array_release(all.memory, &runs);
    weft_snapshot_release(&all.snapshot);
}

static void ignore_record(void *lost, const weft_trace_record *record) {
    ((uint64_t *)lost)[0] += record->kind == WEFT_TRACE_LOST ? record->count : 0;
    ((uint64_t *)lost)[1] += record->kind == WEFT_TRACE_THREAD && !record->state;
}

static void doze(int times) {
    prctl(PR_SET_TIMERSLACK, 1);
    struct rusage before, now;
    getrusage(RUSAGE_THREAD, &before);
    for (now = before; now.ru_nvcsw - before.ru_nvcsw < times; getrusage(RUSAGE_THREAD, &now)) {
        weft_os_sleep_us(20);
    }
}

// A ring holds 2,730 switches, and here nothing reads it.
static void a_ring_that_overflows_says_how_much_was_lost(void **state) {
    (void)state;
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_tracer *tracer = weft_tracer_open(&memory, 0);
    if (!tracer) {
        print_message("%s\n", weft_last_error());
        skip();
        return;
    }
    uint64_t seen[2] = {0};
    assert_int_equal(tracer->follow(tracer, weft_os_thread_id()), WEFT_FOLLOWING);
    doze(1600);
    tracer->read(tracer, ignore_record, seen);
    assert_int_equal(seen[1], 1);
    doze(1);
    tracer->read(tracer, ignore_record, seen);
    assert_true(seen[0] >= 2 * 1600 - 2730);
    tracer->close(tracer);
    assert_int_equal(memory.used, 0);
}

static void with_no_frames_the_rings_are_still_read(void **state) {
    (void)state;
    start_or_skip((weft_system_config){0});
    doze(700);
    for (int tries = 0; !system_status().switches; tries++) {
        assert_true(tries < 30000);
        weft_os_sleep_us(1000);
    }
}

// In a child process, since a filter cannot be taken off. Returns its exit status.
static int run_refused(int error, const char *advice) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules})) {
        return 77;
    }
    if (start_weft(NULL) != 0) {
        return 1;
    }
    const bool refused = weft_system_start(&(weft_system_config){.sample_hz = 1000}) == -1 &&
                         strstr(weft_last_error(), advice) && !strchr(weft_last_error(), '\n');
    print_message("%s\n", weft_last_error());
    {
        WEFT_ZONE("game", "update");
        compute_for(MS);
    }
    weft_frame();
    weft_cpu_time time;
    const weft_system_status status = system_status();
    return !(refused && !status.running && strstr(status.refusal, advice) &&
             weft_cpu_time_get("game/update", 0, &time) == 0 && time.untraced_ns >= MS);
}

static void a_refusal_says_what_allows_it_and_the_rest_works(void **state) {
    (void)state;
    static const struct {
        int error;
        const char *advice;
    } refusals[] = {{EACCES, "kernel.perf_event_paranoid"},
                    {EPERM, "--cap-add PERFMON"},
                    {ENOSYS, "CONFIG_PERF_EVENTS"},
                    {EMFILE, "ulimit -n"}};
    for (size_t i = 0; i < WEFT_COUNT_OF(refusals); i++) {
        fflush(stdout);
        const pid_t child = fork();
        if (!child) {
            _exit(run_refused(refusals[i].error, refusals[i].advice));
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == 77) {
            print_message("this system has no seccomp filters\n");
            skip();
        }
        assert_int_equal(status, 0);
    }
}

static void a_child_of_fork_can_go_on_marking_frames(void **state) {
    (void)state;
    start_or_skip((weft_system_config){0});
    const pid_t child = fork();
    if (!child) {
        signal(SIGSEGV, SIG_DFL);
        weft_frame();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int lowest_free_descriptor(void) {
    const int descriptor = dup(0);
    close(descriptor);
    return descriptor;
}

static void mark_until_told(void *unused) {
    (void)unused;
    while (atomic_load(&competing)) {
        WEFT_ZONE_WITH_STACK("job", "work");
        weft_os_sleep_us(100);
    }
}

static void starting_and_stopping_among_threads_leaves_nothing_open(void **state) {
    (void)state;
    const int descriptor = lowest_free_descriptor();
    for (uint32_t round = 0; round < 12; round++) {
        weft_os_thread thread;
        start_or_skip((weft_system_config){.sample_hz = round % 3 * 2000, .cores = round & 1});
        atomic_store(&competing, true);
        assert_true(weft_os_thread_start(&thread, mark_until_told, NULL, 0));
        compute_for(MS);
        weft_frame();
        if (round % 4 == 1) {
            weft_system_stop();
        } else if (round % 4 == 3) {
            weft_shutdown();
            assert_int_equal(lowest_free_descriptor(), descriptor);
            assert_int_equal(weft_init(NULL), 0);
        }
        atomic_store(&competing, false);
        weft_os_thread_join(&thread);
    }
}

#define KERNEL_TEST(test) cmocka_unit_test_setup_teardown(test, start_weft, stop_weft)

int main(void) {
    const struct CMUnitTest tests[] = {
        KERNEL_TEST(a_planted_sleep_is_found),
        KERNEL_TEST(a_planted_competitor_is_found_and_explained),
        KERNEL_TEST(a_planted_hot_function_is_found_in_its_zone),
        KERNEL_TEST(samples_are_right_on_fibers_that_wait_and_migrate),
        KERNEL_TEST(cores_show_another_process_or_the_refusal_names_the_setting),
        KERNEL_TEST(a_ring_that_overflows_says_how_much_was_lost),
        KERNEL_TEST(with_no_frames_the_rings_are_still_read),
        cmocka_unit_test(a_refusal_says_what_allows_it_and_the_rest_works),
        KERNEL_TEST(a_child_of_fork_can_go_on_marking_frames),
        KERNEL_TEST(starting_and_stopping_among_threads_leaves_nothing_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
