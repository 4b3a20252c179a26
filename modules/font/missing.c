// Draws a character's code with digits of three by five dots.
#include "font/missing.h"

#include "base/compiler.h"

#include <string.h>

enum { DIGIT_WIDTH = 3, DIGIT_HEIGHT = 5 };

// An octal digit for each row, from the top.
static const uint16_t digit_dots[16] = {075557, 026227, 071747, 071717, 055711, 074717,
                                        074757, 071122, 075757, 075717, 025755, 065656,
                                        034443, 065556, 074647, 074644};

void weft_draw_missing_glyph(uint32_t codepoint, unsigned char *coverage, int width, int height) {
    const int columns = codepoint > 0xffff ? 3 : 2;
    // Each digit has a dot's gap after it and under it, and then comes the line.
    const int across = columns * (DIGIT_WIDTH + 1), down = 2 * (DIGIT_HEIGHT + 1) + 1;
    const int dot_width = WEFT_MAX(width / across, 1), dot_height = WEFT_MAX(height / down, 1);
    const int top = WEFT_MAX(height - down * dot_height, 0) / 2;
    memset(coverage, 0, (size_t)width * (size_t)height);
    for (int y = 0; y < WEFT_MIN(down * dot_height, height); y++) {
        for (int x = 0; x < WEFT_MIN((across - 1) * dot_width, width); x++) {
            const int dot_x = x / dot_width, dot_y = y / dot_height;
            const int row = dot_y % (DIGIT_HEIGHT + 1), column = dot_x % (DIGIT_WIDTH + 1);
            const int place = dot_y / (DIGIT_HEIGHT + 1) * columns + dot_x / (DIGIT_WIDTH + 1);
            unsigned char *pixel = &coverage[(top + y) * width + x];
            if (dot_y == down - 1) {
                *pixel = 96;
            } else if (row < DIGIT_HEIGHT && column < DIGIT_WIDTH) {
                const unsigned dots = digit_dots[codepoint >> 4 * (2 * columns - 1 - place) & 15];
                *pixel = dots >> (14 - row * DIGIT_WIDTH - column) & 1 ? 255 : 0;
            }
        }
    }
}
