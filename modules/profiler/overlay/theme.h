// The overlay's colours, and how it writes figures.
#pragma once

#include "base/text.h"
#include "overlay/canvas.h"
#include "record/catalog.h"

// From 0xRRGGBB.
#define WEFT_RGB(rgb) (0xff000000u | ((rgb)&0xffu) << 16 | ((rgb)&0xff00u) | ((rgb) >> 16 & 0xffu))

#define WEFT_INK_PANEL WEFT_RGB(0x0f1219u)
#define WEFT_INK_BAR WEFT_RGB(0x181c27u) // the menu bar and pop-ups
#define WEFT_INK_RAISED WEFT_RGB(0x232938u)
#define WEFT_INK_HOVER WEFT_RGB(0x2f374bu)
#define WEFT_INK_LINE WEFT_RGB(0x2a3040u)
#define WEFT_INK_BORDER WEFT_RGB(0x434c63u)
#define WEFT_INK_FAINT WEFT_RGB(0x6f7990u)
#define WEFT_INK_MUTED WEFT_RGB(0x9aa4b8u)
#define WEFT_INK_TEXT WEFT_RGB(0xdce2eeu)
#define WEFT_INK_BRIGHT WEFT_RGB(0xffffffu)
#define WEFT_INK_ACCENT WEFT_RGB(0x5ec8ffu)
#define WEFT_INK_CHOSEN WEFT_RGB(0x214463u)
#define WEFT_INK_WARNING WEFT_RGB(0xf0c05au)
#define WEFT_INK_ERROR WEFT_RGB(0xf2735au)
#define WEFT_INK_CPU WEFT_RGB(0x5b8fc7u)
#define WEFT_INK_GPU WEFT_RGB(0x44bb99u)
#define WEFT_INK_IDLE WEFT_RGB(0x394154u)

static inline weft_color weft_with_alpha(weft_color color, unsigned alpha) {
    return (color & 0xffffffu) | alpha << 24;
}

// Opaque, and `percent` of the way from `from` to `to`.
static inline weft_color weft_mix(weft_color from, weft_color to, unsigned percent) {
    const uint32_t part = percent * 256 / 100, rest = 256 - part;
    const uint32_t red_blue = ((from & 0xff00ff) * rest + (to & 0xff00ff) * part) >> 8 & 0xff00ff;
    const uint32_t green = ((from & 0xff00) * rest + (to & 0xff00) * part) >> 8 & 0xff00;
    return 0xff000000u | red_blue | green;
}

// The program's own choice, or one that depends only on the channel and the name.
weft_color weft_source_color(const weft_source *source);
// The same from a palette of eight, `shift` places on: for telling lines in one graph apart.
weft_color weft_source_hue(const weft_source *source, unsigned shift);
// Dark or light, whichever reads better on `background`.
weft_color weft_ink_on(weft_color background);
// `within`, or a warning's colour past the reference time, or an error's past twice that.
weft_color weft_pace_color(int64_t ns, int64_t reference_ns, weft_color within);
// For a message's style.
weft_color weft_severity_color(uint32_t style);

// As weft_format_duration, with "µs".
weft_short_text weft_show_time(double ns);
// Without zeros at the end of the fraction: "20 ms", "2.5 µs".
weft_short_text weft_show_round_time(double ns);
// "1,234,567".
weft_short_text weft_show_count(uint64_t count);
// Whole numbers as counts, others to about three digits, in the unit of a plot's style.
weft_short_text weft_show_value(double value, uint32_t style);
// "1:02.345": a time since recording began.
weft_short_text weft_show_clock(int64_t ns);

typedef struct weft_line_text {
    char text[256];
} weft_line_text;

weft_line_text weft_show(const char *format, ...) WEFT_PRINTF_(1);
// "file.c:12", without folders; empty if the source has no file.
weft_line_text weft_show_place(const weft_source *source);

// The next of 1, 2, 5, 10, 20 and so on, at or above a positive value.
double weft_round_step(double value);
// The same among finer steps, for the top of a graph.
double weft_round_top(double value);
