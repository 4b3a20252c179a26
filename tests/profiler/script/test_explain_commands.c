// prof.explain, prof.hitch, prof.budget and prof.compare.
#include "tests/profiler/support/lua_host.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <string.h>

#include <utime.h>

// play(count, ms): frames in which "lua/think" takes that long, and "lua/rest" 8 ms more.
static int setup(void **state) {
    const int status = lua_host_setup(state);
    run_lua("local now = 0\n"
            "function play(count, ms)\n"
            "  for _ = 1, count do\n"
            "    now = now + ms * 1000000 prof.zone('think', at, now)\n"
            "    now = now + 8000000 prof.zone('rest', at, now)\n"
            "    frame()\n"
            "  end\n"
            "end");
    return status;
}

static void explain_prints_and_shows_and_causes_returns(void **state) {
    (void)state;
    run_lua_failing("prof.explain()", "no frame to explain yet");
    run_lua("play(20, 2) play(1, 42) play(5, 2)\n"
            "local causes = prof.causes() same(prof.get('visible'), false)\n"
            "same(causes.frame, 20) same(causes.verdict, 'found') same(#causes, 1)\n"
            "same(causes[1].name, 'think') same(causes[1].extra_ns, 40000000)\n"
            "prof.explain() holds(OUTPUT, 'Frame 20 took 50.0 ms (median 10.0 ms), ') "
            "holds(OUTPUT, ' ago, because "
            "lua/think took 40.0 ms longer.')\n"
            "same(prof.get('view'), 'timeline') same(prof.get('frame'), 20)\n"
            "prof.explain(22) holds(OUTPUT, 'no slower than usual')\n"
            "prof.resume() same(prof.get('explain'), false)");
    run_lua_failing("prof.explain(99)", "frame 99 is not in the history, which has frames 0-25");
    run_lua_failing("prof.explain(-1)", "a frame's number");
}

static void hitches_are_kept_excused_configured_and_listed(void **state) {
    (void)state;
    run_lua("prof.hitches() holds(OUTPUT, 'no hitch')\n"
            "prof.hitch.configure({ threshold_ms = 30, median_factor = false })\n"
            "play(10, 2) play(1, 20) play(10, 2) play(1, 30) play(10, 2)\n"
            "prof.hitch.excuse() play(1, 500) prof.hitch.keep('boss') play(1, 2)\n"
            "local list = prof.hitch.list() same(#list, 2)\n"
            "same(list[1].frame, 21) same(list[1].reason, 'threshold') same(list[2].text, 'boss')\n"
            "prof.hitches() holds(OUTPUT, 'over the threshold of 30.0 ms')\n"
            "prof.hitch.clear() same(#prof.hitch.list(), 0)");
    run_lua_failing("prof.hitch.configure({ threshold = 3 })", "not threshold");
    run_lua_failing("prof.hitch.configure({ threshold_ms = '3' })", "takes a number above 0");
    run_lua_failing("prof.hitch.configure({ median_factor = 1 })", "above 1");
    run_lua_failing("prof.hitch.configure({ memory_mib = 4096 })", "a quarter");
}

static void a_saved_hitch_opens_on_its_own_frame(void **state) {
    (void)state;
    run_lua("prof.hitch.save.start() play(10, 2) play(1, 6) prof.hitch.keep() play(4, 2)\n"
            "prof.hitch.save.stop() play(30, 2) play(1, 90)\n"
            "prof.open(USER .. '/hitches/hitch-000001-frame11-10ms.weft')\n"
            "same(prof.hitch.list()[1].frame, 11) same(prof.causes(10)[1].extra_ns, 4000000)\n"
            "prof.explain() holds(OUTPUT, 'Frame 11 took') same(prof.get('frame'), 11)\n"
            "prof.close() prof.explain() holds(OUTPUT, 'Frame 45 took')");
}

static void budgets_load_with_their_level_as_presets_do(void **state) {
    (void)state;
    run_lua("local function budget(path, ms)\n"
            "  write(path, ('{ version = 1, zone_ms = { [\"lua/think\"] = %d } }'):format(ms))\n"
            "end\n"
            "budget(ASSETS .. '/budgets/a.lua', 1) budget(ASSETS .. '/budgets/b.lua', 1)\n"
            "budget(USER .. '/budgets/b.lua', 3) write(USER .. '/budgets/bad.lua', '{\\n x = }')");
    assert_int_equal(weft_lua_set_level(host_lua, "a"), 0);
    run_lua("play(5, 2) same(prof.budget.check(), false) holds(OUTPUT, 'BROKEN  lua/think')");
    run_lua_failing("prof.budget.load(USER .. '/budgets/bad.lua')", "bad.lua:2:");
    run_lua("same(prof.budget.check(), false)");
    assert_int_equal(weft_lua_set_level(host_lua, "b"), 0);
    run_lua("same(select(2, prof.budget.check()), 'cannot_tell') play(1, 2)\n"
            "same(prof.budget.check(), true) play(1, 4) same(prof.budget.check(), false)\n"
            "same(prof.hitch.list()[1].reason, 'budget')\n"
            "prof.hitch.excuse() play(3, 2) same(select(2, prof.budget.check()), 'failed')\n"
            "prof.budget.clear() prof.budget.load() holds(OUTPUT, 'Loaded ' .. USER)");
    assert_int_equal(weft_lua_set_level(host_lua, "bad"), -1);
    assert_non_null(strstr(weft_last_error(), "The budgets were not loaded: "));
    run_lua_failing("prof.budget.check()", "this level has no budgets");

    // Those that the program set itself do not belong to a level.
    assert_int_equal(weft_budgets_set(&(weft_budget){.limit = 10}, 1), 0);
    assert_int_equal(weft_lua_set_level(host_lua, "plain"), 0);
    run_lua("play(1, 2) same(prof.budget.check(), true)");
    run_lua_failing("prof.budget.load()", "budgets/plain.lua");
    run_lua("write(ASSETS .. '/budgets/default.lua', '{ version = 1, frame_ms = 9 }')\n"
            "prof.budget.load() same(prof.budget.check(), false)");
}

