// The commands for views, settings, channels and results.
#include "tests/profiler/support/lua_host.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

static void view_commands_change_the_settings(void **state) {
    (void)state;
    run_lua(
        "same(prof.get('visible'), false) prof.show('timeline') same(prof.get().visible, true)\n"
        "prof.hide() same(prof.get('visible'), false) same(prof.get('view'), 'timeline')\n"
        "prof.pause() same(prof.get('paused'), true) prof.resume() same(prof.get('paused'), "
        "false)\n"
        "local initial = prof.get('reference_ms')\n"
        "prof.set('reference_ms', 20) same(tostring(prof.get('reference_ms')), '20')\n"
        "prof.set('reference_ms', nil) same(prof.get('reference_ms'), initial)\n"
        "for name, value in pairs(prof.get()) do prof.set(name, value) end");
}

static void a_wrong_name_or_value_is_explained_and_changes_nothing(void **state) {
    (void)state;
    run_lua_failing("prof.set('referense_ms', 1)", "did you mean \"reference_ms\"?");
    run_lua_failing("prof.set('reference_ms', '5')", "reference_ms takes a number, not a string");
    run_lua_failing("prof.set('reference_ms', -5)", "reference_ms");
    run_lua_failing("prof.set('frames', 1.5)", "frames");
    run_lua_failing("prof.show('timelin')", "timeline");
    run_lua_failing("prof.channel('ai', 'off')", "boolean expected");
    run_lua_failing("prof.stats(-1)", "number of frames");
    run_lua_failing("prof.report('lock')", "did you mean \"locks\"?");
    run_lua_failing("prof.graph('a/b', false)", "is not being graphed");
    run_lua("same(prof.get('visible'), false) same(prof.get('view'), 'bars') "
            "same(prof.channel('ai'), true)");
}

static void graphs_and_channels_take_names_that_have_not_appeared(void **state) {
    (void)state;
    { WEFT_ZONE("physics", "broadphase"); }
    WEFT_PLOT("io/queue", 1);
    run_lua(
        "prof.graph('physics/broadphase') prof.graph('physics/broadphase') prof.graph('io/queue') "
        "same(OUTPUT, '')\n"
        "prof.graph('physics/broadfase') holds(OUTPUT, 'did you mean \"physics/broadphase\"?')\n"
        "same(#prof.get('graphs'), 2) same(prof.get('plots')[1], 'io/queue')\n"
        "prof.graph('physics/broadphase', false) same(table.concat(prof.get('graphs')), "
        "'physics/broadfase')\n"
        "prof.channel('phys*', false) OUTPUT = '' prof.channel() same(OUTPUT, 'channel  "
        "state\\nphysics  off\\n')");
}

static void pools_are_switched_by_pattern(void **state) {
    (void)state;
    WEFT_ALLOC("textures", 64, 10);
    run_lua("prof.pool('tex*', false) same(OUTPUT, '') same(prof.pool('textures'), false)\n"
            "prof.pool() same(OUTPUT, 'pool      state\\ntextures  off\\n')\n"
            "frame() local row = prof.read('memory')[1]\n"
            "same(row.state, 'off') same(row.live_bytes, nil) same(row.allocated_bytes, 10)\n"
            "prof.pool('texture', true) holds(OUTPUT, 'did you mean \"textures\"?')");
}

static void results_are_printed_or_returned(void **state) {
    (void)state;
    run_lua("prof.stats() holds(OUTPUT, 'No zones have been collected yet')\n"
            "prof.zone('think', at, 2500000) at(4000000) frame()\n"
            "prof.stats() holds(OUTPUT, 'lua/think          1.0  2.500')\n"
            "OUTPUT = '' prof.report('zones') holds(OUTPUT, 'lua      think      1  2.50 ms')\n"
            "same(prof.read('zones')[1].total_ns, 2500000) same(prof.status().zones_kept, 1)\n"
            "prof.reset_stats() OUTPUT = '' prof.stats(0) holds(OUTPUT, 'No zones')");
}

static void gather(void *offered, const char *text) {
    const size_t length = strlen(offered);
    snprintf((char *)offered + length, 2048 - length, "%s;", text);
}

static void assert_offers(const char *name, const char *expected) {
    char offered[2048] = "";
    const weft_lua_command *command;
    for (size_t i = 0; (command = weft_lua_command_at(i)) && strcmp(command->name, name) != 0;
         i++) {
    }
    weft_lua_complete(host_lua, command, 1, gather, offered);
    assert_non_null(strstr(offered, expected));
}

static void arguments_complete_to_names_that_exist(void **state) {
    (void)state;
    { WEFT_ZONE("physics", "broadphase"); }
    run_lua("prof.preset.save('ai')");
    assert_offers("prof.show", "timeline;");
    assert_offers("prof.set", "reference_ms;");
    assert_offers("prof.channel", "physics;");
    assert_offers("prof.graph", "physics/broadphase;");
    assert_offers("prof.preset.load", "ai;");
    assert_offers("prof.report", "locks;");
}

static void without_an_overlay_or_a_session_commands_say_so(void **state) {
    (void)state;
    lua_State *bare = luaL_newstate(), *full = host_lua;
    luaL_openlibs(host_lua = bare);
    assert_int_equal(weft_lua_open(bare, NULL), 0);
    assert_int_not_equal(weft_lua_open(bare, NULL), 0);
    assert_int_equal(weft_lua_set_level(bare, "swarm"), 0);
    run_lua_failing("prof.show()", "no overlay");
    run_lua_failing("prof.preset.save('p')", "no overlay");
    weft_shutdown();
    run_lua_failing("prof.stats()", "not running");
    run_lua("assert(prof.zone('z', math.max, 1, 2) == 2)");
    lua_close(bare);
    host_lua = full;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(view_commands_change_the_settings),
        LUA_TEST(a_wrong_name_or_value_is_explained_and_changes_nothing),
        LUA_TEST(graphs_and_channels_take_names_that_have_not_appeared),
        LUA_TEST(pools_are_switched_by_pattern),
        LUA_TEST(results_are_printed_or_returned),
        LUA_TEST(arguments_complete_to_names_that_exist),
        LUA_TEST(without_an_overlay_or_a_session_commands_say_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
