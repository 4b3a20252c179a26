// Batching, the glyph atlas and the renderer, on the null back end.
#include "tests/engine/support/support.h"

#include "engine/render/renderer.h"

#include <stb/stb_image.h>
#include <stdio.h>

static char events[512];

static void note_event(void *context, const render_event *event) {
    (void)context;
    size_t length = strlen(events);
    bool begins = event->kind == RENDER_FRAME_BEGIN || event->kind == RENDER_PASS_BEGIN ||
                  event->kind == RENDER_COMMANDS_BEGIN;
    if (begins)
        snprintf(events + length, sizeof events - length, "%s(", event->name);
    else
        snprintf(events + length, sizeof events - length, ")%d/%d ", event->draw_calls,
                 event->triangles);
}

static int start(void **state) {
    error_message error;
    events[0] = '\0';
    *state =
        renderer_create(&(renderer_config){.kind = RENDERER_NULL, .listener = note_event}, &error);
    return *state ? 0 : -1;
}

static int stop(void **state) {
    renderer_destroy(*state);
    return 0;
}

static void solid_quads_and_text_of_any_size_share_one_batch(void **state) {
    render_commands commands = {.name = "mixed"};
    for (int size = 10; size < 20; size++) {
        render_rectangle(&commands, 0, 0, 5, 5, RENDER_WHITE);
        font_draw(renderer_get_font(*state), &commands, 0, 0, size, RENDER_WHITE, "a é", -1);
    }
    assert_int_equal(commands.batch_count, 1);
    assert_int_equal(commands.quad_count, 30);
    render_commands_free(&commands);
}

static void events_nest_and_count_what_was_drawn(void **state) {
    render_commands buffers[] = {{.name = "two"}, {.name = "empty"}, {.name = "one"}};
    render_rectangle(&buffers[0], 0, 0, 1, 1, RENDER_WHITE);
    render_set_material(&buffers[0], &(render_material){.blend = RENDER_BLEND_ADD});
    render_rectangle(&buffers[0], 0, 0, 1, 1, RENDER_WHITE);
    render_set_material(&buffers[0], &(render_material){.blend = RENDER_BLEND_ADD});
    render_rectangle(&buffers[0], 0, 0, 1, 1, RENDER_WHITE);
    render_rectangle(&buffers[2], 0, 0, 1, 1, RENDER_WHITE);
    renderer_begin_frame(*state, 8, 8);
    renderer_submit(*state, &(render_pass){"first", .buffers = buffers, .buffer_count = 3});
    renderer_submit(*state, &(render_pass){"second", .buffers = &buffers[2], .buffer_count = 1});
    renderer_end_frame(*state);
    assert_string_equal(events, "frame(first(two()2/6 one()1/2 )3/8 second(one()1/2 )1/2 )4/10 ");
    for (int i = 0; i < COUNT_OF(buffers); i++)
        render_commands_free(&buffers[i]);
}

static void a_glyph_is_rasterised_once_and_lies_in_its_cell(void **state) {
    font *font = renderer_get_font(*state);
    assert_int_equal(weft_atlas_take_changes(font).pixels[0], RENDER_WHITE);
    weft_quad glyph = weft_atlas_get_glyph(font, 'H', 20);
    weft_atlas_cell cell = font_get_cell(font, 20);
    assert_int_equal(cell.width, 12); // the font's advance is 0.6 em
    assert_true(glyph.x0 >= 0 && glyph.x1 <= (float)cell.width && glyph.y0 > 0);
    assert_int_equal((int)glyph.y1, cell.baseline);
    assert_int_equal(weft_atlas_take_changes(font).count, (int)(glyph.y1 - glyph.y0));
    assert_true(weft_atlas_get_glyph(font, 'H', 20).u0 == glyph.u0);
    assert_int_equal(weft_atlas_take_changes(font).count, 0);
}

