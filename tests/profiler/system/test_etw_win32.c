// Windows's tracer against a fake of Event Tracing for Windows. Times are in microseconds.
#include "tests/profiler/support/fake_etw.h"
#include "tests/profiler/support/fake_tracer.h"

#include <stdio.h>

enum { GAME = 100, WORKER = 104, OTHER = 900, SYSTEM_THREAD = 8, IDLE = 0, SPARE_CORE = 300 };
enum { STARTED = 1, LISTED = 3, BY_DPC = 1, STACK_SWAPPED_OUT = 2 };

static weft_memory memory;
static weft_tracer *tracer;
static char told[4096];

static int reset(void **state) {
    (void)state;
    fake_etw_reset();
    weft_memory_init(&memory, NULL, 4 << 20);
    tracer = NULL;
    return 0;
}

static void open_tracer(void) {
    tracer = weft_etw_open(&fake_etw_api, &memory, 0);
    assert_non_null(tracer);
    assert_int_equal(tracer->follow(tracer, GAME), WEFT_FOLLOWING);
}

static int close_tracer(void **state) {
    (void)state;
    if (tracer) {
        tracer->close(tracer);
    }
    tracer = NULL;
    return memory.used != 0 || fake_etw.open_traces != 0;
}

static void note_record(void *context, const weft_trace_record *record) {
    static const char *const states[][4] = {{"unknown", "on", "preempted", "asleep"},
                                            {"unknown", "", "runs", "idle"}};
    (void)context;
    char *end = told + strlen(told);
    const size_t room = sizeof told - strlen(told);
    const bool is_core = record->kind == WEFT_TRACE_CORE;
    if (record->kind == WEFT_TRACE_LOST) {
        snprintf(end, room, "lost %d;", (int)record->count);
        return;
    }
    snprintf(end, room, "%d %s%d %s@%d%s%s;", (int)(record->time / 1000), is_core ? "core " : "",
             (int)record->thread, states[is_core][record->state], (int)record->core,
             record->name ? " " : "", record->name ? record->name : "");
}

static const char *read_records(void) {
    told[0] = 0;
    fake_etw_drain();
    tracer->read(tracer, note_record, NULL);
    return told;
}

static void flush_at(uint64_t us) {
    fake_etw.now_us = us;
    tracer->wait(tracer);
}

// A machine is never still, and a later event shows that a flush has come.
static const char *records_until(uint64_t us) {
    flush_at(us);
    log_readying(us + 1, SPARE_CORE, OTHER, OTHER + 4, 0);
    flush_at(us + 2);
    return read_records();
}

static void switches_come_in_order_from_each_cores_buffer(void **state) {
    (void)state;
    open_tracer();
    log_switch(10, 0, IDLE, THREAD_READY, GAME);
    log_switch(20, 0, GAME, THREAD_READY, OTHER);
    log_switch(30, 260, IDLE, THREAD_READY, GAME);
    log_switch(40, 260, GAME, THREAD_WAITING, IDLE);
    log_switch(50, 1, WORKER, THREAD_WAITING, GAME);
    log_switch(60, 1, GAME, THREAD_DEFERRED_READY, WORKER);
    log_switch(70, 0, OTHER, THREAD_WAITING, GAME);
    log_switch(80, 0, GAME, THREAD_TERMINATED, IDLE);
    assert_string_equal(records_until(100),
                        "10 100 on@0;20 100 preempted@0;30 100 on@260;40 100 asleep@260;"
                        "50 100 on@1;60 100 preempted@1;70 100 on@0;80 100 unknown@0;");
    assert_int_equal(tracer->known_until(tracer), 100000);
}

static void nothing_is_told_until_all_before_it_has_come(void **state) {
    (void)state;
    open_tracer();
    log_switch(10, 0, IDLE, THREAD_READY, GAME);
    assert_string_equal(read_records(), "");
    flush_at(20);
    assert_string_equal(read_records(), "");
    fake_etw.holds_delivery = true;
    assert_string_equal(records_until(30), "");
    assert_int_equal(tracer->known_until(tracer), 0);
    fake_etw.holds_delivery = false;
    assert_string_equal(read_records(), "10 100 on@0;");
    assert_int_equal(tracer->known_until(tracer), 30000);
}

