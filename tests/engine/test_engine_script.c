// Errors, the limits on Lua, and loading its files.
#include "tests/engine/support/support.h"

#include "engine/script/script.h"

#include <stdio.h>

static int start(void **state) {
    *state = script_create(&(script_limits){.seconds = 1e6, .bytes = 4 << 20});
    return 0;
}

static int stop(void **state) {
    int left_on_stack = lua_gettop(script_get_lua(*state));
    script_destroy(*state);
    return left_on_stack;
}

static const char *output(script *script, const char *line) {
    capture_log();
    if (!script_run_line(script, line))
        fail_msg("%s failed: %s", line, captured_log());
    return captured_log();
}

static const char *failure(script *script, const char *line) {
    capture_log();
    if (script_run_line(script, line))
        fail_msg("%s did not fail", line);
    return captured_log();
}

static void errors_of_any_kind_are_reported(void **state) {
    assert_string_equal(failure(*state, "error('boom')"), "console:1: boom\n");
    assert_contains(failure(*state, "x = = 1"), "unexpected symbol near '='");
    assert_contains(failure(*state, "error({})"), "table: ");
    assert_contains(failure(*state, "local function f() return 1 + f() end f()"), "stopped");
    assert_contains(failure(*state, "setmetatable({}, {__tostring = function() error('no') end})"),
                    "no");
    assert_contains(failure(*state, "setmetatable({}, {__gc = print})"), "__gc is not allowed");
}

static void endless_loops_are_stopped_however_they_hide(void **state) {
    (void)state;
    const char *loops[] = {
        "spin()",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "xpcall(error, spin)",
        "coroutine.wrap(spin)()",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "local x <close> = setmetatable({}, {__close = spin}) spin()",
        "setmetatable({}, {__tostring = spin})",
        "error(setmetatable({}, {__tostring = spin}))",
        "table.sort({1, 2, 3}, spin)",
    };
    for (int i = 0; i < COUNT_OF(loops); i++) {
        script *hasty = script_create(&(script_limits){.seconds = 0.01});
        output(hasty, "function spin() while true do end end");
        assert_string_equal(failure(hasty, loops[i]),
                            "stopped: still running after 0.01 seconds\n");
        assert_string_equal(output(hasty, "1"), "1\n");
        script_destroy(hasty);
    }
}

static void runaway_allocation_is_stopped_and_garbage_is_not(void **state) {
    const char *hogs[] = {
        "('x'):rep(1 << 30)",
        "local t = {} while true do t[#t + 1] = {} end",
        "local s = 'x' while true do pcall(function() s = s .. s end) end",
        "coroutine.wrap(function() kept = {} while true do kept = { kept } end end)()",
    };
    for (int i = 0; i < COUNT_OF(hogs); i++) {
        assert_string_equal(failure(*state, hogs[i]), "stopped: allocated more than 4 MiB\n");
        assert_string_equal(output(*state, "#('x'):rep(1000)"), "1000\n");
    }
    assert_string_equal(output(*state, "for i = 1, 300000 do local t = { i } end"), "");
}

static void a_file_error_gives_its_line(void **state) {
    error_message error;
    assert_false(
        script_load_file(*state, scratch_file("bad.lua", "\xEF\xBB\xBFx = 1\r\ny = = 2"), &error));
    assert_contains(error.text, "bad.lua:2: unexpected symbol");
}

static void a_file_loads_alike_however_it_was_saved_or_is_asked_for(void **state) {
    static const char *const forms[] = {
        "'\\239\\187\\191return\\r\\n\"\\195\\169\"'",
        "'\\255\\254' .. ('return\\r\\n\"\\233\"'):gsub('.', '%0\\0')",
        "'\\254\\255' .. ('return\\r\\n\"\\233\"'):gsub('.', '\\0%0')",
        "'#!/bin/lua\\nreturn \"\\195\\169\"'",
    };
    lua_State *lua = script_get_lua(*state);
    lua_pushstring(lua, scratch_path("saved.lua"));
    lua_setglobal(lua, "path");
    output(*state, "function save(bytes) io.open(path, 'wb'):write(bytes):close() end");
    output(*state, "package.path = path:gsub('saved', '?')");
    error_message error;
    for (int i = 0; i < COUNT_OF(forms); i++) {
        char line[128];
        snprintf(line, sizeof line, "save(%s) package.loaded.saved = nil", forms[i]);
        output(*state, line);
        assert_string_equal(output(*state, "dofile(path), loadfile(path)(), (require 'saved')"),
                            "é\té\té\n");
        assert_true(script_load_file(*state, scratch_path("saved.lua"), &error));
        assert_true(script_call(*state, 0, 1, &error));
        assert_string_equal(lua_tostring(lua, -1), "é");
        lua_pop(lua, 1);
    }
    output(*state, "save('return x') x = 1");
    assert_string_equal(output(*state, "loadfile(path, 't', { x = 2 })()"), "2\n");
    output(*state, "save('x\\0=\\0')");
    assert_false(script_load_file(*state, scratch_path("saved.lua"), &error));
    assert_contains(error.text, "UTF-16 with no byte-order mark");
}

static void keys_have_the_windows_names(void **state) {
    assert_string_equal(output(*state, "bind('ctrl+pageup', '1') bind('`', '2') print(bindings())"),
                        "{ [\"Ctrl+PageUp\"] = \"1\", Grave = \"2\" }\n");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(errors_of_any_kind_are_reported),
        TEST(endless_loops_are_stopped_however_they_hide),
        TEST(runaway_allocation_is_stopped_and_garbage_is_not),
        TEST(a_file_error_gives_its_line),
        TEST(a_file_loads_alike_however_it_was_saved_or_is_asked_for),
        TEST(keys_have_the_windows_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