// The dots of one digit of a glyph that stands for a missing one, as an octal digit for each row.
static unsigned dots_of_digit(font *font, weft_quad glyph, int column, int row) {
    const uint32_t *pixels = weft_atlas_get_used(font).pixels;
    int left = (int)(glyph.u0 * WEFT_ATLAS_SIZE) + 8 * column;
    int top = (int)(glyph.v0 * WEFT_ATLAS_SIZE) + 2 + 6 * row;
    unsigned dots = 0;
    for (int i = 0; i < 15; i++)
        dots = dots << 1 | pixels[(top + i / 3) * WEFT_ATLAS_SIZE + left + i % 3 * 2] >> 31;
    return dots;
}

static void a_character_that_the_font_lacks_shows_its_code(void **state) {
    font *font = renderer_get_font(*state);
    weft_quad glyph = weft_atlas_get_glyph(font, 0x7406, 13);
    assert_int_equal((int)(glyph.x1 - glyph.x0), 2 * font_get_cell(font, 13).width);
    assert_int_equal(dots_of_digit(font, glyph, 0, 0), 071122); // 7
    assert_int_equal(dots_of_digit(font, glyph, 1, 0), 055711); // 4
    assert_int_equal(dots_of_digit(font, glyph, 0, 1), 075557); // 0
    assert_int_equal(dots_of_digit(font, glyph, 1, 1), 074757); // 6
    glyph = weft_atlas_get_glyph(font, 0xfe0f, 13);             // a variation selector
    assert_false(glyph.x1 > glyph.x0);
}

static void a_full_atlas_gives_boxes_and_is_emptied_for_the_next_frame(void **state) {
    font *font = renderer_get_font(*state);
    for (int size = WEFT_LARGEST_TEXT; size > WEFT_LARGEST_TEXT - 8; size--) {
        for (uint32_t letter = '!'; letter <= '~'; letter++)
            weft_atlas_get_glyph(font, letter, size);
    }
    weft_quad box = weft_atlas_get_glyph(font, 'W', 110);
    assert_true(box.x1 > box.x0 && box.u1 == 0);
    renderer_begin_frame(*state, 8, 8);
    assert_int_equal(weft_atlas_for_overlay(font).version, 1);
    assert_true(weft_atlas_get_glyph(font, 'W', 110).u1 > 0);
}

static void textures_run_out_with_an_error_and_are_reused(void **state) {
    render_texture_config config = {.width = 1, .height = 1};
    for (int i = 1; i < RENDER_MAX_TEXTURES; i++) // the atlas has one
        assert_int_not_equal(renderer_create_texture(*state, &config).id, 0);
    capture_log();
    assert_int_equal(renderer_create_texture(*state, &config).id, 0);
    assert_contains(captured_log(), "all 64 are in use");
    renderer_destroy_texture(*state, (render_texture){9});
    assert_int_equal(renderer_create_texture(*state, &config).id, 9);
}

static void a_screenshot_holds_the_window(void **state) {
    renderer_begin_frame(*state, 3, 2);
    renderer_submit(
        *state, &(render_pass){"clear", .clear = true, .clear_color = RENDER_RGBA(10, 20, 30, 0)});
    renderer_end_frame(*state);
    error_message error;
    assert_true(renderer_save_screenshot(*state, scratch_path("shot.png"), &error));
    int width, height, channels;
    unsigned char *pixels = stbi_load(scratch_path("shot.png"), &width, &height, &channels, 0);
    assert_true(width == 3 && height == 2 && channels == 3);
    assert_memory_equal(pixels + 15, "\x0A\x14\x1E", 3);
    stbi_image_free(pixels);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(solid_quads_and_text_of_any_size_share_one_batch),
        TEST(events_nest_and_count_what_was_drawn),
        TEST(a_glyph_is_rasterised_once_and_lies_in_its_cell),
        TEST(a_character_that_the_font_lacks_shows_its_code),
        TEST(a_full_atlas_gives_boxes_and_is_emptied_for_the_next_frame),
        TEST(textures_run_out_with_an_error_and_are_reused),
        TEST(a_screenshot_holds_the_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
