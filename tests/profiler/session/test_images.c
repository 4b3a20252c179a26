// Frame images: what they look like once kept, where they go with their frame, and their budget.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"

#include "capture/capture_writer.h"
#include "history/thumbnail.h"
#include "session/session.h"

#include <weft/capture.h>

#include <stdlib.h>

// Each survives 5, 6 and 5 bits as it is.
#define RED 0xff0000ffu
#define GREEN 0xff00ff00u
#define BLUE 0xffff0000u
#define MAGENTA 0xffff00ffu

static uint32_t pixels[360][640];
static weft_snapshot snapshot;
static int64_t now;

static void paint(uint32_t top_left, uint32_t rest) {
    for (int y = 0; y < 360; y++) {
        for (int x = 0; x < 640; x++) {
            pixels[y][x] = x < 320 && y < 176 ? top_left : rest;
        }
    }
}

static void add(uint64_t frame, uint32_t color) {
    uint32_t small[90][160];
    for (int i = 0; i < 90 * 160; i++) {
        small[i / 160][i % 160] = color;
    }
    assert_int_equal(weft_image_add(&(weft_image){frame, small, .width = 160, .height = 90}), 0);
}

static void play(int frames, int64_t ns) {
    for (now = weft_session_now(weft_session_hold()), weft_session_let_go(); frames; frames--) {
        zone_between(now, now + ns, "game/update");
        frame_at(now += ns);
    }
}

static const weft_thumbnail *image_of(weft_history *history, uint64_t frame) {
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){.first_frame = frame}));
    const weft_frame_info *info = weft_snapshot_frame(&snapshot, frame);
    return info ? info->image : NULL;
}

static uint32_t pixel_of(const weft_thumbnail *image, uint32_t x, uint32_t y) {
    uint32_t row[WEFT_THUMBNAIL_SIDE];
    weft_thumbnail_read_row(image, y, row);
    return row[x];
}

// 0 if the frame has no image.
static uint32_t color_of(weft_history *history, uint64_t frame) {
    const weft_thumbnail *image = image_of(history, frame);
    const uint32_t color = image ? pixel_of(image, 0, 0) : 0;
    weft_snapshot_release(&snapshot);
    return color;
}

static void images_are_wanted_only_when_asked_for(void **state) {
    (void)state;
    uint64_t wanted = 0, frame = 0;
    for (unsigned i = 0; i < 12; i++) {
        weft_image_set_interval(i < 2 ? 0 : i < 10 ? 3 : 1);
        wanted |= weft_image_is_wanted(&frame) ? (uint64_t)1 << frame : 0;
        play(1, MS);
    }
    assert_int_equal(wanted, 1 << 3 | 1 << 6 | 1 << 9 | 1 << 10 | 1 << 11);
}

static void an_image_is_shrunk_whichever_way_its_pixels_lie(void **state) {
    (void)state;
    play(3, MS);
    paint(RED, GREEN);
    weft_image_add(&(weft_image){0, pixels, .width = 640, .height = 360});
    weft_image_add(
        &(weft_image){1, pixels[359], 640, 360, -(ptrdiff_t)sizeof *pixels, .bgra = true});
    weft_image_add(&(weft_image){2, &pixels[173][317], 7, 5, .stride = sizeof *pixels});
    const weft_thumbnail *image = image_of(live_history(), 0);
    assert_true(image->width == 160 && image->height == 90);
    assert_true(pixel_of(image, 79, 43) == RED && pixel_of(image, 80, 43) == GREEN);
    assert_true(pixel_of(image, 79, 44) == GREEN && pixel_of(image, 159, 89) == GREEN);
    image = image_of(live_history(), 1);
    assert_true(pixel_of(image, 0, 45) == GREEN && pixel_of(image, 0, 46) == BLUE);
    image = image_of(live_history(), 2);
    assert_true(image->width == 7 && image->height == 5);
    assert_true(pixel_of(image, 2, 2) == RED && pixel_of(image, 3, 2) == GREEN);
    assert_int_equal(pixel_of(image, 6, 4), GREEN);
    assert_int_equal(snapshot.gpu_blocks.count, 0);
    assert_int_equal(snapshot.frames.items[0].gpu_state, WEFT_GPU_NONE);
    weft_snapshot_release(&snapshot);
}

