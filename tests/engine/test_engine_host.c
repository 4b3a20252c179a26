// The whole engine, headless on OpenGL, with a game and a module that note what happens to them.
#include "tests/engine/support/support.h"

#include "base/file.h"
#include "console/key_names.h"
#include "engine/core/memory.h"
#include "engine/core/path.h"
#include "engine/engine.h"

#include <SDL.h>
#include <stb/stb_image.h>

// Mesa leaks when it is unloaded. The module's `stop` checks the engine's own memory instead.
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}

static char notes[1024];

static void note(const char *text) {
    SDL_strlcat(notes, text, sizeof notes);
    SDL_strlcat(notes, " ", sizeof notes);
}

static void *create_game(renderer *renderer, script *script) {
    (void)script;
    return renderer;
}

static void do_nothing(void *game) {
    (void)game;
}

static bool load_level(void *game, const char *path, error_message *error) {
    (void)game;
    return !strstr(path, "broken") || error_set(error, "broken level");
}

static void game_input(void *game, const input_event *event) {
    (void)game;
    note(event->kind == INPUT_KEY_DOWN ? "game-down" : "game-up");
    note(event->key_name);
}

static void update(void *game, const engine_frame *frame) {
    (void)game, (void)frame;
}

// Blue, by way of a target whose top half is red.
static void draw(void *game, const engine_frame *frame) {
    (void)frame;
    render_texture target =
        renderer_create_texture(game, &(render_texture_config){8, 8, .target = true});
    render_commands commands = {.name = "quad"};
    render_rectangle(&commands, 0, 0, 64, 32, RENDER_RGBA(255, 0, 0, 255));
    renderer_submit(game, &(render_pass){"target", target, .clear = true,
                                         RENDER_RGBA(0, 0, 255, 255), &commands, 1});
    render_commands_reset(&commands);
    render_set_material(&commands, &(render_material){.textures = {target}});
    render_quads(&commands, &(render_quad){0, 0, 64, 64, 0, 0, 1, 1, RENDER_WHITE}, 1);
    renderer_submit(game, &(render_pass){"window", .buffers = &commands, .buffer_count = 1});
    render_commands_free(&commands);
    renderer_destroy_texture(game, target);
}

static const engine_game game = {"Test",     "first",    create_game, do_nothing, load_level,
                                 game_input, do_nothing, update,      draw};

static bool start(void *context, error_message *error) {
    (void)context, (void)error;
    note(memory_get_usage().live_bytes ? "late-start" : "start");
    return true;
}

static void stop(void *context) {
    (void)context;
    note(memory_get_usage().live_bytes ? "early-stop" : "stop");
}

// tap(key) queues a press and a release for the next frame.
static int tap(lua_State *lua) {
    SDL_Event event = {.type = SDL_KEYDOWN};
    event.key.keysym.scancode = (SDL_Scancode)weft_key_from_name(luaL_checkstring(lua, 1));
    SDL_PushEvent(&event);
    event.type = SDL_KEYUP;
    SDL_PushEvent(&event);
    return 0;
}

// compose(text) queues an input method's unfinished text.
static int compose(lua_State *lua) {
    SDL_Event event = {.type = SDL_TEXTEDITING};
    SDL_strlcpy(event.edit.text, luaL_checkstring(lua, 1), sizeof event.edit.text);
    SDL_PushEvent(&event);
    return 0;
}

static int takes_text(lua_State *lua) {
    lua_pushboolean(lua, SDL_IsTextInputActive());
    return 1;
}

static void script_ready(void *context, const module_script *script) {
    (void)context;
    lua_register(script->lua, "tap", tap);
    lua_register(script->lua, "compose", compose);
    lua_register(script->lua, "takes_text", takes_text);
    note("script");
}

static void renderer_ready(void *context, const renderer_info *renderer) {
    (void)context;
    note(renderer->gl_get_proc("glQueryCounter") ? "renderer" : "no-gl");
}

static void renderer_closing(void *context) {
    (void)context;
    note("closing");
}

static void level_changed(void *context, const char *name) {
    (void)context;
    note(name);
}

static void log_line(void *context, log_severity severity, const char *text) {
    (void)context;
    if (text[0] == '#' || severity == LOG_ERROR)
        note(text);
}

static bool use_capture(void *context, const char *path, error_message *error) {
    (void)context, (void)error;
    note(path);
    return true;
}

static bool take_s_key(void *context, const input_event *event) {
    (void)context;
    return event->key == KEY_S;
}

static void overlay(void *context, const module_overlay *overlay) {
    (void)context;
    render_rectangle(overlay->commands, 32, 0, 32, 64, RENDER_RGBA(0, 255, 0, 51));
}

static void frame_end(void *context, uint64_t frame) {
    (void)context;
    note((char[]){(char)('0' + frame), '\0'});
}

static void frames_finished(void *context) {
    (void)context;
    note("finished");
}

static const engine_module full_module = {
    .start = start,
    .log_line = log_line,
    .script_ready = script_ready,
    .renderer_ready = renderer_ready,
    .level_changed = level_changed,
    .open_capture = use_capture,
    .input = take_s_key,
    .overlay = overlay,
    .frame_end = frame_end,
    .frames_finished = frames_finished,
    .save_capture = use_capture,
    .renderer_closing = renderer_closing,
    .stop = stop,
};

