// Shrinking and compressing images. A tile has two colours of 5, 6 and 5 bits, and two bits for
// each pixel that choose between them and two mixtures.
#include "history/thumbnail.h"

enum {
    THUMBNAIL_TILE_PIXELS = WEFT_THUMBNAIL_TILE * WEFT_THUMBNAIL_TILE,
    THUMBNAIL_MOST_TILES = WEFT_THUMBNAIL_SIDE / WEFT_THUMBNAIL_TILE,
    THUMBNAIL_SAMPLES = 4 // a pixel is the mean of at most this many, each way
};

typedef struct thumbnail_color {
    int r, g, b;
} thumbnail_color;

static unsigned pack_tile_color(thumbnail_color color) {
    return (unsigned)((color.r * 31 + 127) / 255 << 11 | (color.g * 63 + 127) / 255 << 5 |
                      (color.b * 31 + 127) / 255);
}

static thumbnail_color unpack_tile_color(unsigned packed) {
    const int r = (int)(packed >> 11), g = (int)(packed >> 5 & 63), b = (int)(packed & 31);
    return (thumbnail_color){r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2};
}

// How far `color` lies from `from` towards `to`, times the distance between those two.
static int project_color(thumbnail_color color, thumbnail_color from, thumbnail_color to) {
    return (color.r - from.r) * (to.r - from.r) + (color.g - from.g) * (to.g - from.g) +
           (color.b - from.b) * (to.b - from.b);
}

static thumbnail_color farthest_color(const thumbnail_color *pixels, thumbnail_color from) {
    int farthest = 0, most = 0;
    for (int i = 0; i < THUMBNAIL_TILE_PIXELS; i++) {
        const int distance = project_color(pixels[i], from, pixels[i]);
        farthest = distance > most ? i : farthest;
        most = WEFT_MAX(most, distance);
    }
    return pixels[farthest];
}

static void encode_tile(const thumbnail_color *pixels, uint8_t *out) {
    const thumbnail_color one = farthest_color(pixels, pixels[0]);
    const unsigned a = pack_tile_color(one), b = pack_tile_color(farthest_color(pixels, one));
    const unsigned first = WEFT_MAX(a, b), second = WEFT_MIN(a, b);
    const thumbnail_color from = unpack_tile_color(first), to = unpack_tile_color(second);
    const int length = project_color(to, from, to);
    uint64_t bits = first | second << 16;
    for (int i = 0; length && i < THUMBNAIL_TILE_PIXELS; i++) {
        static const uint8_t choice_of_third[] = {0, 2, 3, 1};
        const int sixths = 6 * project_color(pixels[i], from, to);
        const int third = (sixths > length) + (sixths > 3 * length) + (sixths > 5 * length);
        bits |= (uint64_t)choice_of_third[third] << (32 + 2 * i);
    }
    for (int i = 0; i < WEFT_THUMBNAIL_TILE_BYTES; i++) {
        out[i] = (uint8_t)(bits >> 8 * i);
    }
}

// Which of the image's columns or rows one of the thumbnail's is made from.
typedef struct thumbnail_source {
    ptrdiff_t first, step; // in bytes
    int count;
} thumbnail_source;

static thumbnail_source thumbnail_source_of(uint32_t index, uint32_t side, int image_side,
                                            ptrdiff_t stride) {
    index = WEFT_MIN(index, side - 1);
    const int first = (int)(index * (uint32_t)image_side / side);
    const int span = (int)((index + 1) * (uint32_t)image_side / side) - first;
    const int count = WEFT_MIN(span, THUMBNAIL_SAMPLES);
    return (thumbnail_source){first * stride, span / count * stride, count};
}

static thumbnail_color mean_color(const weft_image *image, thumbnail_source column,
                                  thumbnail_source row) {
    const uint8_t *corner = (const uint8_t *)image->pixels + row.first + column.first;
    int sums[3] = {0};
    for (int y = 0; y < row.count; y++) {
        for (int x = 0; x < column.count; x++) {
            const uint8_t *pixel = corner + y * row.step + x * column.step;
            sums[0] += pixel[0];
            sums[1] += pixel[1];
            sums[2] += pixel[2];
        }
    }
    const int share = 65536 / (row.count * column.count) + 1, red = image->bgra ? 2 : 0;
    return (thumbnail_color){sums[red] * share >> 16, sums[1] * share >> 16,
                             sums[2 - red] * share >> 16};
}

