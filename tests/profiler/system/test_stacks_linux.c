// Call stacks on request, and samples from a fake tracer that hold this program's real addresses.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/fake_tracer.h"
#include "tests/profiler/support/screen.h"

#include "capture/system_records.h"
#include "query/flame.h"
#include "system/code.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <dlfcn.h>
#include <stdio.h>

// Makes the call before it one that returns here.
#define KEEP_FRAME() __asm__ volatile("")

static void skip_without_symbols(void) {
    weft_symbols *symbols = weft_symbols_open();
    weft_symbols_close(symbols);
    if (!symbols) {
        print_message("libdw is not installed, or was left out of the build\n");
        skip();
    }
}

static void exported_functions_are_found_as_the_loader_finds_them(void **state) {
    (void)state;
    static const char *const names[] = {"qsort", "deflate", "_cmocka_run_group_tests"};
    void *zlib = dlopen("libz.so.1", RTLD_NOW | RTLD_GLOBAL);
    weft_code_export found;
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        const char *function = dlsym(RTLD_NEXT, names[i]);
        Dl_info loader;
        assert_true(dladdr(function + 1, &loader));
        weft_code_find_export((uintptr_t)function + 1, &found);
        assert_string_equal(found.symbol, loader.dli_sname);
        assert_string_equal(found.library, loader.dli_fname);
    }
    dlclose(zlib);
    weft_code_find_export((uintptr_t)skip_without_symbols, &found);
    assert_string_equal(found.symbol, "");
    assert_non_null(strstr(found.library, "test_stacks_linux"));
    weft_code_find_export((uintptr_t)&found, &found);
    assert_string_equal(found.library, "");
}

// Each stack's line, in the order first seen, less the functions that ran the test.
static const char *folded(weft_history *history, weft_flame_request request) {
    static char text[4096];
    weft_snapshot snapshot = {0};
    weft_flame flame = {0};
    weft_buffer out = {.memory = history->memory};
    weft_collect();
    weft_stacks_settle(&history->catalog->stacks);
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    request.frames = weft_frames_all(&snapshot);
    assert_true(weft_flame_make(&flame, history->memory, &request));
    size_t length = 0;
    text[0] = 0;
    for (uint32_t node = 0; node < flame.nodes.count; node++) {
        out.bytes.count = 0;
        weft_flame_fold(&flame, history->catalog, node, &out);
        const char *line = weft_buffer_text(&out), *own = strstr(line, "planted_");
        const char *outer = strstr(line, "_start;");
        if (flame.nodes.items[node].self) {
            length += (size_t)snprintf(text + length, sizeof text - length, "%.*s%s",
                                       own && outer ? (int)(outer - line) : 0, line,
                                       own && outer ? own : line);
        }
    }
    weft_buffer_release(&out);
    weft_flame_release(&flame, history->memory);
    weft_snapshot_release(&snapshot);
    return text;
}

static const char *folded_live(weft_flame_source source) {
    return folded(live_history(), (weft_flame_request){.source = source, .by_zone = true});
}

// ---- Marks -----------------------------------------------------------------------------------

static char blocks[3];

static WEFT_OUT_OF_LINE void planted_allocate(int block, size_t size) {
    WEFT_ALLOC_WITH_STACK("heap", &blocks[block], size);
}

WEFT_ALWAYS_INLINE void planted_inlined(void) {
    planted_allocate(1, 20);
    KEEP_FRAME();
}

static WEFT_OUT_OF_LINE void planted_warn(void) {
    WEFT_MESSAGE_WITH_STACK(WEFT_WARNING, "low on %s", "fuel");
}

static WEFT_OUT_OF_LINE void planted_load(void) {
    WEFT_ZONE_WITH_STACK("io", "load");
    planted_allocate(0, 100);
    planted_inlined();
    WEFT_ALLOC("heap", &blocks[2], 7);
    WEFT_FREE("heap", &blocks[0]);
    WEFT_MESSAGE("plain");
    planted_warn();
}

static void assert_marks_have_stacks(weft_history *history) {
    static const char *const expected[] = {
        [WEFT_FLAME_SAMPLES] = "",
        [WEFT_FLAME_ALLOCATIONS] = ("io/load;planted_load;planted_allocate 100\n"
                                    "io/load;planted_load;planted_inlined;planted_allocate 20\n"),
        [WEFT_FLAME_LIVE] = "io/load;planted_load;planted_inlined;planted_allocate 20\n",
        [WEFT_FLAME_ZONES] = "io/load;planted_load 1\n",
        [WEFT_FLAME_MESSAGES] = "io/load;planted_load;planted_warn 1\n",
    };
    for (size_t source = 0; source < WEFT_COUNT_OF(expected); source++) {
        assert_string_equal(
            folded(history, (weft_flame_request){.source = source, .by_zone = true}),
            expected[source]);
    }
}

