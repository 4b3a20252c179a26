// Rectangles and text, as a list of clipped quads.
#pragma once

#include "base/color.h"
#include "base/compiler.h"
#include "base/memory.h"

#include <weft/overlay.h>

// Whole pixels. It takes in its first edges and leaves out its second.
typedef struct weft_rect {
    int x0, y0, x1, y1;
} weft_rect;

enum { WEFT_ASCII_GLYPHS = 128 };

typedef struct weft_canvas {
    weft_memory *memory;
    WEFT_ARRAY(weft_quad) quads;
    weft_rect clip;
    bool muted; // nothing is drawn, and the font is not called
    weft_font font;
    int pixel_size, cell_width, cell_height;
    weft_quad glyphs[WEFT_ASCII_GLYPHS]; // those with a colour are known
} weft_canvas;

// Empties the list, and unmutes the canvas until it runs out of memory.
void weft_canvas_begin(weft_canvas *canvas, const weft_font *font, int pixel_size);
// Mutes the canvas if there is no memory.
bool weft_canvas_grow(weft_canvas *canvas);

static inline weft_rect weft_rect_within(weft_rect a, weft_rect b) {
    return (weft_rect){WEFT_MAX(a.x0, b.x0), WEFT_MAX(a.y0, b.y0), WEFT_MIN(a.x1, b.x1),
                       WEFT_MIN(a.y1, b.y1)};
}

static inline weft_rect weft_rect_inset(weft_rect rect, int x, int y) {
    return (weft_rect){rect.x0 + x, rect.y0 + y, rect.x1 - x, rect.y1 - y};
}

static inline bool weft_rect_has(weft_rect rect, int x, int y) {
    return x >= rect.x0 && x < rect.x1 && y >= rect.y0 && y < rect.y1;
}

static inline bool weft_rect_is_empty(weft_rect rect) {
    return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

static inline weft_rect weft_rect_moved(weft_rect rect, int x, int y) {
    return (weft_rect){rect.x0 + x, rect.y0 + y, rect.x1 + x, rect.y1 + y};
}

static inline int weft_rect_width(weft_rect rect) {
    return rect.x1 - rect.x0;
}

static inline int weft_rect_height(weft_rect rect) {
    return rect.y1 - rect.y0;
}

// These return a part at one edge, no larger than `rect`, and leave the rest in it.
weft_rect weft_cut_left(weft_rect *rect, int width);
weft_rect weft_cut_right(weft_rect *rect, int width);
weft_rect weft_cut_top(weft_rect *rect, int height);
weft_rect weft_cut_bottom(weft_rect *rect, int height);

// Narrows the clip, and returns the old one for the caller to put back.
weft_rect weft_canvas_clip(weft_canvas *canvas, weft_rect rect);

static inline void weft_fill(weft_canvas *canvas, weft_rect rect, weft_color color) {
    rect = weft_rect_within(rect, canvas->clip);
    if (rect.x0 < rect.x1 && rect.y0 < rect.y1 && !canvas->muted &&
        (canvas->quads.count < canvas->quads.capacity || weft_canvas_grow(canvas))) {
        const float u = canvas->font.white_u, v = canvas->font.white_v;
        canvas->quads.items[canvas->quads.count++] = (weft_quad){
            (float)rect.x0, (float)rect.y0, (float)rect.x1, (float)rect.y1, u, v, u, v, color};
    }
}

// A line of this thickness just inside the rectangle.
void weft_stroke(weft_canvas *canvas, weft_rect rect, int thickness, weft_color color);

int weft_text_width(const weft_canvas *canvas, const char *text);
// The bytes of the first line when text is broken to a width: at a newline, or else at a space if
// there is one. Unless the text starts with a newline, that is at least a character.
size_t weft_line_length(const weft_canvas *canvas, const char *text, int width);

// One line, centred between the top and the bottom of `box`. Text that is too long for the box
// ends in an ellipsis. Returns where it ends.
int weft_write(weft_canvas *canvas, weft_rect box, weft_color color, const char *text);
// The same against the right edge. Returns where it starts.
int weft_write_right(weft_canvas *canvas, weft_rect box, weft_color color, const char *text);
void weft_write_centred(weft_canvas *canvas, weft_rect box, weft_color color, const char *text);