static uint32_t thumbnail_side_of(int side, int longer) {
    return (uint32_t)(longer > WEFT_THUMBNAIL_SIDE
                          ? WEFT_MAX(side * WEFT_THUMBNAIL_SIDE / longer, 1)
                          : side);
}

bool weft_thumbnail_store_image(weft_history *history, const weft_image *image) {
    const int longer = WEFT_MAX(image->width, image->height);
    const uint32_t width = thumbnail_side_of(image->width, longer);
    const uint32_t height = thumbnail_side_of(image->height, longer);
    thumbnail_source columns[WEFT_THUMBNAIL_SIDE], rows[WEFT_THUMBNAIL_SIDE];
    for (uint32_t i = 0; i < WEFT_THUMBNAIL_SIDE; i++) {
        columns[i] = thumbnail_source_of(i, width, image->width, 4);
        rows[i] = thumbnail_source_of(i, height, image->height, image->stride);
    }
    uint8_t tiles[THUMBNAIL_MOST_TILES * THUMBNAIL_MOST_TILES * WEFT_THUMBNAIL_TILE_BYTES];
    uint8_t *next = tiles;
    for (uint32_t y = 0; y < height; y += WEFT_THUMBNAIL_TILE) {
        for (uint32_t x = 0; x < width; x += WEFT_THUMBNAIL_TILE) {
            thumbnail_color pixels[THUMBNAIL_TILE_PIXELS];
            for (uint32_t i = 0; i < THUMBNAIL_TILE_PIXELS; i++) {
                pixels[i] = mean_color(image, columns[x + i % WEFT_THUMBNAIL_TILE],
                                       rows[y + i / WEFT_THUMBNAIL_TILE]);
            }
            encode_tile(pixels, next);
            next += WEFT_THUMBNAIL_TILE_BYTES;
        }
    }
    return weft_thumbnail_store(history, image->frame, width, height, tiles);
}

bool weft_thumbnail_store(weft_history *history, uint64_t frame, uint32_t width, uint32_t height,
                          const uint8_t *tiles) {
    const size_t bytes = weft_thumbnail_bytes(width, height);
    weft_block *block =
        weft_history_reserve(history, sizeof *block + sizeof(weft_thumbnail) + bytes);
    if (!block) {
        return false;
    }
    weft_thumbnail *thumbnail = (weft_thumbnail *)(void *)(block + 1);
    *thumbnail = (weft_thumbnail){frame, width, height};
    memcpy(thumbnail->tiles, tiles, bytes);
    block->frame = frame;
    block->flags = WEFT_BLOCK_GPU | WEFT_BLOCK_IMAGE;
    atomic_store(&history->images_end, WEFT_MAX(atomic_load(&history->images_end), frame + 1));
    weft_history_publish(history, block);
    return true;
}

static uint32_t mix_tile_colors(thumbnail_color a, thumbnail_color b, int sixths) {
    return (uint32_t)((a.r * (6 - sixths) + b.r * sixths) / 6 |
                      (a.g * (6 - sixths) + b.g * sixths) / 6 << 8 |
                      (a.b * (6 - sixths) + b.b * sixths) / 6 << 16) |
           0xff000000u;
}

void weft_thumbnail_read_row(const weft_thumbnail *thumbnail, uint32_t y, uint32_t *pixels) {
    const uint8_t *tile =
        thumbnail->tiles + weft_thumbnail_bytes(thumbnail->width, y - y % WEFT_THUMBNAIL_TILE);
    for (uint32_t x = 0; x < thumbnail->width; tile += WEFT_THUMBNAIL_TILE_BYTES) {
        const unsigned first = tile[0] | (unsigned)tile[1] << 8,
                       second = tile[2] | (unsigned)tile[3] << 8;
        const thumbnail_color a = unpack_tile_color(first), b = unpack_tile_color(second);
        // In BC1, colours in the other order have one mixture, and black.
        const uint32_t choices[] = {mix_tile_colors(a, b, 0), mix_tile_colors(a, b, 6),
                                    mix_tile_colors(a, b, first > second ? 2 : 3),
                                    first > second ? mix_tile_colors(a, b, 4) : 0xff000000u};
        for (unsigned i = 0; i < WEFT_THUMBNAIL_TILE && x < thumbnail->width; i++) {
            pixels[x++] = choices[tile[4 + y % WEFT_THUMBNAIL_TILE] >> 2 * i & 3];
        }
    }
}
