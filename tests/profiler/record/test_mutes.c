// Muting zones, and what a recording says afterwards of the mutes.
#include "explain/explain.h"
#include "history/mutes.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <stdio.h>

#define MS INT64_C(1000000)

static bool is_recorded(const char *channel, const char *name) {
    const weft_zone zone = weft_zone_begin(&(weft_source){.channel = channel, .name = name});
    weft_zone_end(zone);
    return zone.id != 0;
}

static bool think_is_recorded(void) {
    WEFT_SCOPE(zone, "ai", "think", 0);
    assert_int_equal(zone.id != 0, is_recorded("ai", "think"));
    return zone.id != 0;
}

static void a_zone_is_recorded_while_its_channel_is_on_and_it_is_not_muted(void **state) {
    (void)state;
    assert_true(think_is_recorded());
    weft_zone_mute("ai/think", true);
    assert_false(think_is_recorded());
    assert_true(is_recorded("ai", "thinker"));
    assert_true(is_recorded("game", "think"));
    weft_channel_enable("*", false);
    weft_channel_enable("*", true);
    assert_false(think_is_recorded());
    weft_channel_enable("ai", false);
    weft_zone_mute("ai/think", false);
    assert_false(think_is_recorded());
    weft_channel_enable("ai", true);
    assert_true(think_is_recorded());
    assert_int_equal(status_now().zones_dropped, 0);
}

static void a_pattern_takes_in_every_kind_of_zone_that_appears_later(void **state) {
    (void)state;
    weft_zone_mute("late*", true);
    weft_zone_mute("c/late 1?", false);
    for (int i = 9; i <= 10; i++) {
        WEFT_ZONEF("c", "late %d", i);
        WEFT_BEGIN(zone, "c", "early");
        WEFT_NEXT(zone, "c", "later");
        assert_int_equal(zone.id, 0);
        assert_int_equal(weft_job_submit("late job").id, 0);
    }
    const weft_gpu gpu = scripted_gpu_create("GPU");
    WEFT_GPU_BEGIN(pass, weft_gpu_immediate(gpu), "gpu", "late pass");
    assert_int_equal(pass.id, 0);
    weft_gpu_destroy(gpu);
    assert_int_equal(stats_of("c/late 10").calls, 1);
    assert_int_equal(stats_of("c/early").calls, 2);
    assert_int_equal(status_now().zones_kept, 3);
}

static void muting_formatted_names_leaves_the_exceptions(void **state) {
    (void)state;
    weft_zone_mute("*", true);
    weft_zone_mute("ai/entity 2", false);
    for (int i = 0; i < 4; i++) {
        WEFT_ZONEF("ai", "entity %d", i);
    }
    assert_int_equal(stats_of("ai/entity 2").calls, 1);
    assert_int_equal(status_now().zones_kept, 1);
}

static void a_zone_that_is_open_ends_properly_and_children_go_to_the_parent(void **state) {
    (void)state;
    WEFT_BEGIN(open, "c", "outer");
    weft_zone_mute("c/outer", true);
    WEFT_BEGIN(muted, "c", "outer");
    WEFT_BEGIN(inner, "c", "inner");
    at(3);
    WEFT_END(inner);
    WEFT_END(muted);
    at(5);
    WEFT_END(open);
    assert_int_equal(stats_of("c/outer").calls, 1);
    assert_int_equal(stats_of("c/outer").self.total_ns, 2);
    assert_int_equal(status_now().problems, 0);
}

static void a_signature_is_muted_by_any_form_and_a_long_name_by_itself(void **state) {
    (void)state;
    static const char whole[] = "void JPH::Body::Add(int, float)";
    const char *const forms[] = {"Body::Add", "c/Body::Add(int, float)", "c/Body::*", whole};
    for (size_t i = 0; i < WEFT_COUNT_OF(forms); i++) {
        weft_zone_mute(forms[i], true);
        assert_false(is_recorded("c", whole));
        weft_zone_mute(forms[i], false);
        assert_true(is_recorded("c", whole));
    }
    char path[2 + WEFT_MAX_TEXT + 1] = "c/";
    memset(path + 2, 'x', WEFT_MAX_TEXT);
    weft_zone_mute(path, true);
    assert_false(is_recorded("c", path + 2));
}

