// A frame's image, as a block of its own. Like a GPU block it is sealed late, so it is evicted,
// pinned and saved along with the frames around it.
#pragma once

#include "history/history.h"

#include <weft/image.h>

enum { WEFT_THUMBNAIL_SIDE = 160, WEFT_THUMBNAIL_TILE = 4, WEFT_THUMBNAIL_TILE_BYTES = 8 };

// The tiles are BC1 (DXT1), row by row from the top left. Those at the edges may overhang.
typedef struct weft_thumbnail {
    uint64_t frame;
    uint32_t width, height; // from 1 to WEFT_THUMBNAIL_SIDE
    uint8_t tiles[];
} weft_thumbnail;

static inline uint32_t weft_thumbnail_tiles(uint32_t pixels) {
    return (pixels + WEFT_THUMBNAIL_TILE - 1) / WEFT_THUMBNAIL_TILE;
}

// Of the tiles.
static inline size_t weft_thumbnail_bytes(uint32_t width, uint32_t height) {
    return (size_t)weft_thumbnail_tiles(width) * weft_thumbnail_tiles(height) *
           WEFT_THUMBNAIL_TILE_BYTES;
}

// Of a block with WEFT_BLOCK_IMAGE.
static inline const weft_thumbnail *weft_block_thumbnail(const weft_block *block) {
    return (const weft_thumbnail *)(const void *)(block + 1);
}

// Any thread. False when out of memory.
bool weft_thumbnail_store(weft_history *history, uint64_t frame, uint32_t width, uint32_t height,
                          const uint8_t *tiles);
// The same from pixels. `image` is valid, and has its stride.
bool weft_thumbnail_store_image(weft_history *history, const weft_image *image);

// Writes `width` pixels: red in the lowest byte, and opaque.
void weft_thumbnail_read_row(const weft_thumbnail *thumbnail, uint32_t y, uint32_t *pixels);
