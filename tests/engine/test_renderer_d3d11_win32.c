// The Direct3D 11 renderer, on what the game's own frames do not reach.
#include "tests/engine/support/support.h"

#include "engine/core/thread.h"
#include "engine/render/renderer.h"

#define RED RENDER_RGBA(255, 0, 0, 255)
#define BLUE RENDER_RGBA(0, 0, 255, 255)

static window *hidden;
static renderer *drawer;

static int setup(void **state) {
    (void)state;
    error_message error;
    hidden = window_open(&(window_config){"test", 64, 64, true, .api = WINDOW_NATIVE}, &error);
    drawer = renderer_create(&(renderer_config){RENDERER_D3D11, .window = hidden}, &error);
    return !drawer;
}

static int teardown(void **state) {
    (void)state;
    renderer_destroy(drawer);
    window_close(hidden);
    return 0;
}

// The top left quarter is `color`, drawn after `filler` empty quads, and the rest is blue.
static void draw_frame(int width, int height, render_color color, int filler, bool with_thumbnail) {
    render_commands commands = {.name = "corner"};
    for (int i = 0; i < filler; i++)
        render_rectangle(&commands, 0, 0, 0, 0, RENDER_WHITE);
    render_rectangle(&commands, 0, 0, (float)width / 2, (float)height / 2, color);
    renderer_begin_frame(drawer, width, height);
    renderer_submit(drawer, &(render_pass){"pass", .clear = true, .clear_color = BLUE,
                                           .buffers = &commands, .buffer_count = 1});
    if (with_thumbnail)
        renderer_start_thumbnail(drawer, color);
    renderer_end_frame(drawer);
    renderer_present(drawer);
    render_commands_free(&commands);
}

static void assert_thumbnail(render_color color) {
    render_thumbnail taken;
    for (double deadline = thread_now() + 60; !renderer_take_thumbnail(drawer, &taken);) {
        assert_true(thread_now() < deadline);
        thread_sleep(0.001);
    }
    assert_int_equal(taken.pixels[0], color);
    assert_int_equal(taken.pixels[taken.width - 1], BLUE);
    assert_int_equal(taken.pixels[(taken.height - 1) * taken.width], BLUE);
}

static void thumbnails_are_upright_and_of_their_own_frames_across_a_resize(void **state) {
    (void)state;
    draw_frame(800, 450, RED, 0, true);
    draw_frame(333, 700, RENDER_WHITE, 0, true);
    assert_thumbnail(RED);
    assert_thumbnail(RENDER_WHITE);
}

static void the_vertex_ring_wraps_and_grows(void **state) {
    (void)state;
    const int fillers[] = {30000, 30000, 30000, 200000, 0};
    for (int i = 0; i < COUNT_OF(fillers); i++) {
        draw_frame(64, 64, RENDER_RGBA(255, i, 0, 255), fillers[i], true);
        assert_thumbnail(RENDER_RGBA(255, i, 0, 255));
    }
}

static void a_failed_call_is_logged_once_and_closes_the_window(void **state) {
    (void)state;
    capture_log();
    for (int frame = 0; frame < 3; frame++)
        draw_frame(1 << 20, 1 << 20, RED, 0, true);
    const char *found = strstr(captured_log(), "Direct3D 11 cannot resize the window");
    assert_true(found && !strstr(found + 1, "Direct3D"));
    assert_true(window_close_requested(hidden));
}

#define DRAWING_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(thumbnails_are_upright_and_of_their_own_frames_across_a_resize),
        DRAWING_TEST(the_vertex_ring_wraps_and_grows),
        DRAWING_TEST(a_failed_call_is_logged_once_and_closes_the_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
