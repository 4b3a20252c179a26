// Reports on frames that come a run at a time, as those of a long capture do.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/fake_tracer.h"

#include "query/locks.h"
#include "reports/report.h"

static weft_memory memory;
static int64_t now;
static uint64_t seed;

static unsigned random_below(unsigned limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(seed >> 33) % limit;
}

static void spend(int64_t ns) {
    at(now += ns);
}

static bool walk_frame_by_frame(weft_block_source *source, weft_range range, bool detailed,
                                weft_frames_visitor *visit, void *context) {
    (void)source, (void)detailed;
    bool walked = true;
    for (uint64_t frame = range.first_frame; walked && frame < range.end_frame; frame++) {
        weft_snapshot alone = {0};
        assert_true(weft_snapshot_pin(&alone, live_history(),
                                      (weft_range){.first_frame = frame, .end_frame = frame + 1}));
        walked = visit(context, weft_frames_all(&alone));
        weft_snapshot_release(&alone);
    }
    return walked;
}

// The caller releases it.
static weft_buffer csv_of(const weft_report *report, weft_block_source *source) {
    weft_recording recording = *live_recording();
    recording.source = source;
    const weft_report_request request = {
        .report = report, .recording = &recording, .memory = &memory};
    const weft_report_fields fields = weft_report_fields_of(report);
    weft_buffer text = {.memory = &memory};
    weft_rows rows = weft_rows_as_csv(fields.items, &text);
    assert_true(weft_report_add_rows(&request, &rows));
    if (!rows.count) {
        fail_msg("the report %s has no rows", report->name);
    }
    return text;
}

static void assert_csv_has(const char *name, const char *part) {
    weft_buffer text = csv_of(weft_report_find(name), NULL);
    if (!strstr(weft_buffer_text(&text), part)) {
        fail_msg("%.600s\nlacks %s", weft_buffer_text(&text), part);
    }
    weft_buffer_release(&text);
}

static int setup(void **state) {
    weft_memory_init(&memory, NULL, SIZE_MAX);
    now = 0;
    seed = 1;
    return fake_tracer_setup(state);
}

// ---- A random run, whose locks, jobs and flows reach across frames ---------------------------

enum { ACTORS = 4, LOCKS = 2 };

typedef struct actor {
    weft_fiber fiber;
    enum { IDLE, WAITING, HOLDING, IN_JOB } doing;
    unsigned lock;
    weft_job job;
    weft_zone zone;
} actor;

typedef struct busy_run {
    actor actors[ACTORS];
    weft_lock locks[LOCKS];
    bool taken[LOCKS], has_job, has_flow;
    weft_job job;
    weft_flow flow;
} busy_run;

static void start_something(busy_run *run, actor *self) {
    const unsigned what = random_below(4);
    if (what == 0 && run->has_job) {
        self->zone = weft_job_start(self->job = run->job);
        self->doing = IN_JOB;
        run->has_job = false;
    } else if (what == 0) {
        run->job = weft_job_submit(random_below(2) ? "animate" : "cull");
        run->has_job = true;
    } else if (what == 1 && run->has_flow && random_below(2)) {
        weft_flow_end(run->flow);
    } else if (what == 1) {
        run->flow = weft_flow_begin("request");
        run->has_flow = true;
    } else {
        weft_lock_wait(run->locks[self->lock = random_below(LOCKS)]);
        self->doing = WAITING;
    }
}

static void act(busy_run *run, actor *self) {
    const weft_lock lock = run->locks[self->lock];
    if (self->doing == IDLE) {
        start_something(run, self);
    } else if (self->doing == IN_JOB) {
        weft_job_finish(self->zone, self->job);
        weft_job_wait_end(weft_job_wait_begin(), self->job);
        self->doing = IDLE;
    } else if (self->doing == HOLDING) {
        weft_lock_released(lock);
        run->taken[self->lock] = false;
        self->doing = IDLE;
    } else if (!run->taken[self->lock]) {
        weft_lock_acquired(lock);
        run->taken[self->lock] = true;
        self->doing = HOLDING;
    } else if (!random_below(3)) {
        weft_lock_failed(lock);
        self->doing = IDLE;
    }
}

