// The API-neutral GPU core, against a fake GPU.
#include "tests/profiler/support/scripted.h"

#include "gpu/gpu_clock.h"
#include "session/session.h"

#include <weft/gpu.h>

#include <stdio.h>
#include <stdlib.h>

enum { QUERIES = 256, FRAME_NS = 1000, NEVER = 1000000 };
#define SECOND ((int64_t)1000000000)

// What the GPU will do when it runs some commands: write `count` timestamps.
typedef struct commands {
    weft_gpu_list list;
    uint32_t count, queries[64];
} commands;

static struct {
    weft_gpu queue;
    uint64_t frame;
    uint64_t next_ticks, next_latency; // for the immediate list
    uint64_t ticks[QUERIES], ready_frame[QUERIES];
    bool in_flight[QUERIES];
    int busy_ranges, destroyed;
    char labels[128];
} fake;

static void run_query(uint32_t query, uint64_t ticks, uint64_t latency) {
    fake.ticks[query] = ticks;
    fake.ready_frame[query] = fake.frame + latency;
}

static void write_fake(void *context, void *target, uint32_t query) {
    (void)context;
    commands *buffer = target;
    if (buffer) {
        buffer->queries[buffer->count++] = query;
    } else {
        run_query(query, fake.next_ticks, fake.next_latency);
    }
}

static void submit_fake(void *context, const weft_gpu_range *ranges, size_t count) {
    (void)context;
    for (const weft_gpu_range *range = ranges; range < ranges + count; range++) {
        fake.busy_ranges += range->busy;
        for (uint32_t query = range->first; query < range->first + range->count; query++) {
            assert_true(range->busy || !fake.in_flight[query]);
            fake.in_flight[query] = true;
        }
    }
}

static void read_fake(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    (void)context;
    for (uint32_t i = 0; i < count; i++) {
        if (ticks[i] == WEFT_GPU_PENDING_TICKS) {
            assert_true(fake.in_flight[first + i]);
            fake.in_flight[first + i] = fake.frame < fake.ready_frame[first + i];
            ticks[i] = fake.in_flight[first + i] ? ticks[i] : fake.ticks[first + i];
        }
    }
}

static void label_fake(void *context, void *target, const char *name) {
    (void)context, (void)target;
    const size_t used = strlen(fake.labels);
    snprintf(fake.labels + used, sizeof fake.labels - used, name ? "%s(" : ")", name);
}

static void destroy_fake(void *context) {
    (void)context;
    fake.destroyed++;
}

static weft_gpu_config fake_config(void) {
    memset(&fake, 0, sizeof fake);
    return (weft_gpu_config){.name = "GPU",
                             .query_count = QUERIES,
                             .write = write_fake,
                             .submit = submit_fake,
                             .read = read_fake};
}

static void start_with(weft_gpu_config config, uint64_t ticks_now) {
    fake.queue = weft_gpu_create(&config);
    assert_true(fake.queue.id);
    weft_gpu_calibrate(fake.queue, ticks_now);
}

static void start_fake(double ns_per_tick, unsigned bits, uint64_t ticks_now) {
    weft_gpu_config config = fake_config();
    config.ns_per_tick = ns_per_tick;
    config.valid_bits = bits;
    start_with(config, ticks_now);
}

static weft_gpu_zone begin_on(weft_gpu_list list, const char *name) {
    return weft_gpu_begin(list, &(weft_source){.channel = "gpu", .name = name});
}

static weft_gpu_zone begin_now(const char *name, uint64_t ticks, uint64_t latency) {
    fake.next_ticks = ticks;
    fake.next_latency = latency;
    return begin_on(weft_gpu_immediate(fake.queue), name);
}

static void end_now(weft_gpu_zone zone, uint64_t ticks, uint64_t latency) {
    fake.next_ticks = ticks;
    fake.next_latency = latency;
    weft_gpu_end(zone);
}

static void zone_now(const char *name, uint64_t begin, uint64_t end, uint64_t latency) {
    end_now(begin_now(name, begin, latency), end, latency);
}

static void record(commands *buffer, const char *name) {
    *buffer = (commands){.list = weft_gpu_list_open(fake.queue, buffer)};
    weft_gpu_end(begin_on(buffer->list, name));
}

