// A monospace font and its atlas, which gains a glyph the first time it is drawn at a size. The
// engine and the kit each have one. One thread at a time.
#pragma once

#include "console/console.h"

#include <weft/overlay.h>

// A pixel size is the height of the em square. Sizes outside the range are clamped.
enum { WEFT_ATLAS_SIZE = 1024, WEFT_SMALLEST_TEXT = 4, WEFT_LARGEST_TEXT = 128 };

typedef struct weft_atlas weft_atlas;

// `path` is a TrueType file, or NULL for the built-in font, which also has the characters that the
// file lacks. Sets the error and returns NULL on failure.
weft_atlas *weft_atlas_create(weft_memory *memory, const char *path);
void weft_atlas_destroy(weft_atlas *atlas);

// Whole pixels. Every character takes one cell.
typedef struct weft_atlas_cell {
    int width, height;
    int baseline; // from the top
} weft_atlas_cell;

weft_atlas_cell weft_atlas_get_cell(const weft_atlas *atlas, int pixel_size);

// A white quad placed from the top left of its cell; draw it at whole pixels. A blank has no area.
// When the atlas is full the glyph is a solid box, and the next frame begins with an empty atlas.
weft_quad weft_atlas_get_glyph(weft_atlas *atlas, uint32_t codepoint, int pixel_size);
void weft_atlas_begin_frame(weft_atlas *atlas);

// The atlas as the overlay and the console take it. Ask again in each frame.
weft_font weft_atlas_for_overlay(weft_atlas *atlas);
weft_console_font weft_atlas_for_console(weft_atlas *atlas);

// Pixels are the bytes red, green, blue and straight alpha. Texture coordinate 0,0 is white.
typedef struct weft_atlas_rows {
    const uint32_t *pixels; // of row `first`
    int first, count;
} weft_atlas_rows;

// The rows that have changed since the last call.
weft_atlas_rows weft_atlas_take_changes(weft_atlas *atlas);
// The rows that hold anything.
weft_atlas_rows weft_atlas_get_used(const weft_atlas *atlas);