static void a_levels_files_are_found_in_any_letter_case(void **state) {
    (void)state;
    run_lua("write(USER .. '/Budgets/Swarm.LUA', '{ version = 1, frame_ms = 9 }')\n"
            "write(USER .. '/presets/SWARM/Default.lua', '{ version = 1, view = \"flame\" }')");
    assert_int_equal(weft_lua_set_level(host_lua, "swarm"), 0);
    run_lua("play(3, 2) same(select(2, prof.budget.check()), 'failed') same(prof.get('view'), "
            "'flame')");
#ifndef _WIN32
    run_lua("write(USER .. '/Budgets/sWarm.lua', '{ version = 1, frame_ms = 99 }')");
    run_lua_failing("prof.budget.load()", "and either could be swarm.lua");
#endif
}

static void an_opened_capture_is_judged_by_its_own_budgets(void **state) {
    (void)state;
    run_lua("write(USER .. '/budgets/light.lua', '{ version = 1, frame_ms = 9 }')\n"
            "write(USER .. '/budgets/heavy.lua', '{ version = 1, frame_ms = 20 }')");
    assert_int_equal(weft_lua_set_level(host_lua, "heavy"), 0);
    run_lua("play(5, 2) prof.save(USER .. '/heavy.weft') prof.wait()");
    assert_int_equal(weft_lua_set_level(host_lua, "light"), 0);
    run_lua("play(5, 0) prof.open(USER .. '/heavy.weft') same(prof.budget.check(), true)\n"
            "prof.budget.load() same(prof.budget.check(), false)\n"
            "prof.budget.clear() prof.close() same(prof.budget.check(), true)");
}

static void the_live_game_is_compared_with_a_saved_baseline(void **state) {
    (void)state;
    run_lua_failing("prof.compare()", "no baseline yet");
    run_lua("write(USER .. '/junk', 'x') play(5, 2) prof.save(USER .. '/short.weft')");
    run_lua_failing("prof.compare(USER .. '/short.weft')", "has 4 frames to compare");
    run_lua("play(30, 2) prof.save(USER .. '/base.weft')\n"
            "same(prof.compare(USER .. '/base.weft'), true)\n"
            "");
    weft_section("");
    run_lua("play(3, 3) same(tostring(prof.compare()), 'nil') play(30, 3)");
    run_lua_failing("prof.compare(USER .. '/junk')", "junk");
    assert_int_equal(weft_capture_set_detail("level", "other"), 0);
    run_lua("same(prof.compare(), false) holds(OUTPUT, 'level    -       other')");
    run_lua("same(prof.compare(), false) holds(OUTPUT, 'slower  lua/think  2.00 ms  3.00 ms')\n"
            "prof.compare(false)");
    run_lua_failing("prof.compare()", "no baseline yet");
    run_lua("prof.save(USER .. '/other.weft') prof.compare(USER .. '/other.weft')");
    assert_int_equal(weft_capture_set_detail("level", "third"), 0);
    run_lua("same(prof.compare(), nil) holds(OUTPUT, 'not of one level')");
}

static void the_gates_refuse_a_capture_that_a_crashed_run_did_not_replace(void **state) {
    (void)state;
    run_lua("make_folder(USER) play(30, 2) prof.save(USER .. '/run.weft') prof.open(USER .. "
            "'/run.weft')\n"
            "same(prof.compare(USER .. '/run.weft'), true)");
    run_lua("STALE = USER .. '/run.weft' write(USER .. '/run.unfinished.weft', '')");
    lua_getglobal(host_lua, "STALE");
    assert_int_equal(utime(lua_tostring(host_lua, -1), &(struct utimbuf){1000000000, 1000000000}),
                     0);
    run_lua_failing("prof.compare()", "is from an earlier run");
    run_lua_failing("prof.budget.check()", "is from an earlier run");
    run_lua_failing("prof.close() prof.compare(STALE)", "is from an earlier run");
    run_lua_failing("prof.save(USER .. '/budgets.lua')", "the name of a script");
}

#define PLAYING_TEST(test) cmocka_unit_test_setup_teardown(test, setup, lua_host_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(explain_prints_and_shows_and_causes_returns),
        PLAYING_TEST(hitches_are_kept_excused_configured_and_listed),
        PLAYING_TEST(a_saved_hitch_opens_on_its_own_frame),
        PLAYING_TEST(budgets_load_with_their_level_as_presets_do),
        PLAYING_TEST(a_levels_files_are_found_in_any_letter_case),
        PLAYING_TEST(an_opened_capture_is_judged_by_its_own_budgets),
        PLAYING_TEST(the_live_game_is_compared_with_a_saved_baseline),
        PLAYING_TEST(the_gates_refuse_a_capture_that_a_crashed_run_did_not_replace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
