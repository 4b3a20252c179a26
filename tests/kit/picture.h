// Stands in for the kit with a seeded picture, and draws that by hand to judge a back end's pixels.
// Include it in one file of a test, which then links none of the real kit.
#pragma once

#include <weft/kit.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ATLAS_WIDTH = 64, ATLAS_HEIGHT = 48, MOST_QUADS = 20000, MOST_PIXELS = 256 * 256 };

// The bytes red, green, blue and alpha of what a host has drawn.
static const unsigned char host_color[4] = {51, 102, 204, 255};

struct weft_kit {
    weft_quad quads[MOST_QUADS];
    size_t count;
    unsigned char texels[ATLAS_HEIGHT][ATLAS_WIDTH][4];
    int used_height;
    uint32_t version, random;
    int width, height; // as last asked for
    float scale;
};

static weft_kit fake_kit;

// NOLINTNEXTLINE(misc-definitions-in-headers): it takes the place of the library's
weft_kit_picture weft_kit_draw(weft_kit *kit, int width, int height, float scale) {
    kit->width = width;
    kit->height = height;
    kit->scale = scale;
    const weft_kit_picture picture = {
        kit->quads,
        kit->count,
        {kit->texels, ATLAS_WIDTH, ATLAS_HEIGHT, kit->used_height, kit->version}};
    return picture;
}

static inline int roll(int limit) {
    fake_kit.random = fake_kit.random * 1664525 + 1013904223;
    return (int)(fake_kit.random >> 8) % limit;
}

// As in the real one, only the corner is solid, and solid quads point at its very edge.
static inline void make_atlas(void) {
    fake_kit.used_height = 16 + roll(ATLAS_HEIGHT - 16);
    fake_kit.version++;
    memset(fake_kit.texels, 255, sizeof fake_kit.texels);
    for (int i = 1; i < ATLAS_WIDTH * ATLAS_HEIGHT; i++) {
        fake_kit.texels[i / ATLAS_WIDTH][i % ATLAS_WIDTH][3] = roll(3) ? roll(256) : 0;
    }
}

// A new atlas, and `count` quads of both kinds. The last two mark opposite corners of the target.
static inline void make_picture(int width, int height, size_t count) {
    make_atlas();
    for (size_t i = 0; i < count; i++) {
        const int across = 1 + roll(9), down = 1 + roll(12);
        const float x = roll(width - across + 1), y = roll(height - down + 1);
        const float u = roll(ATLAS_WIDTH - across), v = roll(fake_kit.used_height - down);
        const uint32_t color = (uint32_t)roll(1 << 24) | (uint32_t)(128 + roll(128)) << 24;
        const weft_quad solid = {x, y, x + across, y + down, 0, 0, 0, 0, color};
        weft_quad *quad = &fake_kit.quads[i];
        *quad = solid;
        if (roll(2)) {
            quad->u0 = u / (int)ATLAS_WIDTH;
            quad->v0 = v / (int)ATLAS_HEIGHT;
            quad->u1 = (u + across) / (int)ATLAS_WIDTH;
            quad->v1 = (v + down) / (int)ATLAS_HEIGHT;
        }
    }
    const float right = width, bottom = height;
    const weft_quad marks[] = {{0, 0, 3, 1, 0, 0, 0, 0, 0xff271c18},
                               {right - 1, bottom - 2, right, bottom, 0, 0, 0, 0, 0xff0580ff}};
    if (count >= 2) {
        memcpy(&fake_kit.quads[count - 2], marks, sizeof marks);
    }
    fake_kit.count = count;
}

static inline double to_light(double value, bool linear) {
    return !linear ? value : value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static inline double from_light(double value, bool linear) {
    return !linear              ? value
           : value <= 0.0031308 ? value * 12.92
                                : 1.055 * pow(value, 1 / 2.4) - .055;
}

static inline void blend_quad(unsigned char (*pixels)[4], int width, const weft_quad *quad,
                              bool linear) {
    const int step = quad->u1 > quad->u0;
    for (int y = 0; y < quad->y1 - quad->y0; y++) {
        for (int x = 0; x < quad->x1 - quad->x0; x++) {
            const long u = lroundf(quad->u0 * (int)ATLAS_WIDTH) + x * step;
            const long v = lroundf(quad->v0 * (int)ATLAS_HEIGHT) + y * step;
            const double alpha = fake_kit.texels[v][u][3] / 255.0 * (quad->color >> 24) / 255;
            unsigned char *pixel = pixels[((int)quad->y0 + y) * width + (int)quad->x0 + x];
            for (int i = 0; i < 3; i++) {
                const double over = to_light((quad->color >> 8 * i & 255) / 255.0, linear);
                const double under = to_light(pixel[i] / 255.0, linear);
                pixel[i] = lround(255 * from_light(over * alpha + under * (1 - alpha), linear));
            }
        }
    }
}

// Whether these rows of red, green, blue and alpha are the picture over the host's colour, blended
// in linear light or not. `stride` is in bytes, and is negative if they are stored from the bottom.
static inline bool shows_picture(const void *top_row, int width, int height, int stride,
                                 bool linear) {
    static unsigned char expected[MOST_PIXELS][4];
    for (int i = 0; i < width * height; i++) {
        memcpy(expected[i], host_color, 4);
    }
    for (size_t i = 0; i < fake_kit.count; i++) {
        blend_quad(expected, width, &fake_kit.quads[i], linear);
    }
    // Drivers round each blend in their own way, and some only approximate the sRGB curve.
    const int tolerance = linear ? 5 : 3;
    for (int i = 0; i < width * height * 4; i++) {
        const int x = i / 4 % width, y = i / 4 / width, wanted = expected[i / 4][i % 4];
        const int found = ((const unsigned char *)top_row)[y * stride + x * 4 + i % 4];
        if (abs(found - wanted) > tolerance) {
            printf("# channel %d at %d,%d is %d, and should be %d\n", i % 4, x, y, found, wanted);
            return false;
        }
    }
    return true;
}
