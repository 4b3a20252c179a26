// What the watcher sees of real threads on Windows, and the CPU times that go with it.
#include "tests/profiler/support/sighted.h"
#include "tests/profiler/support/watched.h"

#include "base/thread_usage.h"
#include "base/win32.h"
#include "query/thread_usage.h"
#include "session/session.h"
#include "system/code.h"

#include <weft/explain.h>

#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static watched_thread subject;
static HANDLE event;
static CRITICAL_SECTION section;
static _Atomic DWORD wait_result;

static WEFT_OUT_OF_LINE void planted_wait(void) {
    wait_result = WaitForMultipleObjectsEx(1, &event, FALSE, INFINITE, TRUE);
}

static int planted_compare(const void *a, const void *b) {
    planted_wait();
    return *(const int *)a - *(const int *)b;
}

static WEFT_OUT_OF_LINE void planted_sort(void) {
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, planted_compare);
    KEEP_FRAME();
}

static void a_wait_has_its_call_and_its_stack_and_does_not_end_early(void **state) {
    (void)state;
    watched_start((weft_config){0});
    event = CreateEventW(NULL, TRUE, FALSE, NULL);
    wait_result = WAIT_FAILED;
    watched_spawn(&subject, planted_sort);
    const seen_thread seen = await_sighting(subject.track, WEFT_DOING_POLLING, true);
    const DWORD before = wait_result;
    SetEvent(event);
    watched_join(&subject);
    CloseHandle(event);
    assert_int_equal(before, WAIT_FAILED);
    assert_int_equal(wait_result, WAIT_OBJECT_0);
    assert_string_equal(seen.call, "WaitForMultipleObjects");
    assert_string_equal(seen.stack, "sort;compare;wait");
    assert_true(seen.reaches_start);
}

// Before it is in the function that a test wants, a thread may be seen elsewhere.
static seen_thread await_stack(uint32_t track, weft_doing doing, const char *stack) {
    seen_thread seen;
    do {
        seen = await_sighting(track, doing, true);
    } while (strcmp(seen.stack, stack) != 0);
    return seen;
}

static WEFT_OUT_OF_LINE void planted_enter(void) {
    EnterCriticalSection(&section);
    LeaveCriticalSection(&section);
    KEEP_FRAME();
}

static void a_wait_for_a_lock_is_one_for_another_thread(void **state) {
    (void)state;
    watched_start((weft_config){0});
    InitializeCriticalSection(&section);
    EnterCriticalSection(&section);
    watched_spawn(&subject, planted_enter);
    const seen_thread seen = await_stack(subject.track, WEFT_DOING_AWAITING, "enter");
    LeaveCriticalSection(&section);
    watched_join(&subject);
    DeleteCriticalSection(&section);
    assert_string_equal(seen.call, "a lock or a condition");
}

static WEFT_OUT_OF_LINE void planted_work(void) {
    while (!watched_release) {
    }
}

static WEFT_OUT_OF_LINE void planted_spin(void) {
    while (!watched_release) {
        YieldProcessor();
    }
}

static void *thread_as_fiber;

static WEFT_OUT_OF_LINE void WINAPI planted_fiber(void *unused) {
    (void)unused;
    planted_work();
    SwitchToFiber(thread_as_fiber);
    KEEP_FRAME();
}

static void work_on_a_fiber(void) {
    thread_as_fiber = ConvertThreadToFiber(NULL);
    void *fiber = CreateFiber(1 << 16, planted_fiber, NULL);
    SwitchToFiber(fiber);
    DeleteFiber(fiber);
    ConvertFiberToThread();
}

static void running_threads_have_stacks_on_fibers_too(void **state) {
    (void)state;
    watched_start((weft_config){0});
    watched_spawn(&subject, work_on_a_fiber);
    const seen_thread working = await_stack(subject.track, WEFT_DOING_RUNNING, "fiber;work");
    watched_join(&subject);
    watched_spawn(&subject, planted_spin);
    const seen_thread spinning = await_stack(subject.track, WEFT_DOING_SPINNING, "spin");
    watched_join(&subject);
    assert_false(working.reaches_start);
    assert_true(spinning.reaches_start);
}