static void a_thread_begins_in_its_known_state_and_can_be_forgotten(void **state) {
    (void)state;
    open_tracer();
    log_switch(10, 2, WORKER, THREAD_WAITING, IDLE);
    assert_string_equal(records_until(20), "");
    tracer->follow(tracer, WORKER);
    tracer->forget(tracer, GAME);
    log_switch(30, 0, IDLE, THREAD_READY, GAME);
    assert_string_equal(records_until(40), "20 104 asleep@2;");
    log_thread(50, STARTED, GetCurrentProcessId() + 4, WORKER);
    log_switch(60, 2, IDLE, THREAD_READY, WORKER); // now another process's
    assert_string_equal(records_until(70), "");
    tracer->follow(tracer, GetCurrentThreadId());
    char running[32];
    snprintf(running, sizeof running, "72 %lu on@", GetCurrentThreadId());
    assert_non_null(strstr(records_until(80), running));
}

// It sleeps at `us`, and runs again 5 later.
static void log_sleep(uint64_t us, unsigned core, DWORD logger, int flags) {
    log_switch(us, 0, GAME, THREAD_WAITING, IDLE);
    log_readying(us + 2, core, logger, GAME, flags);
    if (flags & STACK_SWAPPED_OUT) {
        log_readying(us + 3, 2, SYSTEM_THREAD, GAME, 0);
    }
    log_switch(us + 5, 0, IDLE, THREAD_READY, GAME);
}

static void a_waking_names_who_readied_the_thread(void **state) {
    (void)state;
    open_tracer();
    log_thread(1, LISTED, 4, SYSTEM_THREAD);
    log_thread(2, LISTED, GetCurrentProcessId(), WORKER);
    log_switch(3, 1, IDLE, THREAD_READY, WORKER);
    log_sleep(10, 1, (DWORD)-1, 0);
    log_sleep(20, 1, WORKER, BY_DPC);
    log_sleep(30, 1, WORKER, STACK_SWAPPED_OUT);
    log_sleep(40, 2, SYSTEM_THREAD, 0);
    log_sleep(50, 2, OTHER, 0);
    log_sleep(60, 2, (DWORD)-1, 0);
    assert_string_equal(records_until(100), "10 100 asleep@0;15 100 on@0 test_etw_win32.exe;"
                                            "20 100 asleep@0;25 100 on@0 a timer or a device;"
                                            "30 100 asleep@0;35 100 on@0 test_etw_win32.exe;"
                                            "40 100 asleep@0;45 100 on@0 System;"
                                            "50 100 asleep@0;55 100 on@0 another thread;"
                                            "60 100 asleep@0;65 100 on@0;");
}

static void cores_name_what_ran_on_them(void **state) {
    (void)state;
    open_tracer();
    assert_true(tracer->follow_cores(tracer) > 0);
    log_thread(1, STARTED, GetCurrentProcessId(), WORKER);
    log_switch(10, 1, IDLE, THREAD_READY, WORKER);
    log_switch(20, 1, WORKER, THREAD_READY, OTHER);
    log_switch(30, 1, OTHER, THREAD_WAITING, IDLE);
    assert_string_equal(
        records_until(40),
        "10 core 104 runs@1 test_etw_win32.exe;20 core 900 runs@1;30 core 0 idle@1;");
    log_lost_buffer(50);
    assert_string_equal(records_until(60), "lost 1;40 core 0 unknown@1;");
}

// The thread's waking is among what `lose` loses.
static void assert_loss_leaves_time_unknown(void (*lose)(void), const char *records) {
    open_tracer();
    log_switch(10, 0, IDLE, THREAD_READY, GAME);
    assert_string_equal(records_until(20), "10 100 on@0;");
    log_switch(30, 0, GAME, THREAD_WAITING, IDLE);
    lose();
    assert_string_equal(records_until(50), records);
    log_switch(60, 0, GAME, THREAD_READY, OTHER);
    assert_string_equal(records_until(70), "60 100 preempted@0;");
    assert_int_equal(close_tracer(NULL), 0);
    reset(NULL);
}

