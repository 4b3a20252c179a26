// Sections, and what a capture keeps of its author's view. Each is asked of the running program and
// of its saved capture.
#include "explain/explain.h"
#include "tests/profiler/support/captured.h"

#define MS INT64_C(1000000)

static int64_t now;

static int setup(void **state) {
    now = 0;
    return scripted_setup(state);
}

static void play(int frames, int64_t ms) {
    for (int i = 0; i < frames; i++) {
        WEFT_BEGIN(zone, "game", "update");
        at(now += ms * MS);
        WEFT_END(zone);
        weft_frame();
    }
}

static void ask_live_and_saved(void (*ask)(const weft_recording *recording)) {
    assert_int_equal(weft_save(scratch("run.weft")), 0);
    ask(live_recording());
    for (uint64_t most_loaded = 0; most_loaded < 2; most_loaded++) {
        weft_capture *capture = weft_capture_open(
            scratch("run.weft"), (weft_capture_options){.most_loaded = most_loaded});
        assert_non_null(capture);
        ask(&capture->recording);
        weft_capture_close(capture);
    }
}

// As "name first-last;".
static const char *parts_of(const weft_recording *recording, weft_range range, const char *name) {
    static char text[256];
    text[0] = 0;
    for (weft_part part = {0}; weft_recording_next_part(recording, range, name, &part);) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s %d-%d;", part.section.name,
                 (int)part.range.first_frame, (int)part.range.end_frame - 1);
    }
    return text;
}

static void ask_for_parts(const weft_recording *recording) {
    assert_string_equal(parts_of(recording, (weft_range){0}, NULL), " 0-2;a 3-7;b 8-9;a 10-11;");
    assert_string_equal(parts_of(recording, (weft_range){.first_frame = 5, .end_frame = 11}, "a"),
                        "a 5-7;a 10-10;");
    assert_int_equal(weft_recording_current(recording).section.first_frame, 10);
}

static void a_section_starts_with_the_frame_in_progress(void **state) {
    (void)state;
    play(3, 1);
    weft_section("never played");
    weft_section("a");
    play(5, 1);
    weft_section("b");
    play(2, 1);
    weft_section("a");
    play(1, 1);
    ask_live_and_saved(ask_for_parts);
}

static int64_t median_of(const weft_recording *recording, uint64_t frame, uint64_t *explained) {
    weft_snapshot snapshot = {0};
    weft_findings findings = {0};
    size_t index;
    assert_true(weft_recording_pin_frame(recording, &snapshot, frame, &index));
    assert_true(weft_findings_make(&findings, recording->history->memory, &snapshot, index));
    weft_findings_release(&findings, recording->history->memory);
    weft_snapshot_release(&snapshot);
    *explained = findings.frame;
    return findings.median_ns;
}

static void ask_about_two_levels(const weft_recording *recording) {
    weft_hitch_array hitches = {0};
    weft_memory *memory = recording->history->memory;
    assert_true(weft_recording_hitches(recording, (weft_range){0}, memory, &hitches));
    assert_int_equal(hitches.count, 2);
    assert_int_equal(hitches.items[0].frame, 95);
    assert_int_equal(hitches.items[1].frame, 110);
    assert_int_equal(hitches.items[1].median_ns, 40 * MS);
    weft_array_release(memory, &hitches);

    uint64_t frame;
    assert_int_equal(median_of(recording, 100, &frame), 40 * MS);
    assert_int_equal(median_of(recording, 95, &frame), 5 * MS);
    // F4 stays in the level that is being played, though the other had more excess.
    assert_int_equal(median_of(recording, WEFT_WORST_FRAME, &frame), 40 * MS);
    assert_int_equal(frame, 110);
    // The command takes the most excess, though the other was slower.
    assert_true(weft_recording_slowest(recording, (weft_range){0}, NULL, &frame));
    assert_int_equal(frame, 95);
}