static WEFT_OUT_OF_LINE void planted_nap(uint64_t sightings) {
    while (watch_status_now().sightings < sightings) {
        Sleep(100);
    }
    KEEP_FRAME();
}

static void explain_names_the_call_and_the_function_of_a_slow_frame(void **state) {
    (void)state;
    assert_int_equal(weft_init(NULL), 0);
    for (int frame = 0; frame < 40; frame++) {
        WEFT_ZONE("game", "tick");
        weft_frame();
    }
    assert_int_equal(weft_watch_start(NULL), 0);
    weft_frame();
    {
        WEFT_ZONE("io", "load");
        planted_nap(watch_status_now().sightings + 12);
    }
    weft_frame();
    weft_explanation found;
    weft_cause cause;
    assert_int_equal(weft_explain(41, &found, &cause, 1), 0);
    assert_string_equal(cause.name, "load");
    assert_int_equal(cause.state, WEFT_THREAD_ASLEEP);
    assert_string_equal(cause.call, "Sleep");
    assert_string_equal(cause.function, "planted_nap");
}

static void a_frame_has_its_threads_cpu_time_and_the_hosts_error_is_kept(void **state) {
    (void)state;
    uint64_t began, now;
    weft_snapshot snapshot = {0};
    weft_usage_list readings = {0};
    assert_int_equal(weft_init(NULL), 0);
    WEFT_ZONE("game", "tick");
    assert_true(weft_os_thread_cpu_ns(weft_os_thread_id(), &began));
    do {
        assert_true(weft_os_thread_cpu_ns(weft_os_thread_id(), &now));
    } while (now - began < 60000000);
    weft_frame();
    weft_history *history = live_history();
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    assert_true(weft_usage_add(weft_frames_all(&snapshot), history->memory, &readings));
    assert_int_equal(readings.count, 1);
    assert_true(readings.items[0].cpu_ns >= 60000000);
    assert_int_equal(readings.items[0].step_ns, 20000000);
    weft_array_release(history->memory, &readings);
    weft_snapshot_release(&snapshot);

    SetLastError(ERROR_DISK_FULL);
    assert_false(weft_os_thread_cpu_ns(0xfffffff0, &now));
    assert_int_equal(GetLastError(), ERROR_DISK_FULL);
}

static void keep_library(void *name, const weft_source *source) {
    snprintf(name, 64, "%s", source->function ? source->function : source->name);
}

static void a_library_is_known_from_its_loading_to_its_unloading(void **state) {
    (void)state;
    char name[64];
    weft_symbols *symbols = weft_symbols_open();
    HMODULE library = LoadLibraryW(L"version.dll");
    const uint64_t address = (uintptr_t)GetProcAddress(library, "VerQueryValueW") + 1;
    weft_symbols_name(symbols, address, keep_library, name);
    assert_string_equal(name, "version.dll");
    FreeLibrary(library);
    weft_symbols_refresh(symbols);
    weft_symbols_name(symbols, address, keep_library, name);
    assert_string_equal(name, "[unknown]");
    weft_symbols_close(symbols);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WATCHED_TEST(a_wait_has_its_call_and_its_stack_and_does_not_end_early),
        WATCHED_TEST(a_wait_for_a_lock_is_one_for_another_thread),
        WATCHED_TEST(running_threads_have_stacks_on_fibers_too),
        WATCHED_TEST(explain_names_the_call_and_the_function_of_a_slow_frame),
        WATCHED_TEST(a_frame_has_its_threads_cpu_time_and_the_hosts_error_is_kept),
        cmocka_unit_test(a_library_is_known_from_its_loading_to_its_unloading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
