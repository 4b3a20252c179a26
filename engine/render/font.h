// Text for the game, from the atlas that the console and the overlays share. Main thread only.
#pragma once

#include "engine/render/commands.h"
#include "font/atlas.h"

typedef weft_atlas font;

// Every character takes one cell. A pixel size is the height of the em square.
static inline weft_atlas_cell font_get_cell(const font *font, int pixel_size) {
    return weft_atlas_get_cell(font, pixel_size);
}

// Draws `length` bytes of one line of UTF-8, or all of it if negative. Returns the x of its end.
float font_draw(font *font, render_commands *commands, float x, float y, int pixel_size,
                render_color color, const char *text, int length);
