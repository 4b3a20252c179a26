// Console lines, printing, the limits, help, completion and key bindings.
#include "tests/engine/support/support.h"

#include "engine/script/script.h"

#include <stdio.h>

static int give_context(lua_State *lua) {
    lua_pushstring(lua, script_context(lua));
    return 1;
}

static void offer_fruit(void *context, int argument, const script_candidates *candidates) {
    (void)context;
    script_offer(candidates, argument == 1 ? "apricot" : "ripe");
    script_offer(candidates, argument == 1 ? "apple" : "ripe");
}

static script *create(script_limits limits) {
    static const script_command commands[] = {
        {"farm.tree.pick", "(fruit, state)", "Picks.\nGently.", "farm.tree.pick('apple')",
         give_context, offer_fruit},
        {"farm.tree.plant", "()", "Plants.", NULL, give_context, NULL},
    };
    script *created = script_create(&limits);
    script_add_commands(created, commands, COUNT_OF(commands), "context");
    return created;
}

static int start(void **state) {
    *state = create((script_limits){.seconds = 1e6, .bytes = 4 << 20});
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

static void expressions_print_and_statements_do_not(void **state) {
    assert_string_equal(output(*state, "1 + 2, 'a', nil, 0.5"), "3\ta\tnil\t0.5\n");
    assert_string_equal(output(*state, "x = 4"), "");
    assert_string_equal(output(*state, "print(x)"), "4\n");
    assert_string_equal(output(*state, "farm.tree.pick()"), "context\n");
    assert_string_equal(output(*state, "farm.tree.pick"),
                        "function farm.tree.pick(fruit, state)\n");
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

static void tables_print_in_order_and_on_one_line_when_short(void **state) {
    assert_string_equal(output(*state, "{ 'a\\n', {}, z = true, ['a b'] = 1, [9] = { 2 } }"),
                        "{ \"a\\n\", {}, [9] = { 2 }, [\"a b\"] = 1, z = true }\n");
    assert_string_equal(output(*state, "t = {} t.t = t print(t)"), "{ t = <cycle> }\n");
    assert_string_equal(output(*state, "{{{{{1}}}}}"), "{ { { { {...} } } } }\n");
    assert_contains(output(*state, "{ a = ('x'):rep(100), b = { 1 } }"), "x\",\n  b = { 1 },\n}\n");
    assert_contains(output(*state, "{ ('x'):rep(250):byte(1, -1) }"), "120,\n  -- and 50 more\n}");
    assert_contains(output(*state, "('x'):rep(70000)"), "cut at 64 KiB");
}

static void only_unfinished_statements_ask_for_more(void **state) {
    const char *unfinished[] = {"if x then", "f(1,", "1 +", "x = [[a", "{ 1,"};
    const char *finished[] = {"x", "x = 1", "1 + 2", "x = = 1", "end"};
    for (int i = 0; i < COUNT_OF(unfinished); i++) {
        assert_true(script_is_unfinished(*state, unfinished[i]));
        assert_false(script_is_unfinished(*state, finished[i]));
    }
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
        script *hasty = create((script_limits){.seconds = 0.01});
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

static void help_comes_from_the_registry(void **state) {
    const char *entry =
        "farm.tree.pick(fruit, state)\nPicks.\nGently.\nExample: farm.tree.pick('apple')\n";
    assert_string_equal(output(*state, "help('farm.tree.pick')"), entry);
    assert_string_equal(output(*state, "help(farm.tree.pick)"), entry);
    assert_contains(output(*state, "help()"), " Picks.\nfarm.tree.plant()");
    assert_null(strstr(output(*state, "help(farm)"), "bind"));
    assert_contains(failure(*state, "help('prnit')"), "did you mean print?");
}

static void wrong_names_get_suggestions(void **state) {
    assert_contains(failure(*state, "hlep()"), "did you mean help?");
    assert_contains(failure(*state, "farm.tree.pikc()"), "did you mean farm.tree.pick?");
    assert_contains(failure(*state, "farm.tre.pick()"), "did you mean farm.tree?");
    assert_contains(failure(*state, "plant()"), "did you mean farm.tree.plant?");
    assert_null(strstr(failure(*state, "zebra()"), "did you mean"));
}

static void completion_finds_names_and_arguments(void **state) {
    static const struct {
        const char *line, *completed;
        int count;
    } cases[] = {
        {"x = fa", "x = farm.", 1},
        {"farm.tree.", "farm.tree.p", 2},
        {"'a'..farm.tree.pi", "'a'..farm.tree.pick(", 1},
        {"farm.tree.pick(\"", "farm.tree.pick(\"ap", 2},
        {"farm.tree.pick 'apr", "farm.tree.pick 'apricot'", 1},
        {"farm.tree.pick(f(1, ','), '", "farm.tree.pick(f(1, ','), 'ripe'", 1},
        {"print('fa", "print('", 0},
        {"nothing.here.", "nothing.here.", 0},
    };
    static script_completion found;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        script_complete(*state, cases[i].line, (int)strlen(cases[i].line), &found);
        char completed[256];
        snprintf(completed, sizeof completed, "%.*s%s", found.start, cases[i].line,
                 found.replacement);
        assert_string_equal(completed, cases[i].completed);
        assert_int_equal(found.count, cases[i].count);
    }
}

static void bindings_match_key_and_modifiers(void **state) {
    input_event f1 = {.key = KEY_F1}, control_w = {.key = KEY_W, .modifiers = INPUT_CONTROL};
    assert_true(script_bind(*state, "F1", "'line'"));
    assert_false(script_bind(*state, "F99", "1"));
    output(*state, "bind('ctrl+w', function() print('function') end)");
    assert_false(script_is_bound(*state, &(input_event){.key = KEY_W}, NULL));
    script_run_binding(*state, &f1);
    script_run_binding(*state, &control_w);
    assert_string_equal(captured_log(), "line\nfunction\n");
    assert_string_equal(output(*state, "unbind('Ctrl+W') print(bindings())"),
                        "{ F1 = \"'line'\" }\n");
    assert_contains(failure(*state, "bind('Spcae', '1')"), "did you mean 'Space'?");
    assert_contains(failure(*state, "bind('F1', 3)"), "string or function expected");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(expressions_print_and_statements_do_not),
        TEST(errors_of_any_kind_are_reported),
        TEST(tables_print_in_order_and_on_one_line_when_short),
        TEST(only_unfinished_statements_ask_for_more),
        TEST(endless_loops_are_stopped_however_they_hide),
        TEST(runaway_allocation_is_stopped_and_garbage_is_not),
        TEST(a_file_error_gives_its_line),
        TEST(a_file_loads_alike_however_it_was_saved_or_is_asked_for),
        TEST(help_comes_from_the_registry),
        TEST(wrong_names_get_suggestions),
        TEST(completion_finds_names_and_arguments),
        TEST(bindings_match_key_and_modifiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
