// The map and the sort against naive models, and text against values worked out by hand.
#include "tests/profiler/support/scripted.h"

#include "base/compiler.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"

#include <math.h>

static uint32_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33);
}

static void the_map_agrees_with_an_array(void **state) {
    (void)state;
    enum { KEYS = 300 };
    uint64_t model[KEYS] = {0}, seed = 1;
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_map map;
    weft_map_init(&map, &memory, sizeof(uint64_t), SIZE_MAX);
    for (uint64_t step = 1; step < 20000; step++) {
        const uint32_t index = next_random(&seed) % KEYS;
        const weft_map_key key = {(uint64_t)(index / 2) << 32, index % 2 + 1};
        uint64_t *value = weft_map_find(&map, key);
        assert_int_equal(value ? *value : 0, model[index]);
        if (value && next_random(&seed) % 2) {
            weft_map_remove(&map, value);
            model[index] = 0;
        } else {
            *(uint64_t *)weft_map_insert(&map, key) = model[index] = step;
        }
    }
    size_t cursor = 0;
    weft_map_key key;
    for (const uint64_t *value; (value = weft_map_next(&map, &cursor, &key));) {
        model[(key.id >> 32) * 2 + key.tag - 1] -= *value;
    }
    assert_memory_equal(model, (uint64_t[KEYS]){0}, sizeof model);
    weft_map_release(&map);
    assert_int_equal(memory.used, 0);
}

static void a_full_map_refuses_new_keys_and_keeps_the_old(void **state) {
    (void)state;
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_map map;
    weft_map_init(&map, &memory, sizeof(uint64_t), 4096);
    uint64_t count = 0;
    while (weft_map_insert(&map, (weft_map_key){count, 1})) {
        count++;
    }
    assert_in_range(count, 32, 4096 / 24);
    assert_in_range(memory.used, 1, 4096);
    while (count--) {
        assert_non_null(weft_map_insert(&map, (weft_map_key){count, 1}));
    }
    weft_map_release(&map);
}

static int compare_high_halves(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(*(const uint32_t *)a >> 16, *(const uint32_t *)b >> 16);
}

static void the_sort_is_stable_at_every_length(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (uint32_t count = 0; count < 200; count++) {
        uint32_t items[200], before[200], scratch[200];
        for (uint32_t i = 0; i < count; i++) {
            before[i] = items[i] = next_random(&seed) % 7 << 16 | i;
        }
        weft_sort(items, scratch, count, sizeof *items, compare_high_halves, NULL);
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(items[i], before[items[i] & 0xffff]);
            assert_true(i == 0 || items[i - 1] < items[i]);
        }
    }
}

static void text_is_cut_between_characters(void **state) {
    (void)state;
    char out[5];
    assert_int_equal(weft_text_copy(out, sizeof out, "ab\u20acc"), 2);
    assert_string_equal(out, "ab");
    assert_int_equal(weft_text_copy(out, sizeof out, "a\u20acc"), 4);
    assert_int_equal(weft_text_characters("a\u20ac\U0001f600"), 3);
    // An overlong form, a surrogate and a cut-off sequence: each byte stands alone.
    assert_int_equal(weft_text_characters("\xc0\xaf\xed\xa0\x80\xe2\x82"), 7);
}

static void patterns_match_whole_texts(void **state) {
    (void)state;
    assert_true(weft_text_matches("*", ""));
    assert_true(weft_text_matches("a*b*c", "a-b-b-c"));
    assert_true(weft_text_matches("caf?", "caf\u00e9"));
    assert_false(weft_text_matches("a*b", "a-b-c"));
    assert_false(weft_text_matches("?", ""));
    assert_false(
        weft_text_matches("*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

static void numbers_take_the_unit_that_fits(void **state) {
    (void)state;
    assert_string_equal(weft_format_duration(999).text, "999 ns");
    assert_string_equal(weft_format_duration(12345).text, "12.3 us");
    assert_string_equal(weft_format_duration(999999).text, "1.00 ms");
    assert_string_equal(weft_format_duration(-1250000).text, "-1.25 ms");
    assert_string_equal(weft_format_bytes(1536).text, "1.50 KiB");
    assert_string_equal(weft_format_fixed(0.999, 2).text, "1.00");
    assert_string_equal(weft_format_fixed(NAN, 2).text, "nan");
    assert_string_equal(weft_format_value(3, 0).text, "3");
}

static void a_value_of_any_size_shows_three_significant_digits(void **state) {
    (void)state;
    const struct {
        double value;
        const char *text;
    } cases[] = {
        {0, "0"},
        {0.00001, "0.00001"},
        {3 * 1e-5, "0.00003"},
        {-0.00001234, "-0.0000123"},
        {0.000099996, "0.0001"},
        {1.234e-7, "0.000000123"},
        {1.234e-8, "1.23e-8"},
        {-9.999e-300, "-1.00e-299"},
        {0.1234, "0.123"},
        {0.5, "0.50"},
        {0.9999, "1.00"},
        {12.34, "12.3"},
        {0x1p53, "9007199254740992"},
        {7.19e17, "7.19e17"},
    };
    for (size_t i = 0; i < WEFT_COUNT_OF(cases); i++) {
        assert_string_equal(weft_format_value(cases[i].value, 0).text, cases[i].text);
    }
    assert_string_equal(weft_format_value(0.00125, WEFT_PERCENT).text, "0.00125%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_agrees_with_an_array),
        cmocka_unit_test(a_full_map_refuses_new_keys_and_keeps_the_old),
        cmocka_unit_test(the_sort_is_stable_at_every_length),
        cmocka_unit_test(text_is_cut_between_characters),
        cmocka_unit_test(patterns_match_whole_texts),
        cmocka_unit_test(numbers_take_the_unit_that_fits),
        cmocka_unit_test(a_value_of_any_size_shows_three_significant_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