static void medians_and_hitches_never_mix_sections(void **state) {
    (void)state;
    weft_section("light");
    play(95, 5);
    play(1, 70);
    play(4, 5);
    weft_section("heavy");
    play(10, 40);
    play(1, 90);
    play(10, 40);
    ask_live_and_saved(ask_about_two_levels);
}

static void ask_for_authors_view(const weft_recording *recording) {
    weft_memory *memory = recording->history->memory;
    weft_hitch_array hitches = {0};
    assert_true(weft_recording_hitches(recording, (weft_range){0}, memory, &hitches));
    assert_int_equal(hitches.count, 2);
    assert_string_equal(hitches.items[0].text, "boss spawned");
    assert_string_equal(hitches.items[1].text,
                        "game/update took 11.0 ms, over its budget of 10.5 ms");
    weft_array_release(memory, &hitches);

    weft_limit_list limits = {0};
    assert_true(weft_recording_limits(recording, 9, memory, &limits));
    assert_int_equal(limits.count, 0);
    assert_true(weft_recording_limits(recording, 10, memory, &limits));
    assert_int_equal(limits.count, 1);
    assert_string_equal(limits.items[0].name, "game/update");
    weft_array_release(memory, &limits);

    const weft_catalog *catalog = recording->history->catalog;
    const uint32_t site = weft_catalog_find(catalog, WEFT_SITE_CHANNEL, NULL, "game");
    const uint32_t channel = weft_catalog_site(catalog, site)->channel;
    assert_true(weft_recording_channel_is_on(recording, 14, channel));
    assert_false(weft_recording_channel_is_on(recording, 15, channel));
}

static void a_capture_keeps_its_hitches_budgets_and_switches(void **state) {
    (void)state;
    play(5, 10);
    assert_int_equal(weft_hitch_keep("boss spawned"), 0);
    play(5, 10);
    weft_section("arena");
    play(2, 10);
    assert_int_equal(weft_budgets_set(&(weft_budget){WEFT_BUDGET_ZONE, "game/update", 10.5, 0}, 1),
                     0);
    play(1, 11);
    play(2, 10);
    weft_channel_enable("game", false);
    play(2, 10);
    ask_live_and_saved(ask_for_authors_view);
}

static void a_capture_from_the_first_release_is_one_section(void **state) {
    (void)state;
    weft_capture *capture = open_capture("tests/profiler/capture/fixtures/scene_v1_plain.weft");
    assert_string_equal(parts_of(&capture->recording, (weft_range){0}, NULL), " 0-2;");
    weft_capture_close(capture);
}

static void past_the_limit_old_sections_and_switches_are_forgotten(void **state) {
    (void)state;
    play(1, 1);
    weft_channel_enable("game", false);
    WEFT_ZONE("other", "zone");
    for (int frame = 1; frame <= WEFT_MAX_LIVE_SECTIONS + 1; frame++) {
        weft_section("test");
        weft_channel_enable("other", frame % 2);
        weft_frame();
    }
    weft_history *history = live_history();
    assert_int_equal(history->sections.starts.count, WEFT_MAX_LIVE_SECTIONS / 2 + 1);
    assert_int_equal(weft_sections_at(&history->sections, 60000).first_frame, 60000);
    assert_in_range(history->switches.list.count, 1, WEFT_MAX_LIVE_SWITCHES);
    const uint32_t game = weft_catalog_find(history->catalog, WEFT_SITE_CHANNEL, NULL, "game");
    assert_false(weft_recording_channel_is_on(live_recording(), UINT64_MAX,
                                              weft_catalog_site(history->catalog, game)->channel));
}

#define SECTION_TEST(test) cmocka_unit_test_setup_teardown(test, setup, scripted_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        SECTION_TEST(a_section_starts_with_the_frame_in_progress),
        SECTION_TEST(medians_and_hitches_never_mix_sections),
        SECTION_TEST(a_capture_keeps_its_hitches_budgets_and_switches),
        SECTION_TEST(a_capture_from_the_first_release_is_one_section),
        SECTION_TEST(past_the_limit_old_sections_and_switches_are_forgotten),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