static void zones_allocations_and_messages_get_their_call_stacks(void **state) {
    (void)state;
    skip_without_symbols();
    planted_load();
    assert_marks_have_stacks(live_history());
    assert_int_equal(stats_of("io/load").calls, 1);
    assert_int_equal(status_now().problems, 0);
}

static void a_save_waits_for_the_names_and_the_capture_has_them(void **state) {
    (void)state;
    skip_without_symbols();
    planted_load();
    weft_capture *capture = save_and_open();
    assert_marks_have_stacks(&capture->history);
    weft_capture_close(capture);
}

static void a_stream_that_outlasts_the_session_has_them_too(void **state) {
    (void)state;
    skip_without_symbols();
    assert_int_equal(weft_capture_stream_start(scratch("stream.weft")), 0);
    planted_load();
    weft_shutdown();
    weft_capture *capture = open_capture(scratch("stream.weft"));
    assert_marks_have_stacks(&capture->history);
    weft_capture_close(capture);
}

static void a_frame_has_its_file_line_and_program(void **state) {
    (void)state;
    skip_without_symbols();
    const uint32_t line = __LINE__ + 1;
    WEFT_MESSAGE_WITH_STACK(0, "here");
    const weft_catalog *catalog = live_history()->catalog;
    weft_stacks_settle(&catalog->stacks);
    const uint32_t top = weft_stack_top(&catalog->stacks, 1);
    const weft_source *code =
        &weft_catalog_site(catalog, weft_stacks_frame(&catalog->stacks, top).site)->source;
    assert_string_equal(code->name, __func__);
    assert_int_equal(code->line, line);
    assert_non_null(strstr(code->file, "test_stacks_linux.c"));
    assert_string_equal(code->function, "test_stacks_linux");
}

static void a_stack_seen_before_takes_no_more_room(void **state) {
    (void)state;
    const weft_stacks *stacks = &live_history()->catalog->stacks;
    uint32_t frames = 0, promises = 0;
    for (volatile int i = 0; i < 50; i++) {
        planted_warn();
        promises = i == 5 ? weft_stacks_settle(stacks) : (weft_stacks_settle(stacks), promises);
        frames = i == 5 ? stacks->frames.count : frames;
    }
    assert_true(frames > 0);
    assert_int_equal(stacks->frames.count, frames);
    assert_int_equal(stacks->promised, promises);
}

static void live_stacks_follow_offsets_ranges_and_switches(void **state) {
    (void)state;
    planted_allocate(0, 100);
    planted_allocate(1, 20);
    WEFT_FREE_RANGE("heap", blocks, 1);
    weft_frame();
    assert_non_null(strstr(folded_live(WEFT_FLAME_LIVE), "planted_allocate 20\n"));
    assert_null(strstr(folded_live(WEFT_FLAME_LIVE), " 100\n"));
    WEFT_FREE_ALL("heap");
    weft_frame();
    assert_string_equal(folded_live(WEFT_FLAME_LIVE), "");
    WEFT_ALLOC_OFFSET_WITH_STACK("heap", 0, 5);
    weft_frame();
    assert_non_null(strstr(folded_live(WEFT_FLAME_LIVE), " 5\n"));
    weft_pool_enable("heap", false);
    planted_allocate(0, 100);
    weft_frame();
    assert_string_equal(folded_live(WEFT_FLAME_LIVE), "");
}

static void a_zone_whose_channel_is_off_takes_no_stack(void **state) {
    (void)state;
    weft_channel_enable("io", false);
    WEFT_BEGIN_WITH_STACK(zone, "io", "load");
    WEFT_END(zone);
    WEFT_ALLOC_WITH_STACK("heap", NULL, 1);
    assert_int_equal(live_history()->catalog->stacks.promised, 0);
}

static void note_name(void *out, const weft_source *source) {
    snprintf(out, 64, "%s", source->name);
}

static void without_libdw_exported_functions_have_names_and_others_their_programs(void **state) {
    (void)state;
    char name[64];
    void *library = dlopen("libz.so.1", RTLD_NOW);
    if (!library) {
        skip();
        return;
    }
    weft_symbols_name(NULL, (uintptr_t)dlsym(library, "zlibVersion"), note_name, name);
    assert_string_equal(name, "zlibVersion");
    Dl_info program;
    char expected[64];
    assert_true(dladdr(blocks, &program));
    snprintf(expected, sizeof expected, "[test_stacks_linux+0x%zx]",
             (size_t)((uintptr_t)planted_warn - (uintptr_t)program.dli_fbase));
    weft_symbols_name(NULL, (uintptr_t)planted_warn + 5, note_name, name);
    assert_string_equal(name, expected);
    weft_symbols_name(NULL, 16, note_name, name);
    assert_string_equal(name, "[unknown]");
    dlclose(library);
}

