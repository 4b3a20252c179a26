// Fails each allocation in turn behind the overlay, the queries and presets. Recording and saving
// have the same test beside their others. The teardown fails on any leak.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/exercise.h"
#include "tests/profiler/support/lua_host.h"

#include <weft/explain.h>

#include <stdlib.h>

static void any_allocation_of_a_view_or_a_query_may_fail(void **state) {
    for (size_t turn = 1, needed = SIZE_MAX; turn <= needed; turn++) {
        scripted_start((weft_config){0});
        record_scene();
        weft_collect();
        const size_t before = heap.allocations;
        heap.fail_from = heap.fail_to = before + turn;
        exercise_recording(live_recording());
        static weft_explanation why;
        if (weft_explain(WEFT_WORST_FRAME, &why, NULL, 0) != 0) {
            assert_last_error_has("out of memory");
        }
        needed = heap.allocations - before;
        assert_true(turn <= needed || needed > 20);
        assert_int_equal(weft_explain(WEFT_WORST_FRAME, &why, NULL, 0), 0);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

// Lua collects and tries again after a failure, so each turn fails two in a row.
static size_t lua_allocations, lua_fail_at;

static void *allocate_for_lua(void *context, void *old, size_t old_size, size_t size) {
    (void)context;
    if (!size) {
        free(old);
        return NULL;
    }
    const bool grows = !old || size > old_size;
    return grows && lua_fail_at && ++lua_allocations - lua_fail_at < 2 ? NULL : realloc(old, size);
}

// Calls prof.preset.NAME("p") with one allocation failing. False once none was left to fail.
static bool call_with_failure(const char *name, size_t turn, bool *succeeded) {
    lua_settop(host_lua, 0);
    lua_getglobal(host_lua, "prof");
    lua_getfield(host_lua, -1, "preset");
    lua_getfield(host_lua, -1, name);
    lua_pushstring(host_lua, "p");
    lua_setallocf(host_lua, allocate_for_lua, NULL);
    lua_allocations = 0;
    lua_fail_at = turn;
    *succeeded = lua_pcall(host_lua, 1, 0, 0) == LUA_OK;
    lua_fail_at = 0;
    if (!*succeeded && !strstr(lua_tostring(host_lua, -1), "memory")) {
        fail_msg("allocation %zu: %s", turn, lua_tostring(host_lua, -1));
    }
    return lua_allocations >= turn;
}

static void any_allocation_of_a_preset_may_fail_and_no_file_or_view_is_half_changed(void **state) {
    (void)state;
    run_lua("function choose(n) prof.set('frames', n) prof.set('graphs', {'a/' .. n}) end\n"
            "function chosen() same(prof.get('graphs')[1], 'a/' .. prof.get('frames')) end\n"
            "print = string.len");
    size_t failures = 0;
    bool more = true, succeeded;
    for (size_t turn = 1; more; turn++) {
        run_lua("choose(1) prof.preset.save('p') choose(2)");
        more = call_with_failure("save", turn, &succeeded);
        failures += !succeeded;
        run_lua(succeeded ? "prof.preset.load('p') chosen() same(prof.get('frames'), 2)"
                          : "prof.preset.load('p') chosen()");
        run_lua("choose(3)");
        more |= call_with_failure("load", turn, &succeeded);
        failures += !succeeded;
        run_lua(succeeded ? "chosen() assert(prof.get('frames') < 3)" : "chosen()");
    }
    assert_true(failures > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_of_a_view_or_a_query_may_fail),
        LUA_TEST(any_allocation_of_a_preset_may_fail_and_no_file_or_view_is_half_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
