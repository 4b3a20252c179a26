// The OpenGL back end, against a fake driver that fails the test on any call that would wait.
#include "tests/profiler/support/scripted.h"

#include <weft/gl.h>

#include <string.h>

enum { RENDERER = 0x1f01, MAJOR = 0x821b, MINOR = 0x821c, QUERY_BUFFER_BINDING = 0x9193 };

static struct {
    const char *renderer, *missing;
    int bits, bound_buffer, flushes, live_queries;
    bool finished;
    uint64_t now, stamps[4097];
} driver;

static void gen_queries(int count, unsigned *queries) {
    for (int i = 0; i < count; i++) {
        queries[i] = (unsigned)++driver.live_queries;
    }
}

static void delete_queries(int count, const unsigned *queries) {
    (void)queries;
    driver.live_queries -= count;
}

static void query_counter(unsigned query, unsigned target) {
    (void)target;
    driver.stamps[query] = driver.now += 10;
}

static void get_query(unsigned target, unsigned name, int *out) {
    (void)target, (void)name;
    *out = driver.bits;
}

static void get_available(unsigned query, unsigned name, int *out) {
    (void)query, (void)name;
    assert_int_equal(driver.bound_buffer, 0);
    *out = driver.finished;
}

static void get_result(unsigned query, unsigned name, uint64_t *out) {
    (void)name;
    assert_true(driver.finished);
    *out = driver.stamps[query];
}

static void get_integer(unsigned name, int *out) {
    *out = name == QUERY_BUFFER_BINDING ? driver.bound_buffer : name == MAJOR ? 4 : 5;
}

static void get_timestamp(unsigned name, int64_t *out) {
    (void)name;
    *out = (int64_t)driver.now;
}

static const char *get_string(unsigned name) {
    return name == RENDERER ? driver.renderer : NULL;
}

static void bind_buffer(unsigned target, unsigned buffer) {
    (void)target;
    driver.bound_buffer = (int)buffer;
}

static void flush(void) {
    driver.flushes++;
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
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0 && strcmp(name, driver.missing) != 0) {
            return functions[i].function;
        }
    }
    return NULL;
}

static weft_gl *start_driver(const char *renderer, int bits, const char *missing) {
    memset(&driver, 0, sizeof driver);
    driver.renderer = renderer;
    driver.bits = bits;
    driver.missing = missing;
    driver.now = 9000;
    return weft_gl_create("GL", get_proc);
}

static void nest_zones(weft_gl *gl, const char *const *channels, int count) {
    for (int i = 0; i < count; i++) {
        weft_gl_begin(gl, &(weft_source){.channel = channels ? channels[i] : "gpu", .name = "z"});
    }
    for (int i = 0; i <= count; i++) {
        weft_gl_end(gl);
    }
    weft_frame();
}

static void results_are_read_only_when_ready_and_past_a_bound_buffer(void **state) {
    (void)state;
    weft_gl *gl = start_driver("Real Card", 30, "");
    weft_channel_enable("off", false);
    nest_zones(gl, (const char *const[]){"gpu", "off", "gpu"}, 3);
    driver.bound_buffer = 7;
    weft_gl_poll(gl);
    assert_string_equal(frame_text(0), "");
    driver.finished = true;
    weft_gl_poll(gl);
    assert_string_equal(frame_text(0), "GL:0 z 10-40;GL:1 z 20-30;");
    assert_int_equal(driver.bound_buffer, 7);
    assert_int_equal(driver.flushes, 0);
    weft_gl_destroy(gl);
    assert_int_equal(driver.live_queries, 0);
}

static void a_software_driver_is_flushed_and_depth_is_limited(void **state) {
    (void)state;
    weft_gl *gl = start_driver("llvmpipe (LLVM 15)", 64, "");
    nest_zones(gl, NULL, 66);
    assert_int_equal(driver.flushes, 128);
    assert_int_equal(status_now().zones_dropped, 2);
    weft_shutdown();
    nest_zones(gl, NULL, 1);
    weft_gl_poll(gl);
    weft_gl_destroy(gl);
}

static void a_driver_that_cannot_time_says_why(void **state) {
    (void)state;
    assert_null(start_driver("Old Card", 0, ""));
    assert_string_equal(weft_last_error(),
                        "cannot time the GPU: the timestamps of Old Card have no bits");
    assert_null(start_driver("Old Card", 64, "glQueryCounter"));
    assert_non_null(strstr(weft_last_error(), "has no glQueryCounter"));
    assert_null(start_driver(NULL, 64, ""));
    assert_non_null(strstr(weft_last_error(), "no OpenGL context is current"));
    nest_zones(NULL, NULL, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(results_are_read_only_when_ready_and_past_a_bound_buffer),
        SCRIPTED_TEST(a_software_driver_is_flushed_and_depth_is_limited),
        SCRIPTED_TEST(a_driver_that_cannot_time_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
