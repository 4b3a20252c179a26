// The SDL back ends on SDL's dummy video driver and its software renderer: the host's state,
// logical sizes, dense displays, renderers that go away, text input and the pointer.
#include "tests/profiler/support/scripted.h"

#include "console/key_names.h"

#include <weft/kit_sdl.h>

#include <SDL.h>

enum { WIDTH = 640, HEIGHT = 400, BACKGROUND = 0x0a283c, CONSOLE_EDGE = 0x5ec8ff };

static weft_kit *kit;
static SDL_Window *window;
static SDL_Renderer *renderer;

static int open_window(void **state) {
    scripted_setup(state);
    SDL_setenv("SDL_VIDEODRIVER", "dummy", true);
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    assert_int_equal(SDL_Init(SDL_INIT_VIDEO), 0);
    window = SDL_CreateWindow("Test", 0, 0, WIDTH, HEIGHT, 0);
    renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_SOFTWARE);
    kit = weft_kit_create(NULL);
    assert_true(renderer && kit);
    return 0;
}

// The kit goes last, as it may.
static int close_window(void **state) {
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    weft_kit_destroy(kit);
    return scripted_teardown(state);
}

// Returns how many of the queued presses, releases and texts were left for the game.
static int poll_events(void) {
    int left = 0;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        left += !weft_kit_sdl_input(kit, &event) && event.type >= SDL_KEYDOWN &&
                event.type < SDL_FINGERDOWN && event.type != SDL_KEYMAPCHANGED;
    }
    return left;
}

static void push_key(SDL_Scancode key) {
    SDL_PushEvent(&(SDL_Event){.key = {.type = SDL_KEYDOWN, .keysym.scancode = key}});
}

static void draw(void) {
    SDL_SetRenderDrawColor(renderer, 10, 40, 60, 255);
    SDL_RenderClear(renderer);
    assert_int_equal(weft_kit_sdl_draw(kit, renderer), 0);
    SDL_RenderFlush(renderer);
}

static Uint32 pixel_of(const SDL_Surface *surface, int x, int y) {
    return ((const Uint32 *)surface->pixels)[y * surface->pitch / 4 + x] & 0xffffff;
}

// How many rows of the last column show the console's lower edge.
static int edge_rows(const SDL_Surface *surface) {
    int rows = 0;
    for (int y = 0; y < surface->h; y++) {
        rows += pixel_of(surface, surface->w - 1, y) == CONSOLE_EDGE;
    }
    return rows;
}

typedef struct renderer_state {
    SDL_Texture *target;
    SDL_Rect viewport, clip, viewport_in_pixels;
    SDL_FPoint scale;
    SDL_Point logical;
    int clips;
    SDL_BlendMode blend;
    Uint8 color[8];
} renderer_state;

static renderer_state read_state(void) {
    renderer_state seen = {SDL_GetRenderTarget(renderer),
                           .clips = SDL_RenderIsClipEnabled(renderer)};
    SDL_RenderGetViewport(renderer, &seen.viewport);
    SDL_RenderGetClipRect(renderer, &seen.clip);
    SDL_RenderGetScale(renderer, &seen.scale.x, &seen.scale.y);
    SDL_RenderSetScale(renderer, 1, 1);
    SDL_RenderGetViewport(renderer, &seen.viewport_in_pixels);
    SDL_RenderSetScale(renderer, seen.scale.x, seen.scale.y);
    SDL_RenderGetLogicalSize(renderer, &seen.logical.x, &seen.logical.y);
    SDL_GetRenderDrawBlendMode(renderer, &seen.blend);
    SDL_GetRenderDrawColor(renderer, seen.color, seen.color + 1, seen.color + 2, seen.color + 3);
    return seen;
}

static void check_draws_whole_window_and_keeps_state(void) {
    SDL_Surface *surface = SDL_GetWindowSurface(window);
    SDL_FillRect(surface, NULL, 0);
    const renderer_state before = read_state();
    for (int i = 0; i < 3; i++) {
        assert_int_equal(weft_kit_sdl_draw(kit, renderer), 0);
    }
    const renderer_state after = read_state();
    assert_memory_equal(&before, &after, sizeof before);
    SDL_RenderFlush(renderer);
    assert_int_equal(edge_rows(surface), 2);
}

