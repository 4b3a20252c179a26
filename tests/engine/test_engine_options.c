// The command line.
#include "tests/engine/support/support.h"

#include "engine/host/options.h"

static void values_follow_a_space_or_an_equals_sign(void **state) {
    (void)state;
    char *arguments[] = {"game", "--size",     "640x480", "--exec=x=1", "--headless", "--exec",
                         "--y",  "--frames=3", "--scale", "1.5",        "run.weft"};
    options parsed;
    error_message error;
    assert_true(options_parse(&parsed, COUNT_OF(arguments), arguments, &error));
    assert_true(parsed.width == 640 && parsed.height == 480 && parsed.headless);
    assert_true(parsed.frames == 3 && parsed.scale == 1.5F && parsed.exec.count == 2);
    assert_string_equal(parsed.exec.lines[0], "x=1");
    assert_string_equal(parsed.exec.lines[1], "--y");
    assert_string_equal(parsed.opened_capture, "run.weft");
}

static void each_bad_argument_is_named(void **state) {
    (void)state;
    char *cases[][2] = {
        {"--levle", "did you mean --level?"},
        {"-x", "unknown option -x"},
        {"--level", "--level needs a value"},
        {"--user-dir=", "--user-dir needs a value"},
        {"--headless=1", "takes no value"},
        {"--size=640", "not '640'"},
        {"--size=640x480x2", "not '640x480x2'"},
        {"--size=10x10", "from 64 to 8192"},
        {"--size=4294967936x480", "from 64 to 8192"},
        {"--frames=0", "not '0'"},
        {"--frames=-1", "not '-1'"},
        {"--scale=nan", "not 'nan'"},
        {"--renderer=metal", "not 'metal'"},
#ifdef _WIN32
        {"--renderer=vulkan", "no vulkan renderer; it has gl and d3d11"},
#else
        {"--renderer=d3d11", "no d3d11 renderer; it has gl and vulkan"},
#endif
        {"--vsync=1", "--vsync is on or off, not '1'"},
        {"notes.txt", "neither an option nor a .weft file"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        options parsed;
        error_message error;
        assert_false(options_parse(&parsed, 2, (char *[]){"game", cases[i][0]}, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

static void too_many_lines_are_refused(void **state) {
    (void)state;
    char *arguments[OPTIONS_MAX_LINES + 2];
    for (int i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = "--exec=1";
    options parsed;
    error_message error;
    assert_true(options_parse(&parsed, COUNT_OF(arguments) - 1, arguments, &error));
    assert_false(options_parse(&parsed, COUNT_OF(arguments), arguments, &error));
    assert_contains(error.text, "256 times at most");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_follow_a_space_or_an_equals_sign),
        cmocka_unit_test(each_bad_argument_is_named),
        cmocka_unit_test(too_many_lines_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
