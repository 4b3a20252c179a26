// The console's editor, history and scrollback, and the whole of it under scripted keys.
#include "tests/console/support/host.h"

#include "base/privacy.h"
#include "console/keys.h"
#include "console/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/weft-test-XXXXXX", history_path[64];

static int make_folder(void **state) {
    (void)state;
    bool made = mkdtemp(folder) != NULL;
    snprintf(history_path, sizeof history_path, "%s/console_history.txt", folder);
    return !made;
}

static int remove_folder(void **state) {
    (void)state;
    char lock_path[80];
    snprintf(lock_path, sizeof lock_path, "%s.lock", history_path);
    remove(lock_path);
    return rmdir(folder);
}

static void write_history(const char *contents) {
    assert_true(weft_file_write(history_path, contents, strlen(contents)));
}

static int start(void **state) {
    weft_shell *shell = open_shell();
    *state = weft_console_create(&(weft_console_config){.shell = shell, .history_folder = folder});
    capture_log();
    return weft_shell_run_line(shell, "console.toggle()") ? 0 : -1;
}

static int stop(void **state) {
    weft_shell *shell = ((weft_console *)*state)->shell;
    weft_console_destroy(*state);
    remove(history_path);
    return close_shell(shell);
}

static void press(weft_console *self, int key) {
    weft_console_input(self, &(weft_console_event){.kind = WEFT_CONSOLE_KEY_DOWN, .key = key});
}

static void type(weft_console *self, const char *text) {
    weft_console_input(self, &(weft_console_event){.kind = WEFT_CONSOLE_TEXT, .text = text});
}

static void enter(weft_console *self, const char *text) {
    type(self, text);
    press(self, HID_RETURN);
}

static void editing_moves_by_characters_words_and_lines(void **state) {
    (void)state;
    editor input = {0};
    weft_editor_insert(&input, "é€ one\r\ntwo\tsix\x01\xFF");
    assert_string_equal(input.text, "é€ one\ntwo six");
    weft_editor_erase(&input, EDITOR_WORD_LEFT);
    weft_editor_move(&input, EDITOR_LEFT, false);
    weft_editor_move(&input, EDITOR_LEFT, false);
    assert_true(weft_editor_move(&input, EDITOR_LINE_UP, false));
    assert_false(weft_editor_move(&input, EDITOR_LINE_UP, false));
    weft_editor_erase(&input, EDITOR_LEFT);
    assert_string_equal(input.text, "é one\ntwo ");
    weft_editor_move(&input, EDITOR_LINE_END, true);
    weft_editor_insert(&input, "!");
    assert_string_equal(input.text, "é!\ntwo ");
}

static void input_that_does_not_fit_is_refused_whole(void **state) {
    weft_console *self = *state;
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
    weft_console *self = *state;
    enter(self, "1");
    enter(self, "2");
    enter(self, "2");
    type(self, "draft");
    const struct {
        int key;
        const char *text;
    } steps[] = {{HID_UP, "2"}, {HID_UP, "1"}, {HID_UP, "1"}, {HID_DOWN, "2"}, {HID_DOWN, "draft"}};
    for (int i = 0; i < (int)WEFT_COUNT_OF(steps); i++) {
        press(self, steps[i].key);
        assert_string_equal(self->input.text, steps[i].text);
    }
}

static void the_history_file_keeps_the_newest_entries_and_their_lines(void **state) {
    (void)state;
    char contents[8192] = "";
    for (int i = 0, length = 0; i < CONSOLE_HISTORY_SIZE + 1; i++)
        length += snprintf(contents + length, sizeof contents - (size_t)length, "%d\r\n", i);
    write_history(contents);
    console_history history;
    weft_console_history_load(&history, &test_memory, folder);
    weft_console_history_add(&history, "do\nend");
    weft_console_history_close(&history);
    weft_console_history_load(&history, &test_memory, folder);
    assert_int_equal(history.count, CONSOLE_HISTORY_SIZE);
    assert_string_equal(history.entries[0], "2");
    assert_string_equal(history.entries[CONSOLE_HISTORY_SIZE - 1], "do\nend");
    weft_console_history_close(&history);
}

static void assert_history_file_is(const char *expected) {
    weft_buffer contents = {.memory = &test_memory};
    assert_true(weft_file_read(history_path, 1 << 20, &contents));
    assert_string_equal(weft_buffer_text(&contents), expected);
    weft_buffer_release(&contents);
}

static void two_histories_in_one_file_keep_each_others_entries(void **state) {
    console_history other;
    weft_console_history_load(&other, &test_memory, folder);
    enter(*state, "1");
    weft_console_history_add(&other, "2");
    enter(*state, "3");
    weft_console_history_close(&other);
    assert_history_file_is("1\n2\n3\n");
}

static void add_twenty_entries(void *letter) {
    static console_history histories[2];
    console_history *history = &histories[*(char *)letter - 'a'];
    weft_console_history_load(history, &test_memory, folder);
    for (int i = 0; i < 20; i++)
        weft_console_history_add(history, (char[]){*(char *)letter, (char)('a' + i), '\0'});
    weft_console_history_close(history);
}

