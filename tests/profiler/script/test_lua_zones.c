// Zones made by scripts, across errors and coroutines.
#include "tests/profiler/support/lua_host.h"

static void a_zone_passes_arguments_and_results_through(void **state) {
    (void)state;
    run_lua("local a, b, c = prof.zone('outer', function(x, y)\n"
            "  at(10) prof.push('inner') at(30) prof.pop() at(40) return y, nil, x end, 1, 2)\n"
            "same(a, 2) same(b, nil) same(c, 1) same(select('#', prof.zone('none', function() "
            "end)), 0)\n"
            "frame() same(calls(), 'Main:0 outer 0-40;Main:1 inner 10-30;Main:0 none 40-40;')");
    assert_int_equal(status_now().problems, 0);
}

static void an_error_ends_the_zones_that_it_skips(void **state) {
    (void)state;
    run_lua("prof.push('kept')\n"
            "local thrown = {}\n"
            "local ok, cause = pcall(prof.zone, 'scoped', function() prof.push('a') at(10) "
            "error(thrown) end)\n"
            "same(ok, false) same(cause, thrown)\n"
            "same(select(2, xpcall(function() prof.push('b') at(20) error('x', 0) end, "
            "string.upper)), 'X')\n"
            "at(30) prof.pop() frame()\n"
            "same(calls(), 'Main:0 kept 0-30;Main:1 scoped 0-10;Main:2 a 0-10;Main:1 b 10-20;')");
    assert_int_equal(status_now().problems, 0);
}

static void errors_that_the_host_catches_never_pile_up(void **state) {
    (void)state;
    for (int i = 0; i < 1000; i++) {
        WEFT_ZONE("script", "call");
        weft_channel_enable("lua", i % 2);
        run_lua_failing("prof.push('failing') error('stop')", "stop");
    }
    assert_int_equal(problem_count("missing_end", "failing"), 500);
    run_lua(
        "frame() prof.push('later') at(5) prof.pop() frame() same(calls(), 'Main:0 later 0-5;')");
}

static void a_stray_pop_or_push_is_reported_with_its_line(void **state) {
    (void)state;
    run_lua("prof.zone('scoped', function()\n"
            "  prof.pop()\n"
            "  prof.push('forgotten') at(7)\n"
            "end) frame()\n"
            "same(calls(), 'Main:0 scoped 0-7;Main:1 forgotten 0-7!;')\n"
            "local problems = prof.read('problems')\n"
            "same(problems[1].kind .. ' ' .. problems[1].place, 'extra_end test.lua:2')\n"
            "same(problems[2].kind .. ' ' .. problems[2].place, 'missing_end test.lua:3')");
    run_lua_failing("while true do prof.push('runaway') end", "is a prof.pop() missing?");
}

static void a_coroutines_zones_are_suspended_with_it(void **state) {
    (void)state;
    run_lua("local walker = coroutine.create(function()\n"
            "  prof.zone('walk', function() at(10) same(coroutine.yield('first'), 'again') at(110) "
            "end)\n"
            "end)\n"
            "local talker = coroutine.wrap(function()\n"
            "  prof.push('talk') at(30) pcall(coroutine.yield) at(150) prof.pop() return 'done'\n"
            "end)\n"
            "prof.push('scheduler')\n"
            "same(select(2, coroutine.resume(walker)), 'first') talker()\n"
            "at(100) assert(coroutine.resume(walker, 'again')) same(talker(), 'done')\n"
            "same(coroutine.resume(walker), false)\n"
            "prof.pop()");
    assert_int_equal(stats_of("lua/walk").time.total_ns, 20);
    assert_int_equal(stats_of("lua/walk").suspended_ns, 90);
    assert_int_equal(stats_of("lua/talk").time.total_ns, 60);
    assert_int_equal(stats_of("lua/scheduler").self.total_ns, 70);
    assert_int_equal(status_now().problems, 0);
}

