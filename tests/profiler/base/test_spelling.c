// Reading UTF-8 that may be malformed, and suggesting names.
#include "tests/profiler/support/scripted.h"

#include "base/compiler.h"
#include "base/spelling.h"
#include "base/text.h"

#include <string.h>

static void each_malformed_byte_reads_as_a_replacement(void **state) {
    (void)state;
    const char *text = "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\x80\xC0\xAF\xED\xA0\x80\xE2\x82";
    const char *end = text + strlen(text);
    const uint32_t valid[] = {'a', 0xE9, 0x20AC, 0x1F600};
    for (size_t i = 0; i < WEFT_COUNT_OF(valid) + 8; i++) {
        assert_int_equal(weft_text_next(&text, end), i < WEFT_COUNT_OF(valid) ? valid[i] : 0xFFFD);
    }
    assert_ptr_equal(text, end);
}

static void each_slip_costs_one(void **state) {
    (void)state;
    assert_int_equal(weft_spelling_distance("kitten", "sitting"), 3);
    assert_int_equal(weft_spelling_distance("abcd", "badc"), 2);
    assert_int_equal(weft_spelling_distance("", "abc"), 3);
    assert_int_equal(weft_spelling_distance("Show", "sHOW"), 0);
}

static void only_close_names_are_suggested(void **state) {
    (void)state;
    const char *cases[][2] = {{"shwo", "show"}, {"PAUSE", "pause"}, {"pase", "pause"}, {"xyz", ""}};
    for (size_t i = 0; i < WEFT_COUNT_OF(cases); i++) {
        weft_spelling spelling = {.wrong = cases[i][0]};
        weft_spelling_consider(&spelling, "show");
        weft_spelling_consider(&spelling, "pause");
        assert_string_equal(spelling.best, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_malformed_byte_reads_as_a_replacement),
        cmocka_unit_test(each_slip_costs_one),
        cmocka_unit_test(only_close_names_are_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