// Its timestamps are `step` apart.
static void run(const commands *buffer, uint64_t ticks, uint64_t step, uint64_t latency) {
    for (uint32_t i = 0; i < buffer->count; i++) {
        run_query(buffer->queries[i], ticks + i * step, latency);
    }
}

static void submit(const commands *buffer, uint64_t ticks, uint64_t step, uint64_t latency) {
    weft_gpu_submit(&buffer->list, 1);
    run(buffer, ticks, step, latency);
}

static void end_frame_at(int64_t ns) {
    fake.frame++;
    at(ns);
    weft_frame();
    weft_gpu_poll(fake.queue);
}

static void end_frames(int count) {
    for (int i = 0; i < count; i++) {
        end_frame_at((int64_t)(fake.frame + 1) * FRAME_NS);
    }
}

static weft_frame_info frame_info(uint64_t number) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    const weft_frame_info info = *weft_snapshot_frame(&snapshot, number);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return info;
}

// ---- Results ---------------------------------------------------------------------------------

static void results_come_late_and_land_on_the_cpus_axis(void **state) {
    (void)state;
    start_fake(2.5, 64, 7000);
    zone_now("earlier", 7100, 7200, 2);
    const weft_gpu_zone pass = begin_now("pass", 7400, 3);
    zone_now("mesh", 7440, 7480, 3);
    end_now(pass, 7600, 3);
    end_frames(2);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_PENDING);
    end_frames(1);
    assert_string_equal(frame_text(2),
                        "GPU:0 earlier 250-500;GPU:0 pass 1000-1500;GPU:1 mesh 1100-1200;");
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_COMPLETE);
    assert_int_equal(frame_info(0).gpu_ns, 750);
    assert_int_equal(frame_info(1).gpu_state, WEFT_GPU_NONE);
    assert_true(stats_of("gpu/pass").gpu);
    assert_int_equal(stats_of("gpu/pass").self.average_ns, 400);
}

static void results_may_be_supplied_in_any_order(void **state) {
    (void)state;
    start_with((weft_gpu_config){.name = "GPU", .write = fake_config().write}, 0);
    commands first, second;
    record(&first, "first");
    record(&second, "second");
    weft_gpu_submit(&first.list, 1);
    end_frames(1);
    weft_gpu_submit(&second.list, 1);
    weft_gpu_supply(fake.queue, second.queries[0], 2, (const uint64_t[]){1200, 1300});
    weft_gpu_supply(fake.queue, first.queries[1], 1, (const uint64_t[]){900});
    weft_gpu_supply(fake.queue, UINT32_MAX, 2, (const uint64_t[]){1, 2});
    end_frames(1);
    assert_int_equal(frame_info(1).gpu_state, WEFT_GPU_PENDING);
    weft_gpu_supply(fake.queue, first.queries[0], 1, (const uint64_t[]){100});
    weft_gpu_poll(fake.queue);
    assert_string_equal(frame_text(1), "GPU:0 first 100-900;");
    assert_string_equal(frame_text(0), "GPU:0 second 1200-1300;");
}

static void timestamps_may_wrap_many_times(void **state) {
    (void)state;
    start_fake(1, 16, 65000);
    for (uint64_t frame = 0; frame < 300; frame++) {
        const uint64_t begin = 65000 + frame * FRAME_NS + 400;
        zone_now("pass", begin & 0xffff, (begin + 500) & 0xffff, 1);
        end_frames(1);
    }
    assert_string_equal(frame_text(0), "GPU:0 pass 299400-299900;");
    assert_int_equal(stats_of("gpu/pass").time.total_ns, 300 * 500);
}

static void a_full_pool_drops_zones_and_never_reuses_a_query_in_flight(void **state) {
    (void)state;
    weft_gpu_config config = fake_config();
    config.query_count = 64;
    start_with(config, 0);
    for (uint64_t frame = 0; frame < 50; frame++) {
        for (uint64_t i = 0; i < 4; i++) {
            zone_now("pass", frame * FRAME_NS + i * 10, frame * FRAME_NS + i * 10 + 5, 5);
        }
        end_frames(1);
    }
    end_frames(6);
    assert_int_equal(stats_of("gpu/pass").calls, 160); // four frames in every five
    assert_int_equal(status_now().zones_dropped, 40);
    assert_int_equal(problem_count("gpu_queries_full", "pass"), 40);
    assert_int_equal(fake.busy_ranges, 0);
}

