// The monospace font and its atlas, which gains a glyph the first time it is drawn at a size.
// Main thread only.
#pragma once

#include "engine/render/commands.h"

#include <stdbool.h>

// A pixel size is the height of the em square. Sizes outside the range are clamped.
enum { FONT_ATLAS_SIZE = 1024, FONT_MAX_GLYPHS = 4096, FONT_MIN_SIZE = 4, FONT_MAX_SIZE = 128 };

typedef struct font font;

// Whole pixels. Every character takes one cell.
typedef struct font_cell {
    int width, height;
    int baseline; // from the top
} font_cell;

font *font_create(void);
void font_destroy(font *font);

font_cell font_get_cell(const font *font, int pixel_size);

// A white quad placed from the top left of its cell; draw it at whole pixels. A blank has no area.
// When the atlas is full the glyph is a solid box for this frame, the overflow is counted, and the
// next frame starts with an empty atlas. So keep a quad only while font_overflows is unchanged.
render_quad font_get_glyph(font *font, uint32_t codepoint, int pixel_size);

// How many times the atlas has been emptied.
int font_overflows(const font *font);

// Draws `length` bytes of one line of UTF-8, or all of it if negative. Returns the x of its end.
float font_draw(font *font, render_commands *commands, float x, float y, int pixel_size,
                render_color color, const char *text, int length);

// For the renderer: the rows that changed since it last asked, and the start of a frame.
typedef struct font_rows {
    const render_color *pixels;
    int first, count;
} font_rows;
font_rows font_take_changes(font *font);
void font_begin_frame(font *font);