static void gradients_and_fine_detail_come_out_close(void **state) {
    (void)state;
    play(1, MS);
    for (uint32_t y = 0; y < 360; y++) {
        for (uint32_t x = 0; x < 640; x++) {
            pixels[y][x] = x / 4 | y / 4 * 2 << 8 | (x + y) % 2 * 200 << 16;
        }
    }
    weft_image_add(&(weft_image){0, pixels, .width = 640, .height = 360});
    const weft_thumbnail *image = image_of(live_history(), 0);
    for (int i = 0; i < 160 * 90; i++) {
        const int x = i % 160, y = i / 160, expected[] = {x, 2 * y, 100};
        for (int channel = 0; channel < 3; channel++) {
            const int got = (int)(pixel_of(image, (uint32_t)x, (uint32_t)y) >> 8 * channel & 255);
            assert_in_range(abs(got - expected[channel]), 0, 7);
        }
    }
    weft_snapshot_release(&snapshot);
}

// Red and blue, and their mixtures by thirds; then the same two in the order that has black.
static void tiles_are_read_as_bc1_says(void **state) {
    (void)state;
    const uint8_t tiles[] = {0x00, 0xf8, 0x1f, 0x00, 0, 0xe4, 0, 0,
                             0x1f, 0x00, 0x00, 0xf8, 0, 0xe4, 0, 0};
    const uint32_t expected[] = {RED,  BLUE, 0xff5500aa, 0xffaa0055,
                                 BLUE, RED,  0xff7f007f, 0xff000000};
    play(1, MS);
    assert_true(weft_thumbnail_store(live_history(), 0, 8, 2, tiles));
    uint32_t row[8];
    weft_thumbnail_read_row(image_of(live_history(), 0), 1, row);
    assert_memory_equal(row, expected, sizeof row);
    weft_snapshot_release(&snapshot);
}

static void images_leave_with_their_frames_and_a_hitch_keeps_its_own(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    for (uint64_t frame = 0; frame < 2000; frame++) {
        play(1, frame == 100 ? 80 * MS : 10 * MS);
        if (frame >= 5) {
            add(frame - 5, frame - 5 == 100 ? MAGENTA : GREEN);
        }
    }
    assert_in_range(heap.peak_bytes, 3 << 20, 4 << 20);
    assert_int_equal(status_now().zones_dropped, 0);
    assert_int_equal(color_of(live_history(), 100), 0);
    assert_int_equal(color_of(live_history(), 1900), GREEN);
    weft_excerpt *copy = weft_keeper_excerpt(&weft_session_hold()->keeper, 100);
    weft_session_let_go();
    assert_int_equal(color_of(&copy->history, 100), MAGENTA);
    assert_int_equal(color_of(&copy->history, 99), GREEN);
    weft_excerpt_release(copy);
}

static void captures_and_streams_hold_them(void **state) {
    (void)state;
    assert_int_equal(weft_capture_stream_start(scratch("stream.weft")), 0);
    for (uint64_t frame = 0; frame < 400; frame++) {
        play(1, MS);
        if (frame != 7) {
            add(frame, frame % 2 ? RED : BLUE);
        }
    }
    add(3, GREEN);
    assert_int_equal(weft_capture_stream_stop(), 0);
    weft_capture *both[] = {save_and_open(), open_capture(scratch("stream.weft"))};
    for (int i = 0; i < 2; i++) {
        for (uint64_t frame = 0; frame < 400; frame++) {
            assert_int_equal(color_of(&both[i]->history, frame), frame == 7   ? 0
                                                                 : frame == 3 ? GREEN
                                                                 : frame % 2  ? RED
                                                                              : BLUE);
        }
        weft_capture_close(both[i]);
    }
}

