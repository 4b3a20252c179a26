// The OpenGL back end, against a fake driver that fails the test on any call that would wait.
#include "tests/profiler/support/scripted.h"

#include "base/compiler.h"

#include <weft/gl.h>

#include <string.h>

enum { RENDERER = 0x1f01, MAJOR = 0x821b, MINOR = 0x821c, EXTENSION_COUNT = 0x821d };
enum { VERSION = 0x1f02, QUERY_BUFFER_BINDING = 0x9193, GPU_DISJOINT = 0x8fbb };

typedef struct context {
    const char *renderer, *missing, *extension;
    const char *es; // the version of an OpenGL ES context
    int version, bits, bound_buffer, flushes, finishes, live_queries, groups, most_groups,
        longest_label;
    bool finished, lost, disjoint;
    int64_t caught_up_at; // a threaded driver answers no question before then
    uint64_t now, stamps[4097];
} context;

static context contexts[2], *current;

static void gen_queries(int count, unsigned *queries) {
    for (int i = 0; i < count; i++) {
        queries[i] = (unsigned)++current->live_queries;
    }
}

static void delete_queries(int count, const unsigned *queries) {
    (void)queries;
    current->live_queries -= count;
}

static void query_counter(unsigned query, unsigned target) {
    (void)target;
    current->stamps[query] = current->now += 10;
}

static void get_query(unsigned target, unsigned name, int *out) {
    (void)target, (void)name;
    *out = current->bits;
}

static void get_available(unsigned query, unsigned name, int *out) {
    (void)query, (void)name;
    assert_int_equal(current->bound_buffer, 0);
    if (current->caught_up_at) {
        at(current->caught_up_at);
    }
    *out = current->finished || current->lost;
}

static void get_result(unsigned query, unsigned name, uint64_t *out) {
    (void)name;
    if (!current->lost) {
        assert_true(current->finished);
        *out = current->stamps[query] & UINT64_MAX >> (64 - current->bits);
    }
}

static void get_integer(unsigned name, int *out) {
    if (name == GPU_DISJOINT) {
        assert_non_null(current->es);
        *out = current->disjoint;
        current->disjoint = false;
        return;
    }
    *out = name == QUERY_BUFFER_BINDING ? current->bound_buffer
           : name == EXTENSION_COUNT    ? current->extension != NULL
           : name == MAJOR              ? current->version / 10
                                        : current->version % 10;
}

static void get_timestamp(unsigned name, int64_t *out) {
    (void)name;
    *out = (int64_t)current->now;
}

static const char *get_string(unsigned name) {
    return name == RENDERER ? current->renderer : name == VERSION ? current->es : NULL;
}

static const char *get_extension(unsigned name, unsigned index) {
    (void)name, (void)index;
    return current->extension;
}

static void push_group(unsigned source, unsigned id, int length, const char *text) {
    (void)source, (void)id, (void)text;
    current->groups++;
    current->most_groups = WEFT_MAX(current->most_groups, current->groups);
    current->longest_label = WEFT_MAX(current->longest_label, length);
}

static void pop_group(void) {
    assert_true(current->groups-- > 0);
}

static void bind_buffer(unsigned target, unsigned buffer) {
    (void)target;
    current->bound_buffer = (int)buffer;
}

static void flush(void) {
    current->flushes++;
}

static void finish(void) {
    current->finishes++;
    current->finished = true;
}

static void *get_proc(const char *name) {
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"glGenQueries", gen_queries},
        {"glDeleteQueries", delete_queries},
        {"glQueryCounter", query_counter},
        {"glGetQueryiv", get_query},
        {"glGetQueryObjectiv", get_available},
        {"glGetQueryObjectui64v", get_result},
        {"glGetIntegerv", get_integer},
        {"glGetInteger64v", get_timestamp},
        {"glGetString", get_string},
        {"glBindBuffer", bind_buffer},
        {"glFlush", flush},
        {"glFinish", finish},
        {"glGetStringi", get_extension},
        {"glPushDebugGroup", push_group},
        {"glPopDebugGroup", pop_group},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        const size_t length = strlen(functions[i].name);
        const bool is_extension = current->es && strstr(name, "Quer");
        if (strncmp(name, functions[i].name, length) == 0 &&
            strcmp(name + length, is_extension ? "EXT" : "") == 0 &&
            (!current->missing || strcmp(name, current->missing) != 0)) {
            return functions[i].function;
        }
    }
    return NULL;
}

