// The kit with no window: its life, lines, files, keys, picture, and a host's Lua state.
#include "tests/profiler/support/captured.h"

#include "console/keys.h"
#include "console/shell.h"

#include <weft/capture.h>
#include <weft/kit.h>
#include <weft/watch.h>

#include <lualib.h>
#include <unistd.h>

extern const unsigned char weft_built_in_font[];
extern const size_t weft_built_in_font_size;

static char output[8192];
static weft_kit *kit;

static void keep_output(void *context, uint32_t severity, const char *text) {
    (void)context;
    const size_t used = strlen(output);
    snprintf(output + used, sizeof output - used, "%s%s\n", severity == WEFT_ERROR ? "!" : "",
             text);
}

static void create(weft_kit_config config) {
    output[0] = '\0';
    config.log = keep_output;
    kit = weft_kit_create(&config);
    if (!kit) {
        fail_msg("%s", weft_last_error());
    }
}

static int destroy(void **state) {
    (void)state;
    weft_kit_destroy(kit);
    kit = NULL;
    weft_shutdown();
    return 0;
}

static void run(const char *line) {
    if (weft_kit_run(kit, line) != 0) {
        fail_msg("%s: %s", line, weft_last_error());
    }
}

static void write_text(const char *folder, const char *name, const char *text) {
    char path[WEFT_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", scratch(folder), name);
    assert_true(weft_folder_create(scratch(folder)));
    assert_true(weft_file_write(path, text, strlen(text)));
}

static bool send_input(weft_input input) {
    return weft_kit_input(kit, &(weft_kit_event){.input = input});
}

// As a keyboard sends it. Returns whether the press was used.
static bool tap(int key, const char *text) {
    const bool used = send_input((weft_input){WEFT_INPUT_KEY_DOWN, .key = key});
    if (text) {
        assert_int_equal(send_input((weft_input){WEFT_INPUT_TEXT, .text = text}), used);
    }
    assert_false(send_input((weft_input){WEFT_INPUT_KEY_UP, .key = key}));
    return used;
}

static size_t count_quads(void) {
    return weft_kit_draw(kit, 800, 600, 0).count;
}

static bool weft_is_running(void) {
    weft_status status;
    return weft_status_get(&status) == 0;
}

static void it_starts_and_stops_weft_only_if_the_host_has_not(void **state) {
    create((weft_kit_config){0});
    assert_true(weft_is_running());
    weft_kit_destroy(kit);
    assert_false(weft_is_running());

    assert_int_equal(weft_init(NULL), 0);
    assert_int_equal(weft_capture_stream_start(scratch("hosts.weft")), 0);
    create((weft_kit_config){.user_dir = scratch("guest")});
    weft_kit_destroy(kit);
    kit = NULL;
    assert_true(weft_capture_stream_is_running());
    assert_false(weft_hitch_save_is_running());
    weft_watch_status watch;
    assert_false(weft_watch_status_get(&watch) == 0 && watch.running);
    (void)state;
}

static void it_outlives_the_session(void **state) {
    (void)state;
    create((weft_kit_config){.user_dir = scratch("late")});
    run("prof.show('bars')");
    weft_shutdown();
    assert_int_equal(count_quads(), 0);
    assert_int_not_equal(weft_kit_run(kit, "prof.save()"), 0);
}

static void a_line_prints_its_value_or_fails_with_its_error(void **state) {
    (void)state;
    create((weft_kit_config){0});
    run("6 * 7");
    assert_int_not_equal(weft_kit_run(kit, "error('no good', 0)"), 0);
    assert_string_equal(weft_last_error(), "no good");
    assert_string_equal(output, "42\n!no good\n");
    assert_int_not_equal(weft_kit_run(kit, "local s = 'x' for _ = 1, 30 do s = s .. s end"), 0);
    assert_last_error_has("more than 64 MiB");
    assert_int_not_equal(weft_kit_run(kit, NULL), 0);
}

static void a_null_kit_does_nothing(void **state) {
    (void)state;
    assert_int_not_equal(weft_kit_run(NULL, "x = 1"), 0);
    assert_int_not_equal(weft_kit_set_level(NULL, "e1m1"), 0);
    assert_false(tap(HID_F1, NULL));
    assert_int_equal(count_quads(), 0);
    assert_false(weft_kit_get_needs(NULL).text);
}

static void a_level_is_a_section_with_its_preset_and_budgets(void **state) {
    (void)state;
    write_text("assets/presets/e1m1", "default.lua", "return { version = 1, view = 'graphs' }");
    write_text("assets/budgets", "e1m1.lua", "return { version = 1, frame_ms = 5 }");
    write_text("assets/budgets", "e1m2.lua", "return {");
    scripted_start((weft_config){0});
    create((weft_kit_config){.assets_dir = scratch("assets")});
    assert_int_equal(weft_kit_set_level(kit, "e1m1"), 0);
    for (int64_t frame = 1; frame <= 3; frame++) {
        at(frame * 10000000);
        weft_frame();
    }
    run("assert(prof.get('view') == 'graphs')");
    run("assert(select(2, prof.budget.check()) == 'failed')");
    assert_int_not_equal(weft_kit_set_level(kit, "e1m2"), 0);
    assert_last_error_has("e1m2.lua");
    assert_non_null(strstr(output, "e1m2.lua"));
}

static void count_entry(void *count, const char *name) {
    *(int *)count += strstr(name, ".weft") != NULL;
}

static int hitches_saved_in(const char *folder, const char *line) {
    scripted_start((weft_config){0});
    create((weft_kit_config){.user_dir = scratch("hitching")});
    run(line);
    for (int64_t frame = 1, now = 0; frame <= 200; frame++) {
        at(now += frame == 100 ? 200000000 : 10000000);
        weft_frame();
    }
    weft_kit_destroy(kit);
    kit = NULL;
    weft_shutdown();
    int count = 0;
    weft_folder_list(scratch(folder), count_entry, &count);
    return count;
}

static void hitches_are_saved_unless_the_user_says_otherwise(void **state) {
    (void)state;
    char line[WEFT_PATH_SIZE + 64];
    snprintf(line, sizeof line, "prof.hitch.save.start([[%s]])", scratch("elsewhere"));
    assert_int_equal(hitches_saved_in("elsewhere", line), 1);
    assert_int_equal(hitches_saved_in("hitching/hitches", "prof.hitch.save.stop()"), 0);
    assert_int_equal(hitches_saved_in("hitching/hitches", "x = 1"), 1);
}

static void autoexec_runs_and_its_error_is_a_notice(void **state) {
    create((weft_kit_config){0});
    assert_int_equal(count_quads(), 0);
    destroy(state);
    write_text("auto", "autoexec.lua", "\xEF\xBB\xBFprint('first')\r\nerror('second', 0)");
    create((weft_kit_config){.user_dir = scratch("auto")});
    assert_string_equal(output, "first\n!second\n");
    assert_true(count_quads() > strlen("second"));
}

static void what_autoexec_shows_lasts_through_the_first_level(void **state) {
    (void)state;
    write_text("shown", "autoexec.lua", "prof.set('reference_ms', 50)");
    create((weft_kit_config){.user_dir = scratch("shown")});
    assert_int_equal(weft_kit_set_level(kit, "e1m1"), 0);
    run("assert(prof.get('reference_ms') == 50)");
    assert_int_equal(weft_kit_set_level(kit, "e1m2"), 0);
    run("assert(prof.get('reference_ms') ~= 50)");
}

static void an_error_that_the_open_console_shows_is_no_notice(void **state) {
    (void)state;
    create((weft_kit_config){0});
    tap(HID_GRAVE, "`");
    weft_kit_run(kit, "error('seen')");
    count_quads();
    tap(HID_GRAVE, "`");
    assert_int_equal(count_quads(), 0);
}

static void keys_go_to_the_console_the_bindings_or_the_game(void **state) {
    (void)state;
    create((weft_kit_config){0});
    assert_false(tap(HID_A, "a"));
    assert_false(tap(100000, NULL));
    assert_true(tap(HID_F1, NULL));
    run("assert(prof.get('visible'))");
    assert_true(weft_kit_input(
        kit, &(weft_kit_event){.input = {WEFT_INPUT_KEY_DOWN, .key = HID_F1}, .repeat = true}));
    run("assert(prof.get('visible'))");
    assert_false(weft_kit_get_needs(kit).text);
    assert_true(tap(HID_GRAVE, "`"));
    assert_true(weft_kit_get_needs(kit).text && weft_kit_get_needs(kit).pointer);
    assert_true(tap(HID_A, "1 + 1"));
    assert_true(tap(HID_RETURN, NULL));
    assert_non_null(strstr(output, "2\n"));
    assert_null(strstr(output, "1 + 1"));
}

static void compose(const char *text) {
    assert_true(weft_kit_input(
        kit, &(weft_kit_event){.input = {WEFT_INPUT_TEXT, .text = text}, .composing = true}));
}

// It adds a box, a line under it, and its letters, at the caret.
static void check_composition_shows(void) {
    const size_t before = count_quads();
    const weft_kit_needs needs = weft_kit_get_needs(kit);
    assert_true(needs.text && needs.caret_x > 0 && needs.caret_height > 0);
    compose("ni");
    compose("nihon");
    const weft_kit_picture picture = weft_kit_draw(kit, 800, 600, 0);
    assert_int_equal(picture.count, before + 2 + 5);
    assert_int_equal((int)picture.quads[before].x0, needs.caret_x);
    compose("");
    assert_int_equal(count_quads(), before);
}

static void unfinished_text_shows_in_the_console_and_in_a_field(void **state) {
    (void)state;
    scripted_start((weft_config){0});
    create((weft_kit_config){0});
    at(10000000);
    weft_frame();
    tap(HID_GRAVE, NULL);
    check_composition_shows();
    tap(HID_GRAVE, NULL);
    run("prof.show('timeline') prof.toggle_pause()");
    count_quads();
    assert_false(weft_kit_get_needs(kit).text);
    assert_true(weft_kit_get_needs(kit).pointer);
    assert_true(
        send_input((weft_input){WEFT_INPUT_KEY_DOWN, WEFT_MODIFIER_CONTROL, .key = HID_A + 5}));
    check_composition_shows();
}

static void the_atlas_holds_every_quad_and_changes_only_with_new_glyphs(void **state) {
    (void)state;
    create((weft_kit_config){0});
    tap(HID_GRAVE, NULL);
    const weft_kit_picture first = weft_kit_draw(kit, 800, 600, 0);
    assert_memory_equal(first.atlas.pixels, "\xff\xff\xff\xff", 4);
    assert_int_equal(weft_kit_draw(kit, 640, 480, 1).atlas.version, first.atlas.version);
    const weft_kit_picture large = weft_kit_draw(kit, 1600, 1200, 4);
    assert_int_not_equal(large.atlas.version, first.atlas.version);
    assert_true(large.count > 10 && large.atlas.used_height > first.atlas.used_height);
    for (size_t i = 0; i < large.count; i++) {
        assert_true(large.quads[i].v1 * (float)large.atlas.height <=
                    (float)large.atlas.used_height);
    }
}

static void assert_refused_config(weft_kit_config config, const char *cause) {
    assert_null(weft_kit_create(&config));
    assert_last_error_has(cause);
    assert_false(weft_is_running());
}

static void a_bad_font_or_folder_is_named(void **state) {
    (void)state;
    assert_refused_config((weft_kit_config){.font_path = scratch("absent.ttf")}, "absent.ttf");
    write_text("fonts", "text.ttf", "These words are no font at all.");
    assert_refused_config((weft_kit_config){.font_path = scratch("fonts/text.ttf")}, "not a True");
    assert_refused_config((weft_kit_config){.user_dir = scratch("fonts/text.ttf")}, "text.ttf");
    for (size_t size = 16; size < weft_built_in_font_size; size *= 3) {
        assert_true(weft_file_write(scratch("cut.ttf"), weft_built_in_font, size));
        assert_refused_config((weft_kit_config){.font_path = scratch("cut.ttf")}, "cut short");
    }
}

static int console_row_height(const char *font_path) {
    create((weft_kit_config){.font_path = font_path});
    tap(HID_GRAVE, NULL);
    count_quads();
    const int height = weft_kit_get_needs(kit).caret_height;
    destroy(NULL);
    return height;
}

// The file is the built-in font with half as many units to its em, which doubles its size.
static void a_named_font_is_used(void **state) {
    (void)state;
    unsigned char *font =
        memcpy(test_malloc(weft_built_in_font_size), weft_built_in_font, weft_built_in_font_size);
    const unsigned char *entry = font + 12;
    while (memcmp(entry, "head", 4) != 0) {
        entry += 16;
    }
    unsigned char *units = font + (entry[9] << 16 | entry[10] << 8 | entry[11]) + 18;
    const int half = (units[0] << 8 | units[1]) / 2;
    units[0] = (unsigned char)(half >> 8);
    units[1] = (unsigned char)half;
    assert_true(weft_file_write(scratch("large.ttf"), font, weft_built_in_font_size));
    test_free(font);
    const int usual = console_row_height(NULL);
    assert_in_range(console_row_height(scratch("large.ttf")), 2 * usual - 1, 2 * usual + 1);
}

static void run_as_host(lua_State *lua, const char *source) {
    if (luaL_loadstring(lua, source) != 0 || lua_pcall(lua, 0, 0, 0) != 0) {
        fail_msg("%s", lua_tostring(lua, -1));
    }
    assert_int_equal(lua_gettop(lua), 0);
}

static lua_State *create_as_guest(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    run_as_host(lua, "said, lives = '', 3 function print(text) said = said .. text end\n"
                     "console = 'mine' function help() return 'mine' end\n"
                     "setmetatable(_G, { __newindex = function(_, name) error(name) end })");
    create((weft_kit_config){.lua = lua});
    return lua;
}

static void a_hosts_state_keeps_its_own_globals(void **state) {
    lua_State *lua = create_as_guest();
    run("print(lives) lives = 4 bind('F9', 'print(help())')");
    assert_true(tap(HID_F1 + 8, NULL));
    assert_string_equal(output, "3\nmine\n");
    tap(HID_GRAVE, NULL);
    assert_true(weft_kit_get_needs(kit).text);
    run_as_host(lua, "print('a') assert(said == 'a' and lives == 4 and console == 'mine')\n"
                     "assert(bind == nil and prof.get('view'))\n"
                     "assert(not pcall(function() undeclared = 1 end))");
    destroy(state);
    lua_close(lua);
}

static void a_hosts_state_may_close_first_or_last(void **state) {
    lua_State *lua = create_as_guest();
    lua_close(lua);
    assert_int_not_equal(weft_kit_run(kit, "x = 1"), 0);
    assert_last_error_has("closed");
    assert_false(tap(HID_GRAVE, "`"));
    assert_int_equal(weft_kit_set_level(kit, "e1m1"), 0);
    count_quads();
    destroy(state);

    lua = create_as_guest();
    run("rawset(_G, 'kept', bindings)");
    destroy(state);
    run_as_host(lua, "assert(kept().F1) pcall(prof.toggle)");
    assert_refused_config((weft_kit_config){.lua = lua}, "has had a kit already");
    lua_close(lua);
}

static void remove_tree(void *folder, const char *name) {
    char path[WEFT_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    if (remove(path) != 0) {
        weft_folder_list(path, remove_tree, path);
        rmdir(path);
    }
}

static int remove_scratch(void **state) {
    char root[WEFT_PATH_SIZE];
    snprintf(root, sizeof root, "%s", scratch("."));
    weft_folder_list(root, remove_tree, root);
    return scratch_teardown(state);
}

#define KIT_TEST(test) cmocka_unit_test_teardown(test, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        KIT_TEST(it_starts_and_stops_weft_only_if_the_host_has_not),
        KIT_TEST(it_outlives_the_session),
        KIT_TEST(a_line_prints_its_value_or_fails_with_its_error),
        KIT_TEST(a_null_kit_does_nothing),
        KIT_TEST(a_level_is_a_section_with_its_preset_and_budgets),
        KIT_TEST(hitches_are_saved_unless_the_user_says_otherwise),
        KIT_TEST(autoexec_runs_and_its_error_is_a_notice),
        KIT_TEST(what_autoexec_shows_lasts_through_the_first_level),
        KIT_TEST(an_error_that_the_open_console_shows_is_no_notice),
        KIT_TEST(keys_go_to_the_console_the_bindings_or_the_game),
        KIT_TEST(unfinished_text_shows_in_the_console_and_in_a_field),
        KIT_TEST(the_atlas_holds_every_quad_and_changes_only_with_new_glyphs),
        KIT_TEST(a_bad_font_or_folder_is_named),
        KIT_TEST(a_named_font_is_used),
        KIT_TEST(a_hosts_state_keeps_its_own_globals),
        KIT_TEST(a_hosts_state_may_close_first_or_last),
    };
    return cmocka_run_group_tests(tests, scratch_setup, remove_scratch);
}
