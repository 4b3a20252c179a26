// The font's glyphs fill their cells, and carry their character in both u coordinates.
#include "tests/profiler/support/screen.h"

#include "base/text.h"
#include "ui/theme.h"

#include <stdio.h>
#include <stdlib.h>

test_screen screen;

static void measure_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    screen.font_calls++;
    *width = (pixel_size * 6 + 5) / 10;
    *height = (pixel_size * 132 + 50) / 100;
}

static weft_quad make_glyph(void *context, uint32_t character, int pixel_size) {
    int width, height;
    measure_cell(context, pixel_size, &width, &height);
    return (weft_quad){
        .x1 = (float)width, .y1 = (float)height, .u0 = (float)character, .u1 = (float)character};
}

void screen_open(void) {
    screen = (test_screen){.overlay = weft_overlay_create(), .width = 1280, .height = 720};
    assert_non_null(screen.overlay);
    weft_overlay_toggle(screen.overlay);
    set("hitch_notices", "false");
}

int screen_setup(void **state) {
    scripted_setup(state);
    weft_thread_name("Main");
    screen_open();
    return 0;
}

int screen_teardown(void **state) {
    weft_overlay_destroy(screen.overlay);
    screen.overlay = NULL;
    return scripted_teardown(state);
}

void draw_after(float seconds) {
    static const weft_font font = {.cell = measure_cell, .glyph = make_glyph};
    const weft_screen size = {screen.width, screen.height, screen.scale, seconds, &font};
    screen.count = weft_overlay_draw(screen.overlay, &size, &screen.quads);
    for (const weft_quad *quad = screen.quads; quad && quad < screen.quads + screen.count; quad++) {
        if (!(quad->x0 >= 0 && quad->x0 < quad->x1 && quad->x1 <= (float)screen.width &&
              quad->y0 >= 0 && quad->y0 < quad->y1 && quad->y1 <= (float)screen.height)) {
            fail_msg("a quad from %g,%g to %g,%g on a screen of %dx%d", quad->x0, quad->y0,
                     quad->x1, quad->y1, screen.width, screen.height);
        }
    }
}

void draw(void) {
    draw_after(1);
}

void set(const char *setting, const char *value) {
    if (weft_overlay_set(screen.overlay, setting, value) != 0) {
        fail_msg("%s", weft_last_error());
    }
}

weft_setting_value get(const char *setting) {
    assert_non_null(weft_setting_find(setting));
    return weft_overlay_get_value(screen.overlay, weft_setting_find(setting));
}

static bool send(weft_input input) {
    input.modifiers = screen.modifiers;
    return weft_overlay_input(screen.overlay, &input);
}

static bool send_pointer(weft_input_kind kind, int x, int y, int button) {
    return send((weft_input){.kind = kind, .x = (float)x, .y = (float)y, .button = button});
}

// Twice, as what is lit up follows what was hovered in the draw before.
static bool then_draw(bool used) {
    draw();
    draw();
    return used;
}

bool point(int x, int y) {
    return then_draw(send_pointer(WEFT_INPUT_MOUSE_MOVE, x, y, 0));
}

bool drag(int x0, int y0, int x1, int y1, int button) {
    const bool used = send_pointer(WEFT_INPUT_MOUSE_DOWN, x0, y0, button);
    send_pointer(WEFT_INPUT_MOUSE_MOVE, x1, y1, 0);
    assert_int_equal(send_pointer(WEFT_INPUT_MOUSE_UP, x1, y1, button), used);
    return then_draw(used);
}

bool click(int x, int y, int button) {
    return drag(x, y, x, y, button);
}

bool click_text(const char *text) {
    const weft_rect rect = text_at(text);
    return click((rect.x0 + rect.x1) / 2, (rect.y0 + rect.y1) / 2, WEFT_MOUSE_LEFT);
}

bool wheel(int x, int y, float notches) {
    return then_draw(send(
        (weft_input){.kind = WEFT_INPUT_WHEEL, .x = (float)x, .y = (float)y, .wheel_y = notches}));
}

bool press(int key) {
    const bool used = send((weft_input){.kind = WEFT_INPUT_KEY_DOWN, .key = key});
    send((weft_input){.kind = WEFT_INPUT_KEY_UP, .key = key});
    return then_draw(used);
}

bool type(const char *text) {
    return then_draw(send((weft_input){.kind = WEFT_INPUT_TEXT, .text = text}));
}

static weft_rect rect_of(const weft_quad *quad) {
    return (weft_rect){(int)quad->x0, (int)quad->y0, (int)quad->x1, (int)quad->y1};
}

