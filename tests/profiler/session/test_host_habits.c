// What hosts do that must not crash or hang them: NULL arguments, allocators that make marks,
// finalizers that call back in, and signals that they wait for on a thread of their own.
#include "tests/profiler/support/lua_host.h"

#include <weft/capture.h>
#include <weft/gpu.h>
#include <weft/overlay.h>
#include <weft/system.h>
#include <weft/viewer.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void null_results_and_visitors_are_left_alone(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "c", "work");
    WEFT_END(zone);
    WEFT_END(zone);
    weft_frame();
    assert_int_equal(weft_stats_get("c/work", 1, NULL), 0);
    assert_int_equal(weft_status_get(NULL), 0);
    assert_int_equal(weft_system_status_get(NULL), 0);
    assert_int_equal(weft_cpu_time_get("c/work", 1, NULL), 0);
    assert_int_equal(weft_stats_text(1, NULL, 64), weft_stats_text(1, NULL, 0));
    assert_int_not_equal(weft_frame_walk(0, NULL, NULL), 0);
    weft_problems_walk(NULL, NULL);
    weft_viewer_status_get(NULL);
    assert_int_equal(weft_overlay_draw(host_overlay, &(weft_screen){0}, NULL), 0);
    assert_int_not_equal(weft_lua_open(NULL, NULL), 0);
    assert_int_not_equal(weft_lua_set_level(NULL, "level"), 0);
    weft_lua_complete(NULL, weft_lua_command_at(0), 1, NULL, NULL);
    weft_lua_complete(host_lua, weft_lua_command_at(0), 1, NULL, NULL);
}

static void an_overlay_can_be_paused_and_resumed_after_shutdown(void **state) {
    (void)state;
    weft_frame();
    run_lua("prof.explain()");
    weft_shutdown();
    run_lua("prof.resume() prof.toggle_pause() same(prof.get('paused'), true)");
}

// Enough marks that the thread has to collect some of them itself.
static void *allocate_for_lua_with_marks(void *context, void *old, size_t old_size, size_t size) {
    (void)context, (void)old_size;
    for (int i = 0; i < 20000; i++) {
        WEFT_ZONE("host", "allocate");
    }
    if (!size) {
        free(old);
        return NULL;
    }
    return realloc(old, size);
}

static void a_lua_allocator_that_makes_marks_does_not_deadlock_a_command(void **state) {
    (void)state;
    weft_shutdown();
    scripted_start((weft_config){.memory_budget = 1 << 20});
    run_lua("prof.zone('work', type, 1) frame() print = type");
    lua_getglobal(host_lua, "prof");
    lua_getfield(host_lua, -1, "stats");
    lua_pushinteger(host_lua, WEFT_SINCE_RESET);
    const lua_Alloc plain = lua_getallocf(host_lua, NULL);
    lua_setallocf(host_lua, allocate_for_lua_with_marks, NULL);
    const int status = lua_pcall(host_lua, 1, 0, 0);
    lua_setallocf(host_lua, plain, NULL);
    assert_int_equal(status, LUA_OK);
}

static void *allocate_with_a_mark(void *context, size_t size) {
    (void)context;
    WEFT_ZONE("host", "allocate");
    return malloc(size);
}

static void release_with_a_mark(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    WEFT_ZONE("host", "release");
    free(memory);
}

static void marks_that_the_allocator_makes_for_an_overlay_are_ignored(void **state) {
    (void)state;
    scripted_start((weft_config){.allocator = {allocate_with_a_mark, release_with_a_mark, NULL}});
    weft_overlay *overlay = weft_overlay_create();
    assert_int_equal(weft_overlay_set(overlay, "filter", "text"), 0);
    weft_overlay_destroy(overlay);
    assert_int_equal(status_now().zones_kept, 0);
}

static void *allocate_and_call_back(void *refusals, size_t size) {
    weft_frame();
    weft_collect();
    weft_channel_enable("c", false);
    *(int *)refusals += weft_status_get(NULL) != 0 && strstr(weft_last_error(), "its allocator");
    return malloc(size);
}

static void calls_that_the_allocator_makes_are_refused(void **state) {
    (void)state;
    static int refusals;
    scripted_start(
        (weft_config){.allocator = {allocate_and_call_back, release_with_a_mark, &refusals}});
    refusals = 0;
    { WEFT_ZONE("c", "work"); }
    weft_frame();
    assert_true(refusals > 0);
    assert_int_equal(status_now().frame, 1);
    assert_int_equal(status_now().zones_kept, 1);
}

