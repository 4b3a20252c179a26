// Marks on the CPU's own counter. The scripted clock of other tests keeps them off the short path.
#include "tests/profiler/support/captured.h"

#include "base/privacy.h"
#include "record/hints.h"
#include "record/thread.h"

#include <stdio.h>
#include <string.h>

static void start(weft_config config) {
    assert_int_equal(weft_init(&config), 0);
    weft_channel_enable(WEFT_OWN_CHANNEL, false);
    weft_thread_name("T"); // takes the first chunk, which opens the short path
}

static int set_up(void **state) {
    (void)state;
    start((weft_config){0});
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    weft_shutdown();
    return 0;
}

static const weft_source *source_of(uint32_t site) {
    return &weft_catalog_site(live_history()->catalog, site)->source;
}

// Of one kind, at sites with this name, and with this file unless it is NULL.
static uint64_t count_events(weft_event_kind kind, const char *name, const char *file) {
    weft_collect();
    uint64_t count = 0;
    for (const weft_block *block = live_history()->newest_block; block; block = block->previous) {
        for (uint32_t i = 0; i < block->event_count; i++) {
            const weft_source *source = source_of(block->events[i].site);
            if (block->events[i].kind == kind && strcmp(source->name, name) == 0 &&
                (!file || strcmp(source->file, file) == 0)) {
                count +=
                    kind == WEFT_EVENT_FREES || kind == WEFT_EVENT_ALLOCS ? block->events[i].a : 1;
            }
        }
    }
    return count;
}

// Twice, since the first call may only teach Weft the name. Returns what the second was taken for.
static const weft_source *record_named(const weft_source *source) {
    weft_zone zone = {0};
    for (int i = 0; i < 2; i++) {
        const weft_zone before = zone;
        zone = weft_zone_begin(source);
        weft_zone_end(zone);
        assert_true(i == 0 || weft_token_site(before.id) == weft_token_site(zone.id));
    }
    return source_of(weft_token_site(zone.id));
}

static void run_job(const char *name) {
    const weft_job job = weft_job_submit(name);
    weft_job_finish(weft_job_start(job), job);
}

static void hold_lock(weft_lock lock, const char *file, int line) {
    weft_lock_wait(lock);
    weft_lock_acquired_at(lock, false, file, line);
    weft_lock_released(lock);
}

static void set_text(char buffer[16], const char *text) {
    snprintf(buffer, 16, "%s", text);
}

static void a_reused_buffer_names_another_zone(void **state) {
    (void)state;
    char channel[16] = "c", name[16] = "walk", file[16] = "a.lua", function[16] = "f";
    weft_source source = {channel, name, file, function, 7, 0};
    record_named(&source);
    static const char *const names[] = {"walks", "wal", "", "walk"};
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        set_text(name, names[i]);
        assert_string_equal(record_named(&source)->name, names[i]);
    }
    set_text(channel, "d");
    assert_string_equal(record_named(&source)->channel, "d");
    set_text(file, "b.lua");
    assert_string_equal(record_named(&source)->file, "b.lua");
    set_text(function, "g");
    assert_string_equal(record_named(&source)->function, "g");
    source.style = WEFT_IDLE;
    assert_int_equal(record_named(&source)->style, WEFT_IDLE);
    source.file = NULL;
    assert_string_equal(record_named(&source)->file, "");
    source.function = NULL;
    assert_string_equal(record_named(&source)->function, "");
    assert_int_equal(stats_of("c/walk").calls, 4);
    assert_int_equal(stats_of("d/walk").calls, 12);
}

static void empty_names_are_not_taken_for_an_unused_hint(void **state) {
    (void)state;
    weft_zone_end(weft_zone_begin(&(weft_source){.channel = "c", .name = "makes the stack"}));
    const weft_source sources[] = {{.name = ""}, {"", "", "", "", 0, 0}, {0}};
    for (size_t i = 0; i < WEFT_COUNT_OF(sources); i++) {
        assert_ptr_not_equal(record_named(&sources[i]), source_of(0));
    }
    run_job("");
    run_job(NULL);
    assert_int_equal(stats_of("jobs/").calls, 2);
    hold_lock(weft_lock_create(""), "", 0);
    hold_lock(weft_lock_create(""), NULL, 0);
    assert_int_equal(count_events(WEFT_EVENT_LOCK_ACQUIRED, "", ""), 2);
    assert_int_not_equal(weft_catalog_find(live_history()->catalog, WEFT_SITE_LOCK, NULL, ""), 0);
}