weft_rect text_in(weft_rect area, const char *text) {
    const char *end = text + strlen(text);
    for (size_t first = 0; first < screen.count; first++) {
        weft_rect found = rect_of(&screen.quads[first]);
        found.x1 = found.x0;
        bool same = weft_rect_has(area, found.x0, found.y0);
        const char *next = text;
        for (size_t i = first; same && next < end; i++) {
            same = i < screen.count && (uint32_t)screen.quads[i].u0 == weft_text_next(&next, end) &&
                   (int)screen.quads[i].x0 == found.x1;
            found.x1 = same ? (int)screen.quads[i].x1 : 0;
        }
        if (same) {
            return found;
        }
    }
    return (weft_rect){0};
}

bool shows(const char *text) {
    return text_in((weft_rect){0, 0, screen.width, screen.height}, text).x1 != 0;
}

weft_rect text_at(const char *text) {
    if (!shows(text)) {
        fail_msg("\"%s\" is not on the screen", text);
    }
    return text_in((weft_rect){0, 0, screen.width, screen.height}, text);
}

// Only pop-ups are drawn over text, and they are opaque.
static bool is_behind_popup(size_t index) {
    const weft_rect glyph = rect_of(&screen.quads[index]);
    for (size_t i = index + 1; i < screen.count; i++) {
        if (screen.quads[i].u0 == 0 && screen.quads[i].color == WEFT_INK_BAR) {
            const weft_rect common = weft_rect_within(glyph, rect_of(&screen.quads[i]));
            if (common.x0 < common.x1 && common.y0 < common.y1) {
                return true;
            }
        }
    }
    return false;
}

static int compare_left_edges(const void *a, const void *b) {
    return (int)(((const weft_quad *)a)->x0 - ((const weft_quad *)b)->x0);
}

static size_t put_utf8(char *out, uint32_t character) {
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0};
    const size_t length = character < 0x80 ? 1 : character < 0x800 ? 2 : 3;
    for (size_t i = length - 1; i; i--, character >>= 6) {
        out[i] = (char)(0x80 | (character & 0x3f));
    }
    *out = (char)(leads[length] | character);
    return length;
}

const char *line_of(const char *text) {
    static weft_quad glyphs[512];
    static char line[4 * WEFT_COUNT_OF(glyphs) + 1];
    const int y = text_at(text).y0;
    size_t count = 0, length = 0;
    for (size_t i = 0; i < screen.count && count < WEFT_COUNT_OF(glyphs); i++) {
        if (screen.quads[i].u0 > ' ' && (int)screen.quads[i].y0 == y && !is_behind_popup(i)) {
            glyphs[count++] = screen.quads[i];
        }
    }
    qsort(glyphs, count, sizeof *glyphs, compare_left_edges);
    for (size_t i = 0; i < count; i++) {
        if (i && glyphs[i].x0 > glyphs[i - 1].x1) {
            line[length++] = ' ';
        }
        length += put_utf8(line + length, (uint32_t)glyphs[i].u0);
    }
    line[length] = 0;
    return line;
}

weft_quad solid_at(int x, int y) {
    for (size_t i = screen.count; i--;) {
        if (screen.quads[i].u0 == 0 && weft_rect_has(rect_of(&screen.quads[i]), x, y)) {
            return screen.quads[i];
        }
    }
    return (weft_quad){0};
}

void assert_no_text_overlaps(void) {
    for (size_t i = 0; i < screen.count; i++) {
        const weft_quad *a = &screen.quads[i];
        for (const weft_quad *b = a + 1; a->u0 > ' ' && b < screen.quads + screen.count; b++) {
            if (b->u0 > ' ' && a->x0 < b->x1 && b->x0 < a->x1 && a->y0 < b->y1 && b->y0 < a->y1 &&
                !is_behind_popup(i)) {
                fail_msg("U+%04X and U+%04X overlap at %g,%g in %s on a screen of %dx%d",
                         (unsigned)a->u0, (unsigned)b->u0, b->x0, b->y0, get("view").text,
                         screen.width, screen.height);
            }
        }
    }
}

weft_zone begin_at(int64_t ns, const char *zone) {
    char channel[64];
    const int length = (int)strcspn(zone, "/");
    snprintf(channel, sizeof channel, "%.*s", length, zone);
    at(ns);
    return weft_zone_begin(
        &(weft_source){channel, zone + length + 1, "src/scene.c", "play", 42, 0});
}

void end_at(int64_t ns, weft_zone zone) {
    at(ns);
    weft_zone_end(zone);
}

void zone_between(int64_t begin, int64_t end, const char *zone) {
    end_at(end, begin_at(begin, zone));
}

void frame_at(int64_t ns) {
    at(ns);
    weft_frame();
}