static void mark_a_frame(uintptr_t frame) {
    WEFT_ZONE("game", "update");
    trace_state(0, now + 1, WEFT_RUN_PREEMPTED, 0);
    trace_state(0, now + 2 + random_below(20), WEFT_RUN_ON_CPU, random_below(2));
    trace_sample(0, now + 30,
                 &(weft_raw_stack){.depth = 1, .sampled = true, .addresses = {(uintptr_t)act}});
    spend(frame % 30 == 20 ? 9000000 : 1000);
    WEFT_COUNT("draws", random_below(9));
    WEFT_PLOT("heat", random_below(100) / 7.0);
    WEFT_FRAME_SET("simulation");
    WEFT_MESSAGE("frame %u", (unsigned)frame);
    WEFT_ALLOC("heap", frame + 1, 1 + random_below(500));
    if (frame % 2) {
        WEFT_FREE("heap", frame - 1); // the first was never allocated, which is a problem
    }
}

static void record_busy_run(void) {
    fake_tracer_start((weft_system_config){.sample_hz = 1000});
    busy_run run = {.locks = {weft_lock_create("cache"), weft_lock_create("queue")}};
    for (int i = 0; i < ACTORS; i++) {
        run.actors[i].fiber = weft_fiber_create(i % 2 ? "Loader" : NULL, 0);
    }
    for (uintptr_t frame = 0; frame < 200; frame++) {
        if (frame == 120) {
            weft_section("caverns");
        }
        mark_a_frame(frame + 2);
        for (int step = 0; step < 4; step++) {
            actor *self = &run.actors[random_below(ACTORS)];
            weft_fiber_enter(self->fiber);
            spend(random_below(3) * 50);
            act(&run, self);
            weft_fiber_leave();
        }
        weft_frame();
    }
    weft_collect();
}

static void every_report_is_the_same_however_its_frames_are_divided(void **state) {
    (void)state;
    record_busy_run();
    weft_block_source source = {.walk = walk_frame_by_frame};
    const weft_report *report;
    for (size_t i = 0; (report = weft_report_at(i)); i++) {
        weft_buffer whole = csv_of(report, NULL), divided = csv_of(report, &source);
        assert_string_equal(weft_buffer_text(&divided), weft_buffer_text(&whole));
        weft_buffer_release(&whole);
        weft_buffer_release(&divided);
    }
    assert_int_equal(memory.used, 0);
}

static bool drop_row(weft_rows *rows, const weft_cell *cells) {
    (void)rows, (void)cells;
    return true;
}

static bool run_without_printing(const weft_report *report, weft_range range, uint64_t *count) {
    const weft_report_request request = {
        .report = report, .recording = live_recording(), .range = range, .memory = &memory};
    const weft_report_fields fields = weft_report_fields_of(report);
    weft_rows rows = {.fields = fields.items, .put = drop_row};
    const bool added = weft_report_add_rows(&request, &rows);
    *count = rows.count;
    return added;
}

static void a_report_that_runs_out_of_memory_says_so_and_leaks_nothing(void **state) {
    (void)state;
    record_busy_run();
    const weft_report *report;
    for (size_t i = 0; (report = weft_report_at(i)); i++) {
        uint64_t wanted, count;
        memory.budget = SIZE_MAX;
        assert_true(run_without_printing(report, (weft_range){0}, &wanted));
        for (memory.budget = 0; !run_without_printing(report, (weft_range){0}, &count);
             memory.budget += 64 + memory.budget / 8) {
            assert_last_error_has("memory");
            assert_int_equal(memory.used, 0);
        }
        assert_int_equal(count, wanted);
    }
}

// ---- Runs that are longer than what a report remembers ---------------------------------------

static int setup_for_long_runs(void **state) {
    (void)state;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    now = 0;
    scripted_start((weft_config){.memory_budget = 1 << 30});
    weft_thread_name("Main");
    return 0;
}

static size_t peak_of(const char *name, uint64_t frames, uint64_t *rows) {
    memory.peak = 0;
    assert_true(
        run_without_printing(weft_report_find(name), (weft_range){.end_frame = frames}, rows));
    return memory.peak;
}