static void a_place_in_the_home_folder_stays_hidden(void **state) {
    (void)state;
    char home[512], file[600];
    if (!weft_home_read(0, home, sizeof home) || !weft_home_skip(home)) {
        skip();
    }
    const weft_lock lock = weft_lock_create("queue");
    for (int i = 0; i < 5; i++) {
        snprintf(file, sizeof file, "%s/%s", home, i < 3 ? "a.c" : "b.c");
        hold_lock(lock, file, 1);
        assert_string_equal(record_named(&(weft_source){.name = "z", .file = file})->file,
                            i < 3 ? "~/a.c" : "~/b.c");
    }
    assert_int_equal(count_events(WEFT_EVENT_LOCK_ACQUIRED, "queue", "~/a.c"), 3);
    assert_int_equal(count_events(WEFT_EVENT_LOCK_ACQUIRED, "queue", "~/b.c"), 2);
}

// There are more of each than there are hints, so many share one.
static void lines_and_locks_that_share_a_hint_stay_apart(void **state) {
    (void)state;
    enum { LINES = 9000, LOCKS = 3000 };
    for (uint32_t line = 0; line < LINES; line++) {
        assert_int_equal(record_named(&(weft_source){.name = "z", .line = line})->line, line);
    }
    for (int i = 0; i < LOCKS; i++) {
        char name[32];
        snprintf(name, sizeof name, "lock %d", i);
        hold_lock(weft_lock_create(name), "a.c", 1);
    }
    for (int i = 0; i < LOCKS; i += 29) {
        char name[32];
        snprintf(name, sizeof name, "lock %d", i);
        assert_int_equal(count_events(WEFT_EVENT_LOCK_ACQUIRED, name, "a.c"), 1);
    }
}

static void a_reused_buffer_names_another_job_or_place(void **state) {
    (void)state;
    const weft_lock lock = weft_lock_create("queue");
    char text[16] = "first";
    for (int i = 0; i < 5; i++) {
        set_text(text, i < 3 ? "first" : "second");
        run_job(text);
        hold_lock(lock, text, 1);
    }
    assert_int_equal(stats_of("jobs/first").calls, 3);
    assert_int_equal(stats_of("jobs/second").calls, 2);
    assert_int_equal(count_events(WEFT_EVENT_LOCK_ACQUIRED, "queue", "first"), 3);
    assert_int_equal(count_events(WEFT_EVENT_LOCK_ACQUIRED, "queue", "second"), 2);
}

static void a_constant_is_known_by_its_address_and_nothing_else_is(void **state) {
    (void)state;
    static const char constant[] = "same";
    static char buffer[16] = "same";
    weft_zone_end(weft_zone_begin(&(weft_source){.channel = "c", .name = "makes the stack"}));
    const weft_source changing = {buffer, buffer, buffer, buffer, 1, 0};
    assert_false(weft_hint_is_alias(record_named(&changing)->name, buffer));
    const weft_source fixed = {constant, constant, constant, constant, 1, 0};
    assert_true(weft_hint_is_alias(record_named(&fixed)->name, constant));
    set_text(buffer, "new");
    assert_string_equal(record_named(&changing)->function, "new");
    assert_string_equal(
        record_named(&(weft_source){constant, constant, constant, NULL, 1, 0})->function, "");
    assert_string_equal(record_named(&fixed)->function, "same");
}

// A library that is loaded again has fresh static records, and other text, at the old addresses.
static void a_reloaded_mark_has_its_new_name(void **state) {
    (void)state;
    static char name[32];
    static weft_site_ zone, plot;
    for (int load = 0; load < 2; load++) {
        set_text(name, load ? "new" : "old");
        zone = plot = (weft_site_)WEFT_SITE_("c", name, NULL, 0);
        for (int i = 0; i < 3 + load; i++) {
            WEFT_ZONE_SHARED(zone);
            weft_mark_(WEFT_MARK_PLOT, &plot, i);
        }
    }
    assert_int_equal(stats_of("c/old").calls, 3);
    assert_int_equal(stats_of("c/new").calls, 4);
    assert_int_equal(count_events(WEFT_EVENT_PLOT, "new", NULL), 4);
}

// Four of them are zones.
static void make_every_mark(weft_lock lock) {
    static char memory;
    WEFT_BEGIN(zone, "c", "first");
    WEFT_PLOT("speed", 1);
    WEFT_ALLOC("heap", &memory, 1);
    WEFT_FREE("heap", &memory);
    WEFT_NEXT(zone, "c", "second");
    weft_zone_end(weft_zone_begin(&(weft_source){.channel = "c", .name = "named"}));
    run_job("job");
    hold_lock(lock, "a.c", 1);
    WEFT_END(zone);
}