static void drawing_ignores_and_keeps_the_hosts_view(void **state) {
    (void)state;
    weft_kit_run(kit, "console.toggle()");
    SDL_SetRenderDrawColor(renderer, 1, 2, 3, 4);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_ADD);
    check_draws_whole_window_and_keeps_state();
    SDL_RenderSetLogicalSize(renderer, 311, 233); // bars at the sides, and a scale with a fraction
    check_draws_whole_window_and_keeps_state();
    SDL_RenderSetViewport(renderer, &(SDL_Rect){7, 9, 101, 53});
    SDL_RenderSetClipRect(renderer, &(SDL_Rect){3, 5, 31, 17});
    check_draws_whole_window_and_keeps_state();
    SDL_SetRenderTarget(renderer, SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32,
                                                    SDL_TEXTUREACCESS_TARGET, 64, 64));
    SDL_RenderSetScale(renderer, 1.5f, 2);
    SDL_RenderSetClipRect(renderer, &(SDL_Rect){1, 1, 9, 9});
    check_draws_whole_window_and_keeps_state();
}

static void a_new_renderer_draws_the_same_picture(void **state) {
    (void)state;
    weft_kit_run(kit, "console.toggle()");
    draw();
    SDL_Surface *before = SDL_DuplicateSurface(SDL_GetWindowSurface(window));
    SDL_DestroyRenderer(renderer);
    renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_SOFTWARE);
    SDL_FillRect(SDL_GetWindowSurface(window), NULL, 0);
    draw();
    assert_int_equal(edge_rows(before), 2);
    assert_int_equal(pixel_of(before, 0, HEIGHT - 1), BACKGROUND);
    assert_memory_equal(before->pixels, SDL_GetWindowSurface(window)->pixels,
                        (size_t)before->pitch * HEIGHT);
    SDL_FreeSurface(before);
    assert_int_not_equal(weft_kit_sdl_draw(kit, NULL), 0);
}

// The position is in the window's units, which SDL rounds to any logical size.
static bool console_takes_click(int y) {
    poll_events();
    SDL_PushEvent(&(SDL_Event){.button = {.type = SDL_MOUSEBUTTONDOWN,
                                          .windowID = SDL_GetWindowID(window),
                                          .button = SDL_BUTTON_LEFT,
                                          .x = WIDTH / 2,
                                          .y = y}});
    return poll_events() == 0;
}

// The console covers a little over the top half.
static void check_pointer_meets_console(void) {
    draw();
    assert_true(console_takes_click(HEIGHT / 2 - 20));
    assert_false(console_takes_click(HEIGHT / 2 + 40));
}

static void the_pointer_is_right_under_a_logical_size(void **state) {
    (void)state;
    weft_kit_run(kit, "console.toggle()");
    SDL_RenderSetLogicalSize(renderer, 160, 60);
    check_pointer_meets_console();
}

// A surface twice the window's size stands for a dense display.
static void a_dense_display_doubles_the_picture_and_the_pointer(void **state) {
    (void)state;
    SDL_DestroyRenderer(renderer);
    SDL_Surface *dense =
        SDL_CreateRGBSurfaceWithFormat(0, 2 * WIDTH, 2 * HEIGHT, 32, SDL_PIXELFORMAT_RGB888);
    renderer = SDL_CreateSoftwareRenderer(dense);
    poll_events();
    weft_kit_run(kit, "console.toggle()");
    check_pointer_meets_console();
    assert_int_equal(edge_rows(dense), 4);
    SDL_FreeSurface(dense);
}