static void lose_in_the_kernel(void) {
    fake_etw.events_lost = 7;
}

static void lose_a_buffer(void) {
    log_lost_buffer(40);
}

static void cut_an_event_short(void) {
    log_bytes(40, true, 36, 14);
}

static void send_an_event_too_late(void) {
    log_switch(15, 1, OTHER, THREAD_READY, IDLE);
}

static void lost_events_are_counted_and_their_time_is_unknown(void **state) {
    (void)state;
    assert_loss_leaves_time_unknown(lose_in_the_kernel, "lost 7;20 100 unknown@0;");
    assert_loss_leaves_time_unknown(lose_a_buffer, "lost 1;20 100 unknown@0;");
    assert_loss_leaves_time_unknown(cut_an_event_short, "lost 1;20 100 unknown@0;");
    assert_loss_leaves_time_unknown(send_an_event_too_late, "lost 1;20 100 unknown@0;");
}

static void other_events_are_passed_over_and_a_flood_is_bounded(void **state) {
    (void)state;
    open_tracer();
    log_bytes(1, false, 36, 0);
    log_bytes(2, true, 72, 0);
    assert_string_equal(records_until(10), "");
    for (uint64_t us = 20; us < 20000; us++) {
        log_switch(us, 0, us % 2 ? GAME : OTHER, THREAD_READY, us % 2 ? OTHER : GAME);
    }
    assert_int_equal(strncmp(records_until(20000), "lost 14", 7), 0);
    assert_true(memory.peak < memory.budget / 4);
    log_switch(20010, 0, OTHER, THREAD_READY, GAME);
    assert_string_equal(records_until(20020), "20010 100 on@0;");
}

static void a_session_that_another_program_stops_tells_no_more(void **state) {
    (void)state;
    open_tracer();
    log_switch(10, 0, IDLE, THREAD_READY, GAME);
    records_until(20);
    struct {
        EVENT_TRACE_PROPERTIES fixed;
        WCHAR name[128];
    } room = {.fixed = {.Wnode.BufferSize = sizeof room, .LoggerNameOffset = sizeof room.fixed}};
    assert_int_equal(
        fake_etw_api.control(0, fake_etw_latest_name(), &room.fixed, EVENT_TRACE_CONTROL_STOP), 0);
    while (!*read_records()) {
        weft_os_sleep_us(100);
    }
    assert_string_equal(told, "lost 1;20 100 unknown@0;");
    tracer->follow(tracer, GetCurrentThreadId());
    assert_string_equal(records_until(500), "");
    assert_int_equal(tracer->known_until(tracer), 502000); // so no frame waits
}

static void sessions_left_by_a_crash_are_stopped_and_others_are_spared(void **state) {
    (void)state;
    HANDLE living = CreateEventW(NULL, TRUE, FALSE, L"Global\\Weft-switches-2-0-a");
    const WCHAR *const names[] = {L"Weft-switches-1-0-a", L"Weft-switches-2-0-a", L"WPR",
                                  L"Weft-switches-3-0-a", L"Weft-switches-3-1-a", L"Weft"};
    for (int i = 0; i < FAKE_SYSTEM_SESSIONS; i++) {
        fake_etw_add_session(names[i]);
    }
    open_tracer();
    WCHAR owner[128];
    swprintf(owner, WEFT_COUNT_OF(owner), L"Global\\%ls", fake_etw_latest_name());
    HANDLE ours = OpenEventW(SYNCHRONIZE, FALSE, owner);
    assert_true(ours && CloseHandle(ours));
    assert_int_equal(fake_etw_session_count(), 4);
    assert_int_equal(close_tracer(NULL), 0);
    assert_null(OpenEventW(SYNCHRONIZE, FALSE, owner));
    assert_int_equal(fake_etw_session_count(), 3);
    assert_true(fake_etw_has_session(names[1]) && fake_etw_has_session(L"WPR") &&
                fake_etw_has_session(L"Weft"));
    CloseHandle(living);
}

static void assert_refused(uint32_t sample_period_ns, const char *words) {
    const int sessions = fake_etw_session_count();
    assert_null(weft_etw_open(&fake_etw_api, &memory, sample_period_ns));
    assert_non_null(strstr(weft_last_error(), words));
    assert_int_equal(fake_etw_session_count(), sessions);
}

