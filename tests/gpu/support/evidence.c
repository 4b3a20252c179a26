// Other programs may share the GPU, and a software one shares the CPU, so durations are compared
// by the least of several rounds. What must always hold is checked in every round.
#include "tests/gpu/support/evidence.h"

#include "session/session.h"

#include <stdlib.h>

#define MS INT64_C(1000000)
enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 40, MOST_UNITS = 1 << 14, PATIENCE_MS = 60000 };

bool wants_hardware(void) {
    return getenv("WEFT_TEST_HARDWARE") != NULL;
}

void give_up_on_driver(bool always_there, const char *why) {
    if (always_there && !wants_hardware()) {
        fail_msg("%s", why);
    }
    print_message("# SKIP %s\n", why);
    skip();
}

int real_setup(void **state) {
    (void)state;
    return weft_init(NULL);
}

int real_teardown(void **state) {
    (void)state;
    weft_shutdown();
    return 0;
}

static weft_session *the_session(void) {
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    return session;
}

void await_gpu_frame(weft_gpu gpu) {
    weft_frame();
    weft_gpu_poll(gpu);
    for (int ms = 0; atomic_load(&the_session()->history.gpu_pending_frame) != UINT64_MAX; ms++) {
        assert_true(ms < PATIENCE_MS);
        weft_os_sleep_us(1000);
        weft_gpu_poll(gpu);
    }
}

typedef struct round {
    int64_t released, finished; // on the CPU
    weft_call calls[3];         // both, light, heavy
    size_t count;
    bool immediate;
} round;

static bool note_call(void *context, const weft_call *call) {
    round *result = context;
    if (call->gpu) {
        assert_true(result->count < WEFT_COUNT_OF(result->calls));
        result->calls[result->count++] = *call;
    }
    return true;
}

static round play_round(const gpu_driver *driver, int units) {
    round result = {.released = weft_session_now(the_session())};
    const weft_gpu_list list = driver->start();
    WEFT_GPU_BEGIN(both, list, "gpu", "both");
    WEFT_GPU_BEGIN(light, list, "gpu", "light");
    driver->work(units);
    WEFT_GPU_END(light);
    WEFT_GPU_BEGIN(heavy, list, "gpu", "heavy");
    driver->work(3 * units);
    WEFT_GPU_END(heavy);
    WEFT_GPU_END(both);
    result.immediate = list.id == weft_gpu_immediate(driver->gpu).id;
    if (!result.immediate) {
        weft_os_sleep_us(5000);
        result.released = weft_session_now(the_session());
    }
    driver->finish(list);
    result.finished = weft_session_now(the_session());
    await_gpu_frame(driver->gpu);
    assert_int_equal(weft_frame_walk(0, note_call, &result), 0);
    assert_int_equal(result.count, 3);
    return result;
}

static void assert_in_order(const gpu_driver *driver, const round *result) {
    const weft_call *both = &result->calls[0], *light = both + 1, *heavy = both + 2;
    assert_string_equal(light->source->name, "light");
    assert_true(both->depth == 0 && light->depth == 1 && heavy->depth == 1);
    assert_true(result->released <= both->begin_ns && both->begin_ns <= light->begin_ns);
    assert_true(light->end_ns <= heavy->begin_ns && heavy->end_ns <= both->end_ns);
    // Weft would move a zone that seemed early, so this is what shows the clocks to agree.
    assert_true(!driver->calibrated || both->end_ns <= result->finished + MS);
}

// The sleep makes the poll read the GPU's clock too. Software drivers are known to wait.
static void assert_polling_does_not_wait(const gpu_driver *driver, int units) {
    const weft_gpu_list list = weft_gpu_immediate(driver->gpu);
    weft_os_sleep_us(1100000);
    WEFT_GPU_BEGIN(zone, list, "gpu", "long");
    driver->work(units);
    WEFT_GPU_END(zone);
    weft_frame();
    const int64_t before = weft_session_now(the_session());
    weft_gpu_poll(driver->gpu);
    const int64_t polled = weft_session_now(the_session());
    const bool pending = atomic_load(&the_session()->history.gpu_pending_frame) != UINT64_MAX;
    driver->finish(list);
    const int64_t finished = weft_session_now(the_session());
    await_gpu_frame(driver->gpu);
    print_message("# a poll took %.2f ms, with %.2f ms of work still to do\n",
                  (double)(polled - before) / MS, (double)(finished - polled) / MS);
    assert_true(pending);
}

void assert_gpu_evidence(const gpu_driver *driver) {
    const int64_t long_enough = driver->software ? 30 * MS : 3 * MS;
    int units = 1;
    for (int long_rounds = 0; long_rounds < 2 && units < MOST_UNITS;) {
        const bool is_long = play_round(driver, units).calls[1].running_ns >= long_enough;
        long_rounds = is_long ? long_rounds + 1 : 0;
        units *= is_long ? 1 : 2;
    }
    int64_t light = INT64_MAX, heavy = INT64_MAX;
    double coverage = 0;
    bool clear = false, immediate = false;
    for (int i = 0; i < LEAST_ROUNDS || (i < MOST_ROUNDS && !clear); i++) {
        const round result = play_round(driver, units);
        assert_in_order(driver, &result);
        immediate = result.immediate;
        light = WEFT_MIN(light, result.calls[1].running_ns);
        heavy = WEFT_MIN(heavy, result.calls[2].running_ns);
        const int64_t timed = result.calls[1].running_ns + result.calls[2].running_ns;
        coverage = WEFT_MAX(coverage, (double)timed / (double)(result.finished - result.released));
        clear = heavy > 2 * light && heavy < 5 * light && coverage > 0.7;
    }
    print_message("# light %.2f ms, heavy %.2f ms, covering %.0f%% of the wait\n",
                  (double)light / MS, (double)heavy / MS, 100 * coverage);
    assert_true(clear && coverage < 1.01);
    if (wants_hardware() && immediate) {
        assert_polling_does_not_wait(driver, 8 * units);
        const round later = play_round(driver, units);
        assert_in_order(driver, &later);
    }
    assert_int_equal(status_now().zones_dropped, 0);
}