static void assert_every_mark(uint64_t count) {
    static const char *const zones[] = {"c/first", "c/second", "c/named", "jobs/job"};
    for (size_t i = 0; i < WEFT_COUNT_OF(zones); i++) {
        assert_int_equal(stats_of(zones[i]).calls, count);
    }
    static const struct {
        weft_event_kind kind;
        const char *name;
    } events[] = {
        {WEFT_EVENT_PLOT, "speed"},          {WEFT_EVENT_ALLOCS, "heap"},
        {WEFT_EVENT_FREES, "heap"},          {WEFT_EVENT_JOB_SUBMIT, "job"},
        {WEFT_EVENT_JOB_START, "job"},       {WEFT_EVENT_JOB_FINISH, "job"},
        {WEFT_EVENT_LOCK_WAIT, "queue"},     {WEFT_EVENT_LOCK_ACQUIRED, "queue"},
        {WEFT_EVENT_LOCK_RELEASED, "queue"},
    };
    for (size_t i = 0; i < WEFT_COUNT_OF(events); i++) {
        assert_int_equal(count_events(events[i].kind, events[i].name, NULL), count);
    }
    assert_int_equal(status_now().problems, 0);
}

// The zones in between shift each round, so that every mark comes to lie at the end of a chunk.
static void make_rounds(int rounds) {
    const weft_lock lock = weft_lock_create("queue");
    for (int round = 0; round < rounds; round++) {
        make_every_mark(lock);
        for (int i = 0; i < round % 7; i++) {
            WEFT_ZONE("c", "shift");
        }
    }
}

static void every_mark_goes_on_past_a_full_chunk(void **state) {
    (void)state;
    make_rounds(7000);
    assert_every_mark(7000);
}

static void with_the_pool_dry_every_zone_is_kept_or_counted(void **state) {
    (void)state;
    start((weft_config){.memory_budget = 4 << 20, .collector = WEFT_COLLECT_MANUALLY});
    for (int i = 0; i < 5; i++) {
        make_rounds(7000);
        weft_collect();
    }
    const weft_status status = status_now();
    assert_true(status.zones_dropped > 0);
    assert_int_equal(status.zones_kept + status.zones_aged_out + status.zones_dropped,
                     5 * 7000 * (4 + 3));
    assert_int_equal(problem_count("extra_end", NULL) + problem_count("missing_end", NULL), 0);
}

static void nothing_of_one_session_is_taken_for_the_next(void **state) {
    (void)state;
    const weft_lock lock = weft_lock_create("queue");
    make_every_mark(lock);
    make_every_mark(lock);
    const weft_job job = weft_job_submit("job");
    const weft_zone zone = weft_job_start(job);
    weft_shutdown();
    make_every_mark(lock);
    start((weft_config){0});
    run_job("so that every site has another number");
    weft_job_finish(zone, job);
    assert_int_equal(weft_job_start(job).id, 0);
    for (int i = 0; i < 3; i++) {
        make_every_mark(lock);
    }
    assert_every_mark(3);
}

static void a_known_name_obeys_its_channel(void **state) {
    (void)state;
    const weft_source source = {.channel = "c", .name = "named"};
    weft_job job = {0};
    for (int i = 0; i < 6; i++) {
        weft_channel_enable("*", i != 3 && i != 4);
        weft_job_finish(weft_job_start(job), job);
        job = weft_job_submit("job");
        weft_zone_end(weft_zone_begin(&source));
    }
    assert_int_equal(stats_of("c/named").calls, 4);
    assert_int_equal(count_events(WEFT_EVENT_JOB_SUBMIT, "job", NULL), 4);
    assert_int_equal(stats_of("jobs/job").calls, 2);
}

static void a_known_name_keeps_its_secret_hidden(void **state) {
    (void)state;
    static const char secret[] = "0123456789abcdefXYZ";
    weft_secret_add(secret, strlen(secret), WEFT_SECRET_CERTAIN);
    const weft_source *stored = record_named(&(weft_source){.name = secret, .file = secret});
    assert_string_equal(stored->name, "...");
    assert_string_equal(stored->file, "...");
}

static weft_zone begin_at_one_site(void) {
    WEFT_BEGIN(zone, "c", "z");
    return zone;
}