static void write_no_timestamp(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands, (void)query;
}

static void destroy_queue_in_poll(void *gpu) {
    weft_gpu_destroy(*(weft_gpu *)gpu);
}

static void a_gpu_callback_that_calls_its_queue_is_refused(void **state) {
    (void)state;
    weft_gpu gpu;
    gpu = weft_gpu_create(&(weft_gpu_config){
        .context = &gpu, .write = write_no_timestamp, .poll = destroy_queue_in_poll});
    weft_gpu_poll(gpu);
    assert_non_null(strstr(weft_last_error(), "from a function that it is calling"));
    assert_true(weft_gpu_immediate(gpu).id);
    weft_gpu_destroy(gpu);
}

static void an_overlay_can_be_destroyed_before_its_lua_state(void **state) {
    (void)state;
    run_lua("frame() prof.set('view', 'timeline')");
    weft_overlay_destroy(host_overlay);
    host_overlay = NULL;
    run_lua("same(prof.get('view'), 'timeline') prof.toggle_pause()");
    weft_shutdown();
    assert_true(heap.live_bytes > 0); // and teardown finds none, once it has closed the state
}

// The collector runs at nearly every allocation, and so in the middle of each command.
static void a_finalizer_cannot_take_away_what_a_command_is_reading(void **state) {
    (void)state;
    run_lua("for i = 1, 200 do prof.zone('zone' .. i, at, i) end frame()\n"
            "make_folder(USER) prof.save(USER .. '/a.weft') prof.open(USER .. '/a.weft')\n"
            "local runs, refusals, reading = 0, 0, false\n"
            "local function arm() setmetatable({}, { __gc = function()\n"
            "  runs = runs + (reading and 1 or 0)\n"
            "  if runs > 2 and reading and not pcall(prof.close) then refusals = refusals + 1 end\n"
            "  if reading ~= nil then arm() end\n"
            "end }) end\n"
            "collectgarbage('incremental', 4, 1000) collectgarbage() arm()\n"
            "reading = true local rows = prof.read('zones', 0) reading = nil\n"
            "same(#rows, 200) assert(refusals > 0)\n"
            "setmetatable({}, { __gc = function() FRAME = prof.status().frame end })\n"
            "collectgarbage() same(FRAME, 1)");
}

#ifdef _WIN32
NEEDS_POSIX(a_thread_of_wefts_does_not_take_the_programs_signals)
NEEDS_POSIX(a_stream_into_a_pipe_that_closes_fails_without_a_signal)
#else

// A server blocks its signals and waits for them. Any thread that takes one ends the process.
static void a_thread_of_wefts_does_not_take_the_programs_signals(void **state) {
    (void)state;
    scripted_start((weft_config){.collector = WEFT_COLLECT_ON_THREAD});
    weft_viewer_start(NULL); // where this build can serve
    sigset_t wanted, before;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &wanted, &before);
    assert_false(sigismember(&before, SIGTERM));
    kill(getpid(), SIGTERM);
    weft_shutdown();
    int taken = 0;
    sigwait(&wanted, &taken);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    assert_int_equal(taken, SIGTERM);
}

static void a_stream_into_a_pipe_that_closes_fails_without_a_signal(void **state) {
    (void)state;
    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    assert_int_equal(weft_capture_stream_start(path), 0);
    close(ends[0]);
    close(ends[1]);
    assert_int_not_equal(weft_capture_stream_stop(), 0);
    assert_non_null(strstr(weft_last_error(), strerror(EPIPE)));
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(null_results_and_visitors_are_left_alone),
        LUA_TEST(an_overlay_can_be_paused_and_resumed_after_shutdown),
        SCRIPTED_TEST_OWN_START(marks_that_the_allocator_makes_for_an_overlay_are_ignored),
        LUA_TEST(a_lua_allocator_that_makes_marks_does_not_deadlock_a_command),
        SCRIPTED_TEST_OWN_START(calls_that_the_allocator_makes_are_refused),
        SCRIPTED_TEST(a_gpu_callback_that_calls_its_queue_is_refused),
        LUA_TEST(an_overlay_can_be_destroyed_before_its_lua_state),
        LUA_TEST(a_finalizer_cannot_take_away_what_a_command_is_reading),
        SCRIPTED_TEST_OWN_START(a_thread_of_wefts_does_not_take_the_programs_signals),
        SCRIPTED_TEST(a_stream_into_a_pipe_that_closes_fails_without_a_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
