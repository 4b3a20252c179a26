// Which frames prof.stats, prof.report and prof.read cover, and how they say so.
#include "tests/profiler/support/lua_host.h"

// Frames 0-19 are "swarm" at 10 ms, 20-49 "caverns" at 30 ms with a hitch of 90 in frame 40, and
// 50-59 "swarm" again at 5 ms. Each is one call of "lua/think".
static int setup(void **state) {
    const int status = lua_host_setup(state);
    run_lua("local now = 0\n"
            "function play(count, ms)\n"
            "  for _ = 1, count do\n"
            "    now = now + ms * 1000000 prof.zone('think', at, now) frame()\n"
            "  end\n"
            "end\n"
            "function zones(frames)\n"
            "  local text = ''\n"
            "  for _, row in pairs(prof.read('zones', frames)) do\n"
            "    text = text .. ('%s@%d:%d/%d '):format(row.section, row.section_first_frame,\n"
            "                                           row.count, row.total_ns // 1000000)\n"
            "  end\n"
            "  return text\n"
            "end\n"
            "function output(command, ...) OUTPUT = '' command(...) return OUTPUT end");
    weft_section("swarm");
    run_lua("play(20, 10)");
    weft_section("caverns");
    run_lua("play(20, 30) play(1, 90) play(9, 30)");
    weft_section("swarm");
    run_lua("play(10, 5)");
    return status;
}

static void the_default_is_the_current_sections_last_frames(void **state) {
    (void)state;
    run_lua(
        "same(zones(), 'swarm@50:10/50 ') same(zones(4), 'swarm@50:4/20 ')\n"
        "same(zones(0), 'swarm@50:10/50 ') same(zones({}), zones())\n"
        "holds(output(prof.stats), 'Section \"swarm\", frames 50-59.\\nFrame: 5.000 ms')\n"
        "holds(output(prof.report, 'zones', 1), 'Section \"swarm\", frame 59.\\nchannel')\n"
        "local rows = prof.read('zones', 4) same(rows.first_frame, 56) same(rows.last_frame, 59)\n"
        "same(#rows.sections, 1) same(rows.sections[1].name, 'swarm')");
}

static void a_frame_that_has_not_ended_is_covered_only_by_choice_and_named_apart(void **state) {
    (void)state;
    run_lua(
        "prof.zone('think', at, 1212000000)\n"
        "same(zones(0), 'swarm@50:11/52 ') same(zones(), 'swarm@50:10/50 ')\n"
        "same(prof.read('zones', 0).last_frame, 59) same(prof.read('sections')[3].last_frame, 59)\n"
        "holds(output(prof.report, 'zones', 0), 'frames 50-59 and one unfinished.')");
}

static void figures_since_reset_say_when_they_take_in_several_sections(void **state) {
    (void)state;
    run_lua(
        "holds(output(prof.stats, 0), 'Since reset, frames 0-59, which lie in 3 sections.\\n')\n"
        "prof.reset_stats() play(2, 5) holds(output(prof.stats, 0), 'Since reset, frames "
        "60-61.\\n')");
}

static void a_section_that_has_just_begun_shows_nothing_of_the_last(void **state) {
    (void)state;
    weft_section("menu");
    run_lua(
        "same(zones(), '') same(prof.read('zones').first_frame, nil)\n"
        "holds(output(prof.stats), 'No zones') holds(output(prof.report, 'locks'), 'no frames')");
}

static void an_opened_capture_shows_its_last_section(void **state) {
    (void)state;
    run_lua("write(USER .. '/x', '') prof.save(USER .. '/run.weft') play(7, 1)\n"
            "prof.open(USER .. '/run.weft')\n"
            "same(zones(), 'swarm@50:10/50 ') same(zones({ section = 'caverns' }), "
            "'caverns@20:30/960 ')\n"
            "holds(output(prof.stats, 0), 'Frame: 5.000 ms')");
}

static void a_table_chooses_a_range_or_a_section_and_never_mixes_them(void **state) {
    (void)state;
    run_lua(
        "same(zones({ first = 18, last = 22 }), 'swarm@0:2/20 caverns@20:3/90 ')\n"
        "same(zones({ last = 4 }), 'swarm@0:5/50 ') same(zones({ first = 58 }), 'swarm@50:2/10 ')\n"
        "same(zones({ section = 'swarm' }), 'swarm@0:20/200 swarm@50:10/50 ')\n"
        "same(zones({ section = 'caverns', frames = 2 }), 'caverns@20:2/60 ')\n"
        "same(zones({ section = 'swarm', last = 30 }), 'swarm@0:20/200 ')\n"
        "same(zones({ frames = 'all' }), 'swarm@0:20/200 caverns@20:30/960 swarm@50:10/50 ')\n"
        "local text = output(prof.stats, { first = 18, last = 22 })\n"
        "holds(text, 'Section \"swarm\", frames 18-19.\\nFrame: 10.000 ms')\n"
        "holds(text, '\\n\\nSection \"caverns\", frames 20-22.\\nFrame: 30.000 ms')");
}

