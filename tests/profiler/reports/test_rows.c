// Typed rows through each printer.
#include "tests/profiler/support/scripted.h"

#include "base/error.h"
#include "reports/rows.h"
#include "script/lua_rows.h"

#include <lauxlib.h>
#include <math.h>

static const weft_field fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("gpu", FLAG),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("change", INTEGER, .heading = ""),
    WEFT_FIELD("share", NUMBER, .heading = "part"),
    WEFT_FIELD("wait_ns", DURATION),
    WEFT_FIELD("size", BYTES),
    {0},
};
static const weft_field named_counts[] = {WEFT_FIELD("name", TEXT), WEFT_FIELD("n", COUNT), {0}};

static weft_memory memory;
static weft_json_writer json;
static weft_buffer *const out = &json.text;

static int start(void **state) {
    (void)state;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    json = (weft_json_writer){.text.memory = &memory};
    return 0;
}

static int stop(void **state) {
    (void)state;
    weft_buffer_release(out);
    return memory.used != 0;
}

static void add_two_rows(weft_rows rows) {
    WEFT_ADD_ROW(&rows, weft_text_cell("a \"b\",\n\xff"), weft_flag_cell(true),
                 weft_count_cell(719000000000000123), weft_integer_cell(INT64_MIN + 1),
                 weft_number_cell(0.1), weft_integer_cell(1500000), weft_count_cell(2048));
    WEFT_ADD_ROW(&rows, weft_cell_shown_as(weft_text_cell("=1+1"), "sum"), weft_flag_cell(false),
                 weft_count_cell(UINT64_MAX), weft_integer_cell(-3), weft_number_cell(INFINITY),
                 weft_absent_cell(), weft_number_cell(12));
    assert_true(weft_rows_finish(&rows));
}

static void a_table_has_units_and_aligned_columns(void **state) {
    (void)state;
    add_two_rows(weft_rows_as_table(fields, out));
    assert_string_equal(weft_buffer_text(out),
                        "name      gpu                 count  part     wait      size\n"
                        "a \"b\",??  yes    719000000000000123  0.10  1.50 ms  2.00 KiB\n"
                        "sum       no   18446744073709551615   inf        -      12 B\n");
}

static void json_keeps_whole_numbers_exact_and_has_null_for_what_is_absent(void **state) {
    (void)state;
    weft_json_open(&json, NULL, '[');
    add_two_rows(weft_rows_as_json(fields, &json));
    assert_string_equal(
        weft_buffer_text(out),
        "[\n{\"name\":\"a \\\"b\\\",\\u000a\\ufffd\",\"gpu\":true,\"count\":719000000000000123,"
        "\"change\":-9223372036854775807,\"share\":0.1,\"wait_ns\":1500000,\"size\":2048},\n"
        "{\"name\":\"=1+1\",\"gpu\":false,\"count\":18446744073709551615,\"change\":-3,"
        "\"share\":null,\"wait_ns\":null,\"size\":12}");
}

static void csv_quotes_text_and_keeps_it_from_being_a_formula(void **state) {
    (void)state;
    add_two_rows(weft_rows_as_csv(fields, out));
    assert_string_equal(weft_buffer_text(out),
                        "name,gpu,count,change,share,wait_ns,size\r\n"
                        "\"a \"\"b\"\",\n\xef\xbf\xbd\",1,719000000000000123,-9223372036854775807,"
                        "0.1,1500000,2048\r\n"
                        "\"'=1+1\",0,18446744073709551615,-3,,,12\r\n");
}

static void lua_gets_integers_booleans_and_nil(void **state) {
    (void)state;
    lua_State *lua = luaL_newstate();
    lua_newtable(lua);
    add_two_rows(weft_rows_as_lua(fields, lua));
    lua_setglobal(lua, "rows");
    assert_int_equal(luaL_dostring(lua, "local a, b = rows[1], rows[2]\n"
                                        "return #rows .. ' ' .. a.count .. ' ' .. a.change .. ' ' "
                                        ".. b.name .. ' ' .. b.size, a.gpu == true and b.gpu == "
                                        "false and b.wait_ns == nil and b.count == 2^64"),
                     LUA_OK);
    assert_string_equal(lua_tostring(lua, 1), "2 719000000000000123 -9223372036854775807 =1+1 12");
    assert_true(lua_toboolean(lua, 2));
    lua_close(lua);
}

static void a_table_says_when_it_is_empty_or_cut(void **state) {
    (void)state;
    weft_rows rows = weft_rows_as_table(named_counts, out);
    assert_true(weft_rows_finish(&rows));
    rows = weft_rows_as_table(named_counts, out);
    rows.most = 1;
    for (uint64_t i = 0; i < 3; i++) {
        WEFT_ADD_ROW(&rows, weft_text_cell("a"), weft_count_cell(i));
    }
    assert_true(weft_rows_finish(&rows));
    assert_string_equal(weft_buffer_text(out), "name  n\n(none)\nname  n\na     0\n(and 2 more)\n");
}

static size_t drained_lines, drains_left;

static bool count_lines(weft_buffer *text) {
    for (size_t i = 0; i < text->bytes.count; i++) {
        drained_lines += text->bytes.items[i] == '\n';
    }
    text->bytes.count = 0;
    return drains_left-- || weft_fail("the disk is full");
}

static bool add_many_rows(weft_rows rows, size_t drains) {
    drained_lines = 0;
    drains_left = drains;
    rows.drain = count_lines;
    for (uint64_t i = 0; i < 200000; i++) {
        WEFT_ADD_ROW(&rows, weft_text_cell("twenty bytes of text"), weft_count_cell(i));
    }
    return weft_rows_finish(&rows);
}

static void drained_rows_take_little_memory_in_any_format(void **state) {
    (void)state;
    const weft_rows formats[] = {weft_rows_as_table(named_counts, out),
                                 weft_rows_as_json(named_counts, &json)};
    for (size_t i = 0; i < WEFT_COUNT_OF(formats); i++) {
        assert_true(add_many_rows(formats[i], SIZE_MAX));
        count_lines(out);
        assert_int_equal(drained_lines, i ? 200000 : 200001);
    }
    assert_in_range(memory.peak, 1, 2 << 20); // the text is over 5 MiB
}

static void rows_stop_with_the_drains_error_or_for_want_of_memory(void **state) {
    (void)state;
    assert_false(add_many_rows(weft_rows_as_csv(named_counts, out), 1));
    assert_string_equal(weft_last_error(), "the disk is full");
    assert_in_range(drained_lines, 1, 10000);
    memory.budget = memory.used + 1000;
    assert_false(add_many_rows(weft_rows_as_table(named_counts, out), SIZE_MAX));
    assert_string_equal(weft_last_error(), "cannot print the results: out of memory");
}

#define ROWS_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        ROWS_TEST(a_table_has_units_and_aligned_columns),
        ROWS_TEST(json_keeps_whole_numbers_exact_and_has_null_for_what_is_absent),
        ROWS_TEST(csv_quotes_text_and_keeps_it_from_being_a_formula),
        ROWS_TEST(lua_gets_integers_booleans_and_nil),
        ROWS_TEST(a_table_says_when_it_is_empty_or_cut),
        ROWS_TEST(drained_rows_take_little_memory_in_any_format),
        ROWS_TEST(rows_stop_with_the_drains_error_or_for_want_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
