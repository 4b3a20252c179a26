// The console's editor, history and scrollback, and the whole of it under scripted keys.
#include "tests/engine/support/support.h"

#include "base/privacy.h"
#include "engine/console/state.h"
#include "engine/core/memory.h"

#include <stdio.h>

static int start(void **state) {
    remove(scratch_path("console_history.txt"));
    console *self = *state = console_create(script_create(NULL), scratch_folder());
    capture_log();
    return script_run_line(self->script, "console.toggle()") ? 0 : -1;
}

static int stop(void **state) {
    console *self = *state;
    script_destroy(self->script);
    console_destroy(self);
    return 0;
}

static void press(console *self, input_key key) {
    console_input(self, &(input_event){.kind = INPUT_KEY_DOWN, .key = key});
}

static void type(console *self, const char *text) {
    input_event event = {.kind = INPUT_TEXT};
    snprintf(event.text, sizeof event.text, "%s", text);
    console_input(self, &event);
}

static void enter(console *self, const char *text) {
    type(self, text);
    press(self, KEY_RETURN);
}

static void editing_moves_by_characters_words_and_lines(void **state) {
    (void)state;
    editor input = {0};
    editor_insert(&input, "é€ one\r\ntwo\tsix\x01\xFF");
    assert_string_equal(input.text, "é€ one\ntwo six");
    editor_erase(&input, EDITOR_WORD_LEFT);
    editor_move(&input, EDITOR_LEFT, false);
    editor_move(&input, EDITOR_LEFT, false);
    assert_true(editor_move(&input, EDITOR_LINE_UP, false));
    assert_false(editor_move(&input, EDITOR_LINE_UP, false));
    editor_erase(&input, EDITOR_LEFT);
    assert_string_equal(input.text, "é one\ntwo ");
    editor_move(&input, EDITOR_LINE_END, true);
    editor_insert(&input, "!");
    assert_string_equal(input.text, "é!\ntwo ");
}

static void input_that_does_not_fit_is_refused_whole(void **state) {
    console *self = *state;
    for (int i = 0; i < EDITOR_CAPACITY - 2; i++)
        type(self, "x");
    type(self, "é");
    assert_int_equal(self->input.length, EDITOR_CAPACITY - 2);
    assert_contains(captured_log(), "limited to 4095 bytes");
}

static void an_unfinished_statement_continues_until_an_empty_line(void **state) {
    enter(*state, "if true then");
    assert_string_equal(captured_log(), "");
    enter(*state, "print(5) end");
    assert_string_equal(captured_log(), "> if true then\nprint(5) end\n5\n");
    enter(*state, "print(");
    enter(*state, "");
    assert_contains(captured_log(), "near <eof>");
}

static void history_skips_repeats_and_keeps_the_draft(void **state) {
    console *self = *state;
    enter(self, "1");
    enter(self, "2");
    enter(self, "2");
    type(self, "draft");
    const struct {
        input_key key;
        const char *text;
    } steps[] = {{KEY_UP, "2"}, {KEY_UP, "1"}, {KEY_UP, "1"}, {KEY_DOWN, "2"}, {KEY_DOWN, "draft"}};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        press(self, steps[i].key);
        assert_string_equal(self->input.text, steps[i].text);
    }
}

static void the_history_file_keeps_the_newest_entries_and_their_lines(void **state) {
    (void)state;
    char contents[8192] = "";
    for (int i = 0, length = 0; i < CONSOLE_HISTORY_SIZE + 1; i++)
        length += snprintf(contents + length, sizeof contents - (size_t)length, "%d\r\n", i);
    scratch_file("console_history.txt", contents);
    console_history history;
    console_history_load(&history, &memory_for_libraries, scratch_folder());
    console_history_add(&history, "do\nend");
    console_history_close(&history);
    console_history_load(&history, &memory_for_libraries, scratch_folder());
    assert_int_equal(history.count, CONSOLE_HISTORY_SIZE);
    assert_string_equal(history.entries[0], "2");
    assert_string_equal(history.entries[CONSOLE_HISTORY_SIZE - 1], "do\nend");
    console_history_close(&history);
}

static void assert_history_file_is(const char *expected) {
    weft_buffer contents = {.memory = &memory_for_libraries};
    assert_true(weft_file_read(scratch_path("console_history.txt"), 1 << 20, &contents));
    assert_string_equal(weft_buffer_text(&contents), expected);
    weft_buffer_release(&contents);
}

static void two_histories_in_one_file_keep_each_others_entries(void **state) {
    console_history other;
    console_history_load(&other, &memory_for_libraries, scratch_folder());
    enter(*state, "1");
    console_history_add(&other, "2");
    enter(*state, "3");
    console_history_close(&other);
    assert_history_file_is("1\n2\n3\n");
}