static void an_outer_zone_keeps_its_end_when_inner_ones_fill_the_pool(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    const weft_gpu_zone outer = begin_now("outer", 0, 1);
    for (uint64_t i = 0; i < 200; i++) {
        zone_now("inner", i, i + 1, 1);
    }
    end_now(outer, 900, 1);
    end_frames(1);
    assert_int_equal(stats_of("gpu/outer").time.total_ns, 900);
    assert_int_equal(stats_of("gpu/inner").calls, QUERIES / 2 - 1);
    assert_int_equal(status_now().zones_dropped, 200 - (QUERIES / 2 - 1));
}

static void a_query_that_never_resolves_is_lost_and_later_ones_arrive(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    const weft_gpu_zone stuck = begin_now("stuck", 10, 1);
    zone_now("inside", 20, 30, 1);
    end_now(stuck, 90, NEVER);
    for (uint64_t frame = 1; frame <= 40; frame++) {
        end_frames(1);
        zone_now("later", frame * FRAME_NS, frame * FRAME_NS + 1, 1);
    }
    end_frames(1);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_LOST);
    assert_string_equal(frame_text(40), "GPU:0 inside 20-30;");
    assert_int_equal(stats_of("gpu/later").calls, 40);
    assert_int_equal(problem_count("gpu_result_lost", "stuck"), 1);
    assert_int_equal(fake.busy_ranges, 1);
}

static void a_hung_gpu_is_given_up_on_after_ten_seconds_of_frames(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    zone_now("hung", 10, 20, NEVER);
    for (int64_t frame = 1; frame <= 601; frame++) {
        end_frame_at(frame * SECOND / 60);
        assert_int_equal(problem_count("gpu_result_lost", "hung"), frame == 601);
    }
}

static void a_discarded_or_impossible_timestamp_loses_only_its_zone(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    zone_now("before", 10, 20, 1);
    zone_now("discarded", 30, WEFT_GPU_LOST_TICKS, 1);
    zone_now("in the future", 40, 3600 * SECOND, 1);
    zone_now("after", 50, 60, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 before 10-20;GPU:0 after 50-60;");
    assert_int_equal(problem_count("gpu_result_lost", NULL), 2);
}

static void a_zone_may_last_a_minute(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    const weft_gpu_zone bake = begin_now("bake", 100, 1);
    zone_now("step", 30 * SECOND, 31 * SECOND, 1);
    end_now(bake, 60 * SECOND + 100, 1);
    end_frame_at(61 * SECOND);
    assert_int_equal(stats_of("gpu/bake").calls, 1);
    assert_int_equal(stats_of("gpu/bake").time.total_ns, 60 * SECOND);
    assert_int_equal(stats_of("gpu/bake").self.total_ns, 59 * SECOND);
    assert_int_equal(frame_info(0).gpu_ns, 60 * SECOND);
    assert_string_equal(frame_text(0),
                        "GPU:0 bake 100-60000000100;GPU:1 step 30000000000-31000000000;");
}

static void queries_come_back_when_there_are_no_frames(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    for (uint64_t i = 0; i < 1000; i++) {
        zone_now("kernel", i * 100, i * 100 + 70, 0);
        at((int64_t)(i + 1) * 100);
        weft_gpu_poll(fake.queue);
    }
    end_frame_at(100000);
    assert_int_equal(stats_of("gpu/kernel").calls, 1000);
    assert_int_equal(frame_info(0).gpu_ns, 70000);
}

static void a_frames_gpu_time_is_its_busiest_queues(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    const weft_gpu copy =
        weft_gpu_create(&(weft_gpu_config){.name = "Copy", .ns_per_tick = 10, .write = write_fake});
    weft_gpu_calibrate(copy, 5000);
    commands upload = {.list = weft_gpu_list_open(copy, &upload)};
    weft_gpu_end(begin_on(upload.list, "upload"));
    weft_gpu_submit(&upload.list, 1);
    zone_now("draw", 100, 400, 1);
    end_frames(1);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_PENDING);
    weft_gpu_supply(copy, upload.queries[0], 2, (const uint64_t[]){5020, 5090});
    weft_gpu_poll(copy);
    assert_string_equal(frame_text(0), "Copy:0 upload 200-900;GPU:0 draw 100-400;");
    assert_int_equal(frame_info(0).gpu_ns, 700);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_COMPLETE);
}