static void mutes_end_with_the_session(void **state) {
    (void)state;
    weft_zone_mute("think", true);
    assert_false(think_is_recorded());
    weft_shutdown();
    weft_zone_mute("think", true);
    scripted_start((weft_config){0});
    weft_zone_mute(NULL, true);
    weft_zone_mute("", true);
    assert_true(think_is_recorded());
}

static void patterns_past_the_limit_are_a_problem_and_known_ones_still_work(void **state) {
    (void)state;
    char name[16];
    for (int i = 0; i <= WEFT_MAX_PATTERNS; i++) {
        snprintf(name, sizeof name, "z%d", i);
        weft_zone_mute(name, true);
        assert_int_equal(is_recorded("c", name), i == WEFT_MAX_PATTERNS);
    }
    assert_int_equal(problem_count("too_many_names", NULL), 1);
    weft_zone_mute("z7", false);
    assert_true(is_recorded("c", "z7"));
}

// ---- Against a model -------------------------------------------------------------------------

enum { MODEL_ZONES = 5, MODEL_FRAMES = 400 };

static const weft_source model_zones[MODEL_ZONES] = {{.channel = "ai", .name = "think"},
                                                     {.channel = "ai", .name = "see"},
                                                     {.channel = "game", .name = "think"},
                                                     {.channel = "game", .name = "void step(int)"},
                                                     {.channel = "a/b", .name = "c"}};

// With a bit for each of the zones that it fits.
static const struct {
    const char *text;
    unsigned zones;
} model_patterns[] = {
    {"*", 31},      {"ai/*", 3},   {"ai/think", 1},  {"think", 5},      {"*/think", 5},
    {"a*/*", 19},   {"ai/se?", 2}, {"game/step", 8}, {"game/void*", 8}, {"game/step(int)", 8},
    {"game/s*", 8}, {"s*", 10},    {"a/b/c", 16},    {"a/*", 16},       {"nothing", 0},
    {"step", 8},    {"ai/see", 2},
};

static unsigned muted_at_end[MODEL_FRAMES];

static void assert_mutes_are_the_models(weft_history *history) {
    for (unsigned z = 0; z < MODEL_ZONES; z++) {
        const weft_source *source = &model_zones[z];
        const weft_site *zone =
            weft_catalog_site(history->catalog, weft_catalog_find(history->catalog, WEFT_SITE_ZONE,
                                                                  source->channel, source->name));
        for (uint64_t frame = 1; frame < MODEL_FRAMES; frame++) {
            const bool at_all = (muted_at_end[frame - 1] | muted_at_end[frame]) >> z & 1;
            assert_int_equal(weft_mutes_silence(history, frame, zone),
                             muted_at_end[frame] >> z & 1);
            assert_int_equal(weft_mutes_next(history, frame, zone).first == frame, at_all);
        }
    }
}

