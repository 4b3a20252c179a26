// Sampling of Lua's functions, with ticks that the scripts ask for. tests/lua has the real timer,
// and the other versions of Lua.
#include "script/lua_sampler.h"
#include "system/ticker.h"
#include "tests/profiler/support/lua_host.h"

static int tick_now(lua_State *lua) {
    weft_lua_sampler_tick(weft_prof_find(lua), weft_ticker_period_ns());
    return 0;
}

static int start_without_timer(lua_State *lua) {
    lua_pushboolean(lua, weft_lua_sampler_start(lua, weft_prof_find(lua), false));
    return 1;
}

// A sample is dated back by the real time since its tick, so the frame begins a minute earlier.
static void prepare_sampling(void) {
    lua_register(host_lua, "tick", tick_now);
    lua_register(host_lua, "start", start_without_timer);
    run_lua("prof.push('script') at(60e9)\n"
            "function samples() at(61e9) prof.pop() frame()\n"
            "  local count = 0\n"
            "  for _, row in ipairs(prof.read('functions')) do count = count + row.samples end\n"
            "  return count\n"
            "end");
}

static void each_tick_gives_one_sample_until_it_stops(void **state) {
    (void)state;
    prepare_sampling();
    run_lua("assert(start()) tick() tick() tick()\n"
            "same(debug.gethook(), nil)\n"
            "prof.lua.stop() tick()\n"
            "same(samples(), 3)");
}

static void coroutines_may_come_and_go_between_ticks(void **state) {
    (void)state;
    prepare_sampling();
    run_lua("local function body() while true do tick() coroutine.yield() end end\n"
            "local early = coroutine.wrap(body)\n"
            "assert(start())\n"
            "for _ = 1, 200 do\n"
            "  early() coroutine.wrap(body)() collectgarbage()\n"
            "end\n"
            "same(samples(), 400)");
}

// Some 2,000 threads make it take every fourth tick, with the weight of four.
static void many_coroutines_make_samples_rarer_and_heavier(void **state) {
    (void)state;
    prepare_sampling();
    run_lua("local all = {}\n"
            "for i = 1, 2000 do all[i] = coroutine.create(print) end\n"
            "assert(start())\n"
            "for _ = 1, 11 do tick() end\n"
            "same(samples(), 8)");
}

static void a_tick_outside_any_script_gives_no_sample(void **state) {
    (void)state;
    prepare_sampling();
    run_lua("assert(start()) tick()");
    tick_now(host_lua);
    run_lua("same(samples(), 1)");
}

static void stopping_gives_the_allocator_back(void **state) {
    (void)state;
    prepare_sampling();
    const lua_Alloc own = lua_getallocf(host_lua, NULL);
    run_lua("assert(start())");
    assert_true(lua_getallocf(host_lua, NULL) != own);
    run_lua("prof.lua.stop() same(samples(), 0)");
    assert_true(lua_getallocf(host_lua, NULL) == own);
}

static void a_state_past_the_limit_is_refused_until_another_closes(void **state) {
    (void)state;
    lua_State *states[WEFT_MAX_SAMPLED_STATES + 1];
    for (int i = 0; i <= WEFT_MAX_SAMPLED_STATES; i++) {
        states[i] = luaL_newstate();
        assert_int_equal(weft_lua_open(states[i], NULL), 0);
        assert_int_equal(weft_lua_sampler_start(states[i], weft_prof_find(states[i]), false),
                         i < WEFT_MAX_SAMPLED_STATES);
    }
    assert_string_equal(weft_last_error(), "too many other states are being sampled");
    for (int i = 0; i < WEFT_MAX_SAMPLED_STATES; i++) {
        lua_close(states[i]);
    }
    lua_State *last = states[WEFT_MAX_SAMPLED_STATES];
    assert_true(weft_lua_sampler_start(last, weft_prof_find(last), false));
    lua_close(last);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(each_tick_gives_one_sample_until_it_stops),
        LUA_TEST(coroutines_may_come_and_go_between_ticks),
        LUA_TEST(many_coroutines_make_samples_rarer_and_heavier),
        LUA_TEST(a_tick_outside_any_script_gives_no_sample),
        LUA_TEST(stopping_gives_the_allocator_back),
        LUA_TEST(a_state_past_the_limit_is_refused_until_another_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
