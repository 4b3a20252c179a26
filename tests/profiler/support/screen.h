// An overlay on a make-believe screen, whose font lets a test read back what is drawn where.
#pragma once

#include "tests/profiler/support/scripted.h"

#include "overlay/settings.h"
#include "ui/canvas.h"

#define US ((int64_t)1000)
#define MS ((int64_t)1000000)

typedef struct test_screen {
    weft_overlay *overlay;
    int width, height; // 1280 by 720 at first
    float scale;
    unsigned modifiers;
    const weft_quad *quads;
    size_t count;
    size_t font_calls;
} test_screen;
extern test_screen screen;

// Makes the overlay, shown, in a session that is running. Hitches give no notice to cover it.
void screen_open(void);
// As cmocka fixtures, with a scripted session around the overlay.
int screen_setup(void **state);
int screen_teardown(void **state);
#define SCREEN_TEST(test) cmocka_unit_test_setup_teardown(test, screen_setup, screen_teardown)

// A second passes with each draw, so figures are fresh and animations are over. It fails the test
// if a quad is empty or reaches off the screen.
void draw(void);
void draw_after(float seconds);

// These fail the test if the overlay refuses.
void set(const char *setting, const char *value);
weft_setting_value get(const char *setting);

// Each returns whether the overlay used the press, and then draws.
bool point(int x, int y);
bool click(int x, int y, int button);
bool click_text(const char *text);
bool drag(int x0, int y0, int x1, int y1, int button);
bool wheel(int x, int y, float notches);
bool press(int key);
bool type(const char *text);

// Where the text is first drawn inside `area`. The rectangle is zero if it is not.
weft_rect text_in(weft_rect area, const char *text);
bool shows(const char *text);
// Fails the test unless it is drawn.
weft_rect text_at(const char *text);
// All that is written on the same line as the text, from left to right, with single spaces.
const char *line_of(const char *text);
// The topmost solid quad at a pixel, or a zeroed one.
weft_quad solid_at(int x, int y);
// Fails the test if two characters that are not behind a pop-up share a place.
void assert_no_text_overlaps(void);

// Records a zone, named "channel/name", on the calling thread.
weft_zone begin_at(int64_t ns, const char *zone);
void end_at(int64_t ns, weft_zone zone);
void zone_between(int64_t begin, int64_t end, const char *zone);
void frame_at(int64_t ns);