static int run(const engine_module *module, char **extra) {
    char *arguments[32] = {"test",       "--headless", "--size=64x64",
                           "--frames=2", "--user-dir", (char *)scratch_folder()};
    int count = 6;
    while (*extra)
        arguments[count++] = *extra++;
    notes[0] = '\0';
    return engine_main(count, arguments, &game, (const engine_module *[]){module, NULL});
}

#define RUN(module, ...) run(module, (char *[]){__VA_ARGS__, NULL})

static int make_assets(void **state) {
    (void)state;
    assert_true(weft_folder_create(scratch_path("levels")));
    scratch_file("levels/first.lua", "");
    scratch_file("levels/second.lua", "");
    scratch_file("levels/broken.lua", "");
    SDL_setenv("LP_NUM_THREADS", "0", 1); // TSan cannot follow the software driver's threads
    return SDL_setenv("WEFT_ASSETS", scratch_folder(), 1);
}

static void hooks_run_in_order(void **state) {
    (void)state;
    assert_int_equal(RUN(&full_module, "in.weft", "--capture=out.weft",
                         "--exec=game.level('second')", "--exec='#' .. game.level()",
                         "--exec-at-exit='#' .. game.frame()"),
                     0);
    assert_string_equal(notes, "start script renderer first in.weft second #second 0 1 finished #2 "
                               "out.weft closing stop ");
}

static void a_failed_line_is_reported_and_the_rest_still_run(void **state) {
    (void)state;
    assert_int_equal(RUN(&full_module, "--exec=game.level('broken')",
                         "--exec=game.level('../first')", "--exec='#' .. game.level()",
                         "--exec=quit()"),
                     1);
    assert_contains(notes, "broken level console:1: no level '../first'; the levels are: broken, "
                           "first, second #first closing");
}

static void what_cannot_start_exits_with_2(void **state) {
    (void)state;
    assert_int_equal(RUN(NULL, "--capture=out.weft"), 2);
    assert_int_equal(RUN(NULL, "in.weft"), 2);
    assert_int_equal(RUN(&full_module, "--level=third"), 2);
    assert_int_equal(RUN(&full_module, "--level=broken"), 2);
    assert_string_equal(notes, "start script renderer closing stop ");
}

static void presses_stop_at_their_first_taker_and_releases_reach_the_game(void **state) {
    (void)state;
    RUN(&full_module,
        "--exec=bind('D', '\"#bound\"') tap('W') tap('S') tap('D') tap('Grave') tap('A')");
    assert_contains(notes,
                    "game-down W game-up W game-up S #bound game-up D game-up Grave game-up A 0");
}

static void targets_are_upright_and_the_overlay_blends_over_the_game(void **state) {
    (void)state;
    assert_int_equal(RUN(&full_module, "--screenshot", (char *)scratch_path("shot.png")), 0);
    int width, height;
    unsigned char *pixels = stbi_load(scratch_path("shot.png"), &width, &height, NULL, 3);
    assert_true(pixels && width == 64 && height == 64);
    assert_memory_equal(pixels, "\xFF\x00\x00", 3);
    assert_memory_equal(pixels + 3 * 64 * 63, "\x00\x00\xFF", 3);
    assert_memory_equal(pixels + 3 * 63, "\xCC\x33\x00", 3);
    stbi_image_free(pixels);
    assert_int_equal(RUN(NULL, "--screenshot", (char *)scratch_path("absent/shot.png")), 1);
}

static void text_input_is_on_only_while_the_console_is_open(void **state) {
    (void)state;
    const char *ask = "--exec-at-exit='#' .. tostring(takes_text())";
    RUN(&full_module, "--exec=tap('W')", (char *)ask);
    assert_contains(notes, "#false");
    RUN(&full_module, "--exec=tap('Grave')", (char *)ask);
    assert_contains(notes, "#true");
    RUN(&full_module, "--exec=tap('Grave') tap('Escape')", (char *)ask);
    assert_contains(notes, "#false");
}

// The console draws it on 345C8C.
static int count_composition_pixels(char *line) {
    char *shot = (char *)scratch_path("composing.png");
    assert_int_equal(RUN(&full_module, "--size=200x200", line, "--screenshot", shot), 0);
    int width, height, count = 0;
    unsigned char *pixels = stbi_load(scratch_path("composing.png"), &width, &height, NULL, 3);
    for (size_t i = 0; i < (size_t)width * (size_t)height; i++)
        count += memcmp(pixels + 3 * i, "\x34\x5C\x8C", 3) == 0;
    stbi_image_free(pixels);
    return count;
}

static void an_input_methods_unfinished_text_shows_in_the_console(void **state) {
    (void)state;
    assert_true(count_composition_pixels("--exec=tap('Grave') compose('nihon')") > 300);
    assert_int_equal(count_composition_pixels("--exec=tap('Grave') compose('n') compose('')"), 0);
    assert_int_equal(count_composition_pixels("--exec=compose('nihon')"), 0);
    assert_null(strstr(notes, "game-"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooks_run_in_order),
        cmocka_unit_test(a_failed_line_is_reported_and_the_rest_still_run),
        cmocka_unit_test(what_cannot_start_exits_with_2),
        cmocka_unit_test(presses_stop_at_their_first_taker_and_releases_reach_the_game),
        cmocka_unit_test(text_input_is_on_only_while_the_console_is_open),
        cmocka_unit_test(an_input_methods_unfinished_text_shows_in_the_console),
        cmocka_unit_test(targets_are_upright_and_the_overlay_blends_over_the_game),
    };
    return cmocka_run_group_tests(tests, make_assets, NULL);
}
