// Windows' own timer for prof.lua.start, which suspends the script's thread.
#include "tests/profiler/support/lua_host.h"

// A sample is dated back by the real time since its tick, so each frame takes a scripted minute.
static void the_timer_samples_a_coroutine(void **state) {
    (void)state;
    run_lua("local function crunch() local x = 0 for i = 1, 1e6 do x = (x + i) % 13 end end\n"
            "local step = coroutine.wrap(function() repeat crunch() until coroutine.yield() end)\n"
            "prof.lua.start()\n"
            "local now, deadline, top = 0, os.time() + 60, nil\n"
            "repeat\n"
            "  now = now + 60e9\n"
            "  prof.push('script') at(now) step() at(now + 1) prof.pop() frame()\n"
            "  top = prof.read('functions', 100)[1]\n"
            "until top and top.name == 'crunch' or os.time() > deadline\n"
            "prof.lua.stop()\n"
            "same(top.name .. ' ' .. top.place, 'crunch test.lua:1')");
}

int main(void) {
    const struct CMUnitTest tests[] = {LUA_TEST(the_timer_samples_a_coroutine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