static void text_input_is_on_while_typing_and_then_as_the_host_had_it(void **state) {
    (void)state;
    for (int host_has_it_on = 0; host_has_it_on < 2; host_has_it_on++) {
        (host_has_it_on ? SDL_StartTextInput : SDL_StopTextInput)();
        poll_events();
        push_key(SDL_SCANCODE_W);
        assert_int_equal(SDL_IsTextInputActive(), host_has_it_on);
        assert_int_equal(poll_events(), 1);
        push_key(SDL_SCANCODE_GRAVE);
        assert_true(SDL_IsTextInputActive()); // before the press is read
        SDL_PushEvent(&(SDL_Event){.edit = {.type = SDL_TEXTEDITING, .text = "ni"}});
        assert_int_equal(poll_events(), 0);
        draw();
        assert_true(SDL_IsTextInputActive());
        push_key(SDL_SCANCODE_ESCAPE);
        poll_events();
        assert_int_equal(SDL_IsTextInputActive(), host_has_it_on);
    }
}

static void a_hidden_cursor_shows_while_the_console_is_open(void **state) {
    (void)state;
    SDL_ShowCursor(SDL_DISABLE);
    push_key(SDL_SCANCODE_F1);
    poll_events();
    draw();
    assert_int_equal(SDL_ShowCursor(SDL_QUERY), SDL_DISABLE);
    push_key(SDL_SCANCODE_GRAVE);
    poll_events();
    assert_int_equal(SDL_ShowCursor(SDL_QUERY), SDL_ENABLE);
    weft_kit_destroy(kit);
    kit = NULL;
    assert_int_equal(SDL_ShowCursor(SDL_QUERY), SDL_DISABLE);
}

// Returns whether the kit took the press.
static bool press_pad(SDL_Joystick *pad, SDL_GameControllerButton button) {
    bool used = false;
    SDL_JoystickSetVirtualButton(pad, button, SDL_PRESSED);
    for (SDL_Event event; SDL_PollEvent(&event);) {
        used |= weft_kit_sdl_input(kit, &event) && event.type == SDL_CONTROLLERBUTTONDOWN;
    }
    draw();
    return used;
}

static void a_game_controller_works_the_overlay_once_its_sticks_are_clicked(void **state) {
    (void)state;
    SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    assert_int_equal(SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER), 0);
    const int index = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, 0,
                                                SDL_CONTROLLER_BUTTON_MAX, 0);
    SDL_Joystick *pad = SDL_GameControllerGetJoystick(SDL_GameControllerOpen(index));
    assert_false(press_pad(pad, SDL_CONTROLLER_BUTTON_A));
    assert_false(press_pad(pad, SDL_CONTROLLER_BUTTON_LEFTSTICK));
    assert_true(press_pad(pad, SDL_CONTROLLER_BUTTON_RIGHTSTICK));
    assert_true(press_pad(pad, SDL_CONTROLLER_BUTTON_X));
    assert_int_equal(weft_kit_run(kit, "assert(prof.get('visible') and prof.get('paused'))"), 0);
}

static void keys_have_the_names_that_sdl_gives_them(void **state) {
    (void)state;
    for (int key = 0; key < SDL_NUM_SCANCODES; key++) {
        const char *sdl_name = SDL_GetScancodeName((SDL_Scancode)key);
        if (key <= SDL_SCANCODE_VOLUMEDOWN || weft_key_name(key)[0]) {
            assert_string_equal(weft_key_name(key), key == SDL_SCANCODE_GRAVE ? "Grave" : sdl_name);
            assert_int_equal(weft_key_from_name(sdl_name), sdl_name[0] ? key : 0);
        }
    }
    assert_int_equal(weft_key_from_name("lEFT aLT"), SDL_SCANCODE_LALT);
}

#define SDL_TEST(test) cmocka_unit_test_setup_teardown(test, open_window, close_window)

int main(void) {
    const struct CMUnitTest tests[] = {
        SDL_TEST(drawing_ignores_and_keeps_the_hosts_view),
        SDL_TEST(a_new_renderer_draws_the_same_picture),
        SDL_TEST(the_pointer_is_right_under_a_logical_size),
        SDL_TEST(a_dense_display_doubles_the_picture_and_the_pointer),
        SDL_TEST(text_input_is_on_while_typing_and_then_as_the_host_had_it),
        SDL_TEST(a_hidden_cursor_shows_while_the_console_is_open),
        SDL_TEST(a_game_controller_works_the_overlay_once_its_sticks_are_clicked),
        cmocka_unit_test(keys_have_the_names_that_sdl_gives_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