static void a_capture_with_a_bad_image_is_refused(void **state) {
    (void)state;
    static const struct {
        uint64_t width, height;
        size_t bytes;
    } cases[] = {{0, 4, 0}, {161, 4, 328}, {8, 4, 15}};
    weft_history *history = live_history();
    for (size_t i = 0; i < WEFT_COUNT_OF(cases); i++) {
        static weft_capture_writer writer;
        weft_buffer record = {.memory = history->memory};
        weft_put_number(&record, 0);
        weft_put_number(&record, cases[i].width);
        weft_put_number(&record, cases[i].height);
        weft_buffer_append(&record, pixels, cases[i].bytes);
        assert_true(weft_capture_writer_open(&writer, history->memory, history, scratch("bad.weft"),
                                             WEFT_FILE_CAPTURE) &&
                    weft_capture_write_chunk(&writer, WEFT_CHUNK_IMAGES, &record, 1) &&
                    weft_capture_writer_finish(&writer, &(weft_capture_ending){0}));
        weft_capture_writer_close(&writer);
        weft_buffer_release(&record);
        assert_refused(scratch("bad.weft"), "an image is not valid");
    }
}

static void assert_not_added(weft_image image, const char *cause) {
    assert_int_equal(weft_image_add(&image), -1);
    assert_last_error_has(cause);
}

static void a_bad_image_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_not_added((weft_image){.width = 4, .height = 4}, "needs pixels");
    assert_not_added((weft_image){0, pixels, .width = 4}, "is 4 by 0");
    assert_not_added((weft_image){0, pixels, .width = 16385, .height = 1}, "from 1 to 16384");
    assert_not_added((weft_image){0, pixels, 4, 4, .stride = -4}, "rows, of 16 bytes");
    assert_not_added((weft_image){1, pixels, .width = 4, .height = 4}, "frame 1 has not begun");
    heap.fail_from = 1;
    heap.fail_to = SIZE_MAX;
    assert_not_added((weft_image){0, pixels, .width = 4, .height = 4}, "out of memory");
    heap.fail_from = heap.fail_to = 0;
    weft_shutdown();
    assert_not_added((weft_image){0, pixels, .width = 4, .height = 4}, "not running");
    assert_false(weft_image_is_wanted(NULL));
}

static int area_in(uint32_t color) {
    float area = 0;
    for (const weft_quad *quad = screen.quads; quad < screen.quads + screen.count; quad++) {
        area += quad->color == color ? (quad->x1 - quad->x0) * (quad->y1 - quad->y0) : 0;
    }
    return (int)area;
}

// Moves along the strip from its newest end.
static void hover_frame(const char *title) {
    const int y = 45;
    for (int x = screen.width - 1; x >= 0 && !shows(title); x--) {
        point(x, y);
    }
    assert_true(shows(title));
}

static void the_strip_and_the_hitches_show_them_on_hovering(void **state) {
    (void)state;
    for (uint64_t frame = 0; frame < 60; frame++) {
        play(1, frame == 30 ? 80 * MS : 10 * MS);
        if (frame <= 50) {
            add(frame, frame == 30 ? MAGENTA : frame == 50 ? BLUE : GREEN);
        }
    }
    set("view", "timeline");
    draw();
    hover_frame("Frame 55");
    assert_int_equal(area_in(BLUE), 320 * 180);
    assert_true(shows("of frame 50"));
    hover_frame("Frame 30");
    assert_int_equal(area_in(MAGENTA), 320 * 180);
    assert_false(shows("of frame"));

    set("view", "hitches");
    point(0, screen.height - 1);
    assert_int_equal(area_in(MAGENTA), 0);
    point(text_at("Frame 30").x0, text_at("Frame 30").y0 + 4);
    assert_int_equal(area_in(MAGENTA), 320 * 180);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(images_are_wanted_only_when_asked_for),
        SCRIPTED_TEST(an_image_is_shrunk_whichever_way_its_pixels_lie),
        SCRIPTED_TEST(gradients_and_fine_detail_come_out_close),
        SCRIPTED_TEST(tiles_are_read_as_bc1_says),
        SCRIPTED_TEST_OWN_START(images_leave_with_their_frames_and_a_hitch_keeps_its_own),
        SCRIPTED_TEST(captures_and_streams_hold_them),
        SCRIPTED_TEST(a_capture_with_a_bad_image_is_refused),
        SCRIPTED_TEST(a_bad_image_is_refused_with_its_cause),
        SCREEN_TEST(the_strip_and_the_hitches_show_them_on_hovering),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