static void a_secret_can_be_recalled_but_stays_out_of_the_file(void **state) {
    console *self = *state;
    enter(self, "x = 'short'");
    enter(self, "t = 'stored-for-later-01'");
    enter(self, "#'stored-for-later-01'");
    enter(self, "f{token = 'in' .. 'parts'}");
    enter(self, "serve(without_its_quotes)");
    enter(self, "x = 'a-long-name-for-it.weft'");
    press(self, KEY_UP);
    press(self, KEY_UP);
    assert_string_equal(self->input.text, "serve(without_its_quotes)");
    assert_history_file_is("x = 'short'\nx = 'a-long-name-for-it.weft'\n");
}

static void an_entry_that_turns_out_to_be_secret_leaves_the_file(void **state) {
    scratch_file("console_history.txt", "1\nprof.serve{token='from-an-earlier-run'}\n");
    enter(*state, "#'only-known-later-on'");
    assert_history_file_is("1\n#'only-known-later-on'\n");
    weft_secret_add("only-known-later-on", 19, WEFT_SECRET_CERTAIN);
    enter(*state, "2");
    assert_history_file_is("1\n2\n");
}

static void scrollback_splits_between_characters_and_drops_the_oldest(void **state) {
    scrollback *output = &((console *)*state)->output;
    char text[SCROLLBACK_LINE_BYTES + 16];
    snprintf(text, sizeof text, "%*sé\nab\tc", SCROLLBACK_LINE_BYTES - 1, "");
    scrollback_add(output, LOG_INFO, text);
    assert_string_equal(scrollback_get(output, 1)->text, "é");
    assert_string_equal(scrollback_get(output, 0)->text, "ab  c");
    for (int i = 1; i < SCROLLBACK_LINES; i++)
        scrollback_add(output, LOG_INFO, "filler");
    assert_int_equal(output->count, SCROLLBACK_LINES);
    assert_string_equal(scrollback_get(output, SCROLLBACK_LINES - 1)->text, "ab  c");
}

static void only_its_own_key_and_function_keys_get_past_an_open_console(void **state) {
    console *self = *state;
    script_bind(self->script, "F1", "1");
    script_bind(self->script, "W", "1");
    assert_true(console_yields_key(self, &(input_event){.key = KEY_GRAVE}));
    assert_false(
        console_yields_key(self, &(input_event){.key = KEY_GRAVE, .modifiers = INPUT_SHIFT}));
    assert_true(console_yields_key(self, &(input_event){.key = KEY_F1}));
    assert_false(console_yields_key(self, &(input_event){.key = KEY_W}));
    press(self, KEY_ESCAPE);
    assert_false(console_yields_key(self, &(input_event){.key = KEY_F1}));
    assert_false(console_input(self, &(input_event){.kind = INPUT_TEXT, .text = "w"}));
}

static void drawing_is_one_batch_in_the_window_and_scrolling_stops_at_the_top(void **state) {
    console *self = *state;
    font *font = font_create();
    render_commands commands = {0};
    for (int i = 0; i < 99; i++) // the greeting makes it a hundred
        console_log(self, LOG_INFO, "a line");
    for (int i = 0; i < 40; i++)
        type(self, "a long input\nof many lines ");
    const int sizes[][2] = {{200, 130}, {333, 777}, {1280, 720}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        self->scroll = 100000;
        render_commands_reset(&commands);
        console_draw(self, &commands, font, sizes[i][0], sizes[i][1], 1);
        assert_int_equal(commands.batch_count, 1);
        for (int corner = 0; corner < 4 * commands.quad_count; corner++) {
            assert_in_range(commands.vertices[corner].x, 0, sizes[i][0]);
            assert_in_range(commands.vertices[corner].y, 0, sizes[i][1]);
        }
    }
    assert_int_equal(self->scroll + self->visible_rows, 100);
    render_commands_free(&commands);
    font_destroy(font);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(editing_moves_by_characters_words_and_lines),
        TEST(input_that_does_not_fit_is_refused_whole),
        TEST(an_unfinished_statement_continues_until_an_empty_line),
        TEST(history_skips_repeats_and_keeps_the_draft),
        TEST(the_history_file_keeps_the_newest_entries_and_their_lines),
        TEST(two_histories_in_one_file_keep_each_others_entries),
        TEST(a_secret_can_be_recalled_but_stays_out_of_the_file),
        TEST(an_entry_that_turns_out_to_be_secret_leaves_the_file),
        TEST(scrollback_splits_between_characters_and_drops_the_oldest),
        TEST(only_its_own_key_and_function_keys_get_past_an_open_console),
        TEST(drawing_is_one_batch_in_the_window_and_scrolling_stops_at_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
