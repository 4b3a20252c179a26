// What stands for a character that the font lacks: its code in hexadecimal, in two rows of tiny
// digits over a line. So names that differ still look different, and can be looked up.
#pragma once

#include <stdint.h>

// Fills `coverage`, of `width` by `height` bytes, which should be at least 8 by 13.
void weft_draw_missing_glyph(uint32_t codepoint, unsigned char *coverage, int width, int height);
