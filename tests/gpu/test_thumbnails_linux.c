// The engine's renderers with frames in flight, seen through their thumbnails. test_renderers.sh
// runs this again under Vulkan's validation.
#include "tests/gpu/support/evidence.h"

#include "engine/core/thread.h"
#include "engine/render/renderer.h"

enum { FRAMES = 40 };

static render_color color_of(uint64_t frame) {
    return RENDER_RGBA(6 * frame, 255 - 6 * frame, 77, 255);
}

// The top half takes the frame's colour from a texture that is gone before the GPU has used it.
static void draw_frame(renderer *drawer, render_commands *commands, uint64_t frame, int width) {
    const render_color color = color_of(frame);
    renderer_begin_frame(drawer, width, 360);
    const render_texture texture = renderer_create_texture(
        drawer, &(render_texture_config){.width = 1, .height = 1, .pixels = &color});
    render_commands_reset(commands);
    render_set_material(commands, &(render_material){.textures = {texture}});
    for (int i = frame == 20 ? 70000 : 0; i > 0; i--) {
        render_rectangle(commands, 0, 0, 1, 1, RENDER_WHITE); // every buffer has to grow
    }
    render_rectangle(commands, 0, 0, (float)width, 180, RENDER_WHITE);
    renderer_submit(drawer, &(render_pass){"scene", .clear = true, .clear_color = RENDER_WHITE,
                                           .buffers = commands, .buffer_count = 1});
    renderer_destroy_texture(drawer, texture);
    renderer_start_thumbnail(drawer, frame);
    renderer_end_frame(drawer);
    renderer_present(drawer);
}

static int take_thumbnails(renderer *drawer, uint64_t *latest) {
    int count = 0;
    for (render_thumbnail taken; renderer_take_thumbnail(drawer, &taken); count++) {
        assert_int_equal(taken.width, 320);
        assert_int_equal(taken.height, taken.tag < FRAMES / 2 ? 180 : 240);
        assert_int_equal(taken.pixels[319] & 0xffffff, color_of(taken.tag) & 0xffffff);
        assert_int_equal(taken.pixels[(taken.height - 1) * 320] & 0xffffff, 0xffffff);
        *latest = taken.tag;
    }
    return count;
}

static void check_thumbnails(renderer_kind kind, window_api api) {
    error_message error;
    window *window = window_open(&(window_config){"test", 640, 360, true, .api = api}, &error);
    renderer *drawer =
        window ? renderer_create(&(renderer_config){kind, .window = window}, &error) : NULL;
    if (!drawer) {
        fail_msg("%s", error.text);
    }
    render_commands commands = {.name = "quads"};
    uint64_t latest = 0;
    int count = 0;
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        while (frame - (uint64_t)count == RENDER_THUMBNAILS) {
            count += take_thumbnails(drawer, &latest);
        }
        draw_frame(drawer, &commands, frame, frame < FRAMES / 2 ? 640 : 480);
    }
    for (const double deadline = thread_now() + 60; count < FRAMES; thread_sleep(0.001)) {
        assert_true(thread_now() < deadline);
        count += take_thumbnails(drawer, &latest);
    }
    assert_int_equal(latest, FRAMES - 1);
    // With none taken, the later ones are skipped rather than waited for.
    for (uint64_t frame = FRAMES - 10; frame < FRAMES; frame++) {
        draw_frame(drawer, &commands, frame, 480);
    }
    assert_in_range(take_thumbnails(drawer, &latest), 1, RENDER_THUMBNAILS);
    assert_in_range(latest, FRAMES - 10, FRAMES - 10 + RENDER_THUMBNAILS - 1);
    render_commands_free(&commands);
    renderer_destroy(drawer);
    window_close(window);
}

static void each_opengl_thumbnail_is_of_its_own_frame(void **state) {
    (void)state;
    check_thumbnails(RENDERER_GL, WINDOW_GL);
}

static void each_vulkan_thumbnail_is_of_its_own_frame(void **state) {
    (void)state;
    check_thumbnails(RENDERER_VULKAN, WINDOW_NATIVE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_opengl_thumbnail_is_of_its_own_frame),
        cmocka_unit_test(each_vulkan_thumbnail_is_of_its_own_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
