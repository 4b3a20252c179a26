// A tracer whose records the test writes, for a session on the scripted clock.
#pragma once

#include "tests/profiler/support/scripted.h"

#include "history/snapshot.h"
#include "system/tracer.h"

typedef struct fake_tracer_state {
    // Set these before starting. The tracer's clock is the scripted one, scaled and moved.
    double clock_rate;
    uint64_t clock_offset;
    uint32_t cores;       // 0 refuses them
    size_t max_threads;   // more are refused
    size_t followed;      // now
    uint32_t period_ns;   // as asked for
    _Atomic size_t waits; // how often the reader has begun to wait
    _Atomic bool filling; // set it to have the reader read
    // Unless it is 0, records come late: only those from before this time can be read.
    _Atomic int64_t known_until;
} fake_tracer_state;
extern fake_tracer_state fake_tracer;

// A scripted session with the main thread named "Main". The tracer is reset, and not yet started.
int fake_tracer_setup(void **state);
void fake_tracer_reset(void);
#define TRACED_TEST(test) \
    cmocka_unit_test_setup_teardown(test, fake_tracer_setup, scripted_teardown)
void fake_tracer_start(weft_system_config config);

// Times are the recording's. A `thread` of 0 is the caller.
void trace_state(uint64_t thread, int64_t ns, weft_run_state state, uint32_t core);
// The caller is on core 0, woken by a thread, or by no thread if `waker` is 0.
void trace_waking(int64_t ns, uint64_t waker, const char *name);
// A NULL `name` leaves the core idle.
void trace_core(uint32_t core, int64_t ns, uint64_t thread, const char *name);
// The stack is copied.
void trace_sample(uint64_t thread, int64_t ns, const weft_raw_stack *stack);
void trace_lost(uint64_t count);

weft_system_status system_status(void);
// Over the whole history, after collecting.
weft_cpu_time cpu_time_of(const char *zone);
#define assert_cpu_time(zone, on_cpu, preempted, asleep, untraced) \
    do {                                                           \
        const weft_cpu_time time_ = cpu_time_of(zone);             \
        assert_int_equal(time_.on_cpu_ns, on_cpu);                 \
        assert_int_equal(time_.preempted_ns, preempted);           \
        assert_int_equal(time_.asleep_ns, asleep);                 \
        assert_int_equal(time_.untraced_ns, untraced);             \
    } while (0)

// Both histories have the same switches and samples in each block.
void assert_same_system_data(weft_history *original, weft_history *opened);