// Recursion gives each depth a stack of its own.
static WEFT_OUT_OF_LINE void planted_branch(unsigned path, int depth) {
    if (!depth) {
        planted_warn();
    } else if (path & 1) {
        planted_branch(path >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        planted_branch(path >> 1, depth - 1);
    }
    KEEP_FRAME();
}

static void too_many_stacks_are_counted_and_stay_within_the_budget(void **state) {
    (void)state;
    skip_without_symbols();
    scripted_start((weft_config){.memory_budget = 1 << 20});
    for (unsigned path = 0; path < 4096; path++) {
        planted_branch(path, 12);
        frame_at(path);
    }
    planted_branch(0, 300);
    weft_stacks_settle(&live_history()->catalog->stacks);
    assert_true(problem_count("too_many_stacks", NULL) > 0);
    assert_true(heap.peak_bytes <= 1 << 20);
}

// ---- Samples ---------------------------------------------------------------------------------

static WEFT_OUT_OF_LINE int planted_solve(int x) {
    return x * 3;
}

static WEFT_OUT_OF_LINE int planted_step(int x) {
    return x * 5;
}

static WEFT_OUT_OF_LINE int planted_main(int x) {
    return x * 7;
}

// As if interrupted at the start of `leaf`, before it has a frame. A chain of frame pointers then
// skips its caller, and at the start of a fiber it runs on into rubbish.
static weft_raw_stack stack_in(int (*leaf)(int)) {
    return (weft_raw_stack){.depth = 4,
                            .sampled = true,
                            .top = {(uintptr_t)planted_step + 1},
                            .addresses = {(uintptr_t)leaf, (uintptr_t)planted_main + 1, 0x1234,
                                          (uintptr_t)planted_main + 1}};
}

static void sample_at(int64_t ns, int (*leaf)(int)) {
    const weft_raw_stack stack = stack_in(leaf);
    trace_sample(0, ns, &stack);
}

static void start_sampling(void) {
    skip_without_symbols();
    fake_tracer_start((weft_system_config){.sample_hz = 1000});
    assert_int_equal(fake_tracer.period_ns, MS);
    trace_state(0, 0, WEFT_RUN_ON_CPU, 0);
}

static void record_sampled_scene(void) {
    start_sampling();
    const weft_fiber fiber = weft_fiber_create("job", 0);
    const weft_zone update = begin_at(100, "game/update");
    sample_at(50, planted_main);
    sample_at(150, planted_solve);
    sample_at(250, planted_solve);
    sample_at(260, planted_solve);
    zone_between(200, 300, "physics/a;b\n");
    at(400);
    weft_fiber_enter(fiber);
    const weft_zone think = begin_at(400, "ai/think");
    sample_at(450, planted_solve);
    at(500);
    weft_fiber_leave();
    sample_at(550, planted_solve);
    at(600);
    weft_fiber_enter(fiber);
    end_at(600, think);
    weft_fiber_leave();
    end_at(700, update);
    weft_fiber_destroy(fiber);
    frame_at(800);
}

static const char sampled_scene[] =
    "Main;planted_main;planted_step;planted_main 1\n"
    "Main;game/update;planted_main;planted_step;planted_solve 2\n"
    "Main;game/update;physics/a,b ;planted_main;planted_step;planted_solve 2\n"
    "Main;ai/think;planted_main;planted_step;planted_solve 1\n";

static void a_sample_is_charged_to_the_zone_open_on_its_thread_or_fiber(void **state) {
    (void)state;
    record_sampled_scene();
    const weft_flame_request all = {.by_thread = true, .by_zone = true};
    assert_string_equal(folded(live_history(), all), sampled_scene);
    weft_capture *capture = save_and_open();
    assert_same_system_data(live_history(), &capture->history);
    assert_string_equal(folded(&capture->history, all), sampled_scene);
    weft_capture_close(capture);
    assert_int_equal(system_status().samples, 6);
}

static void a_flame_graph_can_be_narrowed_and_inverted(void **state) {
    (void)state;
    record_sampled_scene();
    weft_history *history = live_history();
    const uint32_t update = weft_catalog_find_zone(history->catalog, "game/update");
    assert_string_equal(folded(history, (weft_flame_request){.zone = update}),
                        "planted_main;planted_step;planted_solve 4\n");
    assert_string_equal(folded(history, (weft_flame_request){.track = "j*", .inverted = true}),
                        "planted_solve;planted_step;planted_main 1\n");
    assert_string_equal(folded(history, (weft_flame_request){.begin = 150, .end = 260}),
                        "planted_main;planted_step;planted_solve 2\n");
}

static void time_in_the_kernel_and_in_generated_code_is_named_so(void **state) {
    (void)state;
    start_sampling();
    weft_raw_stack stack = stack_in(planted_solve);
    stack.in_kernel = true;
    trace_sample(0, 10, &stack);
    stack = stack_in(NULL);
    trace_sample(0, 20, &stack);
    frame_at(100);
    assert_string_equal(folded_live(WEFT_FLAME_SAMPLES),
                        "planted_main;planted_step;planted_solve;[kernel] 1\n"
                        "planted_main;[unknown] 1\n");
}

static void a_library_is_named_from_the_moment_it_is_loaded(void **state) {
    (void)state;
    start_sampling();
    void *library = dlopen("libjson-c.so.5", RTLD_NOW);
    if (!library) {
        skip();
        return;
    }
    weft_raw_stack stack = stack_in(NULL);
    stack.addresses[0] = (uintptr_t)dlsym(library, "json_c_version");
    trace_sample(0, 10, &stack);
    frame_at(100);
    assert_string_equal(folded_live(WEFT_FLAME_SAMPLES),
                        "planted_main;planted_step;json_c_version 1\n");
    dlclose(library);
}

static void explain_names_the_function_that_most_samples_were_in(void **state) {
    (void)state;
    start_sampling();
    int64_t now = 0;
    for (int frame = 0; frame < 20; frame++) {
        const int length = frame == 10 ? 30 : 5;
        for (int i = 0; i < length; i++) {
            sample_at(now + i * MS, i < 5 ? planted_main : planted_solve);
        }
        zone_between(now, now + length * MS, "game/update");
        frame_at(now += length * MS);
    }
    weft_stacks_settle(&live_history()->catalog->stacks);
    weft_explanation explanation;
    weft_cause cause;
    assert_int_equal(weft_explain(10, &explanation, &cause, 1), 0);
    assert_string_equal(cause.function, "planted_solve");
    assert_non_null(strstr(cause.observed, "25 of 30 samples were in planted_solve"));
}

static void a_stack_in_a_file_cannot_loop_or_name_what_is_not_code(void **state) {
    (void)state;
    weft_capture *capture = weft_capture_create(0);
    const uint8_t code =
        (uint8_t)weft_catalog_add(&capture->catalog, WEFT_SITE_CODE, &(weft_source){.name = "f"});
    const uint8_t pool =
        (uint8_t)weft_catalog_add(&capture->catalog, WEFT_SITE_POOL, &(weft_source){.name = "p"});
    const struct {
        uint8_t bytes[2];
        bool valid;
    } records[] = {{{code, 1}, false}, {{0, 1}, false},   {{pool, 0}, false}, {{99, 0}, false},
                   {{code, 0}, true},  {{code, 1}, true}, {{0, 2}, true},     {{0, 3}, false}};
    for (size_t i = 0; i < WEFT_COUNT_OF(records); i++) {
        weft_cursor in = {records[i].bytes, records[i].bytes + 2, false};
        assert_true(weft_take_stacks(&in, &capture->history));
        assert_int_equal(!in.failed, records[i].valid);
    }
    assert_int_equal(weft_stack_top(&capture->catalog.stacks, 1), 2);
    assert_int_equal(weft_stack_top(&capture->catalog.stacks, 3), 0);
    assert_int_equal(weft_stack_top(&capture->catalog.stacks, 6), 0);
    weft_capture_close(capture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACED_TEST(zones_allocations_and_messages_get_their_call_stacks),
        TRACED_TEST(a_save_waits_for_the_names_and_the_capture_has_them),
        TRACED_TEST(a_stream_that_outlasts_the_session_has_them_too),
        TRACED_TEST(a_frame_has_its_file_line_and_program),
        TRACED_TEST(a_stack_seen_before_takes_no_more_room),
        TRACED_TEST(live_stacks_follow_offsets_ranges_and_switches),
        TRACED_TEST(a_zone_whose_channel_is_off_takes_no_stack),
        cmocka_unit_test(without_libdw_exported_functions_have_names_and_others_their_programs),
        SCRIPTED_TEST_OWN_START(too_many_stacks_are_counted_and_stay_within_the_budget),
        TRACED_TEST(a_sample_is_charged_to_the_zone_open_on_its_thread_or_fiber),
        TRACED_TEST(a_flame_graph_can_be_narrowed_and_inverted),
        TRACED_TEST(time_in_the_kernel_and_in_generated_code_is_named_so),
        TRACED_TEST(a_library_is_named_from_the_moment_it_is_loaded),
        TRACED_TEST(explain_names_the_function_that_most_samples_were_in),
        cmocka_unit_test(a_stack_in_a_file_cannot_loop_or_name_what_is_not_code),
        cmocka_unit_test(exported_functions_are_found_as_the_loader_finds_them),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