static weft_gpu start_context(int index, const context *settings) {
    current = &contexts[index];
    *current = *settings;
    current->now += 9000;
    return weft_gl_create(
        &(weft_gl_config){.name = index ? "Other" : "GL", .get_proc = get_proc, .labels = true});
}

#define START(...) start_context(0, &(context){__VA_ARGS__})

static weft_gpu_zone begin_zone(weft_gpu gpu, const char *name) {
    return weft_gpu_begin(weft_gpu_immediate(gpu), &(weft_source){.channel = "gpu", .name = name});
}

static void nest_zones(weft_gpu gpu, int count) {
    weft_gpu_zone zones[80];
    for (int i = 0; i < count; i++) {
        zones[i] = begin_zone(gpu, "z");
    }
    while (count) {
        weft_gpu_end(zones[--count]);
    }
}

static void results_are_read_only_when_ready_and_past_a_bound_buffer(void **state) {
    (void)state;
    const weft_gpu gpu = START(.renderer = "Real Card", .version = 33, .bits = 64,
                               .extension = "GL_ARB_query_buffer_object");
    nest_zones(gpu, 2);
    weft_frame();
    current->bound_buffer = 7;
    weft_gpu_poll(gpu);
    assert_string_equal(frame_text(0), "");
    current->finished = true;
    weft_gpu_poll(gpu);
    assert_string_equal(frame_text(0), "GL:0 z 10-40;GL:1 z 20-30;");
    assert_int_equal(current->bound_buffer, 7);
    assert_int_equal(current->flushes + current->finishes, 0);
    assert_int_equal(current->most_groups, 0);
    weft_gpu_destroy(gpu);
    assert_int_equal(current->live_queries, 0);
}

static void two_contexts_keep_their_own_queries_and_one_wraps_at_30_bits(void **state) {
    (void)state;
    const weft_gpu gpus[] = {
        start_context(0, &(context){.renderer = "A", .version = 45, .bits = 64}),
        start_context(
            1, &(context){.renderer = "B", .version = 45, .bits = 30, .now = (1 << 30) - 9025})};
    for (int i = 0; i < 2; i++) {
        current = &contexts[i];
        nest_zones(gpus[i], i + 1);
        current->finished = true;
    }
    weft_frame();
    for (int i = 0; i < 2; i++) {
        current = &contexts[i];
        weft_gpu_poll(gpus[i]);
        weft_gpu_destroy(gpus[i]);
    }
    assert_string_equal(frame_text(0), "GL:0 z 10-20;Other:0 z 10-40;Other:1 z 20-30;");
}

static void destroying_waits_for_the_zones_in_flight(void **state) {
    (void)state;
    const weft_gpu gpu = START(.renderer = "Real Card", .version = 45, .bits = 64);
    nest_zones(gpu, 2);
    weft_frame();
    weft_gpu_poll(gpu);
    nest_zones(gpu, 1);
    weft_gpu_destroy(gpu);
    assert_int_equal(stats_of("gpu/z").calls, 3);
    assert_int_equal(status_now().zones_dropped, 0);
    assert_int_equal(status_now().problems, 0);
}

static void a_lost_context_loses_the_zones_in_flight(void **state) {
    (void)state;
    const weft_gpu gpu = START(.renderer = "Real Card", .version = 45, .bits = 64);
    nest_zones(gpu, 2);
    weft_frame();
    current->lost = true;
    weft_gpu_poll(gpu);
    assert_int_equal(problem_count("gpu_result_lost", "z"), 2);
    weft_gpu_destroy(gpu);
}

