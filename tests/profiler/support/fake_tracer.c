// Records wait in a list until Weft reads them.
#include "tests/profiler/support/fake_tracer.h"

#include "base/error.h"
#include "session/session.h"

#include <stdlib.h>

typedef struct fake_record {
    weft_trace_record record;
    weft_raw_stack stack;
    struct fake_record *next;
} fake_record;

fake_tracer_state fake_tracer;
static weft_mutex records_lock = WEFT_MUTEX_INIT;
static fake_record *oldest, *newest;
static atomic_bool woken;
static weft_clock session_clock;

static uint64_t tracer_time(int64_t ns) {
    return fake_tracer.clock_offset + (uint64_t)((double)ns * fake_tracer.clock_rate + 0.5);
}

static void add_record(weft_trace_record record, int64_t ns, const weft_raw_stack *stack) {
    fake_record *added = calloc(1, sizeof *added);
    assert_non_null(added);
    added->record = record;
    added->record.time = tracer_time(ns);
    if (stack) {
        added->stack = *stack;
        added->record.stack = &added->stack;
    }
    weft_mutex_lock(&records_lock);
    *(oldest ? &newest->next : &oldest) = added;
    newest = added;
    weft_mutex_unlock(&records_lock);
}

void trace_state(uint64_t thread, int64_t ns, weft_run_state state, uint32_t core) {
    add_record((weft_trace_record){.state = state,
                                   .core = core,
                                   .thread = thread ? thread : weft_os_thread_id()},
               ns, NULL);
}

void trace_waking(int64_t ns, uint64_t waker, const char *name) {
    const weft_trace_record record = {
        .state = WEFT_RUN_ON_CPU, .thread = weft_os_thread_id(), .name = name, .waker = waker};
    add_record(record, ns, NULL);
}

void trace_core(uint32_t core, int64_t ns, uint64_t thread, const char *name) {
    add_record((weft_trace_record){.kind = WEFT_TRACE_CORE,
                                   .state = name ? WEFT_RUN_OTHER : WEFT_RUN_IDLE,
                                   .core = core,
                                   .thread = thread ? thread : weft_os_thread_id(),
                                   .name = name},
               ns, NULL);
}

void trace_sample(uint64_t thread, int64_t ns, const weft_raw_stack *stack) {
    add_record((weft_trace_record){.kind = WEFT_TRACE_SAMPLE,
                                   .thread = thread ? thread : weft_os_thread_id()},
               ns, stack);
}

void trace_lost(uint64_t count) {
    add_record((weft_trace_record){.kind = WEFT_TRACE_LOST, .count = count}, 0, NULL);
}

static weft_follow_result follow(weft_tracer *tracer, uint64_t thread) {
    (void)tracer, (void)thread;
    if (fake_tracer.followed == fake_tracer.max_threads) {
        weft_fail("cannot follow another thread");
        return WEFT_FOLLOW_REFUSED;
    }
    fake_tracer.followed++;
    return WEFT_FOLLOWING;
}

static void forget(weft_tracer *tracer, uint64_t thread) {
    (void)tracer, (void)thread;
    fake_tracer.followed--;
}

static uint32_t follow_cores(weft_tracer *tracer) {
    (void)tracer;
    weft_fail("cannot follow cores");
    return fake_tracer.cores;
}

static uint64_t read_known_time(weft_tracer *tracer) {
    (void)tracer;
    return tracer_time(fake_tracer.known_until);
}

static void read_records(weft_tracer *tracer, weft_trace_visitor *visit, void *context) {
    const uint64_t until = visit && tracer->known_until ? read_known_time(tracer) : UINT64_MAX;
    weft_mutex_lock(&records_lock);
    for (fake_record *next; oldest && oldest->record.time < until; oldest = next) {
        next = oldest->next;
        if (visit) {
            visit(context, &oldest->record);
        }
        free(oldest);
    }
    weft_mutex_unlock(&records_lock);
}

static uint64_t read_clock(weft_tracer *tracer) {
    (void)tracer;
    return tracer_time((int64_t)session_clock.read(session_clock.context));
}

static void wait_for_records(weft_tracer *tracer) {
    (void)tracer;
    fake_tracer.waits++;
    while (!woken && !atomic_exchange(&fake_tracer.filling, false)) {
        weft_os_sleep_us(200);
    }
}

static void wake(weft_tracer *tracer) {
    (void)tracer;
    woken = true;
}

static void close_fake(weft_tracer *tracer) {
    read_records(tracer, NULL, NULL);
    fake_tracer.followed = 0;
}

static weft_tracer *open_fake(weft_memory *memory, uint32_t period_ns) {
    static weft_tracer tracer = {follow,           forget, follow_cores, read_records, read_clock,
                                 wait_for_records, wake,   close_fake,   NULL};
    tracer.known_until = fake_tracer.known_until ? read_known_time : NULL;
    (void)memory;
    woken = false;
    fake_tracer.period_ns = period_ns;
    return &tracer;
}

void fake_tracer_reset(void) {
    fake_tracer = (fake_tracer_state){.clock_rate = 1, .max_threads = SIZE_MAX};
    session_clock = weft_session_hold()->recorder.timebase.clock;
    weft_session_let_go();
    weft_thread_name("Main");
}

int fake_tracer_setup(void **state) {
    const int failed = scripted_setup(state);
    fake_tracer_reset();
    return failed;
}

void fake_tracer_start(weft_system_config config) {
    assert_true(weft_system_start_with(open_fake, config));
}

weft_system_status system_status(void) {
    weft_system_status status;
    assert_int_equal(weft_system_status_get(&status), 0);
    return status;
}

weft_cpu_time cpu_time_of(const char *zone) {
    weft_cpu_time time;
    weft_collect();
    assert_int_equal(weft_cpu_time_get(zone, 0, &time), 0);
    return time;
}

static void assert_same_switches(const weft_system_data *a, const weft_system_data *b) {
    for (uint32_t i = 0; i < a->schedule_count; i++) {
        const weft_schedule *left = &weft_system_schedules(a)[i];
        const weft_schedule *right = weft_system_schedule(b, left->is_core, left->id);
        assert_non_null(right);
        assert_int_equal(left->count, right->count);
        assert_memory_equal(left->state_ns, right->state_ns, sizeof left->state_ns);
        for (uint32_t at = 0; at < left->count; at++) {
            const weft_switch x = weft_system_switches(a)[left->first + at];
            const weft_switch y = weft_system_switches(b)[right->first + at];
            assert_true(x.time == y.time && x.state == y.state && x.who == y.who &&
                        (x.core == y.core || !x.state));
        }
    }
}

void assert_same_system_data(weft_history *original, weft_history *opened) {
    weft_snapshot left = {0}, right = {0};
    assert_true(weft_snapshot_pin(&left, original, (weft_range){0}));
    assert_true(weft_snapshot_pin(&right, opened, (weft_range){0}));
    assert_int_equal(left.blocks.count, right.blocks.count);
    size_t compared = 0;
    for (size_t i = 0; i < left.blocks.count; i++) {
        const weft_system_data *a = left.blocks.items[i]->system;
        const weft_system_data *b = right.blocks.items[i]->system;
        assert_int_equal(!a, !b);
        if (a && b) {
            assert_memory_equal(a, b, sizeof *a);
            assert_memory_equal(weft_system_samples(a), weft_system_samples(b),
                                a->sample_count * sizeof(weft_sample));
            assert_same_switches(a, b);
            compared++;
        }
    }
    assert_true(compared > 0);
    weft_snapshot_release(&left);
    weft_snapshot_release(&right);
}