// ---- Lists -----------------------------------------------------------------------------------

static void lists_are_submitted_out_of_order_twice_or_never(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands never, twice, first;
    record(&never, "never");
    record(&twice, "twice");
    record(&first, "first");
    submit(&first, 100, 50, 3);
    weft_gpu_list_close(first.list);
    submit(&twice, 200, 10, 1);
    end_frames(1);
    submit(&twice, 1200, 30, 1);
    weft_gpu_list_close(twice.list);
    weft_gpu_list_close(never.list);
    end_frames(2);
    assert_string_equal(frame_text(2), "GPU:0 first 100-150;GPU:0 twice 200-210;");
    assert_string_equal(frame_text(1), "GPU:0 twice 1200-1230;");
    assert_int_equal(status_now().zones_dropped, 0);
    assert_int_equal(fake.busy_ranges, 0);
}

static void lists_that_are_never_submitted_give_their_queries_back(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    for (int i = 0; i < 10000; i++) {
        commands unused;
        record(&unused, "unused");
        assert_int_equal(unused.count, 2);
        weft_gpu_list_close(unused.list);
    }
}

static void a_list_submitted_again_while_it_runs_loses_the_earlier_run(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands buffer;
    record(&buffer, "pass");
    submit(&buffer, 100, 10, 1);
    submit(&buffer, 200, 20, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 pass 200-220;");
    assert_int_equal(problem_count("gpu_result_lost", "pass"), 1);
    assert_int_equal(fake.busy_ranges, 1);
}

static void submits_with_no_poll_are_bounded_and_counted(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands buffer;
    record(&buffer, "pass");
    for (uint64_t i = 0; i < 100; i++) {
        submit(&buffer, 2 * i, 1, 0);
    }
    end_frames(1);
    assert_int_equal(stats_of("gpu/pass").calls, 64);
    assert_int_equal(status_now().zones_dropped, 36);
}

static void lists_are_shown_in_the_order_that_they_ran(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands waits, overtakes;
    record(&waits, "waits");
    record(&overtakes, "overtakes");
    submit(&waits, 500, 100, 1);
    submit(&overtakes, 100, 100, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 overtakes 100-200;GPU:0 waits 500-600;");
}

static void record_secondary(void *buffer) {
    record(buffer, "secondary");
}

static void secondary_lists_nest_where_they_are_executed(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands primary = {.list = weft_gpu_list_open(fake.queue, &primary)}, one, two;
    on_thread(0, record_secondary, &two);
    on_thread(1, record_secondary, &one);
    const weft_gpu_zone pass = begin_on(primary.list, "pass");
    weft_gpu_execute(primary.list, one.list);
    weft_gpu_end(pass);
    weft_gpu_execute(primary.list, two.list);
    weft_gpu_list_close(one.list);
    weft_gpu_list_close(two.list);
    submit(&primary, 100, 300, 1);
    run(&one, 200, 10, 1);
    run(&two, 500, 20, 1);
    end_frames(1);
    assert_string_equal(frame_text(0),
                        "GPU:0 pass 100-400;GPU:1 secondary 200-210;GPU:0 secondary 500-520;");
}

static void lists_take_their_place_among_immediate_zones(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands between, inside;
    record(&between, "between");
    record(&inside, "inside");
    zone_now("before", 10, 20, 1);
    submit(&between, 30, 10, 1);
    const weft_gpu_zone around = begin_now("around", 50, 1);
    submit(&inside, 60, 10, 1);
    end_now(around, 80, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 before 10-20;GPU:0 between 30-40;"
                                       "GPU:0 around 50-80;GPU:1 inside 60-70;");
}

static void misuse_is_repaired_and_reported(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    commands buffer = {.list = weft_gpu_list_open(fake.queue, &buffer)};
    const weft_gpu_zone outer = begin_on(buffer.list, "outer");
    begin_on(buffer.list, "skipped");
    weft_gpu_end(outer);
    weft_gpu_end(outer);
    weft_gpu_execute(buffer.list, buffer.list);
    begin_on(buffer.list, "left open");
    weft_gpu_end(begin_on(buffer.list, "inner"));
    submit(&buffer, 100, 10, 1);
    assert_int_equal(begin_on(buffer.list, "too late").id, 0);
    weft_gpu_list_close(buffer.list);
    weft_gpu_list_close(buffer.list);
    assert_int_equal(begin_on(buffer.list, "closed").id, 0);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 outer 100-130;GPU:1 skipped 110-120!;"
                                       "GPU:0 left open 140-160!;GPU:1 inner 150-160;");
    assert_int_equal(problem_count("missing_end", "skipped"), 1);
    assert_int_equal(problem_count("missing_end", "left open"), 1);
    assert_int_equal(problem_count("extra_end", "outer"), 1);
    assert_int_equal(problem_count("bad_gpu_list", "too late"), 1);
    assert_int_equal(problem_count("bad_gpu_list", NULL), 2);
}

static void depth_and_open_lists_are_limited(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    for (int depth = 1; depth <= 65; depth++) {
        assert_int_equal(begin_now("deep", 0, 1).id != 0, depth <= 64);
    }
    assert_int_equal(problem_count("too_deep", "deep"), 1);
    for (int lists = 2; lists <= 4097; lists++) {
        assert_int_equal(weft_gpu_list_open(fake.queue, NULL).id != 0, lists <= 4096);
    }
    assert_int_equal(problem_count("too_many_gpu_lists", NULL), 1);
}

static void channels_names_and_labels_work_as_on_the_cpu(void **state) {
    (void)state;
    weft_gpu_config config = fake_config();
    config.label = label_fake;
    start_with(config, 0);
    commands buffer = {.list = weft_gpu_list_open(fake.queue, &buffer)};
    int evaluated = 0;
    weft_channel_enable("off", false);
    for (int i = 0; i < 2; i++) {
        weft_channel_enable("gpu", true);
        WEFT_GPU_ZONE(buffer.list, "gpu", "shadows");
        WEFT_GPU_ZONE(buffer.list, "off", "hidden");
        WEFT_GPU_BEGINF(hidden, buffer.list, "off", "%d", ++evaluated);
        WEFT_GPU_BEGINF(cascade, buffer.list, "gpu", "cascade %d", i);
        weft_channel_enable("gpu", false);
        WEFT_GPU_END(cascade);
        WEFT_GPU_END(hidden);
    }
    submit(&buffer, 100, 10, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 shadows 100-130;GPU:1 cascade 0 110-120;"
                                       "GPU:0 shadows 140-170;GPU:1 cascade 1 150-160;");
    assert_string_equal(fake.labels, "shadows(cascade 0())shadows(cascade 1())");
    assert_int_equal(evaluated, 0);
}

// ---- Clocks ----------------------------------------------------------------------------------

static void a_zone_never_begins_before_it_was_recorded_or_submitted(void **state) {
    (void)state;
    start_fake(1, 64, 5000);
    commands buffer;
    record(&buffer, "submitted");
    at(300);
    zone_now("recorded", 5250, 5350, 1);
    at(700);
    submit(&buffer, 5600, 100, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 recorded 300-400;GPU:0 submitted 700-800;");
}

static void a_drifting_clock_stays_aligned_without_a_jump(void **state) {
    (void)state;
    weft_gpu_clock clock;
    weft_gpu_clock_init(&clock, 1, 36);
    for (int64_t second = 0; second <= 600; second++) {
        const int64_t now = second * SECOND, jitter = second * 7919 % 4001 - 2000;
        const uint64_t ticks = (uint64_t)(now + now / 10000) & clock.mask; // 100 ppm fast
        const int64_t before = weft_gpu_clock_ns(&clock, ticks, now);
        weft_gpu_clock_calibrate(&clock, ticks, now + jitter);
        if (second) {
            assert_int_equal(weft_gpu_clock_ns(&clock, ticks, now), before);
            assert_in_range(before - now + 200000, second < 10 ? 0 : 195000,
                            second < 10 ? 400000 : 205000);
        }
    }
}

static int64_t drift_now, drift_ppm;

static uint64_t drifted(int64_t ns) {
    return (uint64_t)(77 * SECOND + ns + ns / 1000000 * drift_ppm);
}

static bool read_drifting_clock(void *context, uint64_t *ticks) {
    (void)context;
    *ticks = drifted(drift_now);
    return true;
}

// Returns how far from the truth the last zone of ten minutes is put. One zone in ten begins at
// once.
static int64_t error_after_ten_minutes(int64_t ppm, bool calibrated) {
    const int64_t period = SECOND / 20, latency = 3000000;
    weft_gpu_config config = fake_config();
    config.now = calibrated ? read_drifting_clock : NULL;
    drift_now = 0;
    drift_ppm = ppm;
    scripted_start((weft_config){0});
    fake.queue = weft_gpu_create(&config);
    for (int frame = 0; frame < 12000; frame++) {
        const int64_t begin = drift_now + (frame % 10 == 5 ? 0 : latency);
        zone_now("pass", drifted(begin), drifted(begin + 1000000), 1);
        end_frame_at(drift_now += period);
    }
    assert_int_equal(stats_of("gpu/pass").calls, 12000);
    const int64_t begin = strtoll(frame_text(0) + strlen("GPU:0 pass "), NULL, 10);
    assert_int_equal(scripted_teardown(NULL), 0);
    return llabs(begin - (drift_now - period + latency));
}

// Uncorrected, the error would be 60 ms.
static void drift_of_100_ppm_is_followed_with_calibration_or_without(void **state) {
    (void)state;
    for (int64_t ppm = -100; ppm <= 100; ppm += 200) {
        assert_in_range(error_after_ten_minutes(ppm, true), 0, 1000);
        assert_in_range(error_after_ten_minutes(ppm, false), 0, 100000);
    }
}

static void an_uncalibrated_clock_that_jumps_is_followed(void **state) {
    (void)state;
    const weft_gpu_config config = fake_config();
    fake.queue = weft_gpu_create(&config);
    const uint64_t starts[] = {50 * SECOND, 9000 * SECOND, 7};
    for (size_t i = 0; i < WEFT_COUNT_OF(starts); i++) {
        zone_now("pass", starts[i], starts[i] + 100, 1);
        end_frames(1);
    }
    assert_string_equal(frame_text(2), "GPU:0 pass 0-100;");
    assert_string_equal(frame_text(1), "GPU:0 pass 1900-2000;"); // as late as it can have been
    assert_string_equal(frame_text(0), "GPU:0 pass 2000-2100;");
}

// ---- Lifetime --------------------------------------------------------------------------------

static void zones_in_flight_are_counted_when_a_queue_goes(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    zone_now("done", 10, 20, 0);
    weft_gpu_poll(fake.queue);
    commands buffer;
    record(&buffer, "submitted");
    submit(&buffer, 30, 10, 9);
    const weft_gpu_zone open = begin_now("open", 50, 9);
    weft_gpu_destroy(fake.queue);
    weft_gpu_end(open);
    weft_gpu_submit(&buffer.list, 1);
    weft_gpu_list_close(buffer.list);
    assert_int_equal(stats_of("gpu/done").calls, 1);
    assert_int_equal(status_now().zones_dropped, 2);
}

static void a_queue_may_outlast_its_session(void **state) {
    (void)state;
    weft_gpu_config config = fake_config();
    config.destroy = destroy_fake;
    start_with(config, 0);
    const weft_gpu old = fake.queue;
    const weft_gpu_zone open = begin_now("pass", 0, 9);
    weft_shutdown();
    weft_gpu_end(open);
    scripted_start((weft_config){0});
    start_fake(1, 64, 0);
    assert_int_equal(begin_on(open.list, "after").id, 0);
    assert_int_equal(weft_gpu_list_open(old, NULL).id, 0);
    weft_gpu_poll(old);
    assert_int_equal(fake.destroyed, 0);
    weft_gpu_destroy(old);
    weft_gpu_destroy(old);
    assert_int_equal(fake.destroyed, 1);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (size_t failing = 1; failing < 60; failing++) {
        scripted_start((weft_config){0});
        heap.fail_from = heap.fail_to = heap.allocations + failing;
        weft_gpu_config config = fake_config();
        fake.queue = weft_gpu_create(&config);
        commands primary, secondary;
        record(&secondary, "secondary");
        record(&primary, "primary");
        weft_gpu_execute(primary.list, secondary.list);
        zone_now("immediate", 10, 20, 1);
        submit(&primary, 30, 10, 1);
        run(&secondary, 50, 10, 1);
        end_frames(1);
        heap.fail_from = heap.fail_to = 0;
        assert_true(failing < 59 || stats_of("gpu/secondary").calls == 1);
        assert_int_equal(scripted_teardown(NULL), 0);
    }
}

static void a_bad_queue_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_int_equal(weft_gpu_create(NULL).id, 0);
    assert_non_null(strstr(weft_last_error(), "write function"));
    weft_gpu_config config = fake_config();
    config.valid_bits = 65;
    config.destroy = destroy_fake;
    assert_int_equal(weft_gpu_create(&config).id, 0);
    assert_non_null(strstr(weft_last_error(), "valid_bits is 65"));
    assert_int_equal(fake.destroyed, 1);
    config = (weft_gpu_config){.write = write_fake, .query_count = 15};
    assert_int_equal(weft_gpu_create(&config).id, 0);
    assert_non_null(strstr(weft_last_error(), "query_count is 15"));
    config.query_count = 16;
    for (int i = 0; i <= 64; i++) {
        assert_int_equal(weft_gpu_create(&config).id != 0, i < 64);
    }
    assert_non_null(strstr(weft_last_error(), "64 already"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(results_come_late_and_land_on_the_cpus_axis),
        SCRIPTED_TEST(results_may_be_supplied_in_any_order),
        SCRIPTED_TEST(timestamps_may_wrap_many_times),
        SCRIPTED_TEST(a_full_pool_drops_zones_and_never_reuses_a_query_in_flight),
        SCRIPTED_TEST(an_outer_zone_keeps_its_end_when_inner_ones_fill_the_pool),
        SCRIPTED_TEST(a_query_that_never_resolves_is_lost_and_later_ones_arrive),
        SCRIPTED_TEST(a_hung_gpu_is_given_up_on_after_ten_seconds_of_frames),
        SCRIPTED_TEST(a_discarded_or_impossible_timestamp_loses_only_its_zone),
        SCRIPTED_TEST(a_zone_may_last_a_minute),
        SCRIPTED_TEST(queries_come_back_when_there_are_no_frames),
        SCRIPTED_TEST(a_frames_gpu_time_is_its_busiest_queues),
        SCRIPTED_TEST(lists_are_submitted_out_of_order_twice_or_never),
        SCRIPTED_TEST(lists_that_are_never_submitted_give_their_queries_back),
        SCRIPTED_TEST(a_list_submitted_again_while_it_runs_loses_the_earlier_run),
        SCRIPTED_TEST(submits_with_no_poll_are_bounded_and_counted),
        SCRIPTED_TEST(lists_are_shown_in_the_order_that_they_ran),
        SCRIPTED_TEST(secondary_lists_nest_where_they_are_executed),
        SCRIPTED_TEST(lists_take_their_place_among_immediate_zones),
        SCRIPTED_TEST(misuse_is_repaired_and_reported),
        SCRIPTED_TEST(depth_and_open_lists_are_limited),
        SCRIPTED_TEST(channels_names_and_labels_work_as_on_the_cpu),
        SCRIPTED_TEST(a_zone_never_begins_before_it_was_recorded_or_submitted),
        cmocka_unit_test(a_drifting_clock_stays_aligned_without_a_jump),
        cmocka_unit_test(drift_of_100_ppm_is_followed_with_calibration_or_without),
        SCRIPTED_TEST(an_uncalibrated_clock_that_jumps_is_followed),
        SCRIPTED_TEST(zones_in_flight_are_counted_when_a_queue_goes),
        SCRIPTED_TEST(a_queue_may_outlast_its_session),
        cmocka_unit_test(any_allocation_may_fail),
        SCRIPTED_TEST(a_bad_queue_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
