// Colours, and those of zones, plots and messages, which are the same wherever they are drawn.
#pragma once

#include <weft/weft.h>

// As in weft_quad: red is the lowest byte, and alpha the highest.
typedef uint32_t weft_color;

// From 0xRRGGBB.
#define WEFT_RGB(rgb) (0xff000000u | ((rgb)&0xffu) << 16 | ((rgb)&0xff00u) | ((rgb) >> 16 & 0xffu))

#define WEFT_INK_PANEL WEFT_RGB(0x0f1219u)
#define WEFT_INK_FAINT WEFT_RGB(0x6f7990u)
#define WEFT_INK_TEXT WEFT_RGB(0xdce2eeu)
#define WEFT_INK_WARNING WEFT_RGB(0xf0c05au)
#define WEFT_INK_ERROR WEFT_RGB(0xf2735au)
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
// For a message's style.
weft_color weft_severity_color(uint32_t style);