static void the_latest_pattern_wins_in_marks_in_the_history_and_in_a_capture(void **state) {
    (void)state;
    static weft_site_ records[MODEL_ZONES];
    for (unsigned z = 0; z < MODEL_ZONES; z++) {
        records[z] = (weft_site_)WEFT_SITE_(model_zones[z].channel, model_zones[z].name, "", 0);
    }
    unsigned muted = 0;
    uint32_t seed = 14;
    for (unsigned frame = 0; frame < MODEL_FRAMES; frame++) {
        seed = seed * 1664525 + 1013904223;
        const size_t chosen = (seed >> 16) % WEFT_COUNT_OF(model_patterns);
        const unsigned zones = model_patterns[chosen].zones;
        weft_zone_mute(model_patterns[chosen].text, seed >> 31);
        muted_at_end[frame] = muted = seed >> 31 ? muted | zones : muted & ~zones;
        for (unsigned z = 0; z < MODEL_ZONES && z * 20 <= frame; z++) {
            const bool wanted = !(muted >> z & 1);
            assert_int_equal(is_recorded(model_zones[z].channel, model_zones[z].name), wanted);
            weft_zone_end(weft_zone_begin_(&records[z]));
            assert_int_equal(weft_site_is_on_(&records[z]), wanted);
        }
        weft_frame();
    }
    assert_mutes_are_the_models(live_history());
    weft_capture *capture = save_and_open();
    assert_mutes_are_the_models(&capture->history);
    weft_capture_close(capture);
}

// ---- Readers ---------------------------------------------------------------------------------

static size_t rules_in_force(void) {
    weft_mute_list list;
    weft_mutes_list(live_history(), UINT64_MAX, &list);
    return list.count;
}

static void rules_that_make_no_difference_are_not_listed(void **state) {
    (void)state;
    weft_zone_mute("ai/think", true);
    weft_zone_mute("ai/see", true);
    weft_zone_mute("ai/see", false);
    assert_int_equal(rules_in_force(), 1);
    weft_zone_mute("ai/*", true);
    weft_zone_mute("game/draw", false);
    assert_int_equal(rules_in_force(), 1);
    weft_zone_mute("ai/see", false);
    assert_int_equal(rules_in_force(), 2);
    weft_zone_mute("ai/*", false);
    assert_int_equal(rules_in_force(), 0);
}

static bool explanation_warns(const weft_recording *recording, uint64_t frame) {
    weft_snapshot snapshot = {0};
    weft_findings findings = {0};
    size_t index;
    assert_true(weft_recording_pin_frame(recording, &snapshot, frame, &index));
    assert_true(weft_findings_make(&findings, recording->history->memory, &snapshot, index));
    const bool warns = findings.caveats & WEFT_CAVEAT_MUTED;
    weft_findings_release(&findings, recording->history->memory);
    weft_snapshot_release(&snapshot);
    return warns;
}

static void an_explanation_says_that_zones_were_muted(void **state) {
    (void)state;
    int64_t now = 0;
    for (int frame = 0; frame < 800; frame++) {
        weft_zone_mute("ai/think", frame >= 700);
        WEFT_BEGIN(zone, "ai", "think");
        at(now += (frame == 50 || frame == 750 ? 90 : 10) * MS);
        WEFT_END(zone);
        weft_frame();
    }
    weft_capture *capture = save_and_open();
    const weft_recording *both[] = {live_recording(), &capture->recording};
    for (size_t i = 0; i < WEFT_COUNT_OF(both); i++) {
        assert_false(explanation_warns(both[i], 50));
        assert_true(explanation_warns(both[i], 750));
    }
    weft_capture_close(capture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_zone_is_recorded_while_its_channel_is_on_and_it_is_not_muted),
        SCRIPTED_TEST(a_pattern_takes_in_every_kind_of_zone_that_appears_later),
        SCRIPTED_TEST(muting_formatted_names_leaves_the_exceptions),
        SCRIPTED_TEST(a_zone_that_is_open_ends_properly_and_children_go_to_the_parent),
        SCRIPTED_TEST(a_signature_is_muted_by_any_form_and_a_long_name_by_itself),
        SCRIPTED_TEST(mutes_end_with_the_session),
        SCRIPTED_TEST(patterns_past_the_limit_are_a_problem_and_known_ones_still_work),
        SCRIPTED_TEST(the_latest_pattern_wins_in_marks_in_the_history_and_in_a_capture),
        SCRIPTED_TEST(rules_that_make_no_difference_are_not_listed),
        SCRIPTED_TEST(an_explanation_says_that_zones_were_muted),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