static uint64_t assert_memory_stops_growing(const char *name, uint64_t frames) {
    uint64_t rows;
    const size_t half_way = peak_of(name, frames / 2, &rows);
    assert_in_range(peak_of(name, frames, &rows), 1, WEFT_MIN(half_way, 64 << 20));
    return rows;
}

// The fiber holds `lock` for 2 ns, while the thread waits.
static void contend(weft_fiber fiber, weft_lock lock) {
    weft_lock_wait(lock);
    weft_fiber_enter(fiber);
    weft_lock_acquired(lock);
    spend(2);
    weft_lock_released(lock);
    weft_fiber_leave();
    weft_lock_acquired(lock);
    weft_lock_released(lock);
}

static void a_wait_that_timed_out_finds_a_holder_that_lets_go_much_later(void **state) {
    (void)state;
    const weft_lock level = weft_lock_create("level"), busy = weft_lock_create("busy");
    const weft_fiber loader = weft_fiber_create("Loader", 0), other = weft_fiber_create("Other", 0);
    weft_fiber_enter(loader);
    weft_lock_acquired_at(level, false, "loader.c", 7);
    weft_fiber_leave();
    weft_lock_wait(level);
    spend(500);
    weft_lock_failed(level);
    for (int frame = 0; frame < 420; frame++) {
        for (int i = 0; i < 1000; i++) {
            contend(other, busy);
        }
        weft_frame();
    }
    weft_fiber_enter(loader);
    weft_lock_released(level);
    weft_fiber_leave();
    weft_frame();
    assert_csv_has("locks", "\n\"busy\",840000,0,0,420000,840000,2,840000,2,");
    assert_csv_has("locks", "\n\"level\",1,0,1,1,500,500,840500,840500,\"loader.c:7\"");
    assert_csv_has("blocked",
                   "frame\r\n\"level\",500,\"Main\",\"\",\"Loader\",\"\",\"loader.c:7\"");
    assert_int_equal(assert_memory_stops_growing("blocked", 421), WEFT_MOST_LOCK_BLOCKS);
}

static void a_flow_or_a_job_is_followed_past_any_number_that_end_meanwhile(void **state) {
    (void)state;
    const weft_flow slow_flow = weft_flow_begin("stream");
    const weft_job slow_job = weft_job_submit("bake");
    for (int frame = 0; frame < 280; frame++) {
        for (int i = 0; i < 1000; i++) {
            const weft_flow flow = weft_flow_begin("request");
            const weft_job job = weft_job_submit("cull");
            spend(1);
            const weft_zone zone = weft_job_start(job);
            spend(2);
            weft_job_finish(zone, job);
            weft_flow_end(flow);
        }
        weft_frame();
    }
    weft_job_finish(weft_job_start(slow_job), slow_job);
    weft_flow_end(slow_flow);
    weft_frame();
    assert_csv_has("jobs", "\n\"bake\",1,0,840000,840000,0,");
    assert_csv_has("jobs", "\n\"cull\",280000,0,280000,1,560000,");
    assert_csv_has("flows", "\n\"stream\",\"Main\",\"\",\"Main\",\"\",840000,");
    assert_int_equal(assert_memory_stops_growing("flows", 281), 280001);
    assert_int_equal(assert_memory_stops_growing("jobs", 281), 2);
}

static void flows_that_never_end_are_each_listed_once(void **state) {
    (void)state;
    for (int frame = 0; frame < 280; frame++) {
        for (int i = 0; i < 1000; i++) {
            weft_flow_begin("lost");
        }
        weft_frame();
    }
    assert_int_equal(assert_memory_stops_growing("flows", 280), 280000);
}

#define BUSY_TEST(test) cmocka_unit_test_setup_teardown(test, setup, scripted_teardown)
#define LONG_TEST(test) \
    cmocka_unit_test_setup_teardown(test, setup_for_long_runs, scripted_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        BUSY_TEST(every_report_is_the_same_however_its_frames_are_divided),
        BUSY_TEST(a_report_that_runs_out_of_memory_says_so_and_leaks_nothing),
        LONG_TEST(a_wait_that_timed_out_finds_a_holder_that_lets_go_much_later),
        LONG_TEST(a_flow_or_a_job_is_followed_past_any_number_that_end_meanwhile),
        LONG_TEST(flows_that_never_end_are_each_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
