// Lines, printing, help, completion and key bindings, in plain Lua.
#include "tests/console/support/host.h"

#include "base/compiler.h"
#include "console/keys.h"

#include <stdio.h>

static int give_context(lua_State *lua) {
    lua_pushstring(lua, weft_shell_context(lua));
    return 1;
}

static void offer_fruit(void *context, int argument, const weft_shell_candidates *candidates) {
    (void)context;
    weft_shell_offer(candidates, argument == 1 ? "apricot" : "ripe");
    weft_shell_offer(candidates, argument == 1 ? "apple" : "ripe");
}

static int start(void **state) {
    static const weft_shell_command commands[] = {
        {"farm.tree.pick", "(fruit, state)", "Picks.\nGently.", "farm.tree.pick('apple')",
         give_context, offer_fruit},
        {"farm.tree.plant", "()", "Plants.", NULL, give_context, NULL},
    };
    *state = open_shell();
    return !weft_shell_add_commands(*state, commands, (int)WEFT_COUNT_OF(commands), "context");
}

static int stop(void **state) {
    return close_shell(*state);
}

static const char *output(weft_shell *shell, const char *line) {
    capture_log();
    if (!weft_shell_run_line(shell, line))
        fail_msg("%s failed: %s", line, captured_log());
    return captured_log();
}

static const char *failure(weft_shell *shell, const char *line) {
    capture_log();
    if (weft_shell_run_line(shell, line))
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
    for (int i = 0; i < (int)WEFT_COUNT_OF(unfinished); i++) {
        assert_true(weft_shell_is_unfinished(*state, unfinished[i]));
        assert_false(weft_shell_is_unfinished(*state, finished[i]));
    }
}

static void help_comes_from_the_registry(void **state) {
    const char *entry =
        "farm.tree.pick(fruit, state)\nPicks.\nGently.\nExample: farm.tree.pick('apple')\n";
    assert_string_equal(output(*state, "help('farm.tree.pick')"), entry);
    assert_string_equal(output(*state, "help(farm.tree.pick)"), entry);
    assert_contains(output(*state, "help('farm')"), " Picks.\nfarm.tree.plant()");
    assert_null(strstr(output(*state, "help(farm)"), "bind"));
    assert_contains(failure(*state, "help('prnit')"), "did you mean print?");
}

static void help_starts_with_topics_and_finds_words(void **state) {
    assert_contains(output(*state, "help()"), "\nfarm       farm.tree.p");
    assert_null(strstr(output(*state, "help()"), "Picks."));
    weft_shell_set_topic(*state, "farm.tree.pick", "harvest");
    assert_contains(output(*state, "help()"), "\nharvest    farm.tree.pick\n");
    assert_contains(output(*state, "help('harvest')"), " Picks.\nhelp(");
    assert_contains(output(*state, "help('gently')"), " Picks.\nhelp(");
    assert_contains(output(*state, "help('tree')"), "farm.tree.plant()");
}

static void a_bare_word_for_a_string_gets_a_hint(void **state) {
    assert_contains(output(*state, "farm.tree.pick(apple)"),
                    "apple is nil; did you mean \"apple\", in quotes?");
    const char *innocent[] = {"farm.tree.pick(nil)",  "farm.tree.pick(3)",
                              "farm.tree.pick(farm)", "local apple = 'a' farm.tree.pick(apple)",
                              "type(apple)",          "x = 'farm.tree.pick(apple)'"};
    for (size_t i = 0; i < WEFT_COUNT_OF(innocent); i++)
        assert_null(strstr(output(*state, innocent[i]), "quotes"));
}

static void a_modifier_can_be_bound_by_itself(void **state) {
    enum { LEFT_ALT = 226, RIGHT_SHIFT = 229 };
    assert_true(weft_shell_bind(*state, "Left Alt", "x = 1"));
    assert_true(weft_shell_is_bound(*state, LEFT_ALT, WEFT_SHELL_ALT, "x = 1"));
    assert_true(weft_shell_is_bound(*state, LEFT_ALT, 0, "x = 1"));
    assert_false(weft_shell_is_bound(*state, LEFT_ALT, WEFT_SHELL_ALT | WEFT_SHELL_SHIFT, NULL));
    assert_false(weft_shell_is_bound(*state, RIGHT_SHIFT, WEFT_SHELL_SHIFT, NULL));
}

static void a_lines_key_is_found(void **state) {
    char key[32];
    weft_shell_find_key(*state, "x = 2", key, sizeof key);
    assert_string_equal(key, "");
    const unsigned version = weft_shell_bindings_version(*state);
    output(*state, "bind('shift+ctrl+w', 'x = 2')");
    assert_int_not_equal(weft_shell_bindings_version(*state), version);
    weft_shell_find_key(*state, "x = 2", key, sizeof key);
    assert_string_equal(key, "Ctrl+Shift+W");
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
    static weft_shell_completion found;
    for (int i = 0; i < (int)WEFT_COUNT_OF(cases); i++) {
        weft_shell_complete(*state, cases[i].line, (int)strlen(cases[i].line), &found);
        char completed[256];
        snprintf(completed, sizeof completed, "%.*s%s", found.start, cases[i].line,
                 found.replacement);
        assert_string_equal(completed, cases[i].completed);
        assert_int_equal(found.count, cases[i].count);
    }
}

static void bindings_match_key_and_modifiers(void **state) {
    assert_true(weft_shell_bind(*state, "F1", "'line'"));
    assert_false(weft_shell_bind(*state, "F99", "1"));
    output(*state, "bind('ctrl+w', function() print('function') end)");
    assert_false(weft_shell_is_bound(*state, TEST_KEY_W, 0, NULL));
    weft_shell_run_binding(*state, HID_F1, 0);
    weft_shell_run_binding(*state, TEST_KEY_W, WEFT_SHELL_CONTROL);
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
        TEST(tables_print_in_order_and_on_one_line_when_short),
        TEST(only_unfinished_statements_ask_for_more),
        TEST(help_comes_from_the_registry),
        TEST(help_starts_with_topics_and_finds_words),
        TEST(a_bare_word_for_a_string_gets_a_hint),
        TEST(a_modifier_can_be_bound_by_itself),
        TEST(a_lines_key_is_found),
        TEST(wrong_names_get_suggestions),
        TEST(completion_finds_names_and_arguments),
        TEST(bindings_match_key_and_modifiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