static void labels_stay_within_the_drivers_limits_and_balance(void **state) {
    (void)state;
    const weft_gpu gpu =
        START(.renderer = "llvmpipe", .version = 33, .bits = 64, .extension = "GL_KHR_debug");
    nest_zones(gpu, 66);
    assert_int_equal(current->flushes, 128);
    assert_int_equal(current->most_groups, 63);
    char name[400] = {0};
    const weft_gpu_zone open = begin_zone(gpu, memset(name, 'x', sizeof name - 1));
    assert_int_equal(current->longest_label, 255);
    weft_shutdown();
    weft_gpu_end(open);
    weft_gpu_poll(gpu);
    weft_gpu_destroy(gpu);
    assert_int_equal(current->groups, 0);
    assert_int_equal(current->live_queries, 0);
}

static void on_es_a_disturbed_clock_loses_only_the_zones_in_flight(void **state) {
    (void)state;
    const weft_gpu gpu =
        START(.renderer = "Phone", .es = "OpenGL ES 3.2", .version = 32, .bits = 64,
              .extension = "GL_EXT_disjoint_timer_query", .finished = true, .disjoint = true);
    for (int frame = 0; frame < 5; frame++) {
        nest_zones(gpu, 2);
        current->disjoint = frame == 2;
        weft_frame();
        weft_gpu_poll(gpu);
    }
    assert_int_equal(stats_of("gpu/z").calls, 8);
    assert_int_equal(problem_count("gpu_result_lost", "z"), 2);
    weft_gpu_destroy(gpu);
}

static void waiting_for_a_threaded_driver_is_wefts_time_and_not_the_games(void **state) {
    (void)state;
    weft_channel_enable("weft", true);
    const weft_gpu gpu = START(.renderer = "Threaded", .version = 45, .bits = 64);
    nest_zones(gpu, 1);
    weft_frame();
    current->caught_up_at = 5000;
    WEFT_BEGIN(zone, "game", "end of frame");
    weft_gpu_poll(gpu);
    WEFT_END(zone);
    weft_frame();
    assert_int_equal(stats_of("game/end of frame").self.total_ns, 0);
    assert_int_equal(stats_of("weft/poll GPU").time.total_ns, 5000);
    weft_gpu_destroy(gpu);
}

static void assert_refused(weft_gpu gpu, const char *cause) {
    assert_int_equal(gpu.id, 0);
    assert_non_null(strstr(weft_last_error(), cause));
    assert_int_equal(current->live_queries, 0);
    nest_zones(gpu, 1);
}

static void a_driver_that_cannot_time_says_why(void **state) {
    (void)state;
    assert_refused(START(.renderer = "Old Card", .version = 33),
                   "cannot time the GPU: the timestamps of Old Card have no bits");
    assert_refused(START(.renderer = "Old Card", .version = 33, .bits = 8), "valid_bits is 8");
    assert_refused(START(.renderer = "Old Card", .version = 31, .bits = 64), "timer queries");
    assert_refused(START(.renderer = "Card", .version = 33, .missing = "glQueryCounter"),
                   "has no glQueryCounter");
    assert_refused(START(.renderer = "Phone", .es = "OpenGL ES 3.0", .version = 30),
                   "GL_EXT_disjoint_timer_query");
    assert_refused(START(.renderer = "Phone", .es = "OpenGL ES 2.0"), "takes OpenGL ES 3");
    assert_refused(START(.bits = 64), "no OpenGL context is current");
    assert_refused(weft_gl_create(NULL), "needs get_proc");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(results_are_read_only_when_ready_and_past_a_bound_buffer),
        SCRIPTED_TEST(two_contexts_keep_their_own_queries_and_one_wraps_at_30_bits),
        SCRIPTED_TEST(destroying_waits_for_the_zones_in_flight),
        SCRIPTED_TEST(a_lost_context_loses_the_zones_in_flight),
        SCRIPTED_TEST(labels_stay_within_the_drivers_limits_and_balance),
        SCRIPTED_TEST(on_es_a_disturbed_clock_loses_only_the_zones_in_flight),
        SCRIPTED_TEST(waiting_for_a_threaded_driver_is_wefts_time_and_not_the_games),
        SCRIPTED_TEST(a_driver_that_cannot_time_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