static void the_overlays_selection_can_be_asked_for(void **state) {
    (void)state;
    run_lua_failing("prof.stats({ frames = 'selected' })", "no frames are selected");
    run_lua(
        "prof.set('frame', 39) prof.set('frame_count', 3)\n"
        "same(zones({ frames = 'selected' }), 'caverns@20:3/150 ')\n"
        "holds(output(prof.stats, { frames = 'selected' }), 'frames 39-41.\\nFrame: 50.000 ms')\n"
        "holds(output(prof.report, 'zones', { frames = 'selected' }), '150 ms')\n"
        "prof.set('range_start_ms', 25) prof.set('range_ms', 25)\n"
        "same(zones({ frames = 'selected' }), 'swarm@0:3/30 ')");
}

static void a_choice_that_is_mistyped_or_matches_nothing_is_explained(void **state) {
    (void)state;
    run_lua_failing("prof.stats({ section = 'cavern' })", "did you mean \"caverns\"?");
    run_lua_failing("prof.stats({ sections = 'caverns' })", "did you mean \"section\"?");
    run_lua_failing("prof.stats({ 10, 20 })", "as in { first = 10, last = 20 }");
    run_lua_failing("prof.stats({ first = 20, last = 19 })", "first must not be after last");
    run_lua_failing("prof.stats({ first = 1.5 })", "first takes a frame's number");
    run_lua_failing("prof.stats({ section = 3 })", "section takes a section's name");
    run_lua_failing("prof.stats({ frames = 'chosen' })", "\"selected\" or \"all\"");
    run_lua_failing("prof.stats({ frames = 5, last = 9 })", "either frames, or first and last");
    run_lua_failing("prof.read('zones', { first = 99 })", "its frames are 0-");
    run_lua_failing("prof.report('zones', { section = 'caverns', last = 5 })",
                    "section \"caverns\" has none of those frames");
    run_lua_failing("prof.report('zones', 'caverns')", "or a table such as");
}

static void sections_and_hitches_are_reports(void **state) {
    (void)state;
    run_lua(
        "local all = prof.read('sections') same(#all, 3)\n"
        "local row = all[2] same(row.name, 'caverns') same(row.first_frame, 20)\n"
        "same(row.last_frame, 49) same(row.duration_ns, 960000000) same(row.median_ns, 30000000)\n"
        "same(row.max_ns, 90000000) same(row.hitches, 1) same(all[1].hitches, 0)\n"
        "same(#prof.read('hitches'), 0) same(#prof.read('hitches', { section = 'swarm' }), 0)\n"
        "local hitch, listed = prof.read('hitches', { frames = 'all' })[1], prof.hitch.list()[1]\n"
        "same(hitch.frame, 40) same(hitch.section, 'caverns')\n"
        "for key, value in pairs(hitch) do same(listed[key], value) end\n"
        "play(1, 50) play(100, 5) same(prof.read('hitches')[1].frame, 60)");
}

// The frames before the hitch take 5 ms, and most of those around it 6.
static void a_hitchs_median_and_its_explanations_have_different_names(void **state) {
    (void)state;
    run_lua("play(1, 15) play(30, 6)\n"
            "holds(output(prof.hitches), 'running median')\n"
            "holds(OUTPUT, '15.0 ms         5.00 ms            1  3.0 times the running median  "
            "swarm')\n"
            "holds(output(prof.explain, 60), 'Frame 60 took 15.0 ms (median 6.00 ms) in section "
            "\"swarm\", ')\n"
            "same(prof.causes(40).section, 'caverns') same(prof.causes(40)[1].calls, 1)");
}

#define SECTIONS_TEST(test) cmocka_unit_test_setup_teardown(test, setup, lua_host_teardown)

static void tables_are_for_people_and_rows_are_exact(void **state) {
    (void)state;
    run_lua(
        "local whole = 'void a::World::step(float)'\n"
        "prof.zone(whole, prof.label, 719000000000000123)\n"
        "for i = 1, 3 do prof.plot('error', i * 1e-5) end play(1, 5)\n"
        "local mark = prof.read('marks', 1)[1]\n"
        "same(mark.zone, 'lua/' .. whole) same(mark.text, '719000000000000123')\n"
        "holds(output(prof.report, 'marks', 1), ' lua/World::step ')\n"
        "holds(output(prof.report, 'zones', 1), ' World::step ')\n"
        "holds(output(prof.stats), 'lua/World::step ')\n"
        "holds(output(prof.report, 'plots', 1), '0.00003  0.00002  0.00001  0.00003')\n"
        "same(output(prof.graph, 'lua/World::step'), '') same(output(prof.graph, '*::step'), '')\n"
        "same(#prof.get('graphs'), 2)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SECTIONS_TEST(the_default_is_the_current_sections_last_frames),
        SECTIONS_TEST(tables_are_for_people_and_rows_are_exact),
        SECTIONS_TEST(a_frame_that_has_not_ended_is_covered_only_by_choice_and_named_apart),
        SECTIONS_TEST(figures_since_reset_say_when_they_take_in_several_sections),
        SECTIONS_TEST(a_section_that_has_just_begun_shows_nothing_of_the_last),
        SECTIONS_TEST(an_opened_capture_shows_its_last_section),
        SECTIONS_TEST(a_table_chooses_a_range_or_a_section_and_never_mixes_them),
        SECTIONS_TEST(the_overlays_selection_can_be_asked_for),
        SECTIONS_TEST(a_choice_that_is_mistyped_or_matches_nothing_is_explained),
        SECTIONS_TEST(sections_and_hitches_are_reports),
        SECTIONS_TEST(a_hitchs_median_and_its_explanations_have_different_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
