// How zones that are named by signatures are shown, and which zones a user's name means.
#include "recording/gate.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"

#include <weft/explain.h>

static weft_memory memory;
static int64_t now;

static const char queue_jobs[] = "c/virtual void JPH::JobSystemThreadPool::QueueJobs(Job**, uint)";

static int setup(void **state) {
    now = 0;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    return scripted_setup(state);
}

static void call(const char *zone, int ms) {
    zone_between(now, now + ms * MS, zone);
    now += ms * MS;
}

static const char *shown(const weft_catalog *catalog, const char *path) {
    const uint32_t site = weft_catalog_find_zone(catalog, path);
    return site ? weft_catalog_shown(catalog, site) : "(none)";
}

static void names_that_would_look_alike_say_more_in_any_order(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"void a::Alone::run(int)", "Alone::run"},
        {"void a::Body::add(int)", "Body::add(int)"},
        {"void a::Body::add(float)", "Body::add(float)"},
        {"void a::Body::add(float) const", "Body::add(float) const"},
        {"T Pool<T>::get(int) [with T = A]", "Pool<T>::get [with T = A]"},
        {"T Pool<T>::get(int) [with T = B]", "Pool<T>::get [with T = B]"},
        {"void a::Mesh::draw()", "a::Mesh::draw()"},
        {"void b::Mesh::draw()", "b::Mesh::draw()"},
        {"int Cast::to()", "int Cast::to()"},
        {"float Cast::to()", "float Cast::to()"},
        {"void tick(int)", "tick(int)"},
        {"tick", "tick"},
    };
    const size_t count = WEFT_COUNT_OF(names);
    for (size_t order = 0; order < 3; order++) {
        const size_t stride = (size_t[]){1, 5, 11}[order];
        static weft_catalog catalog;
        uint32_t sites[WEFT_COUNT_OF(names)];
        assert_true(weft_catalog_init(&catalog, &memory, SIZE_MAX));
        for (size_t i = 0; i < count; i++) {
            const weft_source source = {.channel = "c", .name = names[i * stride % count][0]};
            weft_catalog_add(&catalog, WEFT_SITE_CODE, &(weft_source){.name = "Alone::run(int)"});
            weft_catalog_add(&catalog, WEFT_SITE_GPU_ZONE, &source);
            sites[i * stride % count] = weft_catalog_add(&catalog, WEFT_SITE_ZONE, &source);
        }
        for (size_t i = 0; i < count; i++) {
            assert_string_equal(weft_catalog_shown(&catalog, sites[i]), names[i][1]);
        }
        weft_catalog_release(&catalog);
    }
}

static void a_zone_is_found_by_any_form_or_a_pattern(void **state) {
    (void)state;
    call("c/void Ref::set(Job**)", 1);
    call("c/void Ref::set(Job*)", 1);
    call(queue_jobs, 3);
    const char *const paths[] = {queue_jobs,
                                 "c/JobSystemThreadPool::QueueJobs",
                                 "c/JobSystemThreadPool::QueueJobs(Job**, uint)",
                                 "c/JPH::JobSystemThreadPool::QueueJobs(Job**, uint)",
                                 "c/*::QueueJobs",
                                 "*JPH::*"};
    for (size_t i = 0; i < WEFT_COUNT_OF(paths); i++) {
        assert_int_equal(stats_of(paths[i]).time.total_ns, 3 * MS);
    }
    const weft_catalog *catalog = live_history()->catalog;
    assert_string_equal(shown(catalog, "c/Ref::set(Job*)"), "Ref::set(Job*)");
    assert_string_equal(shown(catalog, "c/Ref::set"), "Ref::set(Job**)");
    assert_string_equal(shown(catalog, "c/QueueJobs"), "(none)");
    assert_string_equal(shown(catalog, "d/JobSystemThreadPool::QueueJobs"), "(none)");
}

static weft_gate_row judge(const char *zone, double limit_ms) {
    weft_limit_list limits = {0};
    weft_gate gate = {0};
    const weft_budget budget = {.kind = WEFT_BUDGET_ZONE, .name = zone, .limit = limit_ms};
    assert_true(weft_limits_add(&limits, &memory, &budget, 0));
    const weft_gate_request request = {.recording = live_recording(), .limits = &limits};
    assert_true(weft_gate_check(&gate, &memory, &request));
    const weft_gate_row row = gate.rows.items[0];
    weft_gate_release(&gate, &memory);
    weft_array_release(&memory, &limits);
    return row;
}

static void a_budget_holds_for_each_zone_that_it_names(void **state) {
    (void)state;
    for (int frame = 0; frame < 3; frame++) {
        call("c/void Ref::set(Job*)", 2);
        call("c/void Ref::set(Job**)", 2);
        weft_collect();
        call("c/void Ref::set(Job**)", 1);
        call("d/void Ref::get()", 1);
        frame_at(now);
    }
    assert_int_equal(judge("c/void Ref::set(Job*)", 2).result.worst, 2 * MS);
    assert_int_equal(judge("c/Ref::set(Job*)", 2).result.worst, 2 * MS);
    assert_int_equal(judge("c/Ref::set", 3).verdict, WEFT_GATE_OK);
    assert_int_equal(judge("c/Ref::*", 2.5).verdict, WEFT_GATE_BROKEN);
    assert_string_equal(judge("*Ref::*", 2.5).result.worst_zone, "Ref::set(Job**)");
    assert_int_equal(judge("c/*::get", 9).verdict, WEFT_GATE_NO_MATCH);
    weft_channel_enable("d", false);
    frame_at(now + MS);
    assert_int_equal(judge("c/*", 9).verdict, WEFT_GATE_OK);
    assert_int_equal(judge("*Ref::*", 9).verdict, WEFT_GATE_UNSEEN);
}

static void an_explanation_is_short_and_its_cause_has_the_whole_name(void **state) {
    (void)state;
    for (int frame = 0; frame < 10; frame++) {
        const weft_zone step = begin_at(now, "c/void JPH::World::Step(float)");
        call(queue_jobs, frame == 8 ? 50 : 5);
        end_at(now, step);
        frame_at(now);
    }
    static weft_explanation explanation;
    weft_cause cause;
    assert_int_equal(weft_explain(8, &explanation, &cause, 1), 0);
    assert_string_equal(cause.name, queue_jobs + 2);
    assert_string_equal(cause.path, "World::Step > JobSystemThreadPool::QueueJobs");
    assert_non_null(strstr(cause.text, " was in c/JobSystemThreadPool::QueueJobs"));
    assert_null(strstr(explanation.text, "JPH"));
}

#define NAME_TEST(test) cmocka_unit_test_setup_teardown(test, setup, scripted_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        NAME_TEST(names_that_would_look_alike_say_more_in_any_order),
        NAME_TEST(a_zone_is_found_by_any_form_or_a_pattern),
        NAME_TEST(a_budget_holds_for_each_zone_that_it_names),
        NAME_TEST(an_explanation_is_short_and_its_cause_has_the_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