static void two_histories_that_add_at_once_lose_nothing(void **state) {
    (void)state;
    weft_os_thread other;
    assert_true(weft_os_thread_start(&other, add_twenty_entries, "b", 0));
    add_twenty_entries("a");
    weft_os_thread_join(&other);
    console_history history;
    assert_true(weft_console_history_load(&history, &test_memory, folder));
    assert_int_equal(history.count, 40);
    weft_console_history_close(&history);
}

static void a_secret_can_be_recalled_but_stays_out_of_the_file(void **state) {
    weft_console *self = *state;
    enter(self, "x = 'short'");
    enter(self, "t = 'stored-for-later-01'");
    enter(self, "#'stored-for-later-01'");
    enter(self, "f{token = 'in' .. 'parts'}");
    enter(self, "serve(without_its_quotes)");
    enter(self, "x = 'a-long-name-for-it.weft'");
    press(self, HID_UP);
    press(self, HID_UP);
    assert_string_equal(self->input.text, "serve(without_its_quotes)");
    assert_history_file_is("x = 'short'\nx = 'a-long-name-for-it.weft'\n");
}

static void an_entry_that_turns_out_to_be_secret_leaves_the_file(void **state) {
    write_history("1\nprof.serve{token='from-an-earlier-run'}\n");
    enter(*state, "#'only-known-later-on'");
    assert_history_file_is("1\n#'only-known-later-on'\n");
    weft_secret_add("only-known-later-on", 19, WEFT_SECRET_CERTAIN);
    enter(*state, "2");
    assert_history_file_is("1\n2\n");
}

static void scrollback_splits_between_characters_and_drops_the_oldest(void **state) {
    scrollback *output = &((weft_console *)*state)->output;
    char text[SCROLLBACK_LINE_BYTES + 16];
    snprintf(text, sizeof text, "%*sé\nab\tc", SCROLLBACK_LINE_BYTES - 1, "");
    weft_scrollback_add(output, WEFT_SHELL_INFO, text);
    assert_string_equal(weft_scrollback_get(output, 1)->text, "é");
    assert_string_equal(weft_scrollback_get(output, 0)->text, "ab  c");
    for (int i = 1; i < SCROLLBACK_LINES; i++)
        weft_scrollback_add(output, WEFT_SHELL_INFO, "filler");
    assert_int_equal(output->count, SCROLLBACK_LINES);
    assert_string_equal(weft_scrollback_get(output, SCROLLBACK_LINES - 1)->text, "ab  c");
}

static void only_its_own_key_and_function_keys_get_past_an_open_console(void **state) {
    weft_console *self = *state;
    weft_shell_bind(self->shell, "F1", "1");
    weft_shell_bind(self->shell, "W", "1");
    assert_true(weft_console_yields_key(self, &(weft_console_event){.key = HID_GRAVE}));
    assert_false(weft_console_yields_key(
        self, &(weft_console_event){.key = HID_GRAVE, .modifiers = WEFT_SHELL_SHIFT}));
    assert_true(weft_console_yields_key(self, &(weft_console_event){.key = HID_F1}));
    assert_false(weft_console_yields_key(self, &(weft_console_event){.key = TEST_KEY_W}));
    press(self, HID_ESCAPE);
    assert_false(weft_console_yields_key(self, &(weft_console_event){.key = HID_F1}));
    assert_false(
        weft_console_input(self, &(weft_console_event){.kind = WEFT_CONSOLE_TEXT, .text = "w"}));
}

static void get_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context, (void)pixel_size;
    *width = 9;
    *height = 20;
}

static weft_console_quad get_glyph(void *context, uint32_t codepoint, int pixel_size) {
    (void)context, (void)pixel_size;
    return (weft_console_quad){.x1 = codepoint == ' ' ? 0 : 9, .y1 = 20, .u1 = 1, .v1 = 1};
}

static void drawing_stays_in_the_window_and_scrolling_stops_at_the_top(void **state) {
    weft_console *self = *state;
    for (int i = 0; i < 99; i++) // the greeting makes it a hundred
        weft_console_log(self, WEFT_SHELL_INFO, "a line");
    for (int i = 0; i < 40; i++)
        type(self, "a long input\nof many lines ");
    const int sizes[][2] = {{200, 130}, {333, 777}, {1280, 720}};
    for (int i = 0; i < (int)WEFT_COUNT_OF(sizes); i++) {
        self->scroll = 100000;
        weft_console_screen screen = {sizes[i][0], sizes[i][1], 1,
                                      .font = {NULL, get_cell, get_glyph}};
        const weft_console_quad *quads;
        size_t count = weft_console_draw(self, &screen, &quads);
        assert_true(count > 10);
        for (const weft_console_quad *quad = quads; quad < quads + count; quad++) {
            assert_true(quad->x0 >= 0 && quad->x1 <= (float)screen.width);
            assert_true(quad->y0 >= 0 && quad->y1 <= (float)screen.height);
        }
    }
    assert_int_equal(self->scroll + self->visible_rows, 100);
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
        TEST(two_histories_that_add_at_once_lose_nothing),
        TEST(a_secret_can_be_recalled_but_stays_out_of_the_file),
        TEST(an_entry_that_turns_out_to_be_secret_leaves_the_file),
        TEST(scrollback_splits_between_characters_and_drops_the_oldest),
        TEST(only_its_own_key_and_function_keys_get_past_an_open_console),
        TEST(drawing_stays_in_the_window_and_scrolling_stops_at_the_top),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
