// Windows' threads, fibers, DLLs and clock.
#include "tests/profiler/support/scripted.h"

#include "base/error.h"
#include "base/os.h"
#include "base/win32.h"

#include <wchar.h>

static void run_on_new_thread(LPTHREAD_START_ROUTINE function) {
    HANDLE thread = CreateThread(NULL, 0, function, NULL, 0, NULL);
    assert_int_equal(WaitForSingleObject(thread, 60000), WAIT_OBJECT_0);
    CloseHandle(thread);
}

static DWORD WINAPI exit_inside_a_zone(void *unused) {
    (void)unused;
    weft_fail("the other thread's");
    weft_zone_begin(&(weft_source){.channel = "c", .name = "left open"});
    ExitThread(0);
}

static void a_thread_that_the_c_library_never_saw_is_seen_to_exit(void **state) {
    (void)state;
    weft_fail("this thread's");
    run_on_new_thread(exit_inside_a_zone);
    assert_string_equal(weft_last_error(), "this thread's");
    assert_int_equal(problem_count("thread_exit_in_zone", "left open"), 1);
}

static void *thread_as_fiber;
static weft_zone outer;

static void WINAPI begin_outer_zone(void *unused) {
    (void)unused;
    outer = weft_zone_begin(&(weft_source){.channel = "c", .name = "outer"});
    SwitchToFiber(thread_as_fiber);
}

static DWORD WINAPI record_first_on_a_fiber(void *unused) {
    (void)unused;
    thread_as_fiber = ConvertThreadToFiber(NULL);
    void *fiber = CreateFiber(0, begin_outer_zone, NULL);
    SwitchToFiber(fiber);
    DeleteFiber(fiber);
    at(70);
    weft_zone_end(outer);
    return 0;
}

static void deleting_a_fiber_is_not_the_exit_of_its_thread(void **state) {
    (void)state;
    run_on_new_thread(record_first_on_a_fiber);
    assert_int_equal(stats_of("c/outer").time.total_ns, 70);
    assert_int_equal(status_now().problems, 0);
}

static DWORD code_after_zone;

static DWORD WINAPI record_after_a_failure(void *unused) {
    (void)unused;
    SetLastError(ERROR_DISK_FULL);
    WEFT_BEGIN(zone, "c", "between a call and its check");
    WEFT_END(zone);
    code_after_zone = GetLastError();
    return 0;
}

static void a_zone_leaves_the_last_error_alone(void **state) {
    (void)state;
    run_on_new_thread(record_after_a_failure);
    assert_int_equal(code_after_zone, ERROR_DISK_FULL);
}

static void note_affinity(void *mask) {
    *(DWORD_PTR *)mask = SetThreadAffinityMask(GetCurrentThread(), *(DWORD_PTR *)mask);
}

static void a_thread_starts_on_the_chosen_cpus_or_not_at_all(void **state) {
    (void)state;
    DWORD_PTR allowed, present;
    weft_os_thread thread;
    assert_true(GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present));
    DWORD_PTR lowest = allowed & (0 - allowed), seen = lowest;
    assert_true(weft_os_thread_start(&thread, note_affinity, &seen, lowest | ~allowed));
    weft_os_thread_join(&thread);
    assert_int_equal(seen, lowest);
    if (~allowed) {
        assert_false(weft_os_thread_start(&thread, note_affinity, NULL, ~allowed));
        assert_non_null(strstr(weft_last_error(), "the chosen CPUs"));
    }
}

static void the_counter_converts_without_overflow_after_a_century(void **state) {
    (void)state;
    LARGE_INTEGER rate;
    QueryPerformanceFrequency(&rate);
    const uint64_t century = UINT64_C(3155760000);
    assert_int_equal(weft_win32_counter_ns(century * (uint64_t)rate.QuadPart),
                     century * 1000000000);
}

static HMODULE library;
static HANDLE recorded, unloaded;

#define EXPORTED(name) ((__typeof__(&(name)))(void (*)(void))GetProcAddress(library, #name))

static DWORD WINAPI record_in_library(void *outlive_it) {
    EXPORTED(weft_zone_begin)(&(weft_source){.channel = "c", .name = "in a DLL"});
    SetEvent(recorded);
    return outlive_it ? WaitForSingleObject(unloaded, INFINITE) : 0;
}

static void the_dll_sees_threads_exit_and_may_be_unloaded_before_they_do(void **state) {
    (void)state;
    wchar_t path[MAX_PATH + 20];
    GetModuleFileNameW(NULL, path, MAX_PATH);
    wmemcpy(wcsrchr(path, L'\\'), L"\\shared\\weft.dll", sizeof "\\shared\\weft.dll");
    recorded = CreateEventW(NULL, FALSE, FALSE, NULL);
    unloaded = CreateEventW(NULL, FALSE, FALSE, NULL);
    for (int load = 0; load < 2; load++) {
        assert_non_null(library = LoadLibraryW(path));
        assert_null(GetProcAddress(library, "weft_mutex_lock"));
        assert_int_equal(EXPORTED(weft_init)(NULL), 0);
        HANDLE survivor = CreateThread(NULL, 0, record_in_library, &library, 0, NULL);
        WaitForSingleObject(recorded, INFINITE);
        run_on_new_thread(record_in_library);
        ResetEvent(recorded);
        weft_status status;
        EXPORTED(weft_collect)();
        assert_int_equal(EXPORTED(weft_status_get)(&status), 0);
        assert_int_equal(status.problems, 1);
        EXPORTED(weft_shutdown)();
        FreeLibrary(library);
        assert_null(GetModuleHandleW(path));
        SetEvent(unloaded);
        assert_int_equal(WaitForSingleObject(survivor, 60000), WAIT_OBJECT_0);
        CloseHandle(survivor);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_thread_that_the_c_library_never_saw_is_seen_to_exit),
        SCRIPTED_TEST(deleting_a_fiber_is_not_the_exit_of_its_thread),
        SCRIPTED_TEST(a_zone_leaves_the_last_error_alone),
        cmocka_unit_test(a_thread_starts_on_the_chosen_cpus_or_not_at_all),
        cmocka_unit_test(the_counter_converts_without_overflow_after_a_century),
        cmocka_unit_test(the_dll_sees_threads_exit_and_may_be_unloaded_before_they_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
