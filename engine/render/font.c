// Lays a line of text out as quads.
#include "engine/render/font.h"

#include "base/text.h"
#include "base/text_width.h"

#include <math.h>
#include <string.h>

float font_draw(font *font, render_commands *commands, float x, float y, int pixel_size,
                render_color color, const char *text, int length) {
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    float advance = (float)font_get_cell(font, pixel_size).width;
    x = floorf(x);
    y = floorf(y);
    while (text < end) {
        uint32_t character = weft_text_next(&text, end);
        weft_quad glyph = weft_atlas_get_glyph(font, character, pixel_size);
        render_quad quad = {glyph.x0 + x, glyph.y0 + y, glyph.x1 + x, glyph.y1 + y, glyph.u0,
                            glyph.v0,     glyph.u1,     glyph.v1,     color};
        if (quad.x1 > quad.x0)
            render_quads(commands, &quad, 1);
        x += advance * (float)weft_character_columns(character);
    }
    return x;
}