static void coroutines_nest_inside_each_other_and_inside_a_fiber(void **state) {
    (void)state;
    const weft_fiber job = weft_fiber_create("job", 0);
    weft_fiber_enter(job);
    WEFT_BEGIN(zone, "game", "script");
    run_lua("coroutine.wrap(function() prof.zone('outer', function()\n"
            "  local me = coroutine.running()\n"
            "  local inner = coroutine.wrap(function() prof.zone('inner', function()\n"
            "    same(coroutine.resume(me), false) at(10) coroutine.yield() at(35) end) end)\n"
            "  inner() at(30) inner() at(50)\n"
            "end) end)() at(51)");
    WEFT_END(zone);
    weft_fiber_destroy(job);
    assert_int_equal(stats_of("lua/inner").time.total_ns, 15);
    assert_int_equal(stats_of("lua/outer").time.total_ns, 35);
    assert_int_equal(stats_of("game/script").time.total_ns, 1);
    assert_int_equal(status_now().problems, 0);
}

static void a_coroutine_that_fails_is_closed_or_is_abandoned_ends_its_zones(void **state) {
    (void)state;
    run_lua(
        "local function start(name, body)\n"
        "  local thread = coroutine.create(function() prof.zone(name, body) end)\n"
        "  coroutine.resume(thread) return thread\n"
        "end\n"
        "local failed = start('fails', function() at(10) error('x') end)\n"
        "same(pcall(coroutine.wrap(function() prof.push('wrapped') at(20) error('x') end)), "
        "false)\n"
        "local closed = start('closed', coroutine.yield)\n"
        "start('abandoned', coroutine.yield)\n"
        "at(40) coroutine.close(closed) coroutine.close(failed) collectgarbage()\n"
        "at(50) frame() prof.zone('after', at, 60) frame() same(calls(), 'Main:0 after 50-60;')");
    assert_int_equal(stats_of("lua/fails").max_call_ns, 10);
    assert_int_equal(stats_of("lua/wrapped").max_call_ns, 10);
    assert_int_equal(stats_of("lua/closed").suspended_ns, 20);
    assert_int_equal(problem_count("fiber_destroyed_in_zone", "abandoned"), 1);
    assert_int_equal(status_now().problems, 1);
}

static void profiling_may_start_in_the_middle_of_a_coroutine(void **state) {
    (void)state;
    lua_host_restart("now = 0\n"
                     "step = coroutine.wrap(function() while true do\n"
                     "  if prof then prof.push('think') end\n"
                     "  now = now + 5 at(now) coroutine.yield()\n"
                     "  if prof then prof.pop() end\n"
                     "end end) step()");
    weft_shutdown();
    run_lua("step()");
    scripted_start((weft_config){0});
    run_lua("now = 0 for _ = 1, 4 do step() now = now + 100 at(now) end");
    assert_int_equal(stats_of("lua/think").calls, 4);
    assert_int_equal(stats_of("lua/think").time.total_ns, 20);
    lua_host_restart("");
}

static void scripts_make_every_kind_of_mark_and_collections_show(void **state) {
    (void)state;
    run_lua("prof.zone('z', function() prof.label('100%s') prof.label(3) prof.count('paths') "
            "prof.count('paths', 2) end)\n"
            "prof.plot('health', 80, 'percent') prof.frame_set('ai') at(9) prof.frame_set('ai')\n"
            "prof.instant('boss') prof.message('ouch', 'error') collectgarbage() frame()\n"
            "local seen = ''\n"
            "for _, mark in ipairs(prof.read('marks')) do seen = seen .. mark.kind .. ':' .. "
            "mark.text .. ';' end\n"
            "holds(seen, 'label:100%s;value:3;instant:boss;error:ouch;instant:lua gc cycle;')\n"
            "same(prof.read('counters')[1].total, 3) same(prof.read('plots')[1].last, 80)\n"
            "same(prof.read('frame_sets')[1].last_ns, 9)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(a_zone_passes_arguments_and_results_through),
        LUA_TEST(an_error_ends_the_zones_that_it_skips),
        LUA_TEST(errors_that_the_host_catches_never_pile_up),
        LUA_TEST(a_stray_pop_or_push_is_reported_with_its_line),
        LUA_TEST(a_coroutines_zones_are_suspended_with_it),
        LUA_TEST(coroutines_nest_inside_each_other_and_inside_a_fiber),
        LUA_TEST(a_coroutine_that_fails_is_closed_or_is_abandoned_ends_its_zones),
        LUA_TEST(profiling_may_start_in_the_middle_of_a_coroutine),
        LUA_TEST(scripts_make_every_kind_of_mark_and_collections_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