static void a_refusal_says_what_to_do_and_leaves_no_session(void **state) {
    (void)state;
    assert_refused(1000000, "leave out sample_hz");
    fake_etw.fails_to_open = true;
    assert_refused(0, "cannot record context switches");
    fake_etw.start_failure = ERROR_ACCESS_DENIED;
    assert_refused(0, "run as administrator");
    fake_etw.start_failure = ERROR_SUCCESS;
    for (WCHAR name[] = L"a"; fake_etw_session_count() < FAKE_SYSTEM_SESSIONS; name[0]++) {
        fake_etw_add_session(name);
    }
    assert_refused(0, "logman query -ets");
}

static void wine_says_that_it_has_no_tracing(void **state) {
    (void)state;
    if (!weft_win32_wine_version()) {
        skip();
    }
    assert_null(weft_tracer_open(&memory, 0));
    assert_string_equal(weft_last_error(),
                        "cannot record context switches: Wine has no event tracing");
}

static uint64_t read_fake_clock(void *context) {
    (void)context;
    return fake_etw_api.now();
}

static weft_tracer *open_on_fake(weft_memory *from, uint32_t sample_period_ns) {
    return weft_etw_open(&fake_etw_api, from, sample_period_ns);
}

// Weft's own reader flushes and reads here, as it does in a game.
static void a_zone_gets_its_times_although_its_frame_ends_first(void **state) {
    (void)state;
    const DWORD self = GetCurrentThreadId();
    weft_config config = scripted_config((weft_config){0});
    config.clock.read = read_fake_clock;
    assert_int_equal(weft_init(&config), 0);
    weft_thread_name("Main");
    assert_true(weft_system_start_with(open_on_fake, (weft_system_config){0}));
    fake_etw.now_us = 100;
    log_switch(100, 0, self, THREAD_WAITING, IDLE);
    log_switch(110, 0, IDLE, THREAD_READY, self);
    WEFT_BEGIN(zone, "game", "update");
    log_switch(120, 0, self, THREAD_READY, OTHER);
    log_switch(150, 0, OTHER, THREAD_READY, self);
    log_switch(160, 0, self, THREAD_WAITING, IDLE);
    log_switch(200, 0, IDLE, THREAD_READY, self);
    fake_etw.now_us = 210;
    WEFT_END(zone);
    weft_frame();
    // The reader has read once more by the time that it flushes again.
    for (int round = 0; round < 3; round++) {
        log_readying(fake_etw.now_us + 1, 1, OTHER, OTHER + 4, 0);
        for (const int flushes = fake_etw.flushes; fake_etw.flushes < flushes + 2;) {
            weft_os_sleep_us(1000);
        }
        fake_etw_drain();
    }
    assert_cpu_time("game/update", 30000, 30000, 40000, 0);
    weft_shutdown();
    assert_int_equal(fake_etw_session_count(), 0);
}

#define ETW_TEST(test) cmocka_unit_test_setup_teardown(test, reset, close_tracer)

int main(void) {
    const struct CMUnitTest tests[] = {
        ETW_TEST(switches_come_in_order_from_each_cores_buffer),
        ETW_TEST(nothing_is_told_until_all_before_it_has_come),
        ETW_TEST(a_thread_begins_in_its_known_state_and_can_be_forgotten),
        ETW_TEST(a_waking_names_who_readied_the_thread),
        ETW_TEST(cores_name_what_ran_on_them),
        ETW_TEST(lost_events_are_counted_and_their_time_is_unknown),
        ETW_TEST(other_events_are_passed_over_and_a_flood_is_bounded),
        ETW_TEST(a_session_that_another_program_stops_tells_no_more),
        ETW_TEST(sessions_left_by_a_crash_are_stopped_and_others_are_spared),
        ETW_TEST(a_refusal_says_what_to_do_and_leaves_no_session),
        ETW_TEST(wine_says_that_it_has_no_tracing),
        ETW_TEST(a_zone_gets_its_times_although_its_frame_ends_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