static void misuse_is_repaired(void **state) {
    (void)state;
    weft_zone_end(begin_at_one_site());
    weft_zone_end((weft_zone){0});
    weft_zone_end((weft_zone){UINT64_MAX});
    const uint64_t made_up = problem_count("extra_end", NULL);
    const weft_zone stale = begin_at_one_site();
    weft_zone_end(stale);
    const weft_zone outer = begin_at_one_site();
    weft_zone_end(stale);
    assert_int_equal(weft_zone_innermost_().id, outer.id);
    for (int i = 0; i < WEFT_MAX_DEPTH; i++) {
        begin_at_one_site();
    }
    weft_zone_end(outer);
    assert_int_equal(weft_zone_innermost_().id, 0);
    assert_int_equal(problem_count("extra_end", NULL), made_up + 1);
    assert_int_equal(problem_count("missing_end", "z"), WEFT_MAX_DEPTH - 1);
    assert_int_equal(problem_count("too_deep", "z"), 1);
}

static void each_fiber_keeps_its_own_stack(void **state) {
    (void)state;
    enum { DEPTH = 40 };
    const weft_fiber fibers[] = {weft_fiber_create("a", 0), weft_fiber_create("b", 0)};
    const weft_zone own = begin_at_one_site();
    weft_zone open[DEPTH][2];
    for (int i = 0; i < 2 * DEPTH; i++) {
        weft_fiber_enter(fibers[i % 2]);
        open[i / 2][i % 2] = begin_at_one_site();
    }
    for (int i = 2 * DEPTH; i-- > 0;) {
        weft_fiber_enter(fibers[i % 2]);
        assert_int_equal(weft_zone_innermost_().id, open[i / 2][i % 2].id);
        weft_zone_end(open[i / 2][i % 2]);
    }
    weft_fiber_destroy(fibers[0]);
    weft_fiber_destroy(fibers[1]);
    assert_int_equal(weft_zone_innermost_().id, own.id);
    weft_zone_end(own);
    assert_int_equal(stats_of("c/z").calls, 1 + 2 * DEPTH);
    assert_int_equal(status_now().problems, 0);
}

static void begin_in_new_epoch(void *argument) {
    (void)argument;
    weft_zone_end(begin_at_one_site());
}

static void name_in_new_epoch(void *argument) {
    (void)argument;
    weft_zone_end(weft_zone_begin(&(weft_source){.channel = "c", .name = "z"}));
}

// A mark that missed the new epoch would lie seconds in the past, and be a problem.
// A slow counter's epoch is too long to wait for.
static void a_zone_is_timed_across_an_epoch_of_the_counter(void **state) {
    (void)state;
    const weft_clock clock = weft_this_thread->recorder->timebase.clock;
    if (clock.read || clock.ticks_per_second < 1000000000u) {
        skip();
    }
    on_thread(0, begin_in_new_epoch, NULL);
    on_thread(1, name_in_new_epoch, NULL);
    const uint64_t before = weft_os_monotonic_ns();
    WEFT_BEGIN(zone, "c", "long");
    const uint64_t begun = weft_os_monotonic_ns(), epoch = weft_cpu_ticks() >> 32;
    while (weft_cpu_ticks() >> 32 == epoch) {
        weft_os_sleep_us(1000);
    }
    const uint64_t ending = weft_os_monotonic_ns();
    WEFT_END(zone);
    const uint64_t after = weft_os_monotonic_ns();
    weft_frame();
    on_thread(0, begin_in_new_epoch, NULL);
    on_thread(1, name_in_new_epoch, NULL);
    end_thread(0);
    end_thread(1);
    assert_in_range(stats_of("c/long").time.total_ns, (ending - begun) * 9 / 10,
                    (after - before) * 11 / 10);
    assert_int_equal(stats_of("c/z").calls, 4);
    assert_int_equal(status_now().problems, 0);
}

#define REAL_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_TEST(a_reused_buffer_names_another_zone),
        REAL_TEST(empty_names_are_not_taken_for_an_unused_hint),
        REAL_TEST(a_place_in_the_home_folder_stays_hidden),
        REAL_TEST(lines_and_locks_that_share_a_hint_stay_apart),
        REAL_TEST(a_reused_buffer_names_another_job_or_place),
        REAL_TEST(a_constant_is_known_by_its_address_and_nothing_else_is),
        REAL_TEST(a_reloaded_mark_has_its_new_name),
        REAL_TEST(every_mark_goes_on_past_a_full_chunk),
        cmocka_unit_test_teardown(with_the_pool_dry_every_zone_is_kept_or_counted, tear_down),
        REAL_TEST(nothing_of_one_session_is_taken_for_the_next),
        REAL_TEST(a_known_name_obeys_its_channel),
        REAL_TEST(a_known_name_keeps_its_secret_hidden),
        REAL_TEST(misuse_is_repaired),
        REAL_TEST(each_fiber_keeps_its_own_stack),
        REAL_TEST(a_zone_is_timed_across_an_epoch_of_the_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
